"""The level that a replica is expected to have now, and how far it usually strays from it."""
from ..rulefile import comment, record
from . import load
from .history import DAY, HOURS, History, cautious_level, latest, learnt, of_workload
from .watches import WORKLOAD, Watch

# Rises, noise and thresholds are natural logarithms of a quotient: 0.135 is 14.5%.
MIN_THRESHOLD = 0.135
NOISE_MULTIPLE = 2.5
# How much further than the threshold a daily swing may take the recent level from an older one.
SWING = {HOURS: 0.04, DAY: 0.25}
# The noise of a workload that has not been seen for long enough, and the least of any.
UNKNOWN_NOISE = 0.12
MIN_NOISE = 0.005
NOISE_HISTORY = History(DAY.length, "15m", 8)


def threshold(noise: str) -> str:
    return f"clamp_min({NOISE_MULTIPLE} * {noise}, {MIN_THRESHOLD})"


def older_rule(watch: Watch) -> str:
    levels = "\nor ".join(each.labelled(cautious_level(watch, each)) for each in (HOURS, DAY))
    return comment("The levels of the longer histories, at the usual load.") + record(
        watch.own("older"), f"(\n{levels}\n) * {load.factor(watch, latest(load.PAST_CHANGE))}")


def noise_rule(watch: Watch) -> str:
    own, shared = (learnt(series("median_deviation")) for series in (watch.own, watch.shared))
    return comment(
        "The replica's own or its workload's, whichever is greater. A replica is judged only\n"
        "while it has this, which takes one of the longer histories."
    ) + record(watch.own("noise"), f"""\
clamp_min(
  {own} > on ({WORKLOAD}) group_left {shared}
  or {of_workload(watch.now, shared)}
  or 0 * {watch.now} + {UNKNOWN_NOISE},
  {MIN_NOISE})
and ignoring (history) {watch.own("older")}""")


def outgrown_rule(watch: Watch) -> str:
    def outgrown(history: History) -> str:
        return f"""\
{watch.own("older")}{{history="{history.length}"}} < ignoring (history) group_left ()
  ({watch.own("recent")} / exp({threshold(watch.own("noise"))} + {SWING[history]}))"""
    return comment("The older levels that the recent one has crept away from.") + record(
        watch.own("outgrown"), "\nor ".join(map(outgrown, SWING)))


def level_rule(watch: Watch) -> str:
    recent = watch.own("recent")
    older = f'min without (history) ({watch.own("older")})'
    return comment(
        "The recent level; but after a creep the one left behind, and in a dip one halfway back,\n"
        "so that its end is no regression. A past regression may fill the higher older level."
    ) + record(watch.own("level"), f"""\
min without (history) ({watch.own("outgrown")})
or sqrt({recent} * ({older} > {recent}))
or {recent}
or min without (history) ({watch.own("older")}{{history="{HOURS.length}"}})
or {older}""")


def level_rules(watch: Watch, raised: str) -> list[str]:
    return [older_rule(watch), noise_rule(watch), outgrown_rule(watch), level_rule(watch),
            record(watch.own("deviation"), f"abs({watch.own('log_rise')}) unless {raised}")]


def level_now(watch: Watch) -> str:
    return f"{latest(watch.own('level'))}\n* {load.factor(watch, load.CHANGE)}"


def learning_rules(watch: Watch) -> list[str]:
    own = watch.own("median_deviation")
    return [record(own, NOISE_HISTORY.median(watch.own("deviation"))),
            record(watch.shared("median_deviation"), f"quantile by ({WORKLOAD}) (0.5, {own})")]
