"""An event as perf takes it is the same event here: the installed perf prints the attributes that
it would open on a made-up Skylake-SP."""
import os
import re
import subprocess

from harness import needs
from vendor_tables import machine, resolve

pytestmark = needs("perf")
CPU = "GenuineIntel-6-55-4"

EVENTS = """
    cpu-cycles branches branch-misses idle-cycles-backend stalled-cycles-frontend bus-cycles
    ref-cycles:u cache-references:k cache-misses:uk cache-misses:ukh cache-misses:upp cpu-cycles:GH
    cpu-cycles:S cpu-cycles:kP minor-faults faults cs:k cpu-clock task-clock alignment-faults
    LLC-misses LLC-loads LLC-store-misses LLC-misses-store L1-dcache-misses l1d-prefetches
    l1-d-write-miss L1-data-refs L1-icache-load-misses l1i-speculative-read d-tlb-misses
    Data-TLB-stores iTLB-misses bpu-miss branch-load-misses node-misses node dTLB r01d1 r1a8:u
    cpu/event=0xd3,umask=0x2,period=100007/ cpu/event=0xd1,umask=0x20/pp cpu/r1a8/ cpu/r0x1a8/k
    cpu/event=0x3c,any/ cpu/event=0xa3,umask=4,cmask=4,inv,edge,name=stalls/u
    cpu/event=0xd1,umask=0x20,name='a,b:c=1'/ cpu/event=0xb7,umask=1,offcore_rsp=0x10001/
    cpu/l1d_pend_miss.pending,cmask=6/ cpu/cmask=6,edge=1,L1D_PEND_MISS.PENDING/k
    cpu/mem_load_retired.l3_miss,period=1000/ppu l1d_pend_miss.pending/cmask=2/u
    cpu-cycles/period=1000/ cache-misses/name=misses/k mem_load_retired.l3_miss:P
    mem_load_retired.l3_miss:up
""".split()


def by_perf(event, sysfs):
    text = subprocess.run(["perf", "stat", "-vv", "-e", event, "true"], text=True,
                          env={**os.environ, "SYSFS_PATH": str(sysfs), "PERF_CPUID": CPU},
                          capture_output=True).stderr
    assert "perf_event_attr:" in text, text
    first = text.split("perf_event_attr:")[1].split("-----")[0]
    attr = {name: int(value, 0) for name, value in re.findall(r"(\w+)[ }]+(0x\w+|\d+)\b", first)}
    modes = "u" * (not attr.get("exclude_user")) + "k" * (not attr.get("exclude_kernel"))
    return attr.get("type", 0), attr.get("config", 0), attr.get("config1", 0), modes


def test_each_spelling_gives_perfs_attributes(tmp_path):
    proc, sysfs = machine(tmp_path, CPU)
    for event, answer in resolve(EVENTS, [proc, sysfs]).items():
        assert not answer.reason, event
        ours = answer.type, answer.config, answer.config1, answer.modes
        assert ours == by_perf(event, sysfs), event
