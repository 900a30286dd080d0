"""How a workload's ratios follow its load: a slope between their logarithms, by least squares."""
from ..rulefile import comment, record
from .history import (DAY, HISTORIES, HOURS, RECENT, latest, learnt, own_median, own_median_rule,
                      typical_level)
from .watches import BUSY, WORKLOAD, Watch

# Every level is given for the usual load: that of the newest history that the replica has.
USUAL = "replica:memstall_cpu_seconds:usual"
# The logarithms of the usual load over each longer history's, and of the load now over the usual.
PAST_CHANGE = "replica:memstall_cpu_seconds:log_change_since"
CHANGE = "replica:memstall_cpu_seconds:log_change"
VARIANCE = "workload:memstall_cpu_seconds:variance"
# Caches go cold between requests. So below half of the usual load the slope is at least this steep,
# whatever has been learnt: a tenth of the load may have a third more misses.
IDLING, IDLING_SLOPE = -0.7, -0.18
# A load that moves by less than about 3% teaches little, and this pulls its slope to zero.
MIN_VARIANCE = 0.001
# The most that a change in load lowers the expected level, as a logarithm: by a third.
MAX_LOWERING = 0.4


def shared_learning_rules() -> list[str]:
    return [own_median_rule(BUSY, DAY)]


def shared_level_rules() -> list[str]:
    own = " or ".join(own_median(BUSY, history) for history in HISTORIES)
    changes = (history.labelled(f"ln({USUAL} / (\n{typical_level(BUSY, history)}\nor {USUAL}))")
               for history in (HOURS, DAY))
    return [own_median_rule(BUSY, RECENT), own_median_rule(BUSY, HOURS),
            record(USUAL, f"({own}) and {BUSY}\nor {typical_level(BUSY, RECENT)}\nor {BUSY}"),
            record(PAST_CHANGE, "\nor ".join(changes))]


def change_rules() -> list[str]:
    return [record(CHANGE, f"ln({BUSY} / {latest(USUAL)}) or 0 * {BUSY}"),
            record(VARIANCE, f"avg by ({WORKLOAD}) (clamp({CHANGE}, -1, 1) ^ 2)")]


def covariance_rule(watch: Watch, raised: str) -> str:
    return record(watch.shared("load_covariance"), f"""\
avg by ({WORKLOAD}) (
  clamp({watch.log_rise(own_median(watch.now, RECENT))}, -1, 1)
  * clamp({CHANGE}, -1, 1)
  unless {raised}
)""")


def learning_rules(watch: Watch) -> list[str]:
    slope, past = watch.shared("load_slope"), f"[{DAY.length}] offset 30m"
    return [
        record(slope, f"""\
clamp(
  avg_over_time({watch.shared("load_covariance")}{past})
  / (avg_over_time({VARIANCE}{past}) + {MIN_VARIANCE}),
  -1, 1)
or 0 * {watch.shared("p90")}"""),
        comment("Misses that fall with a change in load level off, so half of that is expected."),
        record(watch.shared("rising_load_slope"), f"{slope} > 0 or {slope} / 2"),
        record(watch.shared("falling_load_slope"), f"{slope} < 0 or {slope} / 2"),
    ]


def factor(watch: Watch, change: str) -> str:
    """What a change in load, as a logarithm, multiplies the ratio by."""
    join = f"* on ({WORKLOAD}) group_left"
    rising, falling = (learnt(watch.shared(f"{way}_load_slope")) for way in ("rising", "falling"))
    idling = f"clamp_max({change} + {-IDLING}, 0)"
    return f"""\
exp(clamp_min(
  clamp_min({change}, 0) {join}
    {rising}
  + clamp({change}, {IDLING}, 0) {join}
    {falling}
  + {idling} {join}
    clamp_max({falling}, {IDLING_SLOPE})
  or {IDLING_SLOPE} * {idling},
  -{MAX_LOWERING}))"""
