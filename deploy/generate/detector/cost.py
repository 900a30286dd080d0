"""The cores that a replica would give back if its instructions took as few cycles as before."""
from ..ratios import IPC
from ..rulefile import comment, record
from .episodes import last, raised
from .history import DAY, HISTORIES, HOURS, RECENT, latest, own_median_rule, typical_level
from .watches import ALL_WATCHES, BUSY, WORKLOAD

LOST_CORES = "replica:memstall_lost_cores:estimate"
WORKLOAD_LOST_CORES = "workload:memstall_lost_cores:sum"
NOW, PAST, LEVEL, BASELINE = (IPC.series("replica", operation)
                              for operation in ("ratio_rate5m", "past", "level", "baseline"))


def learning_rules() -> list[str]:
    return [own_median_rule(NOW, DAY)]


def level_rules() -> list[str]:
    outgrown = "\n  or ".join(last(watch.own("outgrown"), "5m") for watch in ALL_WATCHES)
    newest = "\nor ".join(f'sum without (history) ({PAST}{{history="{history.length}"}})'
                          for history in HISTORIES)
    return [
        own_median_rule(NOW, RECENT), own_median_rule(NOW, HOURS),
        record(PAST, "\nor ".join(each.labelled(typical_level(NOW, each)) for each in HISTORIES)),
        comment("From the same history as the level that the replica has risen from."),
        record(LEVEL, f"max without (history) ({PAST} and (\n  {outgrown}\n))\nor {newest}"),
    ]


def cost_rules() -> list[str]:
    in_episode = "\n  or ".join(map(raised, ALL_WATCHES))
    return [
        record(BASELINE, f"{last(BASELINE)} and (\n  {in_episode}\n)\n"
                         f"or {latest(LEVEL)} and {NOW}"),
        comment("Negative where a replica runs better than before, so that noise cancels in sums."),
        record(LOST_CORES, f"{BUSY} * (1 - {NOW} / ({BASELINE} > 0))"),
        record(WORKLOAD_LOST_CORES, f"sum by ({WORKLOAD}) ({LOST_CORES})"),
    ]
