"""The catalog as the product loads it, and the spelling of its event names."""
import functools
import json
import subprocess

from harness import BUILD, ROOT

MICROARCHS = sorted(path.stem for path in (ROOT / "collector/perf/catalog/data").glob("*.yaml"))
UMASK = 0xff00


def dump(*args, stdin=""):
    return subprocess.run([BUILD / "catalog-dump", *args], input=stdin, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


@functools.cache
def catalog():
    return json.loads(dump())


def entries(microarch):
    core = catalog()["cores"][microarch]
    return {**core["signals"], **core["presets"]}


def core_events(microarch):
    """Every event on the core's own PMU. One that several entries share comes once for each."""
    return [event for entry in entries(microarch).values() if not entry["pmu"]
            for event in entry["events"]]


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
