"""One notification for one cause: the shipped rules' alerts, sent to a real Alertmanager."""
import contextlib
import re
import time

import pytest
import yaml

import promtool
from alertmanager import PROGRAM, Alertmanager
from harness import ROOT, needs, wait_for
from made_up_host import RATES, Fleet, check

pytestmark = needs("promtool", PROGRAM)

FOLDER = ROOT / "deploy/alertmanager"
SUMMARIES = yaml.safe_load((FOLDER / "notifications.rules.yml").read_text())["groups"]
SLOWED, NEIGHBOUR = "MemstallWorkloadSlowed", "MemstallNoisyNeighbour"
CACHE, STALL = "MemstallCacheMissRegression", "MemstallMemoryStallRegression"
WATCHED = [f"Memstall{name}Regression"
           for name in ("CacheMiss", "TLBMiss", "MemoryStall", "DispatchStall", "RemoteDRAM")]
ONSET, END = 120, 165
MINUTE = 0.4  # in seconds, as Alertmanager is shown it


def shipped_config():
    text = (FOLDER / "alertmanager.yml").read_text()
    return yaml.safe_load(re.sub(r"(group_\w+): (\d+)m",
                                 lambda m: f"{m[1]}: {round(int(m[2]) * MINUTE * 1000)}ms", text))


def by_alert_and_workload():
    """The usual first configuration, with the shipped one's timing."""
    config = shipped_config()
    timing = {key: value for key, value in config["route"]["routes"][0].items()
              if key in ("receiver", "group_wait", "group_interval")}
    return {"route": timing | {"group_by": ["alertname", "workload"]},
            "receivers": config["receivers"]}


def first_firings(folder, series):
    """Each alert that the rules raise, as (minute, labels)."""
    query = f'min_over_time(timestamp(ALERTS{{alertstate="firing"}})[{END}m:1m]) / 60'
    groups = promtool.rules_behind(*WATCHED) + SUMMARIES
    return [(round(minute), {k: v for k, v in labels.items() if k != "alertstate"})
            for labels, minute in promtool.query(folder, groups, series, query, END)]


def replay(folder, *runs):
    """The notifications of one Alertmanager for each (config, firings), side by side."""
    minutes = [minute for _, firings in runs for minute, _ in firings]
    with contextlib.ExitStack() as stack:
        managers = [stack.enter_context(Alertmanager(folder / str(i), config))
                    for i, (config, _) in enumerate(runs)]
        # Past group_interval, so that a second notification has had its time.
        for now in range(min(minutes), max(minutes) + 14):
            for manager, (_, firings) in zip(managers, runs):
                manager.send([labels for minute, labels in firings if minute <= now])
            time.sleep(MINUTE)
        return [manager.notifications for manager in managers]


def names(notification):
    return {alert["labels"]["alertname"] for alert in notification["alerts"]}


def test_a_bad_release_of_ten_pods_is_one_notification(tmp_path):
    """It reaches a pod a minute, and raises every ratio that has an alert."""
    worse = {signal: rate * (2 if re.search("miss|stall|remote", signal) else 1)
             for signal, rate in RATES.items()}
    fleet = Fleet()
    for step in range(END + 1):
        for pod in range(10):
            is_new = step > ONSET + pod
            fleet.run(step, "shop/web/app", worse if is_new else RATES, pod=f"web-{is_new}-{pod}",
                      instance=f"node-{pod % 5}")
    firings = first_firings(tmp_path, fleet)
    of_replicas = [(minute, labels) for minute, labels in firings if "pod" in labels]
    assert len(of_replicas) == 10 * 5
    at_once = [(of_replicas[0][0], labels) for _, labels in of_replicas]

    shipped, without_summaries, usual = replay(
        tmp_path, (shipped_config(), firings), (shipped_config(), at_once),
        (by_alert_and_workload(), of_replicas))
    print(f"{len(of_replicas)} alerts; {len(usual)} notifications by alert and workload")
    assert [names(notification) for notification in shipped] == [{SLOWED}]
    assert [names(notification) for notification in without_summaries] == [
        {CACHE, "MemstallTLBMissRegression", "MemstallRemoteDRAMRegression"}]
    assert len(usual) >= 5


def replica(workload, instance="a", **more):
    return {"job": "node", "instance": instance, "microarch": "skylakex", "workload": workload,
            **more}


def test_a_cause_inhibits_its_effects_and_nothing_else(tmp_path):
    def alert(name, labels):
        return {"alertname": name, **labels}
    host = {"job": "node", "instance": "a"}
    heard = [alert("MemstallWorkloadThrashing", host | {"workload": "db"}),
             alert(STALL, replica("db", "b")), alert(CACHE, replica("web", pod="web-1")),
             alert(STALL, replica("web", pod="web-2")),
             alert(SLOWED, {"job": "node", "workload": "api"}),
             alert(CACHE, replica("api", cluster="west")),
             alert(NEIGHBOUR, {"job": "node", "cluster": "north", "neighbour": "hog"}),
             alert("MemstallAttributionDegraded", host),
             alert("MemstallWorkloadsHidden", host | {"instance": "b"})]
    silenced = [alert(CACHE, replica("db")), alert(STALL, replica("web", pod="web-1")),
                alert("MemstallDispatchStallRegression", replica("web", pod="web-2")),
                alert(CACHE, replica("api")), alert(CACHE, replica("victim", cluster="north")),
                alert("MemstallWorkloadsHidden", host)]
    with Alertmanager(tmp_path, shipped_config()) as manager:
        manager.send(heard + silenced)
        wait_for(lambda: len(manager.unsuppressed()) <= len(heard), "the inhibition")
        assert [labels for labels in heard if labels not in manager.unsuppressed()] == []


def made_up_alerts(steps):
    """A release of `web`, and two victims of `hog`, which end at minute 20."""
    series = promtool.Series()
    for step in range(steps):
        for labels, alerts, lost, cause in (
                (replica('we"b', pod="web-1"), (CACHE, STALL), 0.25, {"cause": "unknown"}),
                (replica('we"b', "b", pod="web-2"), (CACHE,), 1, {"cause": "huge_pages"}),
                (replica("db"), (CACHE,), 0.5, {"cause": "neighbour", "neighbour": "hog"}),
                (replica("api", "b"), (CACHE,), 0.1, {"cause": "neighbour", "neighbour": "hog"})):
            if step <= 20:
                series.set(step, "replica:memstall_lost_cores:estimate", labels, lost)
                series.set(step, "replica:memstall_cause:info", labels | cause, 1)
            for name in alerts * (10 <= step <= 20):
                series.set(step, "ALERTS", {"alertname": name, "alertstate": "firing"} | labels, 1)
    return series


@pytest.mark.parametrize("name, labels, summary, description, cause", [
    (SLOWED, {"workload": 'we"b'}, 'we"b has slowed. Replicas so far: 2.',
     f'Firing: {CACHE} for 2 of we"b. {STALL} for 1 of we"b. It costs about 1.25 cores.',
     'we"b on b, pod web-2. Lost huge pages'),
    (NEIGHBOUR, {"neighbour": "hog"},
     "hog crowds others out of the L3 cache. Replicas so far: 2.",
     "for 1 of db. It costs about 0.60 cores.", "db on a. A neighbour, hog"),
])
def test_a_summary_gives_the_cost_and_the_worst_replicas_cause(tmp_path, name, labels, summary,
                                                               description, cause):
    result = promtool.run(tmp_path, SUMMARIES, made_up_alerts(16), {"alert_rule_test": [
        {"alertname": name, "eval_time": "15m", "exp_alerts": []}]})
    text = result.stdout.replace('\\"', '"')
    assert text.count("Labels:") == 1, text
    for wanted in (*(f'{k}="{v}"' for k, v in labels.items()), summary, description, cause):
        assert wanted in text


def test_a_neighbours_victims_raise_no_summary_of_their_own_as_they_recover(tmp_path):
    ever = f'group by (workload) (present_over_time(ALERTS{{alertname="{SLOWED}"}}[45m]))'
    check(tmp_path, SUMMARIES, made_up_alerts(46), [
        {"expr": ever, "eval_time": "45m",
         "exp_samples": [{"labels": '{workload="we\\"b"}', "value": 1}]},
        {"expr": "ALERTS", "eval_time": "45m", "exp_samples": []}])
