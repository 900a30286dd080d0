"""CPUs, signals and commands as people type them."""
import json

import pytest

from reports import run


def microarchs(done):
    assert done.returncode == 0, done.stderr
    return [pmu["microarch"] for pmu in json.loads(done.stdout)["pmus"]]


@pytest.mark.parametrize("cpu, expected", [
    ("milan", ["amdzen3"]),
    ("Genoa", ["amdzen4"]),
    ("graviton3", ["neoverse-v1"]),
    ("Graviton 4", ["neoverse-v2"]),
    ("sapphire-rapids", ["sapphirerapids"]),
    ("raptorlake", ["alderlake-p", "alderlake-e"]),
    ("Alder Lake-N", ["alderlake-e"]),
    # The numbers that /proc/cpuinfo shows on these.
    ("GenuineIntel-6-143-8", ["sapphirerapids"]),
    ("GenuineIntel-6-106-6", ["icelakex"]),
    ("GenuineIntel-6-85-4", ["skylakex"]),
    ("GenuineIntel-6-85-11", ["cascadelakex"]),
    ("GenuineIntel-6-79-1", ["broadwellx"]),
    ("AuthenticAMD-25-160-2", ["amdzen4"]),
    ("GenuineIntel-6-0x8f-8", ["sapphirerapids"]),
    ("GenuineIntel-6-97-2", ["alderlake-p", "alderlake-e"]),
])
def test_a_cpu_by_its_product_or_its_decimal_identity(cpu, expected):
    done = run("events", "--json", "--cpu", cpu)
    assert (microarchs(done), done.stderr) == (expected, "")


def test_an_identity_that_is_two_cpus_is_hex_and_names_the_other():
    done = run("events", "--json", "--cpu", "AuthenticAMD-25-24-1")
    assert microarchs(done) == ["amdzen3"]
    assert "the CPU is amdzen4 (AuthenticAMD-25-18-1)" in done.stderr


@pytest.mark.parametrize("args, guess", [
    (["events", "--cpu", "milna"], "Milan"),
    (["events", "--cpu", "saphirerapids"], "sapphirerapids"),
    (["events", "--cpu", "graviton9"], None),
    (["events", "--cpu", "amdzen9"], None),
    (["events", "--cpu", "power10"], None),
    (["events", "--cpu", "GenuineIntel-6-300-1"], None),
    (["evnets"], "events"),
    (["status"], None),
    (["events", "--jsno"], "--json"),
    (["events", "--verbose"], None),
])
def test_there_is_no_guess_unless_it_is_close(args, guess):
    done = run(*args)
    assert done.returncode == 2
    if guess:
        assert f"did you mean {guess}?" in done.stderr
    else:
        assert "did you mean" not in done.stderr and " lists " in done.stderr


def test_what_a_preset_is_taken_as_is_said(tmp_path):
    said = "PAPI_TLB_DM is taken as dtlb_misses: Data accesses that missed every TLB"
    table = run("events", "--cpu", "milan", config="signals: [PAPI_TLB_DM]", folder=tmp_path).stdout
    assert said in table and "\n* dtlb_misses " in table
    assert said in run("check-config", tmp_path / "memstall.yml").stdout
