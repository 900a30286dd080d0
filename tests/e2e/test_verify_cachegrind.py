"""What `memstall verify` expects of its workloads, against Valgrind's model of a cache.

The loops, their sizes and the ranges are the product's own, through tests/programs/verify_workload.
Cachegrind has two levels, so it plays either L1 and L2, or L1 and L3. With lines as long as a page
it plays two levels of TLB. It has no prefetcher, clock or NUMA, so it says nothing of stalls or
remote loads. `make test-e2e ARGS="-k cachegrind -s"` prints its figures."""
import collections
import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, needs

pytestmark = needs("valgrind")

KI, MI = 1 << 10, 1 << 20
PAGE = os.sysconf("SC_PAGESIZE")
# Each cache as (bytes, ways, bytes in a line).
CACHES = {
    "zen3": [(32 * KI, 8, 64), (512 * KI, 8, 64), (32 * MI, 16, 64)],
    "sapphirerapids": [(48 * KI, 12, 64), (2 * MI, 16, 64), (60 * MI, 15, 64)],
}
TLBS = (64 * PAGE, 4, PAGE), (2048 * PAGE, 8, PAGE)


@functools.cache
def simulate(workload, cpu, first, last, operations=0):
    """Cachegrind's counts for each operation, in the workload's loop alone; and verify's ranges."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["valgrind", "--tool=cachegrind", "--cache-sim=yes", f"--I1={32 * KI},8,64",
             "--D1=%d,%d,%d" % first, "--LL=%d,%d,%d" % last,
             f"--cachegrind-out-file={folder}/out", BUILD / "programs/verify_workload", workload,
             str(operations), *(str(size) for size, _, _ in CACHES[cpu])],
            capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        counts = counts_in_loop(Path(folder, "out").read_text())
    told = json.loads(done.stdout)
    assert counts["Dr"], "cachegrind saw no load in the workload's loop"
    return {event: count / told["operations"] for event, count in counts.items()}, told["expected"]


def counts_in_loop(profile):
    """A line that starts with a digit has a line number, and then a count for each event."""
    counts, is_loop = collections.Counter(), False
    for line in profile.splitlines():
        if line.startswith("events:"):
            events = line.split()[1:]
        elif line.startswith("fn="):
            is_loop = line[3:] in ("loop_counted", "loop_chase", "loop_sweep")
        elif is_loop and line[:1].isdigit():
            counts.update(dict(zip(events, map(int, line.split()[1:]))))
    return counts


def assert_in_ranges(modelled, expected):
    confirmed = {signal: modelled[signal] for signal in modelled.keys() & expected.keys()}
    print(confirmed)
    assert confirmed
    for signal, value in confirmed.items():
        assert expected[signal][0] <= value <= expected[signal][1], signal


@pytest.mark.parametrize("cpu", CACHES)
@pytest.mark.parametrize("workload", ["l1_chase", "l2_chase", "l3_chase", "dram_chase"])
def test_a_chase_misses_as_verify_expects(cpu, workload):
    l1, l2, l3 = CACHES[cpu]
    counts, expected = simulate(workload, cpu, l1, l2)
    modelled = {"loads": counts["Dr"], "l1d_misses": counts["D1mr"], "l2_misses": counts["DLmr"],
                "l2_fills": counts["DLmr"], "l3_accesses": counts["DLmr"]}
    if "l3_misses" in expected:
        modelled["l3_misses"] = simulate(workload, cpu, l1, l3)[0]["DLmr"]
    assert_in_ranges(modelled, expected)
    # The rest tell one source of a line from another, which cachegrind does not.
    assert all("local" in name or "remote" in name for name in expected.keys() - modelled.keys())


@pytest.mark.parametrize("workload", ["l1_chase", "l2_chase", "l3_chase", "dram_chase"])
def test_an_operation_of_a_chase_is_one_load_and_no_store(workload):
    counts, _ = simulate(workload, "zen3", *CACHES["zen3"][:2])
    assert (counts["Dr"], counts["Dw"]) == pytest.approx((1, 0), abs=0.001)


def test_the_counted_loop_loads_and_stores_as_verify_expects():
    counts, expected = simulate("counted_loop", "zen3", *CACHES["zen3"][:2], operations=MI)
    assert_in_ranges({"instructions": counts["Ir"], "loads": counts["Dr"], "stores": counts["Dw"],
                      "l1d_accesses": counts["Dr"] + counts["Dw"]}, expected)


@pytest.mark.parametrize("workload", ["small_tlb_sweep", "large_tlb_sweep"])
def test_a_sweep_misses_the_tlbs_as_verify_expects(workload):
    counts, expected = simulate(workload, "zen3", *TLBS, operations=MI)
    assert_in_ranges({"dtlb_l2_hits": counts["D1mr"] - counts["DLmr"],
                      "dtlb_misses": counts["DLmr"]}, expected)
