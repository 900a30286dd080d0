"""The catalog as the product loads it, and the spelling of its event names."""
import functools
import json
import subprocess

from harness import BUILD, ROOT

DATA = ROOT / "collector/perf/catalog/data"
MICROARCHS = sorted(path.stem for path in DATA.glob("*.yaml"))
UMASK = 0xff << 40 | 0xff00  # the high byte is Intel's second unit mask
# Linux's table for Zen 1 lacks the first, and the unit masks of the second.
ONLY_IN_LIBPFM = {"DISPATCH_RESOURCE_STALL_CYCLES_1:umask=0xff:cmask=1",
                  "L1_ITLB_MISS_L2_ITLB_MISS:IF4K:IF2M:IF1G"}


def dump(*args, stdin=""):
    return subprocess.run([BUILD / "catalog-dump", *args], input=stdin, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


@functools.cache
def catalog():
    return json.loads(dump())


def entries(microarch):
    core = catalog()["cores"][microarch]
    return {**core["signals"], **core["presets"]}


def alternatives(entry):
    """An entry, and those that it falls back on."""
    while entry:
        yield entry
        entry = entry["otherwise"]


def all_entries(microarch):
    return [(name, entry) for name, first in entries(microarch).items()
            for entry in alternatives(first)]


def core_events(microarch, for_libpfm=False):
    """Every event on the core's own PMU. One that several entries share comes once for each."""
    return [event for _, entry in all_entries(microarch) if not entry["pmu"]
            for event in entry["events"] if for_libpfm or event["name"] not in ONLY_IN_LIBPFM]


def spelled_out(name, config, table):
    """The documented events that `name` combines, and its counter mask.

    `table` maps documented names to their config. "E.a:b" is E.a and E.b; "E:umask=N" is every
    E.x whose unit mask lies within N.
    """
    first, *modifiers = name.split(":")
    event = first.split(".")[0]
    parts, cmask = [first], 0
    for modifier in modifiers:
        key, _, value = modifier.partition("=")
        if key == "cmask":
            cmask = int(value)
        elif key == "umask":
            assert int(value, 0) << 8 == config & UMASK, name
            parts = [part for part, code in table.items()
                     if part.startswith(event + ".") and not code & UMASK & ~config]
        else:
            parts.append(f"{event}.{key}")
    return parts, cmask
