"""Turns the JSON of catalog-dump, on standard input, into docs/signals.md."""
import json
import sys
from collections import defaultdict
from fractions import Fraction

MARKS = {"direct": "●", "approximate": "○", "unsupported": ""}
# The default signals. Those left out are wherever their neighbours are: cycles and instructions
# everywhere, dispatch_cycles with its stalls, and writes with reads.
COLUMNS = {
    "l1d_misses": "L1D", "l2_misses": "L2", "l2_fills": "L2 fills", "l3_misses": "L3",
    "dtlb_misses": "DTLB", "dispatch_stall_cycles": "Dispatch stalls",
    "memory_stall_cycles": "Memory stalls", "l3_local_dram_loads": "Local DRAM",
    "l3_remote_dram_loads": "Remote DRAM", "dram_bytes": "DRAM bytes",
    "dram_read_bytes": "Reads, writes", "shared_l3_accesses": "Shared L3 lookups",
    "shared_l3_misses": "Shared L3 misses",
}

INTRODUCTION = """\
<!-- Generated from collector/perf/catalog by `make signals-page`. Do not edit. -->
# Signals

A signal has one name on every CPU, and the catalog knows which native events count it.
`memstall events` shows them for this host, and `memstall events --cpu milan` for a product or
`microarch` below, with the reason for each that is missing.
[Reading the numbers](reading-the-numbers.md) explains how to use them, and
[Limits](limits.md#what-was-checked) how the {count} core types were checked.

## The default signals by product

● is `direct`: the events count what the name says. ○ is `approximate`: the signal's section says
how they differ. A blank is `unsupported`, and has no series. The last four columns need bare
metal.

Every CPU with a PMU has `cycles` and `instructions`. The kernel counts {kernel} on every host; all
but the last are in the default profile.
"""

EVENTS = """\
## Events and notes

A core type without a row lacks the signal. A row that starts with "Else" is for hosts that cannot
use the core type's first choice. `#` in a name stands for each memory channel.
"""

OUTSIDE = """\
## CPUs outside the catalog

They have the `microarch` `generic`. Besides cycles and instructions they get, as `approximate`,
whichever of these their PMU advertises. On Intel the last cache is L2 where there is no L3. AMD
defines no such events.
"""


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def codes(names):
    return ", ".join(f"`{name}`" for name in names)


def formula(entry):
    def term(event):
        factor = abs(Fraction(event["factor"]).limit_denominator(1000))
        name = f"{entry['pmu']}/{event['name']}/" if entry["pmu"] else event["name"]
        return ("− " if event["factor"] < 0 else "+ ") + f"`{name}`" \
            + (f" × {factor.numerator}" if factor.numerator != 1 else "") \
            + (f" / {factor.denominator}" if factor.denominator != 1 else "")
    if entry["is_sum"]:
        return "`dram_read_bytes` + `dram_write_bytes`"
    return " ".join(map(term, entry["events"])).removeprefix("+ ")


def by_product(cores):
    def row(microarch, core):
        name = ", ".join(core["products"]) or core["title"].partition(" ")[2]
        counters = dict.fromkeys([core["general_counters_smt"], core["general_counters_no_smt"]])
        return [f"**{name}**" if core["server"] else name, microarch, "/".join(map(str, counters)),
                *(MARKS[core["signals"][signal]["fidelity"]] for signal in COLUMNS)]

    yield table(["Product", "`microarch`", "Counters",
                 *(f"[{title}](#{signal})" for signal, title in COLUMNS.items())],
                sorted(row(*item) for item in cores.items()))
    yield ("Servers are in bold. Counters are the general ones of a logical CPU, with SMT and\n"
           "without. A hybrid's product names its P-cores.\n")


def outside(architectures):
    yield OUTSIDE
    yield table(["Architecture", "Signals"], [
        [name.capitalize(), codes(signals)] for name, signals in architectures.items()])


def details(name, cores):
    """Core types that share their events share a row, with the note of each."""
    alike = defaultdict(lambda: defaultdict(list))
    for microarch, core in cores.items():
        entry, prefix = core["signals"][name], ""
        while entry and entry["events"]:
            note = "" if entry["is_sum"] else entry["note"]
            alike[prefix + formula(entry), entry["fidelity"]][note].append(microarch)
            entry, prefix = None if entry["is_sum"] else entry["otherwise"], "Else "
    return table(["Core types", "Events", "Fidelity", "Note"], [
        [", ".join(sorted(sum(notes.values(), []))), *columns, join_notes(notes)]
        for columns, notes in alike.items()])


def join_notes(notes):
    if len(notes) == 1:
        return next(iter(notes))
    return "<br>".join(f"{', '.join(names)}: {note}" for note, names in notes.items())


def presets(catalog):
    meanings, having = defaultdict(list), defaultdict(list)
    for preset, signal in catalog["presets"].items():
        if signal:
            meanings[signal].append(preset)
    for microarch, core in catalog["cores"].items():
        for preset, entry in core["presets"].items():
            having[preset] += [microarch] * bool(entry["events"])

    yield "## PAPI presets\n"
    yield ("A custom signal's `event` may be a preset. These stand for a signal, and take its\n"
           "events, fidelity and note, which can differ from PAPI's own choice:\n")
    yield table(["Preset", "Signal"], [[codes(p), f"`{s}`"] for s, p in meanings.items()])
    yield "These have events of their own. Any other preset is unsupported, with a hint.\n"
    yield table(["Preset", "Core types"], [
        [f"`{preset}`", "all" if len(names) == len(catalog["cores"]) else ", ".join(names)]
        for preset, names in sorted(having.items())])


def page(catalog):
    cores = catalog["cores"]
    covered = next(iter(cores.values()))["signals"]
    signals = {name: catalog["signals"][name] for name in covered}
    kernel = codes(name for name in catalog["signals"] if name not in covered)

    yield INTRODUCTION.format(count=len(cores), kernel=kernel)
    yield from by_product(cores)
    yield from outside(catalog["architectural"])
    yield EVENTS
    for name, signal in signals.items():
        yield f"### {name}\n\n{signal['help']}{' Default.' * signal['default']}\n"
        yield details(name, cores)
    yield from presets(catalog)


if __name__ == "__main__":
    sys.stdout.buffer.write("\n".join(page(json.load(sys.stdin))).encode())
