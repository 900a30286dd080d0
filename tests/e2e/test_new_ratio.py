"""A new ratio is one entry in config/ratios.yaml."""
import os
import re
import shutil
import subprocess

import pytest
import yaml

from harness import BUILD, ROOT, fetch, wait_for

ENTRIES = """
test_fault_share:
  title: Faults among faults and switches
  numerator: page_faults
  rest: context_switches
  top: {title: TEST_FAULT%, rank: 1}
  page: Test faults

test_reads_per_write:
  title: Reads for each write
  numerator: dram_read_bytes
  denominator: dram_write_bytes
  scope: socket
  top: {title: TEST_READS}
  page: Test reads

test_itlb_mpki:
  title: Only for the rules
  numerator: itlb_misses
  denominator: instructions
  scale: 1000
"""


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """A copy of the source with the entries added. It starts from this build's objects."""
    copy = tmp_path_factory.mktemp("ratio") / "tree"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "node_modules"))
    for folder in "gen", "obj":
        shutil.copytree(BUILD / folder, copy / "build" / folder)
    with open(copy / "config/ratios.yaml", "a") as file:
        file.write(ENTRIES)
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    subprocess.run(["make", "-s", "-j2", "BUILD=build", "deploy-files", "sim"], cwd=copy, env=env,
                   check=True)
    return copy


@pytest.fixture
def daemon(tree, start_daemon):
    daemon = start_daemon("interval: 100ms\n", binary=tree / "build/memstall-sim",
                          env={"MEMSTALL_SIM": "model=skylakex"})
    daemon.next_scrape()
    return daemon


def test_it_gets_recording_rules_and_so_do_its_signals(tree):
    groups = yaml.safe_load((tree / "deploy/prometheus/recording.rules.yml").read_text())["groups"]
    rules = {rule["record"]: rule["expr"] for group in groups for rule in group["rules"]}
    for series in ("workload:memstall_test_fault_share", "instance:memstall_test_itlb_mpki",
                   "socket:memstall_test_reads_per_write"):
        rates = set(re.findall(r"\w+:\w+:rate5m", rules[f"{series}:ratio_rate5m"]))
        assert len(rates) == 2 and rates <= set(rules)
    assert rules["workload:memstall_test_itlb_mpki:ratio_rate5m"].startswith("1000 * ")


def test_it_gets_a_column_in_top(tree, daemon):
    def first_row(view):
        lines = subprocess.check_output(
            [tree / "build/memstall-sim", "top", f"--url={daemon.url}", "--interval=1s", "--once",
             f"--view={view}"], text=True, timeout=60).splitlines()
        return dict(zip(lines[0].split(), lines[1].split()))

    row = first_row("workloads")
    faults, switches = float(row["FAULTS/S"]), float(row["SWITCHES/S"])
    assert float(row["TEST_FAULT%"]) == pytest.approx(100 * faults / (faults + switches), abs=0.2)
    assert list(row).index("TEST_FAULT%") < list(row).index("IPC")
    row = first_row("sockets")
    assert float(row["TEST_READS"]) == pytest.approx(
        float(row["READ_BYTES/S"]) / float(row["WRITE_BYTES/S"]), abs=0.01)


def test_it_gets_a_column_on_the_status_page(daemon):
    """A column appears only once it has a figure."""
    both = re.compile(rb"<th>Workload</th>[^\n]*>Test faults<.*<th>Socket</th>[^\n]*>Test reads<",
                      re.S)
    wait_for(lambda: both.search(fetch(daemon.url)), "the new columns")
    assert b"Only for the rules" not in fetch(daemon.url)
