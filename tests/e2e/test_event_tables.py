"""`event_tables`, with small tables that are written here in the vendors' shapes."""
import json
import shutil
import signal

import pytest

from harness import MEMSTALL_SIM, wait_for
from machines import write
from reports import findings, run
from vendor_tables import AMD, INTEL, machine, resolve, write_json

GENOA, SPR, ALDER_LAKE = "AuthenticAMD-25-11-1", "GenuineIntel-6-8F-8", "GenuineIntel-6-97-2"
HYBRID = {"cpu_core": INTEL, "cpu_atom": INTEL}
X86 = "linux/tools/perf/pmu-events/arch/x86"
NAME = "made_up.event"


def event(code, name=NAME, **fields):
    return {"EventName": name, "EventCode": hex(code), "UMask": "0x1", **fields}


def intel(*events):
    return {"Header": {"Version": "1"}, "Events": events}


@pytest.fixture
def downloads(tmp_path):
    """Each CPU's table has NAME, with a code of its own."""
    for folder, code in ("amdzen3", 0x33), ("amdzen4", 0x44), ("icelakex", 0x6a), ("spr", 0x8f):
        write_json(tmp_path / X86 / folder / "cache.json", [event(code)])
    write_json(tmp_path / X86 / "spr/metricgroups.json", {"Backend": "A group"})
    write_json(tmp_path / X86 / "spr/other.json", [{"MetricName": NAME, "MetricExpr": "1"}])
    for file, code in (("SPR/events/sapphirerapids_core", 0x8f), ("ICX/events/icelakex_core", 0x6a),
                       ("ADL/events/alderlake_goldencove_core", 0x40),
                       ("ADL/events/alderlake_gracemont_core", 0x20)):
        write_json(tmp_path / f"perfmon/{file}.json", intel(event(code)))
    return write(tmp_path, {
        f"{X86}/mapfile.csv": "Family-model,Version,Filename,EventType\n"
                              "GenuineIntel-6-6[AC],v1,icelakex,core\n"
                              "GenuineIntel-6-8F,v1,spr,core\n"
                              "AuthenticAMD-25-[[:xdigit:]]+,v1,amdzen3,core",
        "perfmon/mapfile.csv":
            "GenuineIntel-6-8F,V1,/SPR/events/sapphirerapids_core.json,core,,,\n"
            "GenuineIntel-6-6A,V1,/ICX/events/icelakex_core.json,core,,,\n"
            "GenuineIntel-6-97,V1,/ADL/events/alderlake_gracemont_core.json,hybridcore,,,Atom\n"
            "GenuineIntel-6-97,V1,/ADL/events/alderlake_goldencove_core.json,hybridcore,,,Core\n"
            "GenuineIntel-6-BE,V1,/ADL/events/alderlake_gracemont_core.json,core,,,"})


def answer(tables, cpu, name=NAME, core_pmu=None):
    return resolve([name], cpu if isinstance(cpu, list) else [cpu], tables, core_pmu)[name]


@pytest.mark.parametrize("path", [
    "linux", "linux/tools/perf", "linux/tools/perf/pmu-events", f"{X86}/..", X86, f"{X86}/spr/",
    f"{X86}/mapfile.csv", "perfmon", "perfmon/SPR", "perfmon/SPR/events",
    "perfmon/SPR/events/sapphirerapids_core.json"])
def test_any_part_of_a_tree_that_holds_the_table_will_do(downloads, path):
    assert answer(f"{downloads}/{path}", SPR).config == 0x18f


@pytest.mark.parametrize("source, copy, cpu, config", [
    (f"{X86}/amdzen4", "amdzen4", GENOA, 0x144),
    (f"{X86}/amdzen4", "fleet/amdzen4", GENOA, 0x144),
    ("perfmon/SPR/events", "tables", SPR, 0x18f),
    ("perfmon/ADL", "tables", "GenuineIntel-6-BE-0", 0x120),
])
def test_a_folder_without_its_mapfile_goes_by_its_names(downloads, source, copy, cpu, config):
    shutil.copytree(downloads / source, downloads / "etc" / copy)
    assert answer(downloads / "etc" / copy.split("/")[0], cpu).config == config


def test_a_row_for_a_whole_family_does_not_give_a_later_cpu_an_earlier_table(downloads):
    assert answer(downloads / "linux", GENOA).config == 0x144
    shutil.rmtree(downloads / X86 / "amdzen4")
    assert f"no table for this CPU ({GENOA})" in answer(downloads / "linux", GENOA).reason
    assert answer(downloads / "linux", "milan").config == 0x133


@pytest.mark.parametrize("path", [f"{X86}/icelakex", "perfmon/ICX",
                                  "perfmon/ICX/events/icelakex_core.json"])
def test_another_cpus_table_is_not_used_and_other_names_still_work(downloads, path):
    answers = resolve([NAME, "mem_load_retired.l3_miss"], [SPR], downloads / path)
    assert f"no table for this CPU ({SPR})" in answers[NAME].reason
    assert answers["mem_load_retired.l3_miss"].config == 0x20d1


def test_a_folder_that_does_not_say_whose_it_is_is_refused_with_a_remedy_that_works(tmp_path):
    folder = write_json(tmp_path / "events/cache.json", [event(0x8f)]).parent
    assert "put them in a folder named sapphirerapids" in answer(folder, SPR).reason
    unknown = "GenuineIntel-6-FE-1"
    line = answer(folder, unknown).reason.split("with the line ")[1]
    write(folder, {"mapfile.csv": line})
    assert answer(folder, unknown).config == 0x18f
    assert answer(folder, SPR).reason


def test_perfs_file_of_metrics_tells_whose_a_folder_is_whatever_its_name(tmp_path):
    folder = write_json(tmp_path / "sapphirerapids/cache.json", [event(0x6a)]).parent
    write_json(folder / "icx-metrics.json", [])
    assert answer(folder, "icelakex").config == 0x16a
    assert "holds the table of icelakex" in answer(folder, SPR).reason


def test_a_named_virtual_cpu_gets_no_table(downloads):
    guest = machine(downloads / "guest", GENOA, brand="AMD EPYC-Genoa Processor")
    assert "named CPU model" in answer(downloads / "linux", guest).reason


@pytest.mark.parametrize("has_mapfile", [True, False])
def test_each_core_type_of_a_hybrid_gets_its_own_events(downloads, has_mapfile):
    if not has_mapfile:
        (downloads / "perfmon/mapfile.csv").unlink()
    host = machine(downloads / "host", ALDER_LAKE, HYBRID)
    big, small = (answer(downloads / "perfmon", host, core_pmu=pmu) for pmu in HYBRID)
    assert (big.config, small.config) == (0x140, 0x120) and big.type != small.type
    assert answer(downloads / "perfmon", host, f"cpu_atom/{NAME}/", "cpu_core").reason


def test_arrow_lakes_two_kinds_of_e_core_are_told_apart(tmp_path):
    for code, core in enumerate(("lioncove", "skymont", "crestmont"), 1):
        write_json(tmp_path / f"tables/arrowlake_{core}_core.json", intel(event(code)))
    assert [answer(tmp_path / "tables", "GenuineIntel-6-C5-2", core_pmu=pmu).config
            for pmu in ("cpu_core", "cpu_atom", "cpu_lowpower")] == [0x101, 0x102, 0x103]


def test_on_a_hybrid_an_event_that_names_no_pmu_is_nobodys(tmp_path):
    write_json(tmp_path / "alderlake/cache.json", [event(1), event(2, "b", Unit="cpu_atom")])
    answers = resolve([NAME, "b"], [ALDER_LAKE], tmp_path / "alderlake", "cpu_atom")
    assert answers[NAME].reason and answers["b"].config == 0x102


def test_arms_common_events_have_their_codes_above_the_folder(tmp_path):
    folder = tmp_path / "arm64/arm/neoverse-v1"
    write_json(folder / "a.json", [{"ArchStdEvent": "OP_SPEC"}])
    assert "common-and-microarch.json" in answer(folder, "graviton3", "op_spec").reason
    write_json(tmp_path / "arm64/common-and-microarch.json", [
        {"EventName": "OP_SPEC", "EventCode": "0x3B"},
        {"EventName": "ABSENT", "EventCode": "0x70"}])
    assert answer(folder, "graviton3", "op_spec").config == 0x3b
    assert answer(tmp_path / "arm64", "graviton3", "absent").reason


OFFCORE = {"MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10001 "}
CHA = {"Unit": "CHA"}


@pytest.mark.parametrize("fields, typed, expected", [
    ({"EventCode": "0x2A, 0x2B", **OFFCORE}, NAME, (0x12a, 0x10001)),
    ({"UMask": "0x01,0x02", "MSRIndex": "0x1a7", "MSRValue": "0x8"}, NAME, (0x235, 8)),
    ({"EventCode": 53, "CounterMask": "10", "Invert": "1"}, f"{NAME}:c2:u", (0x2800135, 0)),
    ({"EventName": "X:request=A:response=B"}, "x.a.b", (0x135, 0)),
    ({"EventName": "OFFCORE_RESPONSE"}, "cpu/offcore_response,offcore_rsp=1/", (0x135, 1)),
    ({**CHA, "UMaskExt": "0xc817fe"}, NAME, (0xc817fe00000135, 0)),
    ({**CHA, "Filter": "Filter1", "FILTER_VALUE": "0x40433"}, NAME, (0x135, 0x4043300000000)),
    ({**CHA, "Counter": "FIXED"}, NAME, (0xff, 0)),
    (CHA, f"cha/{NAME},umask=2,thresh=1/", (0x1000235, 0)),
    (CHA, f"uncore_*/{NAME}/", "has no event"),
    (CHA, f"{NAME}:u", "takes no modifiers"),
    ({**CHA, "Filter": "CHAFilter0[26:17]"}, NAME, "needs a value in CHAFilter0"),
    ({"Unit": "M3UPI"}, NAME, "there is no uncore_m3upi PMU"),
    ({"Equal": "1"}, NAME, 'may take a newer kernel: the PMU cpu has no term "eq"'),
    ({"MSRIndex": "0x3e0", "MSRValue": "0x1"}, NAME, "needs the register 0x3e0"),
    ({"FutureMask": "0x3"}, NAME, "has the field FutureMask"),
    ({"UMask": "one"}, NAME, "its UMask is not a number"),
    ({"EventCode": "0x00"}, NAME, "no code but a fixed counter's"),
])
def test_a_field_is_honoured_or_the_event_is_refused(tmp_path, fields, typed, expected):
    write_json(tmp_path / "sapphirerapids/a.json", [event(0x35) | fields])
    got = answer(tmp_path / "sapphirerapids", machine(tmp_path, SPR), typed)
    assert expected in got.reason if isinstance(expected, str) else (got[3:5] == expected)


def test_two_encodings_of_one_name_are_refused(tmp_path):
    write_json(tmp_path / "amdzen4/a.json", [event(1), event(1), event(2, "b"), event(3, "b")])
    answers = resolve([NAME, "b"], machine(tmp_path, GENOA, {"cpu": AMD}), tmp_path / "amdzen4")
    assert answers[NAME].config == 0x101 and "have b twice" in answers["b"].reason


def config_for(tables, *names):
    return json.dumps({"interval": "100ms", "event_tables": str(tables), "signals": ["cycles"],
                       "custom_signals": [{"name": f"x{n}", "event": name}
                                          for n, name in enumerate(names)]})


@pytest.mark.parametrize("counter, groups", [("0,1,2,3,4,5,6,7", 1), ("0", 2)])
def test_events_that_need_the_same_counter_take_turns(tmp_path, counter, groups):
    write_json(tmp_path / "sapphirerapids/a.json",
               [event(0xe1, "a", Counter=counter), event(0xe2, "b", Counter=counter)])
    done = run("events", "--json", "--cpu", SPR, folder=tmp_path,
               config=config_for("sapphirerapids", "a", "b"))
    (pmu,) = json.loads(done.stdout)["pmus"]
    used = {s["group"] for s in pmu["signals"] if s["name"].startswith("custom_")}
    assert None not in used and len(used) == groups


@pytest.mark.parametrize("smt, fields, counters", [
    (True, {"CounterHTOff": "0,1,2,3,4,5,6,7"}, 0xf), (False, {"CounterHTOff": "0,1,2,3,4"}, 0x1f),
    (False, {}, 0), (False, {"Counter": "2"}, 0x4)])
def test_without_smt_an_event_may_have_more_counters(tmp_path, smt, fields, counters):
    write_json(tmp_path / "skylakex/a.json", [event(1, Counter="0,1,2,3") | fields])
    host = machine(tmp_path, "GenuineIntel-6-55-4", smt=smt)
    assert answer(tmp_path / "skylakex", host).counters == counters


def test_files_saved_on_windows_give_the_same_event(downloads):
    for name in "mapfile.csv", "SPR/events/sapphirerapids_core.json":
        path = downloads / "perfmon" / name
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert answer(downloads / "perfmon", SPR).config == 0x18f


@pytest.mark.parametrize("name, content, message", [
    (None, b"", "No such file or directory"),
    ("perfmon.zip", b"PK", "has no events in perf's JSON or in Intel's"),
    ("a.json", b'{"events": [{"name": "a"}]}', "has no events in perf's JSON or in Intel's"),
    ("a.json", b'[\n{"EventName": ', "a.json:2: "),
    ("a.json", b"\n<!DOCTYPE html>", "this is a web page; download the raw file"),
    ("a.json", "[]".encode("utf-16"), "this is UTF-16"),
    ("a.json", b"", "the file is empty"),
    ("a.json", b"[" * 3000, "a.json:1: maximum parsing depth"),
    ("a.json", b" " * (8 << 20 | 1), "larger than the limit of 8 MiB"),
    ("a.json", b"[" + b"0," * 400000 + b"0]", "more than 400000 JSON values"),
    ("mapfile.csv", b"#\nGenuineIntel-6-8F;v1;a;core", "mapfile.csv:2: expected a CPU"),
    ("mapfile.csv", b"((((a)+)+)+)+,v1,a,core", ":1: expected a CPU or a simple pattern"),
    ("mapfile.csv", b"#" * (256 << 10 | 1), "larger than the limit of 256 KiB"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_check_config_names_what_is_wrong_on_any_cpu(tmp_path, name, content, message):
    if name:
        (tmp_path / "tables").mkdir()
        (tmp_path / "tables" / name).write_bytes(content)
    done = run("check-config", write(tmp_path, {"m.yml": "\nevent_tables: tables"}) / "m.yml")
    assert done.returncode == 2
    assert "m.yml:2: event_tables: " in done.stderr and message in done.stderr


def test_one_cpus_files_are_limited_together(tmp_path):
    folder = write_json(tmp_path / "tree/amdzen4/a.json", [event(1)] * 50001).parent
    assert "more than 50000 events" in answer(folder.parent, GENOA).reason
    (folder / "a.json").write_text("[]".ljust(8 << 20))
    for n in range(8):
        (folder / f"{n}.json").symlink_to("a.json")
    assert "more than 64 MiB" in answer(folder.parent, GENOA).reason


def test_native_lists_a_tables_events_and_keeps_their_text_harmless(tmp_path):
    write_json(tmp_path / "amdzen4/a.json", [event(1, BriefDescription="Far \x1b[2J fills")])
    done = run("events", "--cpu", "genoa", "--native", "made_up", config=config_for("amdzen4"),
               folder=tmp_path)
    assert done.stdout == f"From event_tables (amdzen4):\n  {NAME}\n      Far \\x1b[2J fills\n"


@pytest.mark.parametrize("folder, mark, text", [("amdzen4", "ok", "1 events for amdzen4"),
                                                ("amdzen3", "warn", "no table for this CPU")])
def test_the_doctor_says_whether_the_tables_fit(downloads, folder, mark, text):
    done = run("doctor", sim="model=amdzen4,cgroups=0", folder=downloads,
               config=config_for(downloads / X86 / folder))
    (line,) = [line for line in findings(done.stdout) if line[1] == "event_tables"]
    assert line[0] == mark and text in line[2]


def test_the_daemon_reads_the_files_at_a_reload_and_only_then(start_daemon, tmp_path):
    path = write_json(tmp_path / "amdzen4/a.json", [event(0xc0, UMask="0")])
    daemon = start_daemon(config_for(path.parent, NAME, "added"), binary=MEMSTALL_SIM,
                          env={"MEMSTALL_SIM": "model=amdzen4,cgroups=0"})

    def after(number, text=None):
        before = daemon.log.count(text or "")
        daemon.process.send_signal(number)
        wait_for(lambda: not text or daemon.log.count(text) > before, "the log")
        daemon.next_scrape()
        scrape = daemon.next_scrape()
        return scrape.status("custom_x0"), scrape.status("custom_x1")

    path.write_text("[")
    assert after(signal.SIGUSR1)[0] == "paused"
    assert after(signal.SIGUSR2) == ("counting", "unsupported")
    assert after(signal.SIGHUP, "reload failed") == ("counting", "unsupported")
    write_json(path, [event(0xc0, UMask="0"), event(0x76, "added", UMask="0")])
    assert after(signal.SIGHUP, "reloaded the") == ("counting", "counting")
    wait_for(lambda: daemon.scrape().total("memstall_cpu_custom_x1_total") > 0, "a count")
