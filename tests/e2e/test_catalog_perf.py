"""The catalog against the vendors' tables that come with perf, and so with every clone."""
import functools
import operator
import re

import pytest

from event_names import ONLY_IN_LIBPFM, UMASK, catalog, core_events, entries, spelled_out
from harness import needs
from perf_tables import events_of

# Those that Linux 6.1's perf has. It gives later CPUs no table, or an earlier CPU's.
MICROARCHS = ["haswell", "haswellx", "broadwellx", "skylake", "skylakex", "cascadelakex",
              "icelake", "tigerlake", "icelakex", "sapphirerapids", "amdzen1", "amdzen2",
              "amdzen3"]
pytestmark = [needs("perf"), pytest.mark.parametrize("microarch", MICROARCHS)]

CMASK = 0xff << 24

# What the vendor's name or description of each of a signal's events must say, all in lower case.
# AMD counts fills by their source, so a miss at one level is a fill from any source beyond it.
BEYOND_L3 = r"fills.*(dram|ext_cache|remote ccx)"
BEYOND_L2 = BEYOND_L3 + r"|fills.*(local ccx|same ccx)"
MEANINGS = {
    "cycles": [r"cycles", r"not in (a )?halt|unhalted"],
    "instructions": [r"instructions", r"retired"],
    "loads": [r"all_loads|ld_(st_)?dispatch"],
    "stores": [r"all_stores|(store|ld_st)_dispatch"],
    "l1d_accesses": [r"all_(loads|stores)|data cache access|accesses to the data cache"],
    "l1d_misses": [r"load.*l1_miss|data cache fills|mab allocates"],
    "l1i_misses": [r"instruction cache|icache|code re"],
    "l2_misses": [r"load.*l2_miss|data cache request miss in l2|" + BEYOND_L2],
    "l2_fills": [r"l2_lines_in|miss(es)? (in|the) l2"],
    "l3_accesses": [r"load.*l3_(hit|miss)|" + BEYOND_L2],
    "l3_misses": [r"load.*retired\.l3_miss|" + BEYOND_L3],
    "dtlb_l2_hits": [r"d_?tlb", r"stlb_hit|l2_hit|page_hit"],
    "dtlb_misses": [r"d_?tlb", r"walk_completed|l2_(dtlb_)?miss|page_miss"],
    "dtlb_walk_cycles": [r"dtlb", r"walk_(active|duration)"],
    "itlb_misses": [r"itlb_misses\.walk_completed|miss.* both the l1 and l2"],
    "dispatch_stall_cycles": [r"resource.*stall|back-?end|does not get dispatched"],
    "dispatch_cycles": [r"not in (a )?halt|unhalted"],
    "memory_stall_cycles": [r"stall", r"load|waiting for data"],
    "l1d_miss_stall_cycles": [r"stalls_l1d"],
    "l2_miss_stall_cycles": [r"stalls_l2"],
    "l3_miss_stall_cycles": [r"stalls_l3"],
    # A client CPU has one socket, so there every L3 miss is local.
    "l3_local_dram_loads": [r"local.dram|dram.*(same node|this thread's die)|retired\.l3_miss"],
    "l3_remote_dram_loads": [r"remote.dram|dram.*different (node|die)"],
    "l3_remote_cache_loads": [r"remote_(hitm|fwd)|(ext|rmt)_cache"],
    "fill_buffer_occupancy_cycles": [r"l1d_pend_miss\.pending "],
    "fill_buffer_busy_cycles": [r"l1d_pend_miss\.pending_cycles"],
    "fill_buffer_full_cycles": [r"fb_full"],
    "dram_read_bytes": [r"cas_count\.rd"],
    "dram_write_bytes": [r"cas_count\.wr"],
    "dram_local_requests": [r"requests\.reads_local"],
    "dram_remote_requests": [r"requests\.reads_remote"],
    "shared_l3_accesses": [r"all l3 request|tor_inserts\.ia "],
    "shared_l3_misses": [r"l3.miss|tor_inserts\.ia_miss "],
}


def table(microarch):
    return events_of(catalog()["cores"][microarch]["example_id"])


def test_each_name_has_perfs_encoding(microarch):
    codes = {name: row.config for name, row in table(microarch).items() if row.pmu == "cpu"}
    for event in core_events(microarch):
        parts, cmask = spelled_out(event["name"].lower(), event["config"], codes)
        config = functools.reduce(operator.or_, (codes[part] for part in parts))
        assert hex(event["config"]) == hex(config | cmask << 24), event["name"]


def meanings_of(microarch, pmu, config):
    """What perf says of an encoding: one text, or one for each bit of a combined unit mask."""
    rows = [(row.config, f"{name} {row.description}".lower())
            for name, row in table(microarch).items() if row.pmu == pmu]

    def text(wanted):
        return " ".join(said for code, said in rows if code == wanted)
    whole = text(config) or text(config & ~CMASK)
    bits = [1 << n for n in range(16) if config & UMASK & 1 << n]
    return [whole] if whole else [text(config & ~UMASK & ~CMASK | bit) for bit in bits]


def test_each_encoding_counts_what_its_signal_means(microarch):
    """By the encoding alone: the catalog's names and notes have no part in this."""
    pmus = {row.pmu for row in table(microarch).values()}
    checked = 0
    for signal, patterns in MEANINGS.items():
        entry = entries(microarch)[signal]
        for event in entry["events"] if (entry["pmu"] or "cpu") in pmus else []:
            if event["name"] in ONLY_IN_LIBPFM:
                continue
            texts = meanings_of(microarch, entry["pmu"] or "cpu", event["config"])
            assert texts, (signal, hex(event["config"]))
            for text in texts:
                assert all(re.search(pattern, text) for pattern in patterns), (signal, text)
            checked += 1
    assert checked >= 15
