"""The recording rules under `promtool test rules`, on series with known ratios."""
import re
import subprocess

import pytest
import yaml

from harness import ROOT, needs
from made_up_host import RATES, RATIOS, SHARED_RATES, Fleet, check, expect
from promtool import RULE_FILES, rule_groups, rules_behind
from ratio_entries import ENTRIES, signals

pytestmark = needs("promtool")

L3 = "workload:memstall_l3_mpki:ratio_rate5m"
IPC = "workload:memstall_ipc:ratio_rate5m"
FLEET = 'job="node",cluster="east"'
HOST = FLEET + ',instance="a"'
WEB = FLEET + ',microarch="skylakex",workload="web"'


def signals_of(scope):
    entries = yaml.safe_load((ROOT / "config/signals.yaml").read_text())
    return [name for name, entry in entries.items() if entry.get("scope", "cpu") == scope]


def count_everything(fleet, step, seconds):
    """Every signal counts, also those that have no made-up rate."""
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


def test_every_signal_has_a_rate(tmp_path):
    fleet = Fleet()
    for step in range(7):
        count_everything(fleet, step, 60)
    known = RATES | SHARED_RATES["socket"] | SHARED_RATES["cache"]
    check(tmp_path, rule_groups(), fleet, [
        expect(f"sum({scope}:memstall_{signal}:rate5m) / {known.get(signal, 1e6)}", 6, ("", 1))
        for scope in ("cpu", "cgroup", "socket", "cache")
        for signal in signals_of("cpu" if scope == "cgroup" else scope)])


def test_no_group_is_too_large_for_mimir_and_none_parts_a_ratios_two_rates():
    assert max(len(group["rules"]) for group in rule_groups()) <= 20
    group_of = {rule.get("record"): group["name"] for group in rule_groups()
                for rule in group["rules"]}
    for entry in (entry for entry in ENTRIES if entry.get("rules", True)):
        for scope in [entry["scope"]] if "scope" in entry else ["cpu", "cgroup"]:
            assert len({group_of[f"{scope}:memstall_{signal}:rate5m"]
                        for signal in signals(entry)}) == 1, entry


def test_a_ratio_never_divides_rates_of_two_evaluations(tmp_path):
    """The load doubles, and the rates' group has so far recorded only one of the two."""
    series, labels = Fleet(), {"workload": "web"}
    for step in range(7):
        series.set(step, "cgroup:memstall_l3_misses:rate5m", labels, 5 if step < 6 else 10)
        series.set(step, "cgroup:memstall_instructions:rate5m", labels, 1000)
    check(tmp_path, rules_behind(L3)[-1:], series, [expect(L3, 6, ('workload="web"', 5))])


def test_sampling_every_10s_and_scraping_every_15s_gives_flat_lines(tmp_path):
    fleet = Fleet()
    for step in range(4 * 12 + 1):
        # Scrapes fall now just before a sample and now just after, as two clocks make them.
        samples = [(15 * s + (s * s % 7 < 2) - 1) // 10 for s in (step - 1, step)]
        count_everything(fleet, step, 10 * (samples[1] - samples[0]))

    def spread(series):
        return f"max(max_over_time({series}[6m:1m]) / min_over_time({series}[6m:1m]))"
    groups = [group for group in yaml.safe_load(RULE_FILES[0].read_text())["groups"]
              if not re.search("evidence|pressure", group["name"])]
    recorded = {rule["record"] for group in groups for rule in group["rules"]
                if not re.search("too_thin|sampled_seconds|scrapes|fallback|idle", rule["record"])}
    check(tmp_path, groups, fleet, interval="15s", queries=[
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


def with_target_label(fleet, value):
    """As Prometheus stores the series of a target that has a `group` label itself."""
    def stored(name, *labels):
        return name, ("group", value), *(("exported_group" if key == "group" else key, text)
                                         for key, text in labels)
    fleet.values = {stored(*key): values for key, values in fleet.values.items()}


def with_a_failed_scrape(fleet, step):
    for values in fleet.values.values():
        del values[step]


@pytest.mark.parametrize("upset", [
    lambda fleet: None, lambda fleet: with_target_label(fleet, "production"),
    lambda fleet: with_a_failed_scrape(fleet, 8)], ids=["plain", "group label", "failed scrape"])
def test_thin_evidence_is_left_out_by_the_group_that_counts_the_signal(tmp_path, upset):
    fleet = Fleet()
    for step in range(12):
        fleet.run(step, "web", RATES | {"itlb_misses": 100}, group="l2_misses")
        fleet.run(step, "web", RATES | {"l3_misses": 1e9, "cycles": 4e9, "itlb_misses": 100},
                  instance="b", coverage=0.002)
    upset(fleet)
    itlb = "cgroup:memstall_itlb_misses:rate5m"
    coverage = "workload_group:memstall_coverage:ratio_rate5m"
    check(tmp_path, rules_behind(L3, IPC, itlb, coverage), fleet, [
        query for minute in (8, 9, 11) for query in (
            expect(L3, minute, (WEB, 5)), expect(IPC, minute, (WEB, 1)),
            expect(f"sum({itlb})", minute, ("", 100)),
            expect(coverage + '{group!="cycles"}', minute, (WEB + ',group="l2_misses"', 0.3),
                   (WEB + ',group="l1d_misses"', 0.002)))])


def test_low_coverage_of_a_busy_cgroup_is_evidence_enough(tmp_path):
    fleet = Fleet()
    for step in range(7):
        fleet.run(step, "web", seconds=30, coverage=0.015)
        fleet.run(step, "hardly runs", seconds=3, coverage=0.015)
    check(tmp_path, rules_behind(L3), fleet, [expect(L3, 6, (WEB, 5))])


def test_a_signal_that_was_withdrawn_has_no_rate_rather_than_a_low_one(tmp_path):
    fleet, itlb = Fleet(), "cgroup:memstall_itlb_misses:rate5m"
    for step in range(20):
        fleet.run(step, "web", {"itlb_misses": None if 8 <= step < 11 else 100})
    check(tmp_path, rules_behind(itlb), fleet, [
        expect(f"sum({end}_over_time({itlb}[13m]))", 19, ("", 100)) for end in ("min", "max")])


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
