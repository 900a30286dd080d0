"""The recording rules under `promtool test rules`, on series with known ratios."""
import subprocess

from harness import ROOT, needs
from made_up_host import RATES, RATIOS, SHARED_RATES, Fleet, check, expect
from promtool import rule_groups, rules_behind
from ratio_entries import signals_of

pytestmark = needs("promtool")

L3 = "workload:memstall_l3_mpki:ratio_rate5m"
IPC = "workload:memstall_ipc:ratio_rate5m"
FLEET = 'job="node",cluster="east"'
HOST = FLEET + ',instance="a"'
WEB = FLEET + ',microarch="skylakex",workload="web"'


def count_everything(fleet, step, seconds):
    """Every ratio's signals count, also those that have no made-up rate."""
    rates = {scope: dict.fromkeys(signals_of(scope), 1e6) | known
             for scope, known in {"cpu": RATES, **SHARED_RATES}.items()}
    fleet.run(step, "web", rates["cpu"], seconds=seconds)
    fleet.count(step, "cpu", {"cpu": "0"}, seconds, rates["cpu"])
    fleet.count(step, "socket", {"socket": "0"}, seconds, rates["socket"])
    fleet.count(step, "cache", {"socket": "0", "cache": "1"}, seconds, rates["cache"])


def test_the_example_configuration_loads_every_rule_file():
    output = subprocess.run(["promtool", "check", "config", "--lint=all", "--lint-fatal",
                             ROOT / "deploy/prometheus/prometheus.yml"],
                            text=True, capture_output=True, check=True).stdout
    assert "3 rule files found" in output


def test_every_ratio_has_its_value_and_keeps_job_and_cluster(tmp_path):
    fleet = Fleet()
    for step in range(7):
        count_everything(fleet, step, 60)
    core, socket = HOST + ',microarch="skylakex"', HOST + ',socket="0"'
    check(tmp_path, rule_groups(), fleet, [
        *(expect(f"{level}:memstall_{name}:ratio_rate5m", 6, (labels, value))
          for level, labels in (("workload", WEB), ("instance", core))
          for name, value in RATIOS.items()),
        expect("workload_group:memstall_coverage:ratio_rate5m", 6,
               (WEB + ',group="cycles"', 1), (WEB + ',group="l1d_misses"', 0.3)),
        expect('instance_signal:memstall_coverage:ratio_rate5m{signal="l3_misses"}', 6,
               (core + ',group="l1d_misses",signal="l3_misses"', 0.3)),
        expect("socket:memstall_dram_read_bytes:rate5m / 1e9", 6, (socket, 8)),
        expect("socket:memstall_dram_write_bytes:rate5m / 1e9", 6, (socket, 2)),
        expect("socket:memstall_remote_request_share:ratio_rate5m", 6, (socket, 0.1)),
        expect("cache:memstall_shared_l3_miss_share:ratio_rate5m", 6, (socket + ',cache="1"', 0.2)),
    ])


def test_sampling_every_10s_and_scraping_every_15s_gives_flat_lines(tmp_path):
    fleet = Fleet()
    for step in range(4 * 12 + 1):
        # Scrapes fall now just before a sample and now just after, as two clocks make them.
        samples = [(15 * s + (s * s % 7 < 2) - 1) // 10 for s in (step - 1, step)]
        count_everything(fleet, step, 10 * (samples[1] - samples[0]))

    def spread(series):
        return f"max(max_over_time({series}[6m:1m]) / min_over_time({series}[6m:1m]))"
    recorded = {rule["record"] for group in rule_groups()[:4] for rule in group["rules"]
                if "too_thin" not in rule["record"] and "sampled_seconds" not in rule["record"]}
    check(tmp_path, rule_groups(), fleet, interval="15s", queries=[
        expect(spread("rate(memstall_cpu_cycles_total[5m])") + " > bool 1.02", 12, ("", 1)),
        *(expect(spread(series), 12, ("", 1)) for series in sorted(recorded)),
    ])


def test_a_starved_host_never_pulls_the_fleets_figure_down(tmp_path):
    fleet = Fleet()
    for step in range(25):
        fleet.run(step, "web")
        fleet.run(step, "web", RATES | ({"l3_misses": None} if 8 <= step < 11 else {}),
                  instance="starved for a while")
        fleet.run(step, "web", RATES | {"l3_misses": None}, instance="starved throughout")
    check(tmp_path, rules_behind(L3), fleet, [
        expect(f"{end}_over_time({L3}[18m])", 24, (WEB, 5)) for end in ("min", "max")])


def test_thin_coverage_is_left_out_by_the_group_that_counts_the_signal(tmp_path):
    fleet = Fleet()
    for step in range(7):
        fleet.run(step, "web", group="l2_misses")
        fleet.run(step, "web", RATES | {"l3_misses": 1e9, "cycles": 4e9}, instance="b",
                  coverage=0.04)
    check(tmp_path, rules_behind(L3, IPC), fleet,
          [expect(L3, 6, (WEB, 5)), expect(IPC, 6, (WEB, 1))])


def test_a_missing_signal_gives_no_data_and_silences_nothing_else(tmp_path):
    fleet = Fleet()
    rates = {signal: RATES[signal] for signal in ("cycles", "instructions", "l3_local_dram_loads")}
    for step in range(7):
        fleet.run(step, "web", rates)
        fleet.run(step, "asleep", seconds=0)
    check(tmp_path, rule_groups(), fleet, [
        expect(f"workload:memstall_{name}:ratio_rate5m", 6, *[(WEB, 1.5)] * (name == "ipc"))
        for name in RATIOS])


def test_sums_come_before_the_division_and_never_cross_microarchitectures(tmp_path):
    fleet = Fleet()
    for step in range(7):
        fleet.run(step, "web", seconds=180)
        fleet.run(step, "web", RATES | {"l3_misses": 2.7e7}, instance="b")
        fleet.run(step, "web", RATES | {"l3_misses": 3e6}, microarch="amdzen4")
    check(tmp_path, rules_behind(L3), fleet,
          [expect(L3, 6, (WEB, 6), (WEB.replace("skylakex", "amdzen4"), 1))])
