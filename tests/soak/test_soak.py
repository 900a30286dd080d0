"""Two daemons at 100 ms, under cgroup churn, reloads and concurrent scrapes. Run by `make soak`.

Up to 20 cgroups a second come and go. Each daemon has three scrapers and a reader of its status
page, and is reloaded once a second. Only software events are counted. The soak fails if:
- a counter falls, a scrape fails, or a process ends;
- a process's median memory is SLACK_KB higher in the last quarter of the run than in the second;
- the fewest descriptors that it holds are more in the last quarter than in the second.

Buffers are still growing in the first minutes, so a short run can fail on memory.
"""
import collections
import os
import statistics
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest

import stress
from harness import Daemon, needs_root
from own_cgroups import own_cgroup, perf_event_is_on_v2, v2_mount
from processes import server_of, status

pytestmark = needs_root

SECONDS = int(os.environ.get("SOAK_SECONDS", 1200))
# At full length the compared quarters are 6,000 samples apart: a leak of 22 bytes a sample shows.
SLACK_KB = 128
# A change of mode frees much, which would hide a slow leak: so one daemon never changes it.
MODES = {"steady": ["bpf"], "switching": ["bpf", "perf"]}
HEADERS = [{}, {"Accept-Encoding": "gzip"},
           {"Accept": "application/openmetrics-text;version=1.0.0", "Accept-Encoding": "gzip"}]


def configs(parent, modes):
    """A signal that leaves may return from zero, so each that does has a name of its own."""
    def plain(mode):
        return lambda _: (f"interval: 100ms\ncgroups: {{mode: {mode}, min_age: 500ms, linger: 5s, "
                          f"max_count: 50, include: [/{parent.name}, '/{parent.name}/*']}}\n")

    def with_signal(mode):
        return lambda number: (plain(mode)(number) + "custom_signals: "
                               f"[{{name: minor_{number}, event: software/config=5/}}]\n")
    return [step for mode in modes for step in
            [(plain(mode), True), (with_signal(mode), True), (lambda _: "interval: 0\n", False)]]


def usage(pid):
    """Memory in kB, less the files that are mapped, whose share the kernel decides; descriptors."""
    about = status(pid)
    kilobytes = sum(int(about[kind].split()[0]) for kind in ("RssAnon", "RssShmem", "VmSwap"))
    return kilobytes, len(os.listdir(f"/proc/{pid}/fd"))


def watch(reloads, period, pids, history):
    """Measures once in each round of the reloads, so that it is always the same configuration.

    Fails if a process has gone: a new server would start without its predecessor's leaks."""
    for number, pause in enumerate(reloads):
        yield pause
        if number % period == 0:
            for name, pid in pids.items():
                history[name].append(usage(pid))


def run_together(tasks):
    stop = threading.Event()

    def run(task):
        for pause in task:
            if stop.wait(pause):
                return
    with ThreadPoolExecutor(len(tasks)) as pool:
        futures = [pool.submit(run, task) for task in tasks]
        try:
            wait(futures, SECONDS, FIRST_EXCEPTION)
        finally:
            stop.set()
    for future in futures:
        future.result()


@pytest.fixture(scope="module")
def parent():
    if not v2_mount() or not perf_event_is_on_v2():
        pytest.skip("needs a cgroup v2 hierarchy that has the perf_event controller")
    with own_cgroup() as path:
        yield path


@pytest.fixture(scope="module")
def soaked(parent, tmp_path_factory, request):
    churned, runs = collections.Counter(), {}
    tasks = [stress.churn(parent, churned)]
    for name, modes in MODES.items():
        steps = configs(parent, modes)
        daemon = Daemon(tmp_path_factory.mktemp(name), steps[0][0](0))
        request.addfinalizer(daemon.stop)
        pids = {"sampler": daemon.wait_ready().process.pid, "server": server_of(daemon.process.pid)}
        run = runs[name] = SimpleNamespace(daemon=daemon, falls=[], counts=collections.Counter(),
                                           history=collections.defaultdict(list))
        tasks += [watch(stress.reload(daemon, steps, run.counts), len(steps), pids, run.history),
                  stress.browse(daemon)]
        tasks += [stress.scrape(daemon, headers, run.falls, run.counts) for headers in HEADERS]
    print(f"\nsoaking until {time.strftime('%X', time.localtime(time.time() + SECONDS))}")
    run_together(tasks)
    for run in runs.values():
        run.counts.update(churned)
    return runs


def quarters(history, column):
    """The second and the last. In the first, tables and buffers grow to their working size."""
    values, n = [row[column] for row in history], len(history) // 4
    return values[n:2 * n], values[-n:]


@pytest.mark.parametrize("name", MODES)
def test_no_counter_has_fallen(soaked, name):
    run = soaked[name]
    scrape = run.daemon.next_scrape()
    print(f"\n{name}: {scrape.total('memstall_samples_total'):.0f} samples, {dict(run.counts)}")
    assert run.counts["cgroup series seen"] and run.counts["reloads"] > 6
    assert all(run.counts[f'memstall_cgroup_mode{{mode="{mode}"}}'] for mode in MODES[name])
    assert not run.falls


@pytest.mark.parametrize("process", ["sampler", "server"])
@pytest.mark.parametrize("name", MODES)
def test_memory_is_flat(soaked, name, process):
    early, late = map(statistics.median, quarters(soaked[name].history[process], 0))
    print(f"\n{name} {process}: {early:.0f} kB, then {late:.0f} kB")
    assert late <= early + SLACK_KB, " ".join(str(kb) for kb, _ in soaked[name].history[process])


@pytest.mark.parametrize("process", ["sampler", "server"])
@pytest.mark.parametrize("name", MODES)
def test_descriptors_are_flat(soaked, name, process):
    """Connections hold some for a moment; a leak raises the fewest that are held."""
    early, late = map(min, quarters(soaked[name].history[process], 1))
    print(f"\n{name} {process}: {early} descriptors, then {late}")
    assert late <= early
