"""Regression alerts: each busy replica of a workload against a baseline. See docs/alerts.md."""
from dataclasses import dataclass

from .ratios import (DISPATCH_STALL, DTLB, HOST, L3, LEVELS, MEMORY_STALL, REMOTE_DRAM, SETTLED,
                     Ratio, rate_name)
from .rulefile import comment, group, mapping, record, rule, rule_file
from .runbook import runbook_annotations

# The rise over the baseline that keeps an alert firing.
THRESHOLD = 1.12
# The daily swing and a pod's own quirks can add up to that much. So to start an alert, the ratio
# must also have stepped up from its recent level, or be far above the baseline.
STEP = 1.17
FAR = 1.25
# Outlasts a cold start of up to eight minutes, and the five that it stays in the rate.
PENDING = "14m"
KEEP_FIRING = "10m"
MIN_CORES = 0.05
# These hold whatever has no series of its own, so their history says nothing about their present.
CATCH_ALLS = "|".join((
    "/", r".*\\.slice", r"session(-.*)?\\.scope", r"user(@.*)?\\.service",
    "(.*/)?kubepods(/burstable|/besteffort)?(/pod[^/]+)?", "/(docker|lxc|machine|nomad|ecs)"))

BUSY = rate_name("replica", "cpu_seconds")


@dataclass(frozen=True)
class History:
    name: str
    length: str
    offset: str  # left out, so that a regression is not compared with itself
    min_samples: int


BASELINE = History("baseline", "2h", "1h", 45)
RECENT = History("recent", "30m", "15m", 15)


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
                     f'  {rate_name("cgroup", "cpu_seconds")}{{workload!~"{CATCH_ALLS}"}}{SETTLED}\n'
                     f") >= {MIN_CORES}"),
        *(record(watch.ratio.series("replica"),
                 f"{watch.ratio.expression('cgroup', labels, SETTLED, watch.min_whole)}\n"
                 f"and {BUSY}")
          for watch in WATCHES),
    ]


def median_of(series: str, history: History) -> str:
    past = f"{series}[{history.length}] offset {history.offset}"
    return f"quantile_over_time(0.5, {past})\nand count_over_time({past}) >= {history.min_samples}"


def history_rules(ratio: Ratio, history: History) -> list[str]:
    workload = LEVELS["workload"]
    on_host = f"{workload}, instance"
    now, own = ratio.series("replica"), ratio.series("replica", f"median{history.length}")
    fleet = ratio.series("workload", f"p90_median{history.length}")
    return [
        record(own, median_of(now, history)),
        record(fleet, median_of(ratio.series("workload", "p90"), history)),
        comment("The replica's own history; for a new one, that of the workload on its host;\n"
                "on a new host, that of the workload's worse replicas anywhere."),
        record(ratio.series("replica", history.name), f"""\
{own} and {now}
or 0 * {now}
  + on ({on_host}) group_left
  max by ({on_host}) ({own})
or 0 * {now}
  + on ({workload}) group_left
  {fleet}"""),
    ]


def baseline_rules(ratio: Ratio) -> list[str]:
    return [record(ratio.series("workload", "p90"),
                   f"quantile by ({LEVELS['workload']}) (0.9, {ratio.series('replica')})"),
            *history_rules(ratio, BASELINE), *history_rules(ratio, RECENT)]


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
    now, baseline = ratio.series("replica"), ratio.series("replica", BASELINE.name)
    # A share often starts from zero, which has no relative rise.
    rise = f"100 * ({now} - {baseline})" if ratio.is_share else f"100 * ({now} / {baseline} - 1)"
    unit = " points" if ratio.is_share else "%"
    return rule("alert", watch.alert, f"""\
{rise}
and {now} > {THRESHOLD} * {baseline}
and {now} > {watch.min_rise} + {baseline}
unless (
  {now} <= {STEP} * {ratio.series("replica", RECENT.name)}
  and {now} <= {FAR} * {baseline}
  unless on ({LEVELS["replica"]})
    ALERTS{{alertname="{watch.alert}", alertstate="firing"}}
)""") + (
        f"  for: {PENDING}\n  keep_firing_for: {KEEP_FIRING}\n"
        + mapping("labels", {"severity": "warning"})
        + mapping("annotations", {
            "summary": "{{ $labels.workload }} on {{ $labels.instance }}: "
                       + ratio.title + ' up {{ printf "%.0f" $value }}' + unit + ".",
            "description": f"{ratio.title}: {figure(ratio, 'ratio_rate5m')} against a baseline of "
                           f"{figure(ratio, BASELINE.name)} on "
                           "{{ $labels.microarch }}"
                           "{{ with $labels.pod }}, in pod {{ . }}{{ end }}.",
            **runbook_annotations(watch.alert),
        }))


def regression_rules() -> str:
    return rule_file([group("memstall-" + watch.ratio.name.replace("_", "-"),
                            [*baseline_rules(watch.ratio), alert_rule(watch)])
                      for watch in WATCHES])
