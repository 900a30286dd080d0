"""The cgroups' own files on two NUMA nodes, with cgroup v2 alone and then with v1 alone.
Mode perf starts far sooner in the emulator, and reads them in the same way."""
import re

import pytest
from memory_cgroups import memory_figures, pressure_figures, served_figures

MIB = 1 << 20
PAGE = 4096
NODE_BYTES = "memstall_cgroup_numa_memory_bytes"


@pytest.fixture(scope="module")
def boot(guest):
    return guest("""
        fs=/sys/fs/cgroup
        mkfifo /tmp/{input,ready}
        echo n >/sys/kernel/mm/lru_gen/enabled # in Linux 6.1 it counts only the latest refaults
        # measure LAYOUT CGROUP LIMIT-FILE: refaults, then 4 MiB on node 0 and 8 MiB on node 1.
        measure() {
            mkdir $2 $2/inner
            file=(/usr/lib/*/libcrypto.so.3)
            echo 2M >$2/$3
            busybox sh -c "echo 0 >$2/inner/cgroup.procs; cat $file $file >/dev/null"
            echo 1G >$2/$3
            holders=()
            for cpu in 0 1; do
                busybox taskset $((1 << cpu)) cgroup_work enter $2/inner \\
                    hold-huge $((2 + 2 * cpu)) wait-for-input <>/tmp/input >/tmp/ready &
                holders+=($!)
                read -r </tmp/ready
            done
            nap 2 # the kernel flushes its statistics that often
            start_daemon <<<"{interval: 200ms, signals: [page_faults],
                              cgroups: {mode: perf, max_depth: 1}}"
            scrape $1
            for file in $2/{memory.stat,memory.numa_stat,*.pressure}; do
                [ ! -e $file ] || echo "$(<$file)" >$1.${file##*/}
            done
            stop_daemon
        }

        echo +memory >$fs/cgroup.subtree_control
        measure v2 $fs/work memory.max
        kill ${holders[@]} && wait
        echo 3 >/proc/sys/vm/drop_caches # its pages would keep the controller on v2
        rmdir $fs/work/inner $fs/work
        echo -memory >$fs/cgroup.subtree_control

        umount $fs
        mount -t tmpfs tmpfs $fs
        mkdir $fs/memory
        await mount -t cgroup -o memory,perf_event cgroup $fs/memory
        measure v1 $fs/memory/work memory.limit_in_bytes
    """, cpus=2, numa=2)


@pytest.mark.parametrize("layout", ["v2", "v1"])
def test_every_figure_equals_the_kernels(boot, layout):
    expected = memory_figures(boot.text(f"{layout}.memory.stat"))
    if layout == "v2":
        expected |= pressure_figures(lambda name: boot.text(f"v2.{name}"))
    print(expected)
    assert served_figures(boot.scrape(layout), "/work") == expected
    assert expected["refaults_total",] > 100 and expected["memory_bytes", "anon_huge"] == 12 * MIB


@pytest.mark.parametrize("layout, keys, unit", [("v2", "anon|file", 1),
                                                ("v1", "hierarchical_total", PAGE)])
def test_each_node_has_the_bytes_that_were_put_there(boot, layout, keys, unit):
    text = boot.text(f"{layout}.memory.numa_stat")
    lines = "".join(re.findall(rf"^(?:{keys})[ =].*\n", text, re.M))
    for node, held in ("0", 4 * MIB), ("1", 8 * MIB):
        served = boot.scrape(layout).total(NODE_BYTES, cgroup="/work", numa_node=node)
        assert served == unit * sum(map(int, re.findall(rf"N{node}=(\d+)", lines)))
        assert held <= served < held + 3 * MIB
