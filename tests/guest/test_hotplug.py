"""CPUs that are offline, go and return."""
import pytest

from processes import assert_none_fell


@pytest.fixture(scope="module")
def boot(guest):
    return guest("""
        online() { echo $2 >/sys/devices/system/cpu/cpu$1/online; }
        taskset -p 1 $$
        online 1 0
        mkdir /sys/fs/cgroup/loop
        start_daemon <<<"interval: 1s"
        scrape sparse

        online 3 0
        online 1 1
        scrape swapped
        online 3 1
        scrape all

        # Stopped, the daemon cannot take a sample while the CPU is away.
        { kill -STOP $daemon; online 2 0; online 2 1; kill -CONT $daemon; }
        scrape returned
        in_cgroup loop taskset -c 2 counted_loop 2000000000
        scrape worked
        stop_daemon
    """, cpus=4, icount=0)


@pytest.mark.parametrize("name, online", [("sparse", "023"), ("swapped", "012"), ("all", "0123")])
def test_exactly_the_online_cpus_are_exported(boot, name, online):
    scrape = boot.scrape(name)
    for series in "info", "cycles_total", "context_switches_total", "enabled_seconds_total":
        assert {s.labels["cpu"] for s in scrape.select(f"memstall_cpu_{series}")} == set(online)


def test_nothing_falls(boot):
    scrapes = [boot.scrape(name) for name in ("sparse", "swapped", "all", "returned", "worked")]
    for i, earlier in enumerate(scrapes):
        for later in scrapes[i + 1:]:
            assert_none_fell(earlier, later)


def test_a_cpu_that_leaves_and_returns_between_samples_counts_within_two_intervals(boot):
    before, returned, worked = (boot.scrape(name) for name in ("all", "returned", "worked"))

    def counted(cpu):
        name = "memstall_cpu_counted_seconds_total"
        return worked.total(name, cpu=cpu, group="cycles") - before.total(name, cpu=cpu,
                                                                          group="cycles")
    lost = counted("0") - counted("2")
    print(f"{lost:.2f} s went uncounted")
    assert 0 < lost <= 2
    name = "memstall_cpu_instructions_total"
    assert worked.total(name, cpu="2") - returned.total(name, cpu="2") >= 2e9
    # Each emulated CPU also counts the instructions of the others.
    assert worked.total("memstall_cgroup_instructions_total", cgroup="/loop") == pytest.approx(
        2e9, rel=0.05)
