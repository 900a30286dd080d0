"""The vendors' event tables that are built into the installed perf, for any x86 CPU."""
import functools
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

# perf lists a table only for the PMUs that sysfs has.
PMUS = ("cpu", "uncore_imc_0", "uncore_cha_0", "uncore_ha_0", "amd_l3")
# Where each term goes in perf_event_attr.config, by the vendors' manuals.
SHIFTS = {"edge": 18, "any": 21, "inv": 23, "cmask": 24}
# The name, then its description in brackets, then its terms.
ROW = re.compile(r"^  (\S+) *\n +\[(.*(?:\n(?!  \S).*)*?)\]\n +(\w+)/(\S*)/", re.MULTILINE)


class Event(NamedTuple):
    pmu: str
    config: int
    description: str


def encode(text):
    """The config of "event=0xd1,umask=0x20"; None if it needs a further register."""
    terms = {name: int(value, 0) for name, value in re.findall(r"(\w+)=(\w+)", text)}
    code = terms.pop("event", 0)
    umask = terms.pop("umask", 0)  # a CHA's goes on at bit 32
    terms.pop("period", None)
    if any(terms[name] for name in terms.keys() - SHIFTS.keys()):
        return None
    return code & 0xff | code >> 8 << 32 | (umask & 0xff) << 8 | umask >> 8 << 32 | sum(
        value << SHIFTS.get(name, 0) for name, value in terms.items())


@functools.cache
def events_of(cpu_id):
    """By lower-case name. Empty if perf has no table for that CPU."""
    with tempfile.TemporaryDirectory() as sysfs:
        for number, pmu in enumerate(PMUS):
            folder = Path(sysfs, "bus/event_source/devices", pmu)
            (folder / "format").mkdir(parents=True)
            (folder / "type").write_text(f"{4 + 10 * number}\n")
            if pmu != "cpu":
                (folder / "cpumask").write_text("0\n")
        text = subprocess.run(["perf", "list", "--details", "--long-desc", "pmu"], text=True,
                              env={**os.environ, "SYSFS_PATH": sysfs, "PERF_CPUID": cpu_id},
                              capture_output=True, check=False).stdout
    return {name: Event(pmu.removesuffix("_0"), encode(terms), " ".join(description.split()))
            for name, description, pmu, terms in ROW.findall(text) if encode(terms) is not None}
