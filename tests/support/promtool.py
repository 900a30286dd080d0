"""Runs the shipped rules on made-up series, in the rule engine of `promtool test rules`."""
import json
import os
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
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return [group for path in RULE_FILES for group in yaml.load(path.read_text(), loader)["groups"]]


def name_of(rule):
    return rule.get("record", rule.get("alert"))


def rules_behind(*names, only=None):
    """The shipped groups, less every rule that these alerts or series do not depend on. `only`
    names a watched ratio, and leaves out the detector's groups for the others.
    """
    groups, wanted, known = rule_groups(), set(names), None
    if only:
        watched = [group["name"].removesuffix("-learning") for group in groups
                   if re.fullmatch("memstall-.+-learning", group["name"])]
        watched.remove("memstall-" + only.replace("_", "-"))
        groups = [group for group in groups if not group["name"].startswith(tuple(watched))]
    rules = [rule for group in groups for rule in group["rules"]]
    while wanted != known:
        known = set(wanted)
        wanted.update(name for rule in rules if name_of(rule) in known
                      for name in re.findall(r"\w+:\w+:\w+", rule["expr"]))
    for group in groups:
        group["rules"] = [rule for rule in group["rules"] if name_of(rule) in wanted]
        for rule in group["rules"] if "replica:memstall_cause:info" not in names else ():
            rule.get("annotations", {}).pop("cause", None)  # slow, and of no use without its rules
    return [group for group in groups if group["rules"]]


def at_its_interval(group):
    """promtool evaluates every group each minute. This makes a slower one's rules give a result
    only as often as in Prometheus, which also spares their cost in between.
    """
    interval = group.get("interval", "1m")
    if interval == "1m":
        return group
    return group | {"rules": [
        rule | {"expr": f"last_over_time(({rule['expr']})[59s:{interval}])"} if "record" in rule
        else rule for rule in group["rules"]]}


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
    rules.write_text(json.dumps({"groups": [at_its_interval(group) for group in groups]}))
    test.write_text(json.dumps({
        "rule_files": [str(rules)],
        "evaluation_interval": "1m",
        "group_eval_order": [group["name"] for group in groups],
        "tests": [{"interval": interval, "input_series": series.as_input(), **checks}],
    }))
    return subprocess.run(["promtool", "test", "rules", test], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, env={"GOGC": "400"} | os.environ)


def query(folder, groups, series, expression, minute):
    """The result at that minute, as a list of (labels, value).

    promtool prints a result only when it is not the expected one, so this expects nothing."""
    test = {"expr": f"{expression} or vector(0)", "eval_time": f"{minute}m", "exp_samples": []}
    output = run(folder, groups, series, {"promql_expr_test": [test]}).stdout
    assert "got: " in output, output
    pair = r'(\w+)=("(?:[^"\\]|\\.)*")'
    rows = re.findall(rf"\{{(?P<labels>(?:{pair}(?:, )?)+)\}} (\S+?),?(?:\s|$)",
                      output.split("got: ", 1)[1])
    return [({name: json.loads(value) for name, value in re.findall(pair, row[0])}, float(row[-1]))
            for row in rows]
