"""CPU, descriptors and memory with many active cgroups, beside perf stat."""
import contextlib

import harness
import rig

PERIODS = 2
ROUNDS = 5


@contextlib.contextmanager
def active_cgroups(n):
    with rig.cgroups(range(n)) as paths, rig.running(rig.LOAD, "sleepers", n, paths[0].parent):
        for path in paths:
            harness.wait_for((path / "cgroup.procs").read_text, "a workload", 300)
        yield paths


def figures(pids, cpu_ms):
    return cpu_ms, rig.descriptors(pids), rig.megabytes(pids), rig.megabytes(pids, "Rss")


def measure_memstall(n, encoding):
    with rig.memstall(f"{{mode: bpf, max_count: {n + 100}}}") as daemon:
        def scrape():
            return harness.fetch(daemon.url + "/metrics", {
                "Accept": "application/openmetrics-text;version=1.0.0",
                "Accept-Encoding": encoding})
        rig.cpu_ms_per_second(daemon.pids, 1, scrape)
        result = figures(daemon.pids, rig.cpu_ms_per_second(daemon.pids, PERIODS, scrape))
        last = harness.fetch(daemon.url + "/metrics").decode()
        assert last.count("\nmemstall_cgroup_page_faults_total{") > n
        assert "\nmemstall_attribution_overflow_seconds_total 0\n" in last
        return result


def measure_perf(paths):
    with rig.perf_stat(paths) as perf:
        return figures([perf.pid], rig.cpu_ms_per_second([perf.pid], PERIODS))


def one_round():
    with active_cgroups(1000) as paths:
        results = {"perf stat, 1,000": measure_perf(paths),
                   "memstall, 1,000": measure_memstall(1000, "gzip"),
                   "memstall, 1,000, no gzip": measure_memstall(1000, "identity")}
    with active_cgroups(10000):
        return results | {"memstall, 10,000": measure_memstall(10000, "gzip")}


def run():
    results = rig.medians(one_round, ROUNDS)
    peer = results["perf stat, 1,000"]
    rig.table("Active cgroups, a sample a second, a scrape every 5 s",
              ["", "CPU ms/s", "of perf's", "Descriptors", "PSS MB", "RSS MB"],
              [[name, f"{cpu:.2f}", f"1/{peer[0] / cpu:.0f}", fds, f"{pss:.1f}", f"{rss:.1f}"]
               for name, (cpu, fds, pss, rss) in results.items()])
