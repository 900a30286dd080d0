"""`memstall events` as a user runs it."""
import json
import platform
import re

import pytest

from event_names import MICROARCHS, catalog
from harness import BUILD
from reports import run, unwrapped

KERNEL = ["page_faults", "major_page_faults", "context_switches", "migrations"]
HYBRID = {"p": "cpu_core", "e": "cpu_atom", "lp": "cpu_lowpower"}  # by the end of the name
ZENS = [microarch for microarch in MICROARCHS if microarch.startswith("amdzen")]


def events(*args, **kwargs):
    done = run("events", *args, **kwargs)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if "--json" in args else done.stdout


def by_name(pmu):
    return {signal["name"]: signal for signal in pmu["signals"]}


def on_one_socket(core):
    """Its entries, as they are on the machine that --cpu imagines."""
    return {name: entry["otherwise"] if entry["needs_sockets"] else entry
            for name, entry in core["signals"].items()}


def numbers(signal):
    return [(int(event["config"], 16), int(event["config1"], 16), event["factor"])
            for event in signal["events"]]


@pytest.mark.parametrize("microarch", MICROARCHS)
def test_json_gives_the_catalogs_events_and_a_group_for_each_configured_signal(microarch, tmp_path):
    (pmu,) = events("--json", "--cpu", microarch, config="signals: [full]", folder=tmp_path)["pmus"]
    core = catalog()["cores"][microarch]
    assert pmu["microarch"] == microarch
    assert pmu["pmu"] == HYBRID.get(microarch.rpartition("-")[2],
                                    "armv8_pmuv3" if core["example_id"][0] == "0" else "cpu")
    signals = by_name(pmu)
    assert sorted(signals) == sorted([*core["signals"], *KERNEL])
    for name, entry in on_one_socket(core).items():
        signal = signals[name]
        assert (signal["fidelity"], signal["note"]) == (entry["fidelity"], entry["note"])
        assert (signal["fidelity"] == "unsupported") == (not signal["events"])
        assert [event["name"] for event in signal["events"]] == [e["name"] for e in entry["events"]]
        assert numbers(signal) == [(e["config"], e["config1"], e["factor"] * (e["scale"] or 1))
                                   for e in entry["events"]]
    on_cpus = [signal for signal in signals.values() if signal["scope"] == "cpu"]
    assert sorted(sum(pmu["groups"], [])) == sorted(s["name"] for s in on_cpus if not s["reason"])
    assert pmu["groups"][0][:2] == ["cycles", "instructions"]


def test_the_keys_that_scripts_depend_on():
    (pmu,) = events("--json", "--cpu", "GenuineIntel-6-55-4")["pmus"]
    assert (pmu["pmu"], pmu["microarch"]) == ("cpu", "skylakex")
    assert by_name(pmu)["l3_misses"]["fidelity"] == "direct"
    assert by_name(pmu)["l3_misses"]["events"] == [
        {"name": "MEM_LOAD_RETIRED.L3_MISS", "config": "0x20d1", "config1": "0x0", "factor": 1}]
    assert ["l3_local_dram_loads", "l3_remote_dram_loads"] in pmu["groups"]
    assert "loads" not in sum(pmu["groups"], [])


@pytest.mark.parametrize("microarch", MICROARCHS)
def test_a_simulated_machine_shows_what_its_identity_does(microarch):
    machine = re.sub(r"-(e|lp)$", "-p", microarch)  # a hybrid goes by its P-core
    pmus = events("--json", sim=f"model={machine},sockets=1,smt,watchdog,cgroups=0")["pmus"]
    (real,) = [pmu for pmu in pmus if pmu["microarch"] == microarch]
    (imagined,) = events("--json", "--cpu", microarch)["pmus"]
    assert real["groups"] == imagined["groups"]
    assert list(map(numbers, real["signals"])) == list(map(numbers, imagined["signals"]))


@pytest.mark.parametrize("microarch", MICROARCHS)
def test_the_table_has_a_line_for_each_signal_and_fits_100_columns(microarch):
    table = events("--cpu", microarch)
    # An event's name is never broken, however long.
    assert not [line for line in table.splitlines() if len(line) > 100 and " " in line[44:]]
    for name, entry in on_one_socket(catalog()["cores"][microarch]).items():
        first = re.escape(entry["events"][0]["name"] if entry["events"] else "-")
        assert re.search(f"^[* ] {name} +{entry['fidelity']} +{first}", table, re.MULTILINE)
        assert entry["fidelity"] == "direct" or entry["note"] in unwrapped(table)


@pytest.mark.parametrize("cpu, microarchs", [
    ("GenuineIntel-6-55-7", ["cascadelakex"]),
    ("genuineintel-6-8f", ["sapphirerapids"]),
    ("GenuineIntel-6-B7-1", ["alderlake-p", "alderlake-e"]),
    ("GenuineIntel-6-BE-0", ["alderlake-e"]),
    ("AuthenticAMD-26-2-1", ["amdzen5"]),
    ("AuthenticAMD-16-9-1", ["amdfam10h"]),
    ("0x410fd4f0", ["neoverse-v2"]),
    ("0x00000000413FD0C1", ["neoverse-n1"]),
    ("AuthenticAMD-21-2-0", ["generic"]),
    ("GenuineIntel-6-C5-2", ["arrowlake-p", "arrowlake-e", "arrowlake-lp"]),
    ("GenuineIntel-6-C6-2", ["arrowlake-p", "arrowlake-e"]),
    ("0xc00fac30", ["ampereone"]),
])
def test_a_cpu_by_its_identity(cpu, microarchs):
    pmus = events("--json", "--cpu", cpu)["pmus"]
    assert [pmu["microarch"] for pmu in pmus] == microarchs
    if microarchs == ["generic"]:
        assert [s["name"] for s in pmus[0]["signals"] if s["events"]] == [
            "cycles", "instructions", *KERNEL]


@pytest.mark.parametrize("microarch", ZENS)
def test_nothing_named_l3_on_zen_is_the_generic_event_or_an_l2_one(microarch):
    """The kernel's cache-misses is event 0x64 there, and cache-references 0x60."""
    (pmu,) = events("--json", "--cpu", microarch)["pmus"]
    backing = [(signal["pmu"], config & 0xf000000ff) for signal in pmu["signals"]
               if "l3" in signal["name"] for config, _, _ in numbers(signal)]
    assert set(backing) | {(None, 0x43)} == {(None, 0x43), ("amd_l3", 0x04)}


def test_this_host_is_described_without_opening_anything():
    for pmu in events("--json", prefix=[BUILD / "programs/without_perf"])["pmus"]:
        assert ["page_faults", "major_page_faults", "context_switches"] in pmu["groups"]
        assert all(signal["reason"] or signal["status"] == "counting" for signal in pmu["signals"])


def test_shared_pmus_and_custom_signals_on_them_are_shown(tmp_path):
    machine = {"sim": "model=amdzen4,cgroups=0", "folder": tmp_path,
               "config": "custom_signals: [{name: lookups, event: 'amd_l3/event=4,umask=2/'}]"}
    table = events(**machine)
    assert ("dram_read_bytes, dram_write_bytes, dram_bytes (24 units, read on CPUs 0,4)"
            in unwrapped(table))
    assert "amd_l3          custom_lookups (4 units, read on CPUs 0,2,4,6)" in table
    report = events("--json", **machine)
    assert by_name(report["pmus"][0])["custom_lookups"]["scope"] == "cache"
    assert [(unit["socket"], unit["cache"]) for unit in report["units"] if "cache" in unit] == [
        (0, 0), (0, 1), (1, 2), (1, 3)]


def test_the_plan_says_where_compared_signals_are_apart(tmp_path):
    table = events("--cpu", "broadwellx", config="signals: [full]", folder=tmp_path)
    assert ("fill_buffer_busy_cycles: not counted at the same time as fill_buffer_occupancy_cycles"
            in table)


def native(*args, **kwargs):
    return {event["event"]: event["source"]
            for event in events("--json", "--native", *args, **kwargs)["events"]}


def test_native_searches_sysfs_and_the_catalog():
    machine = "model=skylakex,cgroups=0"
    assert native("CAS_COUNT", sim=machine) == {
        "uncore_imc/cas_count_read/": "sysfs", "uncore_imc/cas_count_write/": "sysfs"}
    found = native("l1d_pend_miss.pending", sim=machine)
    assert found["L1D_PEND_MISS.PENDING"] == "the catalog (skylakex)"
    assert "  cpu/instructions/\n      event=0xc0\n" in events("--native", sim=machine)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs libpfm4's x86 tables")
def test_native_searches_libpfm4_for_another_cpu():
    assert native("l2_rqsts:*_miss", "--cpu", "skylakex")["L2_RQSTS:RFO_MISS"] == "libpfm4 (skx)"
    assert "L2_RQSTS:RFO_HIT" not in native("l2_rqsts:*_miss", "--cpu", "skylakex")


@pytest.mark.parametrize("microarch", ["skylakex", "amdzen5", "neoverse-v2"])
def test_what_native_lists_can_be_configured(microarch, tmp_path):
    machine = f"model={microarch},cgroups=0"
    names = [name for name, source in native(sim=machine).items() if "(perf)" not in source]
    chosen = names[::max(1, len(names) // 16)][:16]
    config = json.dumps({"custom_signals": [{"name": f"event{i}", "event": name}
                                            for i, name in enumerate(chosen)]})
    custom = events("--json", sim=machine, config=config, folder=tmp_path)["pmus"][0]["signals"]
    assert [signal["reason"] for signal in custom[-len(chosen):]] == [""] * 16


@pytest.mark.parametrize("args, status, message", [
    (["--cpu", "amdzen"], 2, "did you mean amdzen"),
    (["--cpu", "GenuineIntel-6-"], 2, "is not an identity"),
    (["--cpu", "\x1b[2J"], 2, "\\x1b[2J"),
    (["l3"], 2, "a pattern needs --native"),
    (["--native", "no such thing"], 1, "no event of this CPU matches"),
    (["--path.sysfs=/nonexistent"], 1, "--path.sysfs"),
])
def test_a_mistake_is_named(args, status, message):
    done = run("events", *args)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_a_bad_custom_event_is_named_with_its_line(tmp_path):
    done = run("events", config="custom_signals:\n- name: x\n  event: PAPI_NO\n", folder=tmp_path)
    assert done.returncode == 2
    assert "memstall.yml:3: custom_signals.event: PAPI_NO is not a PAPI preset" in done.stderr


def test_without_libpfm4_only_its_own_names_fail_and_the_remedy_is_given(tmp_path):
    (tmp_path / "libpfm.so.4").touch()
    broken = {"sim": "model=skylakex,cgroups=0", "prefix": ["env", f"LD_LIBRARY_PATH={tmp_path}"]}
    remedy = "install it (on Debian, as libpfm4)"
    config = "custom_signals: [{name: a, event: l2_rqsts.miss}, {name: c, event: PAPI_L3_TCM}]"
    signals = by_name(events("--json", config=config, folder=tmp_path, **broken)["pmus"][0])
    assert signals["custom_a"]["status"] == "unsupported"
    assert remedy in signals["custom_a"]["reason"]
    assert signals["custom_c"]["status"] == "counting"
    done = run("events", "--native", **broken)
    assert done.returncode == 0
    assert remedy in done.stderr
    assert "From sysfs:" in done.stdout and "From libpfm4" not in done.stdout
