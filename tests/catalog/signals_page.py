"""Turns the JSON of catalog-dump, on standard input, into docs/signals.md."""
import json
import sys
from collections import defaultdict
from fractions import Fraction

MARKS = {"direct": "yes", "approximate": "approx.", "unsupported": "–"}
FAMILIES = {
    "Intel, up to Cascade Lake": ["core2", "haswell", "haswellx", "broadwellx", "skylake",
                                  "skylakex", "cascadelakex"],
    "Intel, from Ice Lake": "Intel",
    "AMD": "AMD",
    "Arm": "Arm",
    "Others": "",
}

INTRODUCTION = """\
<!-- Generated from collector/perf/catalog by `make signals-page`. Do not edit. -->
# Signals

A signal has one name on every CPU, and the catalog knows which native events count it.
`memstall events` shows the same for this host, or for another with `--cpu`.
[Reading the numbers](reading-the-numbers.md) explains how to use them, and
[Limits](limits.md#what-was-checked) how the {count} core types were checked.

## By CPU

| Mark | Fidelity | Meaning |
|---|---|---|
| yes | `direct` | The events count what the name says. |
| approx. | `approximate` | They come close; the signal's section says how they differ. |
| – | `unsupported` | No event fits, so there is no series. |

Bold signals form the `default` profile. The kernel counts these on every host, with or without a
PMU: {kernel}.
"""


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def codes(names):
    return ", ".join(f"`{name}`" for name in names)


def formula(entry):
    def term(event):
        factor = Fraction(event["factor"]).limit_denominator(1000)
        return (f"`{entry['pmu']}/{event['terms']}/`" if entry["pmu"] else f"`{event['name']}`") \
            + (f" × {factor.numerator}" if factor.numerator != 1 else "") \
            + (f" / {factor.denominator}" if factor.denominator != 1 else "")
    return " + ".join(map(term, entry["events"]))


def overview(signals, cores):
    def label(name):
        link = f"[`{name}`](#{name})"
        return f"**{link}**" if signals[name]["default"] else link

    left = dict(cores)
    for family, members in FAMILIES.items():
        if isinstance(members, str):
            members = [name for name, core in left.items() if core["title"].startswith(members)]
        chosen = [left.pop(name) for name in members]
        if chosen:
            yield f"### {family}\n"
            yield table(["Signal", *members], [
                [label(name), *(MARKS[core["signals"][name]["fidelity"]] for core in chosen)]
                for name in signals])


def details(name, cores):
    alike = defaultdict(list)
    for microarch, core in cores.items():
        entry = core["signals"][name]
        alike[formula(entry), entry["fidelity"], entry["note"]].append(microarch)
    return table(["Core types", "Events", "Fidelity", "Note"],
                 [[", ".join(names), *columns] for columns, names in alike.items()])


def presets(catalog):
    meanings, having = defaultdict(list), defaultdict(list)
    for preset, signal in catalog["presets"].items():
        if signal:
            meanings[signal].append(preset)
    for microarch, core in catalog["cores"].items():
        for preset in core["presets"]:
            having[preset].append(microarch)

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
    kernel = [f"**`{name}`**" if signal["default"] else f"`{name}`"
              for name, signal in catalog["signals"].items() if name not in covered]

    yield INTRODUCTION.format(count=len(cores), kernel=", ".join(kernel))
    yield from overview(signals, cores)
    yield "## Core types\n"
    yield table(["`microarch`", "CPU", "General counters with SMT", "Without"], [
        [name, core["title"], str(core["general_counters_smt"]),
         str(core["general_counters_no_smt"])] for name, core in cores.items()])
    yield "## Events and notes\n"
    for name, signal in signals.items():
        yield f"### {name}\n\n{signal['help']}\n"
        yield details(name, cores)
    yield from presets(catalog)


if __name__ == "__main__":
    sys.stdout.buffer.write("\n".join(page(json.load(sys.stdin))).encode())
