"""Health alerts: memstall is not measuring what it should. See docs/alerts.md."""
from dataclasses import dataclass

from .detector.watches import MIN_CORES
from .pressure import thrashing_group
from .ratios import HOST
from .rulefile import comment, group, mapping, rule, rule_file
from .runbook import runbook_annotations

# Less CPU time than this could not hold a replica that the regression alerts would watch.
MIN_UNSEEN_CORES = MIN_CORES


@dataclass(frozen=True)
class HealthAlert:
    name: str
    expression: str
    pending: str
    summary: str
    description: str
    severity: str = "warning"
    reason: str = ""  # for the expression's shape

    def text(self) -> str:
        return ((comment(self.reason) if self.reason else "")
                + rule("alert", self.name, self.expression) + f"  for: {self.pending}\n"
                + mapping("labels", {"severity": self.severity})
                + mapping("annotations", {"summary": self.summary, "description": self.description,
                                          **runbook_annotations(self.name)}))


DAEMON_ALERTS = (
    HealthAlert(
        "MemstallDown", f"""\
up == 0
and on ({HOST}) (
  up{{job=~".*memstall.*"}}
  or present_over_time(memstall_build_info[15m])
  or ALERTS{{alertname="MemstallDown"}}
)""", "5m",
        "memstall on {{ $labels.instance }} has not answered for 5 minutes.",
        "No regression on this host can raise an alert until it is scraped again.",
        reason="A target is ours if its job says so or if it served our series. The alert's own\n"
               "series remembers that for as long as the target stays down."),
    HealthAlert(
        "MemstallSamplesStale", """\
time() - memstall_last_sample_timestamp_seconds
  > 3 * memstall_sample_interval_seconds + 60
and changes(memstall_last_sample_timestamp_seconds[3m]) == 0""", "5m",
        "The newest sample on {{ $labels.instance }} is {{ humanizeDuration $value }} old.",
        "memstall answers scrapes, but its sampler has stopped taking samples.",
        reason="The second condition keeps a host whose clock is merely behind from firing this."),
    HealthAlert(
        "MemstallSamplesMissed", """\
rate(memstall_samples_missed_total[5m])
/ (rate(memstall_samples_missed_total[5m]) + rate(memstall_samples_total[5m]))
> 0.1""", "15m",
        "memstall on {{ $labels.instance }} misses {{ humanizePercentage $value }} of its samples.",
        "The sampler cannot keep its interval. Counts arrive late, but are not lost.", "info"),
    HealthAlert(
        "MemstallReloadFailed", "memstall_config_last_reload_successful == 0", "1m",
        "memstall on {{ $labels.instance }} refused its new configuration.",
        "It runs on with the old one, and would fail to start if it were restarted."),
)

COUNTER_ALERTS = (
    HealthAlert(
        "MemstallCountersStarved", f"""\
count by ({HOST}, microarch) (
  memstall_signal_status{{status="starved"}} == 1
)""", "15m",
        "Signals without a counter on {{ $labels.instance }}: {{ $value }}.",
        "Something else holds the {{ $labels.microarch }} counters, so these signals have no "
        "series."),
    HealthAlert(
        "MemstallCountersLost", f"""\
count by ({HOST}, microarch, status) (
  memstall_signal_status{{status="denied"}} == 1
  or
  memstall_signal_status{{status="implausible"}} == 1
  and on ({HOST}, microarch)
    memstall_signal_status{{status="implausible", signal="cycles"}} == 1
  or
  memstall_signal_status{{status=~"implausible|no_pmu|paused|unsupported"}} == 1
  and on ({HOST}, signal) max_over_time(memstall_signal_up[6h]) == 1
  unless on ({HOST}, signal) memstall_signal_up == 1
)""", "15m",
        "Signals no longer counted on {{ $labels.instance }}: {{ $value }}, "
        "as {{ $labels.status }}.",
        "Their series are withdrawn. The daemon's status page gives the reason for each.",
        reason="A host that never had a PMU, a CPU that lacks a signal, or a guest whose\n"
               "hypervisor has always filtered it, has lost nothing."),
)

CGROUP_ALERTS = (
    HealthAlert(
        "MemstallWorkloadsHidden",
        f"rate(memstall_cgroups_hidden_cpu_seconds_total[5m]) >= {MIN_UNSEEN_CORES}", "15m",
        '{{ printf "%.2f" $value }} cores of work on {{ $labels.instance }} have no series of '
        "their own.",
        "Their cgroups found no room, so their counts go to an ancestor and can raise no alert."),
    HealthAlert(
        "MemstallAttributionDegraded", f"""\
memstall_cgroup_mode == 1
and on ({HOST}) (
  memstall_cgroup_mode_degraded == 1
  or rate(memstall_attribution_overflow_seconds_total[5m]) >= {MIN_UNSEEN_CORES}
  or present_over_time(memstall_cgroup_mode{{mode="bpf"}}[6h])
  unless on ({HOST}) (memstall_cgroup_mode{{mode="bpf"}} or memstall_cgroup_mode_degraded)
)""", "15m",
        "memstall on {{ $labels.instance }} cannot tell all its workloads apart.",
        '{{ if eq $labels.mode "bpf" }}Its BPF map is full, so some work is charged to /.'
        "{{ else }}The cgroup mode that it was to use is refused, and it has fallen back to "
        "{{ $labels.mode }}.{{ end }}",
        reason="Version 0.1.0 does not say whether its mode is the configured one. There, only a\n"
               "fall from bpf counts."),
    HealthAlert(
        "MemstallViewPartial", "memstall_cgroup_view_partial == 1", "15m",
        "memstall on {{ $labels.instance }} sees only a part of the host's cgroups.",
        "The work of the others has no series of its own, and can raise no alert."),
)


def health_rules() -> str:
    """Thrashing is here too: like these it reads hosts' own series, so each shard must run it."""
    alerts = (*DAEMON_ALERTS, *COUNTER_ALERTS, *CGROUP_ALERTS)
    return rule_file([thrashing_group(),
                      group("memstall-health", [alert.text() for alert in alerts])])
