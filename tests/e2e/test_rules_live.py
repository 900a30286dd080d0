"""Simulated two-socket machines, scraped by a real Prometheus that runs the shipped rules."""
import contextlib
import json
import time

import pytest

import dashboards
from harness import MEMSTALL_SIM, Daemon, needs, wait_for
from prometheus import Prometheus
from promtool import RULE_FILES

pytestmark = needs("prometheus")

WINDOW = 15  # seconds that stand for the rules' five minutes
# Hours are made seconds, and nothing else is changed.
SHORTER = {"[5m]": f"[{WINDOW}s]", "interval: 1m": "interval: 2s", "offset 1h": "offset 4s",
           "offset 2h": "offset 4s", ">= 45": ">= 3", "for: 12m": "for: 2s"}
CONFIG = "interval: 250ms\nsignals: [full]\n"
# Only AMD has counters for each L3 cache, and only family 10h for requests between nodes.
MACHINES = {"intel": "model=skylakex,cores=2", "zen": "model=amdzen4,cores=2,cgroups=2",
            "opteron": "model=amdfam10h,cores=2,cgroups=2"}
TRUE_RATIOS = {
    "ipc": lambda c: c["instructions"] / c["cycles"],
    **{f"{level}_mpki": lambda c, level=level: 1000 * c[f"{level}_misses"] / c["instructions"]
       for level in ("l1d", "l2", "l3", "dtlb")},
    "dispatch_stall_share": lambda c: c["dispatch_stall_cycles"] / c["dispatch_cycles"],
    "memory_stall_share": lambda c: c["memory_stall_cycles"] / c["cycles"],
    "remote_dram_share": lambda c: (c["l3_remote_dram_loads"]
                                    / (c["l3_remote_dram_loads"] + c["l3_local_dram_loads"])),
    "memory_parallelism": lambda c: (c["fill_buffer_occupancy_cycles"]
                                     / c["fill_buffer_busy_cycles"]),
    "miss_latency_cycles": lambda c: c["fill_buffer_occupancy_cycles"] / c["l1d_misses"],
    "fill_buffer_full_share": lambda c: c["fill_buffer_full_cycles"] / c["cycles"],
}


def shortened(text):
    for old, new in SHORTER.items():
        text = text.replace(old, new)
    return text


class Fleet(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.daemons = {}

    def start(self, name, options=""):
        """Starts the machine, or replaces it under the same instance label."""
        if name in self.daemons:
            self.daemons[name].stop()
        folder = self.folder / name
        daemon = self.daemons[name] = Daemon(folder, CONFIG, binary=MEMSTALL_SIM, env={
            "MEMSTALL_SIM": f"{MACHINES[name]},truth={folder}/truth.json{options}"})
        self.callback(daemon.stop)
        daemon.wait_ready()
        (self.folder / f"{name}.json").write_text(json.dumps(
            [{"targets": [daemon.address], "labels": {"instance": name}}]))

    def start_prometheus(self):
        for path in RULE_FILES:
            (self.folder / path.name).write_text(shortened(path.read_text()))
        job = {"job_name": "memstall", "file_sd_configs": [
            {"files": [f"{self.folder}/*.json"], "refresh_interval": "1s"}]}
        self.prometheus = self.enter_context(Prometheus(
            self.folder / "prometheus", [job], [self.folder / path.name for path in RULE_FILES]))

    def truth(self, name):
        return json.loads((self.folder / name / "truth.json").read_text())


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("fleet")) as fleet:
        for name in MACHINES:
            fleet.start(name)
        fleet.start_prometheus()
        fleet.prometheus.wait_query(f"count(up offset {WINDOW + 4}s == 1) == {len(MACHINES)}", 120)
        fleet.truths = {name: fleet.truth(name) for name in MACHINES}
        fleet.steady_at = time.time()
        yield fleet


@pytest.fixture(scope="module")
def alerts(fleet):
    """Restarts one machine with a release of one workload that misses more."""
    fleet.prometheus.wait_query('replica:memstall_l3_mpki:baseline{instance="intel"}')
    fleet.start("intel", ",regress_after=0.001,regress_by=1.5")
    return wait_for(lambda: [
        alert for alert in fleet.prometheus.api("alerts")["alerts"] if alert["state"] == "firing"
        and alert["labels"]["alertname"] == "MemstallCacheMissRegression"], "the alert", 90)


def summed(rows):
    return {key: sum(row[key] for row in rows) for key, value in rows[0].items()
            if not isinstance(value, str)}


@pytest.mark.parametrize("name", TRUE_RATIOS)
def test_ratios_are_within_2_percent_of_the_truth(fleet, name):
    def recorded(level):
        return fleet.prometheus.query(
            f'{level}:memstall_{name}:ratio_rate5m{{microarch="skylakex"}}', time=fleet.steady_at)
    cgroups = fleet.truths["intel"]["cgroups"]
    truth = {workload: TRUE_RATIOS[name](summed([c for c in cgroups if c["workload"] == workload]))
             for workload in {c["workload"] for c in cgroups if c["instructions"]} - {"/", ""}}
    measured = {labels["workload"]: value for labels, value in recorded("workload")}
    assert len(truth) == 8
    assert {workload: measured[workload] for workload in truth} == pytest.approx(truth, rel=0.02)
    ((_, host),) = recorded("instance")
    assert host == pytest.approx(TRUE_RATIOS[name](summed(cgroups)), rel=0.02)


@pytest.mark.parametrize("signal", ["dram_read_bytes", "dram_write_bytes"])
def test_dram_bandwidth_is_within_2_percent_of_the_truth(fleet, signal):
    rows = fleet.prometheus.query(f'socket:memstall_{signal}:rate5m{{instance="intel"}}',
                                  time=fleet.steady_at)
    truth = fleet.truths["intel"]
    rates = dict(enumerate(socket[signal] / truth["seconds"] for socket in truth["sockets"]))
    measured = {int(labels["socket"]): value for labels, value in rows}
    assert measured == pytest.approx(rates, rel=0.02)


def test_only_the_regressed_workload_raises_the_alert(alerts):
    assert {(alert["labels"]["instance"], alert["labels"]["workload"]) for alert in alerts} == {
        ("intel", "shop/checkout/app")}
    assert "against a baseline of 1.6" in alerts[0]["annotations"]["description"]


def test_no_rule_fails(fleet, alerts):
    rules = [rule for group in fleet.prometheus.api("rules")["groups"] for rule in group["rules"]]
    assert rules and [rule for rule in rules if rule["health"] != "ok"] == []


@pytest.mark.parametrize("name", dashboards.NAMES)
def test_every_dashboard_query_returns_data(fleet, alerts, name):
    def has_data(query, instance):
        query = dashboards.interpolate(shortened(query), instance=instance,
                                       workload="shop/checkout/app")
        series = fleet.prometheus.api("query_range", query=query, start=fleet.steady_at,
                                      end=time.time(), step=1)["result"]
        values = [float(value) for row in series for _, value in row["values"]]
        return values and all(abs(value) < float("inf") for value in values)

    def machine_for(query):
        return ("zen" if "cache:" in query or "cache_group:" in query
                else "opteron" if "remote_request" in query else "intel")
    dashboard = dashboards.load(name)
    queries = [(panel["title"], target["expr"]) for panel in dashboards.panels(dashboard)
               for target in panel["targets"]]
    queries += [(variable["name"], dashboards.variable_query(variable)[0])
                for variable in dashboard["templating"]["list"] if variable["type"] == "query"]
    assert [title for title, query in queries if not has_data(query, machine_for(query))] == []
