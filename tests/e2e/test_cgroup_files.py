"""The cgroups' own files on the real kernel: in each mode, in a pod, and where they are missing."""
import contextlib

import pytest

from harness import needs, wait_for
from memory_cgroups import (make_with_memory, memory_directory, own_memory_cgroup, served_figures,
                            skip_without_memory_cgroups, start_in, v1_memory_mount)
from own_cgroups import MODES, config, finish, label, make, start_work
from reports import findings, run

CONTAINER = f"docker-{'7' * 64}.scope"
ANON, PRESSURE = ("memory_bytes", "anon"), ("pressure_seconds_total", "io", "some")
BUSY = "hold-huge", 1, "touch-for-input", 1
needs_hybrid = pytest.mark.skipif(not v1_memory_mount(), reason="the memory controller is on v2")


@pytest.fixture(scope="module")
def top():
    """Cgroups with a task each. On a hybrid host, two have it in v2 only."""
    skip_without_memory_cgroups()
    with own_memory_cgroup() as top, contextlib.ExitStack() as stack:
        def keep(process):
            stack.callback(finish, process)
        for name in "whole", "no-pressure", CONTAINER:
            keep(start_in(make_with_memory(top, name), *BUSY))
        for cgroup in *make(top, "v2-only"), make_with_memory(top, "other-tasks"):
            keep(start_work("enter", cgroup, *BUSY))
        keep(start_work("enter", memory_directory(top / "other-tasks"), *BUSY))
        with contextlib.suppress(OSError):  # it is there since Linux 6.1
            (top / "no-pressure/cgroup.pressure").write_text("0")
        yield top


def settings(top, **cgroups):
    return config(top, min_age=0, kernel_stats_interval="1s", **cgroups)


def figures_of(daemon, top):
    """By the cgroups' names, once the settled tasks of all but the container have been read."""
    def read():
        scrape = daemon.scrape()
        figures = {cgroup.name: served_figures(scrape, label(cgroup))
                   for cgroup in top.iterdir() if cgroup.is_dir()}
        return figures["whole"] and figures["v2-only"] and figures["other-tasks"] and figures
    return wait_for(read, "a reading")


@needs_hybrid
@pytest.mark.parametrize("mode", MODES)
def test_memory_is_served_only_for_the_same_tasks(start_daemon, top, mode):
    figures = figures_of(start_daemon(settings(top, mode=mode)), top)
    assert 2e6 < figures["whole"][ANON] < 4e6
    for name in "v2-only", "other-tasks":
        assert PRESSURE in figures[name] and ANON not in figures[name]


def test_pressure_that_is_off_has_no_series_and_the_doctor_says_why(start_daemon, top, tmp_path):
    if (top / "no-pressure/io.pressure").exists():
        pytest.skip("this kernel has no cgroup.pressure")
    figures = figures_of(start_daemon(settings(top)), top)["no-pressure"]
    assert ANON in figures and PRESSURE not in figures
    report = findings(run("doctor", config=settings(top), folder=tmp_path).stdout)
    reasons = "\n".join(text for mark, _, text in report if mark == "warn")
    assert f"{label(top)}/no-pressure: cgroup.pressure is 0" in reasons
    if v1_memory_mount():
        assert f"{label(top)}/v2-only: the memory hierarchy has no such path" in reasons
        assert f"{label(top)}/other-tasks: the files are in another hierarchy" in reasons


@needs("setpriv", "unshare")
def test_a_pod_that_sees_no_other_process_reads_containers(start_daemon, top, tmp_path):
    """As the DaemonSet: its capabilities, its own PID namespace, and the cgroups read-only."""
    state = tmp_path / "var/lib/docker/containers" / ("7" * 64)
    state.mkdir(parents=True)
    (state / "config.v2.json").write_text('{"Name": "/db"}')  # or it waits to be named
    read_only = ("for mount in $(findmnt -nlo TARGET -t cgroup,cgroup2); do "
                 'mount -o remount,bind,ro "$mount"; done; exec "$@"')
    daemon = start_daemon(settings(top, host_root=str(tmp_path)), prefix=[
        "unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-ec", read_only, "sh",
        "setpriv", "--no-new-privs", "--inh-caps=-all",
        "--bounding-set=-all,+perfmon,+bpf,+setuid,+setgid,+kill,+sys_admin"])
    try:
        wait_for(lambda: ANON in figures_of(daemon, top)[CONTAINER], "the container's memory")
        figures = figures_of(daemon, top)
    finally:
        daemon.process.kill()  # unshare ignores SIGTERM
    assert PRESSURE in figures[CONTAINER] and 2e6 < figures[CONTAINER][ANON] < 4e6
    assert (ANON in figures["whole"]) == (not v1_memory_mount())
