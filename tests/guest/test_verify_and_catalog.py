"""On the real PMU driver: `memstall verify`, and the daemon against perf stat. Also the Arm
encodings against libpfm4's Arm build."""
import json
import os
import shlex
import subprocess

import pytest

import perf_comparison
from event_names import DATA, MICROARCHS, catalog, core_events
from harness import BUILD, ROOT
from reports import run

ARM = [microarch for microarch in MICROARCHS
       if "libpfm_pmu: arm_" in (DATA / f"{microarch}.yaml").read_text()]
EMULATED = ["instructions", "cycles"]
OPERATIONS = {"counted_loop": 1 << 27}


def spellings(microarch, event):
    """In some of its tables, libpfm4 calls L1I_CACHE and L2D_CACHE by names that end in _ACCESS."""
    name = f"{catalog()['cores'][microarch]['libpfm_pmu']}::{event['name']}"
    return [name] + [name + "_ACCESS"] * name.endswith("_CACHE")


@pytest.fixture(scope="module")
def default_signals(guest):
    subprocess.run([os.environ.get("MAKE", "make"), "-s", "all",
                    BUILD.relative_to(ROOT) / "catalog-dump"], cwd=ROOT, check=True)
    (pmu,) = json.loads(run("events", "--json", "--cpu=neoverse-n1").stdout)["pmus"]
    return perf_comparison.default_signals(pmu)


@pytest.fixture(scope="module")
def boot(guest, default_signals):
    # The default plan's hardware signals. Comparing the kernel's too is slow under emulation.
    hardware = [name for name, signal in default_signals.items() if signal["pmu"] != "software"]
    perf_runs = "\n".join(shlex.join(perf_comparison.perf_command(
        default_signals[name], "armv8_pmuv3", name, OPERATIONS)) for name in EMULATED)
    names = " ".join(name for microarch in ARM for event in core_events(microarch)
                     for name in spellings(microarch, event))
    return guest(f"""
        pfm_encode {names} >encodings
        status=0
        echo "signals: [{', '.join(hardware)}]" >plan.yml
        memstall verify --json --require-hardware --config.file=plan.yml >report.json 2>errors ||
            status=$?
        echo $status >status
        ls /sys/fs/cgroup >cgroups

        {perf_runs}
        mkdir /sys/fs/cgroup/loop
        start_daemon <<<"interval: 1s"
        in_cgroup loop {shlex.join(perf_comparison.workload_command("counted_loop", OPERATIONS))}
        scrape loop
        stop_daemon
    """, icount=0)


@pytest.fixture(scope="module")
def signals(boot):
    (core,) = json.loads(boot.text("report.json"))["core_types"]
    assert core["microarch"] == "neoverse-n1"
    return {signal["name"]: signal for signal in core["signals"]}


def test_instructions_pass(signals):
    assert signals["instructions"]["verdict"] == "pass", signals["instructions"]
    assert signals["instructions"]["checks"][0]["measured"] == pytest.approx(8, rel=0.01)


@pytest.mark.parametrize("name", EMULATED)
def test_the_hook_counts_for_a_cgroup_what_was_counted_alone(signals, name):
    """The loop has eight instructions, and under --icount 0 each takes one cycle."""
    (comparison,) = signals[name]["comparisons"]
    print(comparison)
    assert comparison["verdict"] == "pass"
    assert comparison["measured"] == pytest.approx(8, rel=0.01)


def test_hardware_was_checked_and_no_cgroup_is_left(boot):
    assert json.loads(boot.text("report.json"))["hardware_checked"] >= len(EMULATED)
    assert boot.text("errors") == ""
    assert "memstall" not in boot.text("cgroups")


@pytest.mark.parametrize("name", EMULATED)
def test_the_daemon_agrees_with_perf_stat(boot, default_signals, name):
    perf_comparison.assert_agrees(default_signals[name], boot.text(name), boot.scrape("loop"),
                                  "/loop", OPERATIONS)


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
