"""Recording rules: from rates to ratios and coverage, for hosts, workloads and replicas."""
from .detector.watches import replica_rules
from .evidence import evidence_group
from .pressure import pressure_group
from .rates import CPU_TIME, rate_groups, signal_groups
from .ratios import LEVELS, SETTLED, Ratio, coverage_name, ratios_of
from .rulefile import comment, group, groups_of, record, rule_file

__all__ = ["CPU_TIME", "coverage_over_cgroups", "recording_rules"]


def ratio_rules(scope: str, level: str) -> list[str]:
    def ratio_rule(ratio: Ratio) -> str:
        return comment(ratio.title) + record(ratio.series(level),
                                             ratio.expression(scope, LEVELS[level], SETTLED))
    return [ratio_rule(ratio) for ratio in ratios_of("cpu" if scope == "cgroup" else scope)]


def host_rules() -> list[str]:
    labels = LEVELS["instance"]
    return [
        *ratio_rules("cpu", "instance"),
        record(coverage_name("instance_signal"), f"""\
group by ({labels}, group, signal) (
  {signal_groups()}
)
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
    return [*ratio_rules("cgroup", "workload"),
            record(coverage_name("workload_group"),
                   coverage_over_cgroups(LEVELS["workload"] + ", group", SETTLED))]


def recording_rules() -> str:
    return rule_file([
        *rate_groups("memstall-hosts", "cpu"),
        *rate_groups("memstall-workloads", "cgroup"),
        *rate_groups("memstall-sockets", "socket"),
        *rate_groups("memstall-caches", "cache"),
        *groups_of("memstall-host-ratios", host_rules()),
        *groups_of("memstall-workload-ratios", workload_rules()),
        *groups_of("memstall-uncore-ratios",
                   ratio_rules("socket", "socket") + ratio_rules("cache", "cache")),
        group("memstall-replicas", replica_rules()),
        evidence_group(),
        pressure_group(),
    ])
