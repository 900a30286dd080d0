"""Simulated guests whose hypervisors filter events, as those of real instance types do."""
import re

import pytest

import cloud
from harness import MEMSTALL_SIM, wait_for
from manual import section
from reports import findings, run

needs_data = pytest.mark.skipif(not cloud.INSTANCES, reason=f"no measurements in {cloud.DATA}")


def series_of(scrape, signal):
    return [scrape.select(f"memstall_{level}_{signal}_total") for level in ("cpu", "cgroup")]


@needs_data
@pytest.mark.parametrize("instance", cloud.INSTANCES or ["none"])
def test_an_instance_type_serves_what_counts_there_and_nothing_else(instance, start_daemon):
    filtered = "+".join(f"r{config:x}" for config in cloud.zero_events(instance))
    machine = f"model={cloud.microarch(instance)},guest,smt,no_uncore,filtered={filtered}"
    daemon = start_daemon("interval: 100ms\nsignals: [full]\n", binary=MEMSTALL_SIM,
                          env={"MEMSTALL_SIM": machine})
    working = cloud.working_signals(instance)
    broken = set(cloud.core_signals(instance)) - working

    def settled():
        scrape = daemon.scrape()
        for signal in broken:
            assert not any(series_of(scrape, signal)), signal
            assert scrape.total("memstall_signal_up", signal=signal) == 0, signal
        return (all(scrape.status(signal) == "implausible" for signal in broken)
                and all(all(series_of(scrape, signal)) for signal in working) and scrape)
    scrape = wait_for(settled, "a verdict on every signal")
    assert {"cycles", "instructions"} <= working
    assert all(scrape.total("memstall_signal_up", signal=signal) == 1 for signal in working)
    assert ("hypervisor filters" in daemon.log) == bool(broken)


def table_in_manual():
    """The signals that the manual says each of Intel's files to lack."""
    text = section("limits.md#cloud-instances")
    rows = re.findall(r"^\|[^|]+\| (.+) \| (.+) \|$", text, re.MULTILINE)
    return {name: lacking for names, lacking in rows for name in re.findall(r"`(\S+)`", names)}


@needs_data
@pytest.mark.parametrize("instance", cloud.INSTANCES or ["none"])
def test_the_manual_says_what_each_instance_type_lacks(instance):
    cell = table_in_manual()[instance]
    named, working = set(re.findall(r"`(\w+)`", cell)), cloud.working_signals(instance)
    assert named == (working if cell.startswith("All but")
                     else set(cloud.core_signals(instance)) - working)


def test_the_doctor_names_the_filtered_signals():
    report = run("doctor", sim="model=sapphirerapids,guest,filtered=l3_misses+l3_local_dram_loads"
                 "+l3_remote_dram_loads")
    found = {(mark, subject): text for mark, subject, text in findings(report.stdout)}
    names, reason = found["warn", "implausible"].split(": ", 1)
    assert names == "l3_misses, l3_local_dram_loads, l3_remote_dram_loads"
    assert "hypervisor filters" in reason
    assert "l2_misses" in found["ok", "counting"] and " l3_" not in found["ok", "counting"]
    assert report.returncode == 0


def test_the_daemon_warns_of_a_kernel_that_does_not_know_the_cpu(start_daemon):
    for linux, warnings in ("6.1", 1), ("6.12", 0):
        daemon = start_daemon(binary=MEMSTALL_SIM,
                              env={"MEMSTALL_SIM": f"model=graniterapids,linux={linux}"})
        daemon.next_scrape()
        assert daemon.log.count("does not know this CPU") == warnings
