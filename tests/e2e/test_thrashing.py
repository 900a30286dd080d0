"""On the real kernel, beside a real Prometheus: one cgroup thrashes under a memory limit, one takes
as many page faults in good health, and one streams a large file once."""
import contextlib
import re
import subprocess
import tempfile
import types
from pathlib import Path

import pytest

from harness import BUILD, MEMSTALL, Daemon, needs, wait_for
from memory_cgroups import (MIB, kernel_figures, make_with_memory, own_memory_cgroup,
                            served_figures, skip_without_memory_cgroups, start_in, uncached_file)
from own_cgroups import FAULTS, config, finish, label
from prometheus import Prometheus, job
from promtool import hurried_rule_files

pytestmark = needs("prometheus")

ALERT = "MemstallWorkloadThrashing"
LIMIT = 32 * MIB
HUGE_PAGES = 8


def disk_folder():
    if subprocess.check_output(["stat", "-fc%T", BUILD], text=True).strip() in ("tmpfs", "zfs"):
        pytest.skip("the build folder is not on a disk that uses the page cache")
    return tempfile.TemporaryDirectory(dir=BUILD)


def start_workloads(stack, top):
    disk = Path(stack.enter_context(disk_folder()))
    steps = {"thrashing": ["browse", uncached_file(disk / "small", 2 * LIMIT)],
             "healthy": ["hold-huge", HUGE_PAGES, "touch-for-input", 1000],
             "streaming": ["stream", uncached_file(disk / "large", 12 * LIMIT)]}
    processes = [start_in(make_with_memory(top, name, LIMIT), *steps[name], favoured=True)
                 for name in steps]
    stack.callback(lambda: finish(*(p for p in processes if p.returncode is None)))
    return processes


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Works until the alert fires. The cgroups then stay, without tasks."""
    skip_without_memory_cgroups()
    folder = tmp_path_factory.mktemp("thrashing")
    with contextlib.ExitStack() as stack:
        top = stack.enter_context(own_memory_cgroup())
        daemon = Daemon(folder, config(top, min_age=0, kernel_stats_interval="1s"))
        stack.callback(daemon.stop)
        prometheus = stack.enter_context(Prometheus(
            folder / "prometheus", [job("memstall", daemon.wait_ready().address)],
            hurried_rule_files(folder)))
        processes = start_workloads(stack, top)
        try:
            prometheus.wait_query(f'ALERTS{{alertname="{ALERT}", alertstate="firing"}}', 40)
        except AssertionError:
            rates = prometheus.query('{__name__=~"cgroup:memstall_(pressure|refaults).*"}')
            pytest.fail(f"the alert did not fire on these rates: {rates}")
        working = daemon.scrape()
        held = kernel_figures(top / "healthy")
        shown = subprocess.run(
            [MEMSTALL, "top", "--once", "--interval=300ms", "--sort=refaults", "--url", daemon.url],
            text=True, capture_output=True, check=True)
        finish(*processes)
        yield types.SimpleNamespace(top=top, daemon=daemon, prometheus=prometheus, shown=shown,
                                    working=working, held=held)


def test_only_the_thrashing_cgroup_raises_the_alert(run):
    ever = run.prometheus.query(f'count_over_time(ALERTS{{alertname="{ALERT}"}}[1h])')
    assert {labels["workload"] for labels, _ in ever} == {label(run.top / "thrashing")}
    (alert,) = [alert for alert in run.prometheus.api("alerts")["alerts"]
                if alert["labels"]["alertname"] == ALERT]
    assert re.search(r"reads back [\d.]+k? pages", alert["annotations"]["description"])


def test_the_others_would_have_misled_a_simpler_alert(run):
    faults = {name: run.working.total(FAULTS, cgroup=label(run.top / name))
              for name in ("thrashing", "healthy")}
    streaming = kernel_figures(run.top / "streaming")
    print(faults, streaming["pressure_seconds_total", "io", "some"])
    assert faults["healthy"] >= faults["thrashing"] > 1000
    assert streaming["pressure_seconds_total", "io", "some"] > 0.1


def test_the_thrashing_cgroup_stands_out_in_top(run):
    print(run.shown.stdout, run.shown.stderr)
    titles, *lines = map(str.split, run.shown.stdout.splitlines())
    rows = [dict(zip(titles, line)) for line in lines if line]
    first, *others = [row for row in rows if row["WORKLOAD"] != "/"]
    assert first["WORKLOAD"] == label(run.top / "thrashing") and len(others) == 2
    assert float(first["REFAULTS/S"]) > 100 > max(float(row["REFAULTS/S"]) for row in others)
    assert float(first["IO_PSI%"]) > float(first["MEM_PSI%"])
    assert re.findall(r"(\S+) (?:is|has a cgroup that is) thrashing", run.shown.stderr) == [
        first["WORKLOAD"]]


@pytest.mark.parametrize("name", ["thrashing", "healthy", "streaming"])
def test_every_figure_equals_the_kernels(run, name):
    def both():
        return served_figures(run.daemon.scrape(), label(run.top / name)), kernel_figures(
            run.top / name)
    with contextlib.suppress(AssertionError):
        wait_for(lambda: dict.__eq__(*both()), "a reading after the work", 10)
    served, expected = both()
    assert served == expected
    assert name != "thrashing" or served["refaults_total",] > 1000


def test_huge_pages_equal_the_kernels(run):
    key = "memory_bytes", "anon_huge"
    if not run.held.get(key):
        pytest.skip("the kernel gave no transparent huge pages")
    served = served_figures(run.working, label(run.top / "healthy"))
    assert served[key] == run.held[key] <= HUGE_PAGES * 2 * MIB
