"""`memstall verify` as a user runs it."""
import json
import os
import re

import pytest

from harness import needs_root
from reports import run


@pytest.fixture(scope="module")
def outcome():
    done = run("verify", "--json")
    assert done.stderr == ""
    return done.returncode, json.loads(done.stdout)


@needs_root
@pytest.mark.parametrize("name, each", [("page_faults", 1), ("context_switches", 2)])
def test_the_kernels_signals_pass(outcome, name, each):
    signal = next(s for s in outcome[1]["core_types"][0]["signals"] if s["name"] == name)
    if "other work" in signal["reason"]:
        pytest.skip(signal["reason"])
    assert signal["verdict"] == "pass", signal
    assert signal["checks"][0]["measured"] == pytest.approx(each, rel=0.05)


@needs_root
def test_what_cannot_be_counted_is_not_checked_and_the_totals_decide_the_exit_status(outcome):
    status, report = outcome
    signals = [signal for core in report["core_types"] for signal in core["signals"]]
    for signal in signals:
        assert signal["event"] or signal["verdict"] == "not checked"
        assert bool(signal["reason"]) == (signal["verdict"] == "not checked")
    verdicts = [signal["verdict"] for signal in signals]
    assert [report[key] for key in ("passed", "failed", "not_checked")] == [
        verdicts.count(verdict) for verdict in ("pass", "fail", "not checked")]
    assert status == (0 if report["passed"] and not report["failed"] else 1)
    assert report["kernel"] == os.uname().release


def test_counters_that_ignore_the_workload_fail_with_status_1():
    """The simulated machine knows nothing of the real page touches."""
    done = run("verify", sim="no_pmu,no_uncore,sockets=1,cores=2,cgroups=0")
    if "other work" in done.stdout:
        pytest.skip("the CPU is too busy for a verdict")
    assert done.returncode == 1
    assert re.search(r"^page_faults +page_touches +0.99 to 1.02 +[\d.]+ +page +fail$", done.stdout,
                     re.MULTILINE), done.stdout
    assert re.search(r"^l3_misses .* not checked$", done.stdout, re.MULTILINE)


def test_without_permission_it_says_why():
    done = run("verify", sim="denied")
    assert (done.returncode, done.stdout) == (1, "")
    assert "perf_event_open is refused" in done.stderr


def test_an_operand_is_bad_usage():
    assert run("verify", "l3_misses").returncode == 2
