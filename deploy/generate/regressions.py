"""Regression alerts: each busy replica of a workload against a baseline. See docs/alerts.md."""
from dataclasses import dataclass

from .ratios import (DISPATCH_STALL, DTLB, HOST, L3, LEVELS, MEMORY_STALL, REMOTE_DRAM, Ratio,
                     rate_name)
from .rulefile import comment, group, mapping, record, rule, rule_file

# Half-way to the 30% that must be caught, so that noise has as much room either way.
THRESHOLD = 1.15
# A cold start of up to six minutes has left the five-minute rate before this has passed.
PENDING = "12m"
KEEP_FIRING = "10m"
# The last hour is left out, so that a regression does not become its own baseline.
HISTORY = "[2h] offset 1h"
MIN_HISTORY_SAMPLES = 45
MIN_CORES = 0.05
# These hold whatever has no series of its own, so their history says nothing about their present.
CATCH_ALLS = r"/|.*\\.slice|session-.*\\.scope"

BUSY = rate_name("replica", "cpu_seconds")


@dataclass(frozen=True)
class Watch:
    alert: str
    ratio: Ratio
    min_rise: float     # in the ratio's own unit: a smaller rise costs too little to matter
    min_whole: int = 0  # events a second, below which the ratio is noise


WATCHES = (
    Watch("MemstallCacheMissRegression", L3, 0.02),
    Watch("MemstallTLBMissRegression", DTLB, 0.02),
    Watch("MemstallMemoryStallRegression", MEMORY_STALL, 0.02),
    Watch("MemstallDispatchStallRegression", DISPATCH_STALL, 0.02),
    Watch("MemstallRemoteDRAMRegression", REMOTE_DRAM, 0.05, min_whole=10_000),
)


def replica_rules() -> list[str]:
    labels = LEVELS["replica"]
    return [
        comment("What the regression alerts watch. Idle replicas have no series here, so idle\n"
                "time neither raises an alert nor enters a baseline."),
        record(BUSY, f"sum by ({labels}) (\n"
                     f'  {rate_name("cgroup", "cpu_seconds")}{{workload!~"{CATCH_ALLS}"}}\n'
                     f") >= {MIN_CORES}"),
        *(record(watch.ratio.series("replica"),
                 f"{watch.ratio.expression('cgroup', labels, floor=watch.min_whole)}\nand {BUSY}")
          for watch in WATCHES),
    ]


def median_of_history(series: str) -> str:
    return (f"quantile_over_time(0.5, {series}{HISTORY})\n"
            f"and count_over_time({series}{HISTORY}) >= {MIN_HISTORY_SAMPLES}")


def baseline_rules(ratio: Ratio) -> list[str]:
    workload = LEVELS["workload"]
    on_host = f"{workload}, instance"
    now, own = ratio.series("replica"), ratio.series("replica", "median2h")
    high, fleet = ratio.series("workload", "p90"), ratio.series("workload", "p90_median2h")
    return [
        record(own, median_of_history(now)),
        record(high, f"quantile by ({workload}) (0.9, {now})"),
        record(fleet, median_of_history(high)),
        comment("The replica's own history; for a new one, that of the workload on its host;\n"
                "on a new host, that of the workload's worse replicas anywhere."),
        record(ratio.series("replica", "baseline"), f"""\
{own} and {now}
or 0 * {now}
  + on ({on_host}) group_left
  max by ({on_host}) ({own})
or 0 * {now}
  + on ({workload}) group_left
  {fleet}"""),
    ]


def figure(ratio: Ratio, operation: str) -> str:
    """A template for the value of one of the alerting replica's series."""
    names = [*HOST.split(", "), "microarch", "workload", "pod"]
    selector = ratio.series("replica", operation) + "{" + ",".join(f"{n}=%q" for n in names) + "}"
    values = " ".join(f"$labels.{name}" for name in names)
    shown = "humanizePercentage" if ratio.is_share else 'printf "%.3g"'
    return ("{{ with printf `" + selector + "` " + values + " | query }}"
            "{{ . | first | value | " + shown + " }}{{ end }}")


def alert_rule(watch: Watch) -> str:
    ratio = watch.ratio
    now, baseline = ratio.series("replica"), ratio.series("replica", "baseline")
    # A share often starts from zero, which has no relative rise.
    rise = f"100 * ({now} - {baseline})" if ratio.is_share else f"100 * ({now} / {baseline} - 1)"
    unit = " points" if ratio.is_share else "%"
    return rule("alert", watch.alert, f"""\
{rise}
and {now} > {THRESHOLD} * {baseline}
and {now} > {watch.min_rise} + {baseline}""") + (
        f"  for: {PENDING}\n  keep_firing_for: {KEEP_FIRING}\n"
        + mapping("labels", {"severity": "warning"})
        + mapping("annotations", {
            "summary": "{{ $labels.workload }} on {{ $labels.instance }}: "
                       + ratio.title + ' up {{ printf "%.0f" $value }}' + unit + ".",
            "description": f"{ratio.title}: {figure(ratio, 'ratio_rate5m')} against a baseline of "
                           f"{figure(ratio, 'baseline')} on "
                           "{{ $labels.microarch }}"
                           "{{ with $labels.pod }}, in pod {{ . }}{{ end }}.",
            "runbook": f"docs/runbook.md#{watch.alert.lower()}",
        }))


def regression_rules() -> str:
    return rule_file([group("memstall-" + watch.ratio.name.replace("_", "-"),
                            [*baseline_rules(watch.ratio), alert_rule(watch)])
                      for watch in WATCHES])
