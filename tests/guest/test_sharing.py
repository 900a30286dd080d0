"""Living beside other users of the PMU, and leaving idle CPUs asleep."""
from statistics import median

import pytest

from configs import ROTATING
from processes import assert_none_fell

HARDWARE = ["cycles", "instructions", "custom_user_instructions", "custom_kernel_instructions",
            "custom_user_cycles"]
# Cycles are the one event with a counter of its own, which leaves six general ones.
CROWDED = "interval: 500ms\ncustom_signals:\n" + "".join(
    f"  - {{name: e{code}, event: armv8_pmuv3/event={code}/{mode}}}\n"
    for code, mode in [(8, "u"), (17, "u"), (35, "u"), (36, "u")]) + "".join(
    f"  - {{name: k{code}, event: armv8_pmuv3/event={code}/k}}\n" for code in (8, 17, 35, 36))
WORK = "counted_loop 2000000000"  # two seconds
WATCH_SECONDS = 10
WATCHES = 3


@pytest.fixture(scope="module")
def rivals(guest):
    return guest(f"""
        settled() {{ await has "signal_status.*\\"$1\\"" && scrape "$1"; }}
        recovered() {{ ! has "signal_status.*\\"$1\\""; }}
        start_daemon <<<"{ROTATING}"
        {WORK}
        scrape before

        pin_counters >pinned &
        await test -s pinned
        {WORK}
        settled starved
        kill $!
        await recovered starved
        {WORK}
        scrape after-starved

        kill -USR1 $daemon
        settled paused
        perf stat -x, -o perf-paused.csv -a -e '{{cycles,r8,r8,r8,r8,r8,r8}}' sleep 1
        kill -USR2 $daemon
        await recovered paused
        {WORK}
        scrape after-paused

        perf stat -x, -o perf-four-left.csv -a -e '{{r8,r8,r8,r8}}' {WORK}
        stop_daemon

        # KVM backs a virtual machine's counter with a pinned event on its task.
        declare -A event=([task]=instructions [all]="instructions -a" [pinned]=instructions:D)
        for scope in ${{!event[@]}}; do
            start_daemon <<<"{CROWDED}"
            perf stat -x, -o perf-$scope-second.csv -e ${{event[$scope]}} {WORK}
            scrape $scope-second
            stop_daemon

            rm -f /tmp/started /tmp/done
            perf stat -x, -o perf-$scope-first.csv -e ${{event[$scope]}} \\
                sh -c '>/tmp/started; until [ -e /tmp/done ]; do counted_loop 50000000; done' &
            await test -e /tmp/started
            start_daemon <<<"{CROWDED}"
            nap 1
            scrape $scope-first
            touch /tmp/done
            stop_daemon
            wait
        done
    """, icount=0, timeout=1800)


@pytest.fixture(scope="module")
def idle(guest):
    return guest(f"""
        spare_other_cpus
        watch_interrupts without {WATCH_SECONDS} {WATCHES}
        start_daemon <<<"{ROTATING.replace("500ms", "1s")}"
        watch_interrupts with {WATCH_SECONDS} {WATCHES}
        scrape idle
        stop_daemon
    """, cpus=2, icount=0)


def running_shares(outcome, name):
    rows = [line.split(",") for line in outcome.text(f"perf-{name}.csv").splitlines()
            if "," in line]
    assert rows and all(row[0].isdigit() for row in rows), rows
    return [float(row[4]) / 100 for row in rows]


@pytest.mark.parametrize("status", ["starved", "paused"])
def test_series_are_withdrawn_and_then_resume(rivals, status):
    before, during, after = (rivals.scrape(name) for name in ("before", status, f"after-{status}"))
    assert during.status("page_faults") == "counting"
    for name in HARDWARE:
        assert [s.status(name) for s in (before, during, after)] == ["counting", status, "counting"]
        for series in f"memstall_cpu_{name}_total", f"memstall_cgroup_{name}_total":
            assert not during.select(series)
            assert after.total(series) > before.total(series)
    assert_none_fell(before, after)


def test_a_released_pmu_has_every_counter_free(rivals):
    assert min(running_shares(rivals, "paused")) == 1


def test_max_counters_leaves_the_others_free(rivals):
    assert min(running_shares(rivals, "four-left")) == 1


@pytest.mark.parametrize("order", ["first", "second"])
@pytest.mark.parametrize("scope", ["task", "all", "pinned"])
def test_perf_stat_and_the_daemon_both_get_running_time(rivals, scope, order):
    assert running_shares(rivals, f"{scope}-{order}") == [1]
    scrape = rivals.scrape(f"{scope}-{order}")
    assert not scrape.select("memstall_signal_status", status="starved")
    groups = scrape.select("memstall_cpu_counted_seconds_total")
    assert len(groups) >= 4 and all(group.value > 0 for group in groups)


def test_an_idle_cpu_takes_at_most_10_more_interrupts_a_second(idle):
    """By the median: the guest's own housekeeping makes the CPU busy now and then."""
    alone, watched = ([count / WATCH_SECONDS for count in idle.interrupts(name, WATCHES)]
                      for name in ("without", "with"))
    print(f"interrupts a second: {alone}, and with the daemon {watched}")
    scrape = idle.scrape("idle")
    assert all(scrape.status(name) == "counting" for name in HARDWARE)
    assert 0 < median(watched) - median(alone) <= 10
