"""Cgroups of a test's own that also have the memory controller, on a v2 or a hybrid host."""
import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from own_cgroups import WORK, label, own_cgroup, v2_mount

MIB = 1 << 20
TOP_LIMIT = 2048 * MIB  # for all of a test's cgroups together


def v1_memory_mount():
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    return next((Path(fields[1]) for fields in mounts
                 if fields[2] == "cgroup" and "memory" in fields[3].split(",")), None)


def memory_directory(cgroup):
    """Where the memory files of a v2 cgroup's path are."""
    return v1_memory_mount() / label(cgroup)[1:] if v1_memory_mount() else cgroup


def limit_memory(cgroup, size):
    name = "memory.limit_in_bytes" if v1_memory_mount() else "memory.max"
    (memory_directory(cgroup) / name).write_text(str(size))


def make_with_memory(parent, name, limit=None):
    cgroup = parent / str(name)
    cgroup.mkdir()
    memory_directory(cgroup).mkdir(exist_ok=True)
    if limit:
        limit_memory(cgroup, limit)
    return cgroup


def start_in(cgroup, *steps, favoured=False):
    """Starts tests/programs/cgroup_work in a cgroup, in both hierarchies of a hybrid host.

    On a busy machine, only `favoured` work gets enough of a CPU to wait mostly for the disk. It has
    a session of its own, since the scheduler may divide the CPUs among sessions first."""
    steps = "enter", memory_directory(cgroup), "enter", cgroup, *steps
    return subprocess.Popen([*["nice", "-n", "-10"] * favoured, WORK, *map(str, steps)],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                            start_new_session=favoured)


@contextlib.contextmanager
def own_memory_cgroup():
    """As own_cgroup(), for children from make_with_memory()."""
    twin = None
    try:
        with own_cgroup() as top:
            if v1_memory_mount():
                twin = memory_directory(top)
                twin.mkdir()
            else:
                (top / "cgroup.subtree_control").write_text("+memory")
            limit_memory(top, TOP_LIMIT)
            yield top
    finally:
        for directory, _, _ in os.walk(twin, topdown=False) if twin else ():
            os.rmdir(directory)


def skip_without_memory_cgroups():
    if os.geteuid() != 0:
        pytest.skip("needs root, to make cgroups")
    if not v2_mount() or not os.access(v2_mount(), os.W_OK):
        pytest.skip("no writable cgroup v2 hierarchy is mounted")
    if not (os.access(v1_memory_mount(), os.W_OK) if v1_memory_mount()
            else "memory" in (v2_mount() / "cgroup.subtree_control").read_text().split()):
        pytest.skip("the memory controller is not available")
    try:
        Path("/proc/pressure/io").read_text()
    except OSError:
        pytest.skip("this kernel keeps no pressure: it needs psi=1")


def uncached_file(path, size):
    """A file on the disk, of which no page is in memory or counts as evicted."""
    with path.open("wb") as file:
        for _ in range(size // MIB):
            file.write(b"x" * MIB)
        file.flush()
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return path


def kernel_figures(cgroup):
    """What the kernel's files say, by the series' names and their last labels' values."""
    return (pressure_figures(lambda name: (cgroup / name).read_text())
            | memory_figures((memory_directory(cgroup) / "memory.stat").read_text()))


def pressure_figures(read):
    return {("pressure_seconds_total", resource, line.split()[0]): int(line.split("=")[-1]) / 1e6
            for resource in ("cpu", "memory", "io")
            for line in read(f"{resource}.pressure").splitlines()}


def memory_figures(text):
    stat = {key: int(value) for key, value in map(str.split, text.splitlines())}
    v1 = "total_rss" in stat
    keys = ("total_rss", "total_rss_huge", "total_cache") if v1 else ("anon", "anon_thp", "file")
    figures = {("memory_bytes", kind): stat[key]
               for kind, key in zip(("anon", "anon_huge", "file"), keys) if key in stat}
    refaults = [value for key, value in stat.items()
                if key.startswith("total_" * v1 + "workingset_refault")]
    return figures | ({("refaults_total",): sum(refaults)} if refaults else {})


def served_figures(scrape, cgroup):
    """The same from a scrape, for the label `cgroup`."""
    return {(name, *(s.labels[key] for key in ("resource", "kind") if key in s.labels)): s.value
            for name in ("pressure_seconds_total", "refaults_total", "memory_bytes")
            for s in scrape.select(f"memstall_cgroup_{name}", cgroup=cgroup)}
