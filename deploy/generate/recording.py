"""Recording rules: from counters to rates that can be trusted, and from those to ratios."""
from .ratios import (HOST, LEVELS, MIN_COVERAGE, Ratio, coverage_name, rate_name, ratios_of,
                     signals_of)
from .regressions import replica_rules
from .rulefile import comment, group, record, rule_file

SAMPLED_TIME = rate_name("instance", "sampled_seconds")
CPU_TIME = rate_name("cgroup", "cpu_seconds")
PER_SAMPLED_SECOND = f"/ on ({HOST}) group_left {SAMPLED_TIME}"


def time_counter(scope: str) -> str:
    """The time that coverage is a share of."""
    return f"memstall_{scope}_{'cpu' if scope == 'cgroup' else 'enabled'}_seconds_total"


def in_group_of(scope: str, signal: str) -> str:
    """Filters by the group that counts `signal`, which differs from one host to the next."""
    labels = LEVELS["instance"] if scope in ("cpu", "cgroup") else HOST
    return f'and on ({labels}, group) memstall_signal_info{{signal="{signal}"}}'


def thin_name(scope: str) -> str:
    return f"{scope}_group:memstall_coverage:too_thin"


def trusted_rate(scope: str, signal: str) -> str:
    counter, time = f"memstall_{scope}_{signal}_total", time_counter(scope)
    per_second = PER_SAMPLED_SECOND if scope == "cgroup" else f"/ rate({time}[5m])"
    return record(rate_name(scope, signal), f"""\
rate({counter}[5m])
  {per_second}
and count_over_time({counter}[5m])
  == count_over_time({time}[5m])
unless ignoring (group) (
  {thin_name(scope)}
  {in_group_of(scope, signal)}
)""")


def rates(scope: str, signals: tuple[str, ...]) -> list[str]:
    return [
        record(coverage_name(scope + "_group"),
               f"rate(memstall_{scope}_counted_seconds_total[5m])\n"
               f"/ ignoring (group) group_left () (rate({time_counter(scope)}[5m]) > 0)"),
        comment("Usually empty, which makes it cheap to consult once for each signal."),
        record(thin_name(scope), f"{coverage_name(scope + '_group')} < {MIN_COVERAGE}"),
        comment("A rate needs enough coverage and a value in every scrape: a counter that was\n"
                "withdrawn for part of the window would give too low a rate."),
        *(trusted_rate(scope, signal) for signal in signals),
    ]


def ratio_rule(ratio: Ratio, scope: str, level: str) -> str:
    return comment(ratio.title) + record(ratio.series(level),
                                         ratio.expression(scope, LEVELS[level]))


def host_rules() -> list[str]:
    labels = LEVELS["instance"]
    return [
        *rates("cpu", signals_of("cpu")),
        *(ratio_rule(ratio, "cpu", "instance") for ratio in ratios_of("cpu")),
        record(coverage_name("instance_signal"), f"""\
group by ({labels}, group, signal) (memstall_signal_info)
* on ({labels}, group) group_left
  avg by ({labels}, group) ({coverage_name("cpu_group")})"""),
    ]


def coverage_over_cgroups(by: str, matchers: str = "") -> str:
    """Each group's coverage, with every cgroup weighted by its CPU time."""
    coverage, time = coverage_name("cgroup_group") + matchers, CPU_TIME + matchers
    return f"""\
sum by ({by}) (
  {coverage} * ignoring (group) group_left {time}
)
/ sum by ({by}) (
  0 * {coverage} + ignoring (group) group_left {time}
)"""


def workload_rules() -> list[str]:
    return [
        comment("Five minutes of scrapes hold a little more or less than five minutes of samples.\n"
                "Dividing by this takes the beat out. It is 1 where per-CPU series are dropped."),
        record(SAMPLED_TIME, f"max by ({HOST}) (rate({time_counter('cpu')}[5m])) > 0\n"
                             f"or group by ({HOST}) (memstall_signal_info)"),
        record(CPU_TIME, f"rate({time_counter('cgroup')}[5m])\n{PER_SAMPLED_SECOND}"),
        *rates("cgroup", signals_of("cpu")),
        *(ratio_rule(ratio, "cgroup", "workload") for ratio in ratios_of("cpu")),
        record(coverage_name("workload_group"),
               coverage_over_cgroups(LEVELS["workload"] + ", group")),
        # In this group, so that both parts of a ratio come from the same evaluation.
        *replica_rules(),
    ]


def uncore_rules(scope: str) -> list[str]:
    return [*rates(scope, signals_of(scope)),
            *(ratio_rule(ratio, scope, scope) for ratio in ratios_of(scope))]


def recording_rules() -> str:
    return rule_file([
        group("memstall-hosts", host_rules()),
        group("memstall-workloads", workload_rules()),
        group("memstall-sockets", uncore_rules("socket")),
        group("memstall-caches", uncore_rules("cache")),
    ])
