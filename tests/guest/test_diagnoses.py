"""`doctor`, `events` and the daemon's refusals, on Debian's kernel and a real PMU driver."""
import json
import re

import pytest

from hook_loading import assert_loads_at_every_size
from reports import diagnosed, findings

# The level, and what the command is run under.
REFUSALS = {
    "capability": (2, "setpriv --bounding-set=-perfmon,-sys_admin"),
    "paranoid": (3, "setpriv --bounding-set=-sys_admin"),
    "seccomp": (2, "without_perf"),
}


@pytest.fixture(scope="module")
def boot(guest):
    return guest("".join(f"""
        echo {level} >/proc/sys/kernel/perf_event_paranoid
        for command in doctor run; do
            {prefix} memstall $command >{cause}.$command 2>&1 ||
                echo "status $?" >>{cause}.$command
        done
    """ for cause, (level, prefix) in REFUSALS.items()) + """
        setpriv --bounding-set=-sys_admin memstall doctor --log.level=debug >remedied 2>log
        dmesg | grep 'counters available' >driver
        load_hook >loads
        memstall events --json >events.json
        echo 'custom_signals: [{name: front, event: "arm_n1::STALL_FRONTEND:u"}]' >custom.yml
        memstall events --json --config.file=custom.yml >custom.json
    """, icount=0)


@pytest.mark.parametrize("command", ["doctor", "run"])
@pytest.mark.parametrize("cause", REFUSALS)
def test_each_refusal_has_its_own_diagnosis(boot, cause, command):
    text = boot.text(f"{cause}.{command}")
    assert diagnosed(text) == [cause]
    assert text.endswith("status 1\n")


def test_at_level_2_cap_perfmon_is_enough_as_the_remedy_says(boot):
    (counting,) = [text for mark, subject, text in findings(boot.text("remedied"))
                   if (mark, subject) == ("ok", "counting")]
    assert counting.startswith("cycles, instructions")


def test_the_doctor_names_an_event_that_runs_and_counts_nothing(boot):
    (text,) = [text for mark, subject, text in findings(boot.text("remedied"))
               if (mark, subject) == ("warn", "implausible")]
    assert text.startswith("dispatch_stall_cycles: ")


def test_as_many_counters_are_found_as_the_driver_has(boot):
    with_cycles = int(re.search(r"(\d+) (\(.*\) )?counters available", boot.text("driver"))[1])
    assert f"has {with_cycles - 1} general counters, and a fixed one" in boot.text("log")


def test_only_what_the_emulated_pmu_advertises_is_planned(boot):
    (pmu,) = json.loads(boot.text("events.json"))["pmus"]
    assert pmu["microarch"] == "neoverse-n1"
    assert pmu["groups"] == [["cycles", "instructions", "dispatch_cycles"],
                             ["page_faults", "major_page_faults", "context_switches"],
                             ["dispatch_stall_cycles"]]
    (misses,) = [signal for signal in pmu["signals"] if signal["name"] == "l1d_misses"]
    assert "does not advertise" in misses["reason"]


def test_libpfm4_encodes_a_custom_event_for_arm(boot):
    custom = json.loads(boot.text("custom.json"))["pmus"][0]["signals"][-1]
    assert (custom["status"], custom["events"][0]["config"]) == ("counting", "0x23")


def test_the_verifier_accepts_the_hook_for_the_largest_plan(boot):
    assert_loads_at_every_size(boot.text("loads"))
