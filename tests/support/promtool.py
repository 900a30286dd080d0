"""Runs the shipped rules on made-up series, in the rule engine of `promtool test rules`."""
import json
import re
import subprocess

import yaml

from harness import ROOT

RULE_FILES = [ROOT / "deploy/prometheus" / f"{name}.rules.yml"
              for name in ("recording", "regressions", "health")]


def hurried(text):
    """Rules or queries, with seconds for their minutes and hours."""
    return subprocess.check_output(["sed", "-f", ROOT / "tests/rules/hurry.sed"], input=text,
                                   text=True)


def hurried_rule_files(folder):
    for path in RULE_FILES:
        (folder / path.name).write_text(hurried(path.read_text()))
    return [folder / path.name for path in RULE_FILES]


def rule_groups():
    return [group for path in RULE_FILES for group in yaml.safe_load(path.read_text())["groups"]]


def rules_behind(*names):
    """The shipped groups, less every rule that these alerts or series do not depend on."""
    groups, wanted = rule_groups(), set(names)
    for group in reversed(groups):
        for rule in reversed(list(group["rules"])):
            if rule.get("record", rule.get("alert")) in wanted:
                wanted.update(re.findall(r"\w+:\w+:\w+", rule["expr"]))
            else:
                group["rules"].remove(rule)
    return [group for group in groups if group["rules"]]


class Series:
    """Input series, built one scrape at a time. A series that is left out goes stale."""

    def __init__(self):
        self.values = {}
        self.totals = {}

    def set(self, step, name, labels, value):
        self.values.setdefault((name, *labels.items()), {})[step] = value

    def add(self, step, name, labels, increase):
        key = (name, *labels.items())
        self.totals[key] = self.totals.get(key, 0) + increase
        self.set(step, name, labels, self.totals[key])

    def reset(self, **labels):
        """Starts the matching counters from zero, as a restart of the daemon does."""
        for key in self.totals:
            if labels.items() <= set(key[1:]):
                self.totals[key] = 0

    def as_input(self):
        def notation(values):
            return " ".join(f"{values[step]:.12g}".replace("e+", "e") if step in values
                            else "stale" if step - 1 in values else "_"
                            for step in range(max(values) + 2))

        def selector(name, *labels):
            return name + "{" + ",".join(f"{k}={json.dumps(v)}" for k, v in labels) + "}"
        return [{"series": selector(*key), "values": notation(values)}
                for key, values in self.values.items()]


def run(folder, groups, series, checks, interval="1m"):
    """`checks` holds alert_rule_test and promql_expr_test. Returns the finished process."""
    folder.mkdir(parents=True, exist_ok=True)
    rules, test = folder / "rules.yml", folder / "test.yml"
    rules.write_text(yaml.safe_dump({"groups": groups}))
    test.write_text(json.dumps({
        "rule_files": [str(rules)],
        "evaluation_interval": "1m",
        "group_eval_order": [group["name"] for group in groups],
        "tests": [{"interval": interval, "input_series": series.as_input(), **checks}],
    }))
    return subprocess.run(["promtool", "test", "rules", test], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
