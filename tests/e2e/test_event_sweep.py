"""Every name in the vendors' tables is encoded as the vendor has it, or refused. With event_tables,
only those that cannot be counted are refused. `pytest -s` prints the counts."""
from collections import Counter

import pytest

from vendor_tables import (INTEL, UNCORE, cpu_id, first_rows, machine, needs_tables, resolve, table,
                           write_intel_tree, write_perf_folder, write_perf_tree)

pytestmark = needs_tables
ROWS = first_rows()
INTELS = [microarch for microarch, row in ROWS.items() if row["vendor"] == "GenuineIntel"]

# Placeholders that Linux 6.12 does not know. By the tables' notes, these codes reach the counters.
FIXED_TOPDOWN = {0x500: 0x73, 0x600: 0x19c, 0x700: 0x2c2}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    return {"perf": write_perf_tree(tmp_path_factory.mktemp("perf") / "pmu-events"),
            "intel": write_intel_tree(tmp_path_factory.mktemp("intel") / "perfmon"), "none": ""}


@pytest.fixture(scope="module")
def totals():
    counts = Counter()
    yield counts
    print("".join(f"\n{count:6} {' '.join(key)}" for key, count in sorted(counts.items())))


def where(row, folder):
    if row["midr"]:
        return [cpu_id(row)]
    hybrid = {"cpu_core": INTEL, "cpu_atom": INTEL}
    return machine(folder, cpu_id(row), hybrid if row["pmu"] in hybrid else None)


def spread(value, format):
    """`value` in the bits of a sysfs format."""
    bits = [bit for part in format.removeprefix("config:").split(",")
            for bit in range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1)]
    assert value >> len(bits) == 0
    return sum((value >> n & 1) << bit for n, bit in enumerate(bits))


def vendors_encodings(microarch):
    """By name: the PMU if it is an uncore one, config and config1."""
    codes = {e["name"]: ("", int(e["config"], 16), int(e["config1"], 16))
             for e in table(microarch)["events"]}
    if microarch in INTELS:
        codes = {name: ("", FIXED_TOPDOWN.get(config, config), config1)
                 for name, (_, config, config1) in codes.items()}
    return codes | {e["name"]: (e["pmu"], sum(spread(int(value, 16), UNCORE[e["pmu"]][term])
                                              for term, value in e["terms"].items()), 0)
                    for e in table(microarch).get("uncore_events", [])}


def uncountable(microarch):
    """By name: what the refusal must say."""
    events = table(microarch)["events"]
    return ({e["name"]: "load-latency" for e in events if "0x3f6" in map(str.lower, e["msr_index"])}
            | {e["name"]: "until offcore_rsp" for e in events
               if e["name"] == "OFFCORE_RESPONSE" and not e["msr_value"]})


def typed(name, pmu, number):
    """Every other name is in the other case. Alone, two of AMD's are our own signals."""
    if name in ("l3_accesses", "l3_misses"):
        return f"{pmu}/{name}/"
    return name.swapcase() if number % 2 else name


@pytest.mark.parametrize("microarch, shape", [
    *((microarch, shape) for microarch in ROWS for shape in ("none", "perf")),
    *((microarch, "intel") for microarch in INTELS)])
def test_each_name_is_the_vendors_event_or_is_refused(microarch, shape, trees, totals, tmp_path):
    row, expected, obstacles = ROWS[microarch], vendors_encodings(microarch), uncountable(microarch)
    spellings = {name: typed(name, expected[name][0], n) for n, name in enumerate(expected)}
    answers = resolve(list(spellings.values()), where(row, tmp_path), trees[shape], row["pmu"])
    for name, encoding in expected.items():
        answer = answers[spellings[name]]
        if not answer.reason:
            assert name not in obstacles
            assert (answer.pmu.removesuffix("_0"), answer.config, answer.config1) == encoding, name
        elif shape != "none" or "event_tables" not in answer.reason:
            assert name in obstacles and obstacles[name] in answer.reason, (name, answer.reason)
        totals[f"with {shape} tables:", "refused" if answer.reason else "right"] += 1


@pytest.mark.parametrize("microarch", ["haswellx", "skylakex", "icelakex", "sapphirerapids"])
def test_libpfm4s_spelling_of_a_name_is_the_vendors_event_too(microarch):
    expected = {name.replace(".", ":") + ":u": encoding
                for name, encoding in vendors_encodings(microarch).items()}
    counted = {name: answer for name, answer in resolve(list(expected), [microarch]).items()
               if not answer.reason}
    assert len(counted) > 20
    for name, answer in counted.items():
        assert (answer.pmu, answer.config, answer.config1, answer.modes) == (*expected[name], "u")


def test_a_zen_table_in_a_folder_of_any_name_is_taken_by_its_own_generation_only(tmp_path):
    zens = [microarch for microarch in ROWS if microarch.startswith("amdzen")]
    hosts = {zen: machine(tmp_path / zen, cpu_id(ROWS[zen])) for zen in zens}
    for number, owner in enumerate(zens):
        folder = write_perf_folder(tmp_path / f"events{number}", owner)
        for zen, host in hosts.items():
            (answer,) = resolve(["ex_ret_near_ret"], host, folder).values()
            assert answer.config == (0xc8 if zen == owner else 0), (owner, zen, answer)
            assert zen == owner or f"holds the table of {owner}" in answer.reason
