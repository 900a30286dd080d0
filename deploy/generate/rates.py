"""Recording rules: from each signal's counter to a rate that can be trusted."""
from .ratios import (HOST, LEVELS, MIN_COUNTED_SECONDS, MIN_COVERAGE, coverage_name, linked_signals,
                     rate_name, ratios_of)
from .rulefile import MAX_RULES, comment, group, numbered, record

CPU_TIME = rate_name("cgroup", "cpu_seconds")
# Those in no ratio that the dashboards show from a series' first minute.
SHOWN_ALONE = ("page_faults", "context_switches", "dram_read_bytes", "dram_write_bytes")


def time_counter(scope: str) -> str:
    """The time that coverage is a share of."""
    return f"memstall_{scope}_{'cpu' if scope == 'cgroup' else 'enabled'}_seconds_total"


def with_our_group(expression: str) -> str:
    """Where the target has a `group` label of its own, Prometheus renames the daemon's."""
    return f'label_replace({expression}, "group", "$1", "exported_group", "(.+)")'


def signal_groups(matchers: str = "") -> str:
    """The group that counts each signal. Like a rate, it outlasts a failed scrape."""
    return with_our_group(f"last_over_time(memstall_signal_info{matchers}[5m])")


def thin_name(scope: str) -> str:
    return f"{scope}_group:memstall_coverage:too_thin"


def coverage_rules(scope: str) -> list[str]:
    coverage = coverage_name(scope + "_group")
    counted = with_our_group(f"rate(memstall_{scope}_counted_seconds_total[5m])")
    thin = f"{coverage} < {MIN_COVERAGE}"
    if scope == "cgroup":
        thin += (f"\nunless 300 * ({thin})\n"
                 f"  * ignoring (group) group_left () {CPU_TIME} >= {MIN_COUNTED_SECONDS}")
    return [
        record(coverage, f"""\
sum without (exported_group) (
  {counted}
)
/ ignoring (group) group_left () (rate({time_counter(scope)}[5m]) > 0)"""),
        comment("Usually empty, which makes it cheap to consult once for each signal.")
        + record(thin_name(scope), thin),
    ]


class RateGroup:
    """One rule group's rates. What they share is recorded in the group, so at the same instant."""

    def __init__(self, scope: str, index: int) -> None:
        self.scope, self.index = scope, index
        self.signals: list[str] = []
        own = "" if (scope, index) == ("cgroup", 0) else f"_for_{scope}{index + 1}"
        self.sampled_time = rate_name("instance", "sampled_seconds") + own
        self.scrapes = f"instance:memstall_scrapes:count5m{own}"
        self.per_second = f"/ on ({HOST}) group_left {self.sampled_time}"

    def is_sparse(self, signal: str) -> bool:
        """Most of these are off on most hosts, so their rules read nothing for each CPU or cgroup.
        The price is that a new series has its first rate after five minutes.
        """
        in_ratios = {each for ratio in ratios_of("cpu") for each in ratio.signals}
        return self.scope in ("cpu", "cgroup") and signal not in {*in_ratios, *SHOWN_ALONE}

    def shared_rules(self) -> list[str]:
        has_sparse = any(map(self.is_sparse, self.signals))
        rules = []
        if has_sparse or self.scope == "cgroup":
            rules.append(self.sampled_time_rule())
        if has_sparse:
            rules.append(record(self.scrapes, f"max by ({HOST}) "
                                              f"(count_over_time({time_counter(self.scope)}[5m]))"))
        if (self.scope, self.index) == ("cgroup", 0):
            rules.append(record(CPU_TIME, f"rate({time_counter('cgroup')}[5m])\n{self.per_second}"))
        return rules + (coverage_rules(self.scope) if self.index == 0 else [])

    def sampled_time_rule(self) -> str:
        return comment(
            "Five minutes of scrapes hold a little more or less than five minutes of samples.\n"
            "Dividing by this takes the beat out. It is 1 where per-CPU series are dropped."
        ) + record(self.sampled_time, f"max by ({HOST}) (rate({time_counter('cpu')}[5m])) > 0\n"
                                      f"or group by ({HOST}) ({signal_groups()})")

    def rate_rule(self, signal: str) -> str:
        """A rate needs enough coverage and a value in every scrape: a counter that was withdrawn
        for part of the window would give too low a rate.
        """
        scope, sparse = self.scope, self.is_sparse(signal)
        counter, time = f"memstall_{scope}_{signal}_total", time_counter(scope)
        host = LEVELS["instance"] if scope in ("cpu", "cgroup") else HOST
        scrapes = (f"on ({HOST}) group_left {self.scrapes}" if sparse
                   else f"count_over_time({time}[5m])")
        its_group = signal_groups(f'{{signal="{signal}"}}')
        return record(rate_name(scope, signal), f"""\
rate({counter}[5m])
  {self.per_second if sparse or scope == "cgroup" else f"/ rate({time}[5m])"}
and count_over_time({counter}[5m])
  == {scrapes}
unless ignoring (group) (
  {thin_name(scope)}
  and on ({host}, group)
    {its_group}
)""")

    def rules(self) -> list[str]:
        return self.shared_rules() + [self.rate_rule(signal) for signal in self.signals]

    def take(self, signals: list[str]) -> bool:
        """Adds the signals if all of them fit."""
        self.signals += signals
        fits = len(self.rules()) <= MAX_RULES
        if not fits:
            del self.signals[-len(signals):]
        return fits


def rate_groups(name: str, scope: str) -> list[str]:
    """A rate for each of the scope's signals, with a ratio's two in the same group."""
    groups = [RateGroup(scope, 0)]
    sets = linked_signals("cpu" if scope == "cgroup" else scope)
    for signals in sorted(sets, key=lambda each: groups[0].is_sparse(each[0])):
        if not groups[-1].take(signals):
            groups.append(RateGroup(scope, len(groups)))
            if not groups[-1].take(signals):
                raise ValueError(f"ratios link more signals than a group holds: {signals}")
    return [group(numbered(name, each.index), each.rules()) for each in groups]
