"""When MemstallCacheMissRegression fires on given series, by Prometheus's own rule engine."""
import sys
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import promtool  # noqa: E402

ALERT = "MemstallCacheMissRegression"
DEADLINE = 30  # minutes to find a rise in
HISTORY = 120  # minutes before any rise is put in
# One series for each time that an alert fires, whose value is the minute.
RECORDER = {"name": "backtest", "rules": [{"record": "backtest:firing", "expr": """
    time() / 60 * count_values by (alertname, workload, instance, pod) ("since",
      ALERTS_FOR_STATE and ignoring (alertstate) ALERTS{alertstate="firing"})"""}]}


@dataclass(frozen=True)
class Firing:
    alert: str
    workload: str
    instance: str
    first: int
    last: int


def firings(folder: Path, series: promtool.Series, minutes: int,
            alerts: tuple[str, ...] = (ALERT,)) -> list[Firing]:
    ends = " or ".join(f'label_replace({end}_over_time(backtest:firing[{minutes}m]), '
                       f'"end", "{end}", "", "")' for end in ("min", "max"))
    groups = [*promtool.rules_behind(*alerts, only="l3_mpki"), RECORDER]
    found: dict[tuple[str, ...], dict[str, int]] = {}
    for labels, minute in promtool.query(folder, groups, series, ends, minutes):
        key = tuple(labels.get(name, "")
                    for name in ("alertname", "workload", "instance", "pod", "since"))
        found.setdefault(key, {})[labels["end"]] = round(minute)
    return sorted((Firing(*key[:3], ends["min"], ends["max"]) for key, ends in found.items()),
                  key=lambda firing: firing.first)


def export(series: promtool.Series, minute: int, labels: dict[str, str], seconds: float,
           mpki: float, cpi: float = 1) -> None:
    """Adds a minute of one cgroup's work to the counters that the alert reads."""
    instructions = round(seconds * 3e9 / cpi)
    series.add(minute, "memstall_cgroup_cpu_seconds_total", labels, seconds)
    series.add(minute, "memstall_cgroup_instructions_total", labels, instructions)
    series.add(minute, "memstall_cgroup_l3_misses_total", labels, round(instructions * mpki / 1000))


def announce(series: promtool.Series, minute: int, host: dict[str, str],
             group: str = "cycles") -> None:
    """Says that the host counts L3 misses, in this group."""
    series.set(minute, "memstall_signal_info", host | {"signal": "l3_misses", "group": group}, 1)
