"""What reading the cgroups' own files costs, with many active cgroups that have memory cgroups."""
import contextlib
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import harness
import rig
from memory_cgroups import (MIB, make_with_memory, memory_directory, own_memory_cgroup,
                            uncached_file, v1_memory_mount)
from own_cgroups import WORK, label

CGROUPS = 1000
INTERVAL_PERIODS = 3  # of five seconds, in the default kernel_stats_interval
ROUNDS = 5
SERIES = {"memstall_cgroup_pressure_seconds_total": 6, "memstall_cgroup_refaults_total": 1,
          "memstall_cgroup_memory_bytes": 3}


@contextlib.contextmanager
def active_cgroups():
    with own_memory_cgroup() as top:
        paths = [make_with_memory(top, number) for number in range(CGROUPS)]
        with rig.running(rig.LOAD, "sleepers", CGROUPS, memory_directory(top), top):
            for path in paths:
                harness.wait_for((path / "cgroup.procs").read_text, "a workload", 300)
            yield top


@contextlib.contextmanager
def stalling_neighbour(top):
    """One more cgroup, which waits for memory and I/O twice a second. The others' memory.pressure
    and io.pressure must then be read too."""
    cgroup = make_with_memory(top, "stalling", 4 * MIB)
    with tempfile.TemporaryDirectory(dir=harness.BUILD) as folder:
        file = uncached_file(Path(folder, "file"), 6 * MIB)
        with rig.running(WORK, "enter", memory_directory(cgroup), "enter", cgroup,
                         *["stream", file, "doze", 0.5] * 1000, stdin=subprocess.PIPE):
            yield


def scrape(daemon):
    harness.fetch(daemon.url + "/metrics", {
        "Accept": "application/openmetrics-text;version=1.0.0", "Accept-Encoding": "gzip"})


def has_every_series(daemon):
    text = harness.fetch(daemon.url + "/metrics").decode()
    return all(text.count(f"\n{name}{{") >= n * CGROUPS for name, n in SERIES.items())


def one_interval(daemons):
    """The CPU ms/s of each daemon's sampler and server. They run side by side, so that a shared
    machine's drift hits them alike."""
    def seconds():
        return [rig.cpu_seconds([pid]) for daemon in daemons for pid in daemon.pids]
    start, before = time.monotonic(), seconds()
    for period in range(1, INTERVAL_PERIODS + 1):
        for daemon in daemons:
            scrape(daemon)
        time.sleep(max(0, start + 5 * period - time.monotonic()))
    elapsed = time.monotonic() - start
    return [1000 * (now - then) / elapsed for now, then in zip(seconds(), before)]


def added_cost(on, off):
    rounds = [one_interval([on, off]) for _ in range(ROUNDS)]
    assert has_every_series(on)
    sampler = statistics.median(r[0] - r[2] for r in rounds)
    server = statistics.median(r[1] - r[3] for r in rounds)
    return [f"{sampler:.2f}", f"{server:.2f}", f"{(sampler + server) / 1000:.2%}",
            rig.descriptors(on.pids) - rig.descriptors(off.pids),
            f"{rig.megabytes(on.pids) - rig.megabytes(off.pids):.1f}"]


def run():
    with active_cgroups() as top, contextlib.ExitStack() as stack:
        on, off = (stack.enter_context(rig.memstall(
            f"{{mode: bpf, include: {label(top)}, max_count: {CGROUPS + 100}, "
            f"kernel_stats_interval: {interval}}}")) for interval in ("15s", "off"))
        harness.wait_for(lambda: time.sleep(2) or has_every_series(on), "every series", 120)
        rows = [[f"{CGROUPS:,} cgroups", *added_cost(on, off)]]
        with stalling_neighbour(top):
            rows.append(["The same, beside one that waits for memory and I/O",
                         *added_cost(on, off)])
    rig.table(f"What the cgroups' files add on a {'hybrid' if v1_memory_mount() else 'v2'} host, "
              "read every 15 s; a gzipped scrape every 5 s",
              ["", "Sampler ms/s", "Server ms/s", "Share of a CPU", "Descriptors", "PSS MB"], rows)
