"""Every health alert, firing and quiet, under `promtool test rules`."""
import re

import pytest

from harness import ROOT, needs
from made_up_host import check, ever_fired
from promtool import Series, rule_groups

pytestmark = needs("promtool")


def down(series, step):
    for job, instance, ours, failed in (("node", "bad", True, step > 5), ("node", "good", True, 0),
                                        ("node", "another exporter", False, step > 5)):
        labels = {"job": job, "instance": instance}
        series.set(step, "up", labels, not failed)
        if ours and not failed:
            series.set(step, "memstall_build_info", labels, 1)


def never_up(series, step):
    series.set(step, "up", {"job": "monitoring/memstall", "instance": "bad"}, 0)


def stale(series, step):
    """The server answers 503 once its sample is three intervals and 5 s old, as test_http.py shows.
    """
    now = 60 * step
    for instance, interval, newest in (("bad", 1, min(now, 600)), ("clock behind", 1, now - 900),
                                       ("hourly", 3600, 0)):
        if instance == "bad" and now - newest > 3 * interval + 5:
            continue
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
            for signal, now in (("l2_misses", status), ("l3_misses", status),
                                ("loads", "unsupported"), ("stores", "implausible"),
                                ("page_faults", "counting")):
                labels = {"instance": instance, "microarch": "skylakex", "signal": signal}
                series.set(step, "memstall_signal_status", labels | {"status": now}, 1)
                series.set(step, "memstall_signal_up", labels, now == "counting")
    return fill


def reloads(series, step):
    for instance in ("bad", "good"):
        series.set(step, "memstall_config_last_reload_successful", {"instance": instance},
                   instance == "good" or step < 5)


HEALTH = [
    ("MemstallDown", down, {"job": "node"}, "memstall on bad has not answered for 5 minutes."),
    ("MemstallDown", never_up, {"job": "monitoring/memstall"},
     "memstall on bad has not answered for 5 minutes."),
    pytest.param("MemstallSamplesStale", stale, {}, "The newest sample on bad is 30m 0s old.",
                 marks=pytest.mark.xfail(strict=True, reason="a stopped sampler's series are gone "
                                         "before this alert can fire; MemstallDown fires instead")),
    ("MemstallSamplesMissed", missed, {}, "memstall on bad misses 25% of its samples."),
    ("MemstallCountersStarved", statuses("starved"), {"microarch": "skylakex"},
     "Signals without a counter on bad: 2."),
    *(("MemstallCountersLost", statuses(status), {"microarch": "skylakex", "status": status},
       f"Signals no longer counted on bad: 2, as {status}.")
      for status in ("denied", "implausible", "no_pmu", "paused")),
    ("MemstallReloadFailed", reloads, {}, "memstall on bad refused its new configuration."),
]


@pytest.mark.parametrize("alert, fill, labels, summary", HEALTH)
def test_health_alerts_fire_for_the_failing_host_alone(tmp_path, alert, fill, labels, summary):
    series = Series()
    for step in range(41):
        fill(series, step)
    health = rule_groups()[-1]
    (rule,) = (rule for rule in health["rules"] if rule["alert"] == alert)
    description = rule["annotations"]["description"].replace("{{ $labels.microarch }}", "skylakex")
    check(tmp_path, [health], series,
          [ever_fired(40, "alertname, instance", f'alertname="{alert}",instance="bad"')],
          [{"alertname": alert, "eval_time": "40m", "exp_alerts": [{
              "exp_labels": {"instance": "bad"} | labels | rule["labels"],
              "exp_annotations": rule["annotations"] | {"summary": summary,
                                                        "description": description}}]}])


def test_every_alert_has_its_section_in_the_runbook():
    alerts = {rule["alert"]: rule["annotations"]["runbook"] for group in rule_groups()
              for rule in group["rules"] if "alert" in rule}
    headings = re.findall(r"^## (Memstall\w+)$", (ROOT / "docs/runbook.md").read_text(), re.M)
    assert alerts == {name: f"docs/runbook.md#{name.lower()}" for name in headings}
