"""Custom and socket signals in the daemon, on this machine's kernel."""
import json
import subprocess
from pathlib import Path

import pytest

from harness import needs, needs_root

pytestmark = needs_root
DEVICES = Path("/sys/bus/event_source/devices")


def config(**events):
    return json.dumps({"interval": "100ms", "cgroups": {"min_age": "0s"}, "custom_signals": [
        {"name": name, "event": event} for name, event in events.items()]})


@needs("perf")
@pytest.mark.skipif(not (DEVICES / "msr/events/tsc").exists(), reason="this host has no msr/tsc/")
def test_a_pmu_found_in_sysfs_is_within_1_percent_of_perf_stat(start_daemon):
    daemon = start_daemon(config(ticks="msr/tsc/"))
    before = daemon.next_scrape()
    perf = subprocess.run(["perf", "stat", "-a", "-x,", "-e", "msr/tsc/", "sleep", "2"],
                          capture_output=True, text=True, check=True)
    after = daemon.next_scrape()

    def growth(name):
        return after.total(name) - before.total(name)

    count, _, _, nanoseconds, *_ = perf.stderr.strip().splitlines()[-1].split(",")
    theirs = int(count) / int(nanoseconds) * 1e9
    ticks = growth("memstall_cpu_custom_ticks_total")
    ours = ticks / growth("memstall_cpu_enabled_seconds_total")
    print(f"ticks a second: {ours:.0f}, and by perf stat {theirs:.0f}")
    assert ours == pytest.approx(theirs, rel=0.01)
    assert growth("memstall_cgroup_custom_ticks_total") == pytest.approx(ticks, rel=0.01)


def test_an_event_that_cannot_be_counted_costs_only_its_own_series(start_daemon):
    daemon = start_daemon(config(by_terms="software/config=5/", by_name="minor-faults",
                                 refused="software/config=999/", misspelt="minor-fault",
                                 absent="no_such_pmu/event=1/"))
    scrape = daemon.next_scrape()
    counted = {"by_terms": "counting", "by_name": "counting", "refused": "unsupported",
               "misspelt": "unsupported", "absent": "no_pmu"}
    for name, status in counted.items():
        assert scrape.status(f"custom_{name}") == status
        assert bool(scrape.select(f"memstall_cpu_custom_{name}_total")) == (status == "counting")
        assert daemon.log.count(f"not counting custom_{name} ") == (status != "counting")
    assert (scrape.total("memstall_cpu_custom_by_name_total")
            == scrape.total("memstall_cpu_custom_by_terms_total") > 0)


@pytest.mark.skipif(any(pmu.name.startswith(("uncore_", "amd_")) or pmu.name == "cpu"
                        for pmu in DEVICES.glob("*")),
                    reason="this host may have counters for its sockets")
def test_without_shared_pmus_there_are_no_such_series_and_a_status_says_why(start_daemon):
    daemon = start_daemon(config(reads="uncore_imc/cas_count_read/"))
    scrape = daemon.next_scrape()
    assert not [s for s in scrape.samples
                if s.name.startswith(("memstall_socket_", "memstall_cache_"))]
    assert scrape.status("custom_reads") == "no_pmu"
    assert "there is no uncore_imc PMU" in daemon.log
    for name in "dram_read_bytes", "dram_write_bytes", "shared_l3_accesses", "shared_l3_misses":
        assert scrape.status(name) in ("no_pmu", "unsupported")
        assert scrape.total("memstall_signal_up", signal=name) == 0
        assert name in daemon.log
