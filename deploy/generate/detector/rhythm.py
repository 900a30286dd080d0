"""The daily rhythm: an episode at the same time on two of the last four days is expected today."""
from ..rulefile import comment, record
from . import episodes
from .history import learnt, of_workload
from .watches import REPLICA, WORKLOAD, Watch

# Four reach back over a weekend.
DAYS = 4
# Either side of the time of day. It covers a change of the clocks, and the slow group's interval.
SLACK_MINUTES = 75
# How much higher than usual an episode must stay to be a regression after all.
MARGIN = 1.12


def excess_rules(watch: Watch) -> list[str]:
    excess = watch.own("excess")
    return [
        comment("In an episode, the ratio over the level that the episode began with."),
        record(excess, f"exp({watch.own('log_rise')} and {episodes.raised(watch)})"),
        comment("What half of the replicas share is the workload's, and outlives them."),
        record(watch.shared("excess"), f"""\
quantile by ({WORKLOAD}) (0.5, {excess})
and 2 * count by ({WORKLOAD}) ({excess})
  >= count by ({WORKLOAD}) ({watch.now})"""),
    ]


def second_highest(excess: str, labels: str) -> str:
    days = "\n  or ".join(
        f"label_replace(max_over_time({excess}[{2 * SLACK_MINUTES}m] "
        f'offset {1440 * day - SLACK_MINUTES}m), "day", "{day}", "", "")'
        for day in range(1, DAYS + 1))
    return (f"min by ({labels}) (topk by ({labels}) (2,\n  {days}\n))\n"
            f"and count by ({labels}) (\n  {days}\n) >= 2")


def learning_rules(watch: Watch) -> list[str]:
    return [record(series("usual_excess"), second_highest(series("excess"), labels))
            for series, labels in ((watch.own, REPLICA), (watch.shared, WORKLOAD))]


def usual_excess(watch: Watch) -> str:
    """For the replicas in an episode that is usual at this time of day."""
    shared = of_workload(episodes.raised(watch), learnt(watch.shared("usual_excess")))
    return f"(\n  {learnt(watch.own('usual_excess'))}\n  or {shared}\n)"


def as_usual(watch: Watch) -> str:
    """The replicas whose episode is no news."""
    return f"""\
min_over_time({watch.own("excess")}[15m]) <= {MARGIN} * {usual_excess(watch)}
unless {episodes.last(watch.own("regression"), episodes.GAP)}"""
