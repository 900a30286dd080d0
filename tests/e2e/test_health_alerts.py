"""Every health alert, firing and quiet, under `promtool test rules`."""
import math
import re
import signal

import pytest
import yaml

from harness import MEMSTALL_SIM, ROOT, needs, wait_for
from made_up_host import check, ever_fired
from manual import code_blocks
from prometheus import Prometheus, job
from promtool import Series, rule_groups

pytestmark = needs("promtool")

RUNBOOK = "https://wiki.example/memstall/runbook"


def down(series, step):
    for instance, ours, failed in (("bad", True, step > 5), ("good", True, 0),
                                   ("another exporter", False, step > 5)):
        labels = {"job": "node", "instance": instance}
        series.set(step, "up", labels, not failed)
        if ours and not failed:
            series.set(step, "memstall_build_info", labels, 1)


def never_up(series, step):
    series.set(step, "up", {"job": "monitoring/memstall", "instance": "bad"}, 0)


def stale(series, step):
    now = 60 * step
    for instance, interval, newest in (("bad", 1, min(now, 600)), ("clock behind", 1, now - 900),
                                       ("hourly", 3600, 0)):
        series.set(step, "memstall_sample_interval_seconds", {"instance": instance}, interval)
        series.set(step, "memstall_last_sample_timestamp_seconds", {"instance": instance}, newest)


def missed(series, step):
    for instance, count in (("bad", 15), ("good", 1)):
        series.add(step, "memstall_samples_missed_total", {"instance": instance}, count)
        series.add(step, "memstall_samples_total", {"instance": instance}, 60 - count)


def statuses(bad):
    def fill(series, step):
        for instance, status in (("bad", bad if step > 5 else "counting"), ("never", "no_pmu"),
                                 ("briefly", bad if 5 < step < 15 else "counting")):
            for name, now in (("l2_misses", status), ("l3_misses", status),
                              ("loads", "unsupported"), ("stores", "implausible"),
                              ("page_faults", "counting")):
                labels = {"instance": instance, "microarch": "skylakex", "signal": name}
                series.set(step, "memstall_signal_status", labels | {"status": now}, 1)
                series.set(step, "memstall_signal_up", labels, now == "counting")
    return fill


def reloads(series, step):
    for instance in ("bad", "good"):
        series.set(step, "memstall_config_last_reload_successful", {"instance": instance},
                   instance == "good" or step < 5)


def hidden(series, step):
    for instance, cores in (("bad", 1.5), ("idle ones", 0.01), ("briefly", 2 * (5 < step < 12))):
        series.add(step, "memstall_cgroups_hidden_cpu_seconds_total", {"instance": instance},
                   60 * cores)


def modes(mode, degraded=None, overflow=0):
    """The bad host moves from bpf to `mode`. Version 0.1.0 has no `degraded` series."""
    def fill(series, step):
        late = step > 5
        for instance, now, is_degraded, lost in (
                ("bad", mode if late else "bpf", degraded and late, overflow),
                ("good", "bpf", 0, 0.001), ("reconfigured", "perf" if late else "bpf", 0, 0),
                ("old and never bpf", "off", None, 0), ("old and good", "bpf", None, 0)):
            host = {"instance": instance}
            series.set(step, "memstall_cgroup_mode", host | {"mode": now}, 1)
            series.add(step, "memstall_attribution_overflow_seconds_total", host, 60 * lost)
            if is_degraded is not None:
                series.set(step, "memstall_cgroup_mode_degraded", host, is_degraded)
    return fill


def views(series, step):
    for instance in ("bad", "good"):
        series.set(step, "memstall_cgroup_view_partial", {"instance": instance}, instance == "bad")


def falls_back(mode, degraded):
    return ("MemstallAttributionDegraded", modes(mode, degraded), {"mode": mode},
            {"summary": "memstall on bad cannot tell all its workloads apart.",
             "description": "The cgroup mode that it was to use is refused, and it has fallen "
                            f"back to {mode}."})


def says(summary):
    return {"summary": summary}


HEALTH = [
    ("MemstallDown", down, {"job": "node"},
     says("memstall on bad has not answered for 5 minutes.")),
    ("MemstallDown", never_up, {"job": "monitoring/memstall"},
     says("memstall on bad has not answered for 5 minutes.")),
    ("MemstallSamplesStale", stale, {}, says("The newest sample on bad is 30m 0s old.")),
    ("MemstallSamplesMissed", missed, {}, says("memstall on bad misses 25% of its samples.")),
    ("MemstallCountersStarved", statuses("starved"), {"microarch": "skylakex"},
     {"summary": "Signals without a counter on bad: 2.",
      "description": "Something else holds the skylakex counters, so these signals have no "
                     "series."}),
    *(("MemstallCountersLost", statuses(status), {"microarch": "skylakex", "status": status},
       says(f"Signals no longer counted on bad: 2, as {status}."))
      for status in ("denied", "implausible", "no_pmu", "paused")),
    ("MemstallReloadFailed", reloads, {}, says("memstall on bad refused its new configuration.")),
    ("MemstallWorkloadsHidden", hidden, {},
     says("1.50 cores of work on bad have no series of their own.")),
    falls_back("perf", degraded=1), falls_back("off", degraded=1), falls_back("perf", None),
    ("MemstallAttributionDegraded", modes("bpf", 0, overflow=0.2), {"mode": "bpf"},
     {"summary": "memstall on bad cannot tell all its workloads apart.",
      "description": "Its BPF map is full, so some work is charged to /."}),
    ("MemstallViewPartial", views, {},
     says("memstall on bad sees only a part of the host's cgroups.")),
]


def health_rule(alert):
    health = rule_groups()[-1]
    (rule,) = (rule for rule in health["rules"] if rule["alert"] == alert)
    return health, rule


@pytest.mark.parametrize("alert, fill, labels, annotations", HEALTH)
def test_health_alerts_fire_for_the_failing_host_alone(tmp_path, alert, fill, labels, annotations):
    series = Series()
    for step in range(41):
        fill(series, step)
    health, rule = health_rule(alert)
    link = {"runbook_url": f"{RUNBOOK}#{alert.lower()}"}
    (address,) = code_blocks("alerts.md", "yaml")
    check(tmp_path, [*yaml.safe_load(address)["groups"], health], series,
          [ever_fired(40, "alertname, instance", f'alertname="{alert}",instance="bad"')],
          [{"alertname": alert, "eval_time": "40m", "exp_alerts": [{
              "exp_labels": {"instance": "bad"} | labels | rule["labels"],
              "exp_annotations": rule["annotations"] | annotations | link}]}])


@needs("prometheus")
def test_a_stopped_sampler_is_stale_and_not_down_in_a_real_prometheus(tmp_path, start_daemon):
    rules = [{key: value for key, value in health_rule(alert)[1].items() if key != "for"}
             for alert in ("MemstallDown", "MemstallSamplesStale")]
    (tmp_path / "rules.yml").write_text(
        yaml.safe_dump({"groups": [{"name": "hurried", "rules": rules}]}, width=math.inf)
        .replace("+ 60", "+ 6").replace("[3m]", "[3s]"))
    daemon = start_daemon(binary=MEMSTALL_SIM)
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        with Prometheus(tmp_path / "prometheus", [job("memstall", daemon.address)],
                        [tmp_path / "rules.yml"]) as prometheus:
            (alert,) = wait_for(lambda: prometheus.api("alerts")["alerts"], "an alert", 60)
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    assert alert["labels"]["alertname"] == "MemstallSamplesStale"
    assert not alert["annotations"].get("runbook_url"), "nobody has said where the runbook is"


def test_every_alert_has_its_section_in_the_runbook():
    alerts = {rule["alert"]: rule["annotations"] for path in ROOT.glob("deploy/*/*.rules.yml")
              for group in yaml.safe_load(path.read_text())["groups"]
              for rule in group["rules"] if "alert" in rule}
    headings = re.findall(r"^## (Memstall\w+)$", (ROOT / "docs/runbook.md").read_text(), re.M)
    assert set(alerts) == set(headings)
    for name, annotations in alerts.items():
        assert annotations["runbook"] == f"docs/runbook.md#{name.lower()}"
        assert f"#{name.lower()}{{{{" in annotations["runbook_url"]
