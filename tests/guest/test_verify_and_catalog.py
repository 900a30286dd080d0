"""`memstall verify` on the real PMU driver, and the Arm encodings against libpfm4's Arm build."""
import json
import os
import subprocess

import pytest

from event_names import MICROARCHS, catalog, core_events
from harness import BUILD, ROOT

ARM = [microarch for microarch in MICROARCHS if microarch.startswith("neoverse")]


def spellings(microarch, event):
    """In some of its tables, libpfm4 calls L1I_CACHE and L2D_CACHE by names that end in _ACCESS."""
    name = f"{catalog()['cores'][microarch]['libpfm_pmu']}::{event['name']}"
    return [name] + [name + "_ACCESS"] * name.endswith("_CACHE")


@pytest.fixture(scope="module")
def boot(guest):
    subprocess.run([os.environ.get("MAKE", "make"), "-s", BUILD.relative_to(ROOT) / "catalog-dump"],
                   cwd=ROOT, check=True)
    names = " ".join(name for microarch in ARM for event in core_events(microarch)
                     for name in spellings(microarch, event))
    return guest(f"""
        pfm_encode {names} >encodings
        status=0
        memstall verify --json >report.json || status=$?
        echo $status >status
    """, icount=0)


@pytest.fixture(scope="module")
def signals(boot):
    (core,) = json.loads(boot.text("report.json"))["core_types"]
    assert core["microarch"] == "neoverse-n1"
    return {signal["name"]: signal for signal in core["signals"]}


def test_instructions_pass(signals):
    assert signals["instructions"]["verdict"] == "pass", signals["instructions"]
    assert signals["instructions"]["checks"][0]["measured"] == pytest.approx(8, rel=0.01)


def test_a_stall_event_that_the_emulator_advertises_but_never_counts_fails(boot, signals):
    assert signals["dispatch_stall_cycles"]["verdict"] == "fail", signals["dispatch_stall_cycles"]
    assert boot.text("status").strip() == "1"


def test_events_that_the_pmu_does_not_advertise_are_not_checked(signals):
    assert signals["l1d_misses"]["verdict"] == "not checked"


@pytest.mark.parametrize("microarch", ARM)
def test_encodings_agree_with_libpfm4(boot, microarch):
    theirs = dict(line.split() for line in boot.text("encodings").splitlines())
    for event in core_events(microarch):
        codes = {theirs[name] for name in spellings(microarch, event)} - {"none"}
        # The top bits choose exception levels.
        assert {int(code, 0) & 0xffff for code in codes} == {event["config"]}, event["name"]
