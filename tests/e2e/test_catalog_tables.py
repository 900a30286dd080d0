"""The catalog against the vendors' event tables, which are kept beside the checkout."""
import csv
import functools
import json
import operator
import re

import pytest
import yaml

from event_names import (MICROARCHS, ONLY_IN_LIBPFM, UMASK, all_entries, alternatives, catalog,
                         core_events, dump, entries, spelled_out)
from harness import ROOT

TABLES = ROOT.parent / "shared/reference/events"
pytestmark = pytest.mark.skipif(not TABLES.is_dir(), reason=f"no event tables in {TABLES}")

# The tables lack these PMUs. Linux names their events in arch/x86/events/intel/uncore_snb.c.
CLIENT_IMC = {("uncore_imc_free_running", "data_read"): 0x20ff,
              ("uncore_imc_free_running", "data_write"): 0x30ff,
              ("uncore_imc", "data_reads"): 0x1, ("uncore_imc", "data_writes"): 0x2}
# They lack these too: EventCode, and UMaskExt before UMask, in the uncore tables of intel/perfmon.
TOR_INSERTS = [{"name": f"UNC_CHA_TOR_INSERTS.{name}", "pmu": "uncore_cha",
                "terms": {"event": "0x35", "umask": umask}}
               for name, umask in [("IA", "0xc001ff01"), ("IA_MISS", "0xc001fe01")]]
# snr_uncore_cha_formats_attr in arch/x86/events/intel/uncore_snbep.c; the home agent's is a subset.
CHA_FORMAT = {"event": "config:0-7", "umask": "config:8-15,32-57"}
# Arrow Lake-H's low-power cores are Meteor Lake's Crestmont again.
SAME_CORE = {"arrowlake-lp": "meteorlake-e"}
# pmu-formats.json is older than these, which Linux drives with their relatives' code.
SAME_UNCORE = {"amdzen1": "amdzen2", "amdzen6": "amdzen5", "clearwaterforest": "sierraforest"}


@functools.cache
def load(name):
    text = (TABLES / name).read_text()
    return json.loads(text) if name.endswith(".json") else list(csv.DictReader(text.splitlines()))


def table_of(microarch):
    return load(f"{SAME_CORE.get(microarch, microarch)}.json")


@pytest.fixture(params=MICROARCHS)
def microarch(request):
    if not (TABLES / f"{SAME_CORE.get(request.param, request.param)}.json").exists():
        pytest.skip(f"no event table for {request.param}")
    return request.param


def cpu_rows():
    return load("cpus.csv") + load("cpus-newer.csv")


def cpu_row(microarch):
    wanted = SAME_CORE.get(microarch, microarch)
    return next(row for row in cpu_rows() if row["microarch"] == wanted)


def documented(microarch, event):
    """The table's rows for a catalog event, and its counter mask."""
    rows = {row["name"]: row for row in table_of(microarch)["events"]}
    codes = {name: int(row["config"], 16) for name, row in rows.items()}
    parts, cmask = spelled_out(event["name"], event["config"], codes)
    return [rows[part] for part in parts], cmask


def test_every_core_type_of_the_tables_is_in_the_catalog():
    assert {row["microarch"] for row in cpu_rows()} <= set(catalog()["cores"])


def test_encodings(microarch):
    for event in core_events(microarch):
        rows, cmask = documented(microarch, event)
        config = functools.reduce(operator.or_, (int(row["config"], 16) for row in rows))
        assert hex(event["config"]) == hex(config | cmask << 24), event["name"]
        for row in rows:
            assert int(row["config"], 16) & ~UMASK == config & ~UMASK, event["name"]
            assert event["config1"] == int(row["config1"], 16), event["name"]
            assert not row["deprecated"], event["name"]


def test_counter_constraints(microarch):
    table = table_of(microarch)["events"]
    for event in core_events(microarch):
        for row in documented(microarch, event)[0]:
            fixed = row["fixed_counter"]
            assert event["fixed_counter"] == (-1 if fixed is None else fixed), event["name"]
            # Intel lists a fixed event and its general twin apart; Linux takes them for one.
            if not row["counters_smt"]:
                row = next(twin for twin in table
                           if twin["config"] == row["config"] and twin["counters_smt"])
            for key in ("counters_smt", "counters_no_smt"):
                assert event[key] == sum(1 << n for n in row[key]), (event["name"], key)


def test_linux_allows_each_event_a_counter_that_the_vendor_does(microarch):
    for event in core_events(microarch):
        assert event["linux_counters"] & event["counters_smt"], event["name"]


def test_counter_counts(microarch):
    for key in ("general_counters_smt", "general_counters_no_smt"):
        assert catalog()["cores"][microarch][key] == int(cpu_row(microarch)[key])


def test_slots_are_divided_by_the_vendors_pipeline_width(microarch):
    row = cpu_row(microarch)
    for name in ("dispatch_stall_cycles", "dispatch_cycles"):
        for entry in alternatives(entries(microarch)[name]):
            for event in entry["events"]:
                if re.search("slot|topdown", event["name"], re.IGNORECASE):
                    assert row["width_basis"] == "vendor" or entry["fidelity"] == "approximate"
                    assert event["factor"] == pytest.approx(1 / int(row["pipeline_width"]))
                else:
                    assert event["factor"] == 1


def test_a_signal_with_errata_names_one(microarch):
    for name, entry in all_entries(microarch):
        errata = [erratum for event in entry["events"] if not entry["pmu"]
                  and event["name"] not in ONLY_IN_LIBPFM
                  for row in documented(microarch, event)[0] for erratum in row["errata"]]
        assert not errata or any(erratum in entry["note"] for erratum in errata), (name, errata)


def split_terms(terms):
    return dict(term.split("=") for term in terms.split(","))


def encode(terms, formats):
    config = 0
    for name, text in terms.items():
        value = int(text, 0)
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", formats[name]):
            width = int(last or first) - int(first) + 1
            config |= value % (1 << width) << int(first)
            value >>= width
        assert value == 0, name
    return config


def uncore_pmus(microarch):
    wanted = SAME_UNCORE.get(microarch, microarch)
    return {"uncore_cha": {"format": CHA_FORMAT}, "uncore_ha": {"format": CHA_FORMAT},
            **{pmu["sysfs_name"].removesuffix("_N"): pmu for pmu in load("pmu-formats.json")["pmus"]
               if wanted in pmu["microarchs"]}}


def check_event_with_terms(microarch, entry, event):
    """Once for each channel, whose number takes the place of # in the name."""
    rows = {row["name"]: row for row in table_of(microarch)["uncore_events"] + TOR_INSERTS}
    for channel, code in enumerate(entry["channels"] or [None]):
        terms = split_terms(event["terms"]) | ({"event": hex(code)} if code else {})
        row = rows[event["name"].replace("#", str(channel))]
        assert (entry["pmu"], terms) == (row["pmu"], row["terms"])
        if channel == 0:
            assert event["config"] == encode(terms, uncore_pmus(microarch)[entry["pmu"]]["format"])


def check_named_event(microarch, entry, event):
    if (entry["pmu"], event["terms"]) in CLIENT_IMC:
        assert event["config"] == CLIENT_IMC[entry["pmu"], event["terms"]]
        return
    pmu = uncore_pmus(microarch)[entry["pmu"]]
    terms, scale, unit = (pmu["events"][event["terms"] + end] for end in ("", ".scale", ".unit"))
    assert event["config"] == encode(split_terms(terms), pmu["format"])
    assert (event["scale"], unit) == (float(scale) * 2**20, "MiB")


def test_uncore_events(microarch):
    shared = [(name, entry, event) for name, entry in all_entries(microarch)
              if entry["pmu"] for event in entry["events"]]
    if not shared:
        assert not table_of(microarch).get("uncore_events")
        assert "uncore_imc" not in uncore_pmus(microarch)
    says = {"dram_read_bytes": "read|rd", "dram_write_bytes": "write|wr$",
            "dram_local_requests": "_local", "dram_remote_requests": "_remote",
            "shared_l3_misses": "miss"}
    for name, entry, event in shared:
        check = check_event_with_terms if "=" in event["terms"] else check_named_event
        check(microarch, entry, event)
        assert event["scale"] * event["factor"] == (64 if name.endswith("_bytes") else 1)
        assert re.search(says.get(name, ""), event["name"].lower())


def test_an_entry_with_channels_has_all_that_the_table_lists(microarch):
    names = [row["name"] for row in table_of(microarch).get("uncore_events") or []]
    for _, entry in all_entries(microarch):
        for event in entry["events"] if entry["channels"] else []:
            listed = [name for name in names
                      if re.fullmatch(event["name"].replace("#", r"\d+"), name)]
            # Zen 1's table has the eight channels of a socket. Linux has a PMU for each of its
            # four dies: amd_uncore_df_ctx_scan() in arch/x86/events/amd/uncore.c.
            assert len(entry["channels"]) * (4 if microarch == "amdzen1" else 1) == len(listed)


@pytest.mark.parametrize("architecture, cores", [
    ("arm", ["neoverse-v1", "neoverse-n2", "neoverse-v3"]),
    ("intel", ["haswell", "sapphirerapids", "clearwaterforest"])])
def test_architectural_events_are_the_same_in_every_table(architecture, cores):
    events = [event for entry in catalog()["architectural"][architecture].values()
              for event in entry["events"]]
    assert events
    for core in cores:
        for event in events:
            assert int(documented(core, event)[0][0]["config"], 16) == event["config"]


@functools.cache
def simulator_data(name):
    return yaml.safe_load((ROOT / f"tests/sim/data/{name}.yaml").read_text())


def simulated_events(microarch):
    model = simulator_data("models")["models"][microarch]
    return [event for group in simulator_data(f"events-{model['cpu']['vendor']}")
            if {microarch, *model.get("kinds", [])} & set(group["cores"])
            for event in group["events"]]


def test_the_simulator_has_the_vendors_codes_and_counters(microarch):
    rows = {row["name"]: row for row in table_of(microarch)["events"]}
    n_counters = int(cpu_row(microarch)["general_counters_no_smt"])
    named = [event for event in simulated_events(microarch) if event["name"] in rows]
    assert len(named) >= 10
    for event in named:
        row = rows[event["name"]]
        first, _, last = str(event.get("counters", f"0-{n_counters - 1}")).partition("-")
        assert event["config"] == int(row["config"], 16), event["name"]
        assert row["counters_no_smt"] in ([], [*range(int(first), int(last or first) + 1)]), event


def identities():
    for vendor, family in [("GenuineIntel", 6), ("GenuineIntel", 15)] + [
            ("AuthenticAMD", family) for family in (15, 16, 21, 23, 25, 26)]:
        for model in range(256):
            for stepping in (0, 4, 5, 15):
                for pmu in ("cpu", "cpu_core", "cpu_atom"):
                    yield f"{vendor}-{family}-{model:X}-{stepping:X}", pmu
    for implementer in (0x41, 0x6d, 0xc0):
        for part in [*range(0xac0, 0xac8), *range(0xd00, 0xd90)]:
            for revision in (0, 0x300001):
                yield f"0x{implementer << 24 | 0xf0000 | part << 4 | revision:016x}", "armv8_pmuv3"


def test_each_cpu_selects_the_core_type_that_the_tables_give():
    rows = [(re.compile(row["pattern"]), row["pmu"], row["microarch"]) for row in cpu_rows()]
    tabled = {microarch for _, _, microarch in rows}
    cpus = list(identities())
    found = dump("--match", stdin="".join(f"{cpu} {pmu}\n" for cpu, pmu in cpus)).split()
    assert tabled <= set(found)
    for (cpu, pmu), microarch in zip(cpus, found, strict=True):
        expected = [m for pattern, p, m in rows if p == pmu and pattern.fullmatch(cpu)]
        assert expected == ([microarch] if microarch in tabled else []), (cpu, pmu)


def test_every_papi_preset_is_known():
    assert {row["preset"] for row in load("papi-presets.csv")} <= set(catalog()["presets"])


def test_no_l3_signal_on_zen_is_the_generic_cache_event_or_another_l2_event():
    zens = [microarch for microarch in MICROARCHS if microarch.startswith("amdzen")]
    generic = {int(row["config"], 16) for row in load("generic-events.csv")
               if row["microarch"] in zens and row["generic_event"].startswith("cache-")}
    assert generic
    for microarch in zens:
        for name, entry in entries(microarch).items():
            for event in entry["events"] if "l3" in name.lower() else []:
                assert event["config"] not in generic and not event["name"].startswith("l2_")
