"""Scores MemstallCacheMissRegression on a simulated fleet, through Prometheus's rule engine."""
import argparse
import random
import re
import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import fleet_model  # noqa: E402
import promtool  # noqa: E402

DEADLINE = 20  # minutes to fire in
# An alert this long after a regression began, on a host that has it, is not a false one.
AFTERMATH = 150
BATCH = 100  # workloads to a run of promtool, which holds them all in memory
# One series for each time that an alert fires, whose value is the minute.
EPISODES = {"name": "backtest", "rules": [{"record": "backtest:firing", "expr": """
    time() / 60 * count_values by (workload, instance, pod) ("since",
      ALERTS_FOR_STATE and ignoring (alertstate) ALERTS{alertstate="firing"})"""}]}


@dataclass
class Episode:
    workload: str
    instance: str
    first: int
    last: int


def firing_episodes(folder, series, minutes):
    """promtool prints a query's result only when it is not the expected one, so expect nothing."""
    ends = " or ".join(f'label_replace({end}_over_time(backtest:firing[{minutes}m]), '
                       f'"end", "{end}", "", "")' for end in ("min", "max"))
    query = {"expr": f"{ends} or vector(0)", "eval_time": f"{minutes}m", "exp_samples": []}
    groups = [*promtool.rules_behind("MemstallCacheMissRegression"), EPISODES]
    output = promtool.run(folder, groups, series, {"promql_expr_test": [query]}).stdout
    assert "got: " in output, output
    found = {}
    for text, value in re.findall(r"\{(.*?)\} ([-+.\dE]+)", output.split("got: ")[1]):
        labels = dict(re.findall(r'(\w+)="(.*?)"', text))
        if labels:
            key = (labels["workload"], labels["instance"], labels.get("pod"), labels["since"])
            found.setdefault(key, {})[labels["end"]] = round(float(value))
    return [Episode(key[0], key[1], ends["min"], ends["max"]) for key, ends in found.items()]


@dataclass
class Outcome:
    way: str
    delay: float  # minutes until the first alert
    held: bool    # firing an hour after that


@dataclass
class Score:
    days: float = 0
    quiet_days: float = 0
    outcomes: list = field(default_factory=list)
    false_alerts: list = field(default_factory=list)

    def add(self, regressions, episodes, workloads, minutes):
        scored = workloads * (minutes - fleet_model.HISTORY)
        self.days += scored / 1440
        self.quiet_days += (scored - sum(min(AFTERMATH, minutes - r.minute)
                                         for r in regressions)) / 1440
        for regression in regressions:
            own = [e for e in episodes
                   if e.workload == regression.workload and e.instance in regression.instances
                   and 0 <= e.first - regression.minute <= AFTERMATH]
            episodes = [e for e in episodes if e not in own]
            first = min((e.first for e in own), default=float("inf"))
            self.outcomes.append(Outcome(regression.way, first - regression.minute,
                                         any(e.first <= first + 60 <= e.last for e in own)))
        self.false_alerts += episodes

    @property
    def passed(self):
        found = sum(outcome.delay <= DEADLINE for outcome in self.outcomes)
        return (found >= 0.95 * len(self.outcomes) > 0
                and len(self.false_alerts) <= self.quiet_days / 100)

    def report(self):
        def row(way, outcomes):
            found = [outcome for outcome in outcomes if outcome.delay <= DEADLINE]
            median = statistics.median(outcome.delay for outcome in outcomes)
            return (f"{way:16}{len(outcomes):9}{len(found):11} ({len(found) / len(outcomes):6.1%})"
                    f"{median:11.0f} min{sum(outcome.held for outcome in found):22}")
        ways = sorted({outcome.way for outcome in self.outcomes})
        return "\n".join([
            f"regression       injected  found in {DEADLINE} minutes   median delay"
            "  firing an hour later",
            *(row(way, [o for o in self.outcomes if o.way == way]) for way in ways),
            row("all", self.outcomes),
            f"{self.days:.0f} simulated workload-days, {self.quiet_days:.0f} of them without a "
            f"regression; false alerts: {len(self.false_alerts)}",
            *(f"  {episode}" for episode in self.false_alerts)])


def backtest(folder, seed, workloads, hours):
    rng, score, minutes = random.Random(seed), Score(), fleet_model.HISTORY + 60 * hours
    for start in range(0, workloads, BATCH):
        numbers = range(start, min(start + BATCH, workloads))
        series = promtool.Series()
        regressions = fleet_model.simulate(rng, series, numbers, minutes)
        score.add(regressions, firing_episodes(folder, series, minutes), len(numbers), minutes)
    return score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--workloads", type=int, default=400)
    parser.add_argument("--hours", type=int, default=8, help="scored, after two of history")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        score = backtest(Path(folder), options.seed, options.workloads, options.hours)
    print(score.report())
    return 0 if score.passed else 1


if __name__ == "__main__":
    sys.exit(main())
