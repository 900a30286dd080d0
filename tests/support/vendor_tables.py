"""The vendors' tables from beside the checkout, written out in perf's JSON and in Intel's; and
made-up machines on which to resolve many event names at once."""
import csv
import functools
import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple, Optional

import pytest

from harness import BUILD, ROOT
from machines import CPUS, write

TABLES = ROOT.parent / "shared/reference/events"
needs_tables = pytest.mark.skipif(not TABLES.is_dir(), reason=f"no event tables in {TABLES}")

Json = dict[str, Any]
Formats = dict[str, str]

# The format folders of Linux 6.12's arch/x86/events, each at its widest.
SELECTORS = {"edge": "config:18", "inv": "config:23", "cmask": "config:24-31"}
INTEL = {"event": "config:0-7", "umask": "config:8-15,40-47", "any": "config:21", **SELECTORS,
         "offcore_rsp": "config1:0-63", "ldlat": "config1:0-15", "frontend": "config1:0-23"}
AMD = {"event": "config:0-7,32-35", "umask": "config:8-15", **SELECTORS}
INTEL_UNCORE = {"event": "config:0-7", "umask": "config:8-15,32-55", "thresh": "config:24-31"}
UNCORE = {
    "uncore_imc": INTEL_UNCORE, "uncore_cha": INTEL_UNCORE, "uncore_ha": INTEL_UNCORE,
    "amd_df": {"event": "config:0-7,32-37", "umask": "config:8-15,24-27"},
    "amd_umc": {"event": "config:0-7", "rdwrmask": "config:8-9"},
    "amd_l3": {"event": "config:0-7", "umask": "config:8-15", "enallslices": "config:46",
               "enallcores": "config:47", "sliceid": "config:48-50", "threadmask": "config:56-57"},
}
UNITS = {"uncore_imc": "iMC", "uncore_cha": "CHA", "uncore_ha": "HA", "amd_l3": "L3PMC",
         "amd_df": "DFPMC", "amd_umc": "UMCPMC"}
FIELDS = {"event": "EventCode", "umask": "UMask", "rdwrmask": "RdWrMask", "sliceid": "SliceId",
          "enallcores": "EnAllCores", "enallslices": "EnAllSlices", "threadmask": "ThreadMask"}
ROLES = {"cpu": "", "cpu_core": "Core", "cpu_atom": "Atom"}


class Answer(NamedTuple):
    """`reason` is empty if the event would be counted."""
    reason: str = ""
    pmu: str = ""
    type: int = 0
    config: int = 0
    config1: int = 0
    modes: str = ""
    counters: int = 0


def machine(root: Path, cpu_id: str, pmus: Optional[dict[str, Formats]] = None,
            brand: str = "", smt: bool = True) -> list[Path]:
    """The /proc and /sys of an x86 machine with one CPU for each core PMU, and every uncore PMU."""
    vendor, family, model, stepping = cpu_id.split("-")
    cores = pmus or {"cpu": INTEL if vendor == "GenuineIntel" else AMD}
    online = f"0-{len(cores) - 1}"
    files = {f"{CPUS}/online": online, f"{CPUS}/possible": online,
             f"{CPUS}/smt/control": "on" if smt else "notsupported",
             "proc/cpuinfo": f"vendor_id : {vendor}\ncpu family : {family}\n"
                             f"model : {int(model, 16)}\nstepping : {int(stepping, 16)}\n"
                             + (f"model name : {brand}\nflags : fpu hypervisor" if brand else "")}
    devices = "sys/bus/event_source/devices"
    files[f"{devices}/software/type"] = "1"
    for number, (pmu, formats) in enumerate({**cores, **UNCORE}.items()):
        folder = f"{devices}/{pmu}" + ("_0" if pmu.startswith("uncore_") else "")
        files[f"{folder}/type"] = str(4 if number == 0 else 10 + number)
        files |= {f"{folder}/format/{term}": bits for term, bits in formats.items()}
        if pmu != "cpu":
            files[f"{folder}/cpus" if pmu in cores else f"{folder}/cpumask"] = (
                str(number) if pmu in cores else "0")
    write(root, files)
    return [root / "proc", root / "sys"]


def resolve(names: list[str], where: list[Any], tables: Any = "",
            core_pmu: Optional[str] = None) -> dict[str, Answer]:
    """`where` is a machine, or a list of one CPU. The answers are those of its `core_pmu`."""
    config = Path("/dev/null")
    if tables:
        config = Path(tables).parent / "tables.yml"
        config.write_text(f"event_tables: {tables}\n")
    done = subprocess.run([BUILD / "programs/resolve_events", config, *where], text=True,
                          input="".join(f"{name}\n" for name in names), capture_output=True)
    assert done.returncode == 0, done.stderr
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    rows = [row[1:] for row in rows if row[0] == (core_pmu or rows[0][0])]
    return {name: Answer(row[1]) if row[0] == "refused" else
            Answer("", row[1], int(row[2]), int(row[3], 0), int(row[4], 0), row[5], int(row[6], 0))
            for name, row in zip(names, rows, strict=True)}


def write_json(path: Path, value: Any) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


@functools.cache
def table(microarch: str) -> Json:
    return json.loads((TABLES / f"{microarch}.json").read_text())


@functools.cache
def cpu_rows() -> list[dict[str, str]]:
    return [row for name in ("cpus.csv", "cpus-newer.csv") if TABLES.is_dir()
            for row in csv.DictReader((TABLES / name).read_text().splitlines())]


def first_rows() -> dict[str, dict[str, str]]:
    return {row["microarch"]: row for row in reversed(cpu_rows())}


def cpu_id(row: dict[str, str]) -> str:
    if row["midr"]:
        return f"0x{int(row['midr'], 16):016x}"
    return f"{row['vendor']}-{row['family']}-{int(row['model_min'], 16):X}-{row['stepping_min']}"


def core_fields(event: Json) -> Json:
    """As Intel writes them: every field, even where it is zero."""
    umask, fixed = int(event["umask"] or "0", 16), event["fixed_counter"]
    counters = [",".join(map(str, event[key])) or f"Fixed counter {fixed}"
                for key in ("counters_smt", "counters_no_smt")]
    return {"EventName": event["name"], "EventCode": event["event"], "UMask": hex(umask & 0xff),
            "UMaskExt": hex(umask >> 8), "CounterMask": str(event["cmask"] or 0),
            "EdgeDetect": str(event["edge"] or 0), "Invert": str(event["inv"] or 0),
            "AnyThread": str(event["any"] or 0), "MSRIndex": ",".join(event["msr_index"]) or "0x00",
            "MSRValue": event["msr_value"] or "0x00", "Counter": counters[0],
            "CounterHTOff": counters[1], "SampleAfterValue": "100003"}


def perf_fields(event: Json) -> Json:
    """As perf has them: no zeros, one unit mask, and on a hybrid the PMU."""
    fields = core_fields(event) | {"UMask": event["umask"] or "0"}
    del fields["UMaskExt"], fields["CounterHTOff"]
    kept = () if fields["Counter"].startswith("Fixed") else ("EventCode",)
    fields = {key: text for key, text in fields.items() if text not in ("0", "0x00") or key in kept}
    return fields | ({"Unit": event["pmu"]} if event["pmu"].startswith("cpu_") else {})


def uncore_fields(event: Json) -> Json:
    return {"EventName": event["name"], "Unit": UNITS[event["pmu"]],
            **{FIELDS[term]: value for term, value in event["terms"].items()}}


def write_perf_folder(folder: Path, microarch: str) -> Path:
    """Adds one core type to a folder. Arm's common events are only named there."""
    events = table(microarch)["events"]
    common = [e for e in events if e["pmu"] == "armv8_pmuv3" and int(e["event"], 16) < 0x40]
    write_json(folder / f"pipeline-{events[0]['pmu']}.json",
               [{"ArchStdEvent": e["name"]} if e in common else perf_fields(e) for e in events])
    write_json(folder / "uncore.json",
               [uncore_fields(e) for e in table(microarch).get("uncore_events", [])])
    return folder


def write_perf_tree(root: Path) -> Path:
    """Its folders have numbers for names, so that only the mapfile tells whose they are."""
    rows: dict[str, list[str]] = {"x86": ["Family-model,Version,Filename,EventType"], "arm64": []}
    numbers: dict[str, int] = {}
    common = {}
    for row in cpu_rows():
        arch = "arm64" if row["midr"] else "x86"
        family = row["microarch"].removesuffix("-p").removesuffix("-e")
        folder = f"cpu{numbers.setdefault(family, len(numbers))}"
        pattern = row["pattern"].replace("[0-9A-F]+", "[0-9A-F][0-9A-F]?")
        rows[arch].append(f"{cpu_id(row) if row['midr'] else pattern},v1,{folder},core")
        if row is first_rows()[row["microarch"]]:
            write_perf_folder(root / "arch" / arch / folder, row["microarch"])
        if row["midr"]:
            common |= {e["name"]: e["event"] for e in table(row["microarch"])["events"]
                       if int(e["event"], 16) < 0x40}
    write_json(root / "arch/arm64/common-and-microarch.json",
               [{"EventName": name, "EventCode": code} for name, code in common.items()])
    return write(root, {f"arch/{arch}/mapfile.csv": "\n".join(rows[arch]) for arch in rows})


def write_intel_tree(root: Path) -> Path:
    lines = ["Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name"]
    for number, (microarch, row) in enumerate(first_rows().items()):
        if row["vendor"] != "GenuineIntel":
            continue
        core, uncore = (f"C{number}/events/cpu{number}_{kind}.json" for kind in ("core", "uncore"))
        source = table(microarch)
        for name, events in ((core, map(core_fields, source["events"])),
                             (uncore, map(uncore_fields, source.get("uncore_events", [])))):
            write_json(root / name, {"Header": {"Version": "1"}, "Events": list(events)})
        role = ROLES[row["pmu"]]
        lines += [f"{row['pattern']},V1,/{core},{'hybridcore' if role else 'core'},,,{role}",
                  f"{row['pattern']},V1,/{uncore},uncore,,,"]
    return write(root, {"mapfile.csv": "\n".join(lines)})
