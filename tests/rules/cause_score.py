"""Scores the alerts' `cause` on simulated hosts, from the collector through the rule engine."""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import promtool  # noqa: E402
from harness import BUILD  # noqa: E402

ONSET = 120  # minutes of history
BATCH_MINUTES = 15_000  # of all the hosts in one run of promtool
MINUTES = {"d": 1440, "h": 60, "m": 1}
VICTIM, CULPRIT = "victim.service", "culprit.service"
CAUSE = "replica:memstall_cause:info"
UNKNOWN = "unknown"

# The kinds of scenario in cause_scenario.c, and what is right to say of each.
TRUTHS = {"workload": "workload", "neighbour": CULPRIT, "prefetcher": CULPRIT,
          "huge_pages": "huge_pages", "remote_memory": "remote_memory",
          "outgrown": "workload", "unseen": None, "nobody": None}
# In these the evidence that defines a cause is absent, so unknown is what should be said.
WITHOUT_EVIDENCE = ("outgrown", "unseen", "nobody")
# Each of the four causes has a fifth of the scenarios.
MIX = (*3 * ("workload", "neighbour", "huge_pages", "remote_memory"), *WITHOUT_EVIDENCE,
       *3 * ("workload", "prefetcher", "huge_pages", "remote_memory"), *WITHOUT_EVIDENCE)
OPENINGS = {"The workload itself": "workload", "Lost huge pages": "huge_pages",
            "Memory on another node": "remote_memory", "Unknown": UNKNOWN}


@dataclass
class Scenario:
    kind: str
    seed: int
    most_misses: str = ""      # the workload with most L3 misses on the host, at the end
    stated: str | None = None  # a cause, or a neighbour's name; None without an alert

    @property
    def instance(self) -> str:
        return f"{self.kind}-{self.seed}"

    @property
    def dashboard(self) -> str:
        return "workload" if self.most_misses == VICTIM else self.most_misses


def run_host(scenario: Scenario, end: int) -> str:
    return subprocess.check_output([BUILD / "rules/cause_host", scenario.kind, str(scenario.seed),
                                    str(ONSET), str(end)], text=True)


def add_host(series: promtool.Series, scenario: Scenario, end: int) -> None:
    """Adds the victim's series, which are all that the rules need for its alerts."""
    values: dict[str, dict[int, float]] = {}
    for minute, scrape in enumerate(run_host(scenario, end).split("\n\n"), 1):
        for line in scrape.splitlines():
            selector, _, value = line.rpartition(" ")
            values.setdefault(selector, {})[minute] = float(value)
    misses: Counter[str] = Counter()
    for selector, by_minute in values.items():
        name, labels = selector.partition("{")[0], dict(re.findall(r'(\w+)="(.*?)"', selector))
        if name == "memstall_cgroup_l3_misses_total" and end in by_minute:
            misses[labels["workload"]] += by_minute[end] - by_minute.get(end - 5, 0)
        if labels.get("workload", VICTIM) == VICTIM:
            labels |= {"job": "memstall", "instance": scenario.instance}
            for minute, value in by_minute.items():
                series.set(minute, name, labels, value)
    scenario.most_misses = misses.most_common(1)[0][0]


def regression_alerts(groups: list[dict]) -> list[dict]:
    return [rule for group in groups for rule in group["rules"]
            if rule.get("alert", "").endswith("Regression")]


def annotations(folder: Path, groups: list[dict], series: promtool.Series,
                *minutes: int) -> dict[tuple[int, str], str]:
    """The `cause` of the alerts that fire, by minute and instance. promtool prints alerts only when
    they are not the expected ones, so this expects none."""
    checks = [{"eval_time": f"{minute}m", "alertname": rule["alert"]}
              for minute in minutes for rule in regression_alerts(groups)]
    output = promtool.run(folder, groups, series, {"alert_rule_test": checks}).stdout
    assert "SUCCESS" in output or "got:" in output, output
    found = {}
    for time, alerts in re.findall(r"time: (\w+), \n(.*?)(?=alertname: |\Z)", output, re.S):
        minute = sum(int(n) * MINUTES[unit] for n, unit in re.findall(r"(\d+)(\w)", time))
        for instance, cause in re.findall(
                r'Labels:.*instance="(.*?)".*\n\s*Annotations:.*cause=("(?:\\.|[^"\\])*")', alerts):
            found[minute, instance] = json.loads(cause)
    return found


def verdict(annotation: str) -> str:
    opening = annotation.partition(":")[0]
    return OPENINGS.get(opening) or opening.removeprefix("A neighbour, ")


def judge(folder: Path, scenarios: list[Scenario], end: int) -> None:
    """Sets what each one's alerts state at that minute."""
    alerts = [rule["alert"] for rule in regression_alerts(promtool.rule_groups())]
    groups, size = promtool.rules_behind(*alerts, CAUSE), max(BATCH_MINUTES // end, 1)
    for start in range(0, len(scenarios), size):
        series, batch = promtool.Series(), scenarios[start:start + size]
        for scenario in batch:
            add_host(series, scenario, end)
        found = annotations(folder, groups, series, end)
        for scenario in batch:
            annotation = found.get((end, scenario.instance))
            scenario.stated = annotation and verdict(annotation)


def row(title: str, scenarios: list[Scenario]) -> str:
    alerted = [s for s in scenarios if s.stated]
    right = sum(s.stated == TRUTHS[s.kind] for s in alerted)
    unknown = sum(s.stated == UNKNOWN for s in alerted)
    return (f"{title:14}{len(scenarios):10}{len(alerted):9}{right:7}"
            f"{len(alerted) - right - unknown:7}{unknown:9}"
            f"{sum(s.dashboard == TRUTHS[s.kind] for s in alerted):22}")


def report(scenarios: list[Scenario]) -> bool:
    def part(title: str, flags: list[bool]) -> float:
        share = sum(flags) / max(len(flags), 1)
        print(f"{title}: {sum(flags)} of {len(flags)} ({share:.1%})")
        return share
    print(f"{'':14} scenarios  alerted  right  wrong  unknown  most L3 misses right")
    for kind in TRUTHS:
        print(row(kind, [s for s in scenarios if s.kind == kind]))
    print(row("all", scenarios))
    alerted = [s for s in scenarios if s.stated]
    caused = [s for s in scenarios if s.kind not in WITHOUT_EVIDENCE]
    precision = part("Stated causes that are right",
                     [s.stated == TRUTHS[s.kind] for s in alerted if s.stated != UNKNOWN])
    recall = part("True causes that an alert states rightly",
                  [s.stated == TRUTHS[s.kind] for s in caused])
    part("  of those that raised an alert",
         [s.stated == TRUTHS[s.kind] for s in caused if s.stated])
    part("Most L3 misses on the host is right", [s.dashboard == TRUTHS[s.kind] for s in alerted])
    part("  where a neighbour is the cause",
         [s.dashboard == CULPRIT for s in alerted if TRUTHS[s.kind] == CULPRIT])
    return precision >= 0.9 and recall >= 0.8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=10_000,
                        help="the first; the thresholds were chosen on those below 1000")
    parser.add_argument("--scenarios", type=int, default=600)
    parser.add_argument("--minutes", type=int, default=30, help="from the onset to the reading")
    options = parser.parse_args()
    scenarios = [Scenario(MIX[i % len(MIX)], options.seed + i) for i in range(options.scenarios)]
    with tempfile.TemporaryDirectory() as folder:
        judge(Path(folder), scenarios, ONSET + options.minutes)
    return 0 if report(scenarios) else 1


if __name__ == "__main__":
    sys.exit(main())
