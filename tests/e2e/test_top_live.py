"""`memstall top` in a real terminal."""
import os
import re
import signal
import subprocess

import pytest

import own_cgroups
from harness import MEMSTALL, MEMSTALL_SIM, Daemon, needs
from mock_server import mock_server
from own_cgroups import top_fixture  # noqa: F401
from processes import server_of
from ratio_entries import without_software_ratios
from terminal import PROMPT, Terminal

pytestmark = needs("tmux")

OFTEN = "interval: 100ms\ncgroups: {kernel_stats_interval: 1s}\n"


@pytest.fixture
def terminal(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("tty"))  # a socket's path must be short
    yield terminal
    terminal.close()


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(binary=MEMSTALL_SIM, env={"MEMSTALL_SIM": "model=amdzen4"})


def watch(terminal, daemon, *expected):
    terminal.run(MEMSTALL, "top", f"--url={daemon.url}", "--interval=300ms")
    return terminal.wait_text("WORKLOAD", "q quit", *expected)


def wait_first_row(terminal, title, name):
    return terminal.wait(lambda lines: title in lines[2] and lines[3].startswith(name),
                         f"{name} first under {title}")


def test_keys_sort_and_switch_views(terminal, daemon):
    watch(terminal, daemon, "↓CPU%")
    terminal.press(">", "Right")
    wait_first_row(terminal, "↓IPC", "transcoder.service")
    terminal.press("r")
    wait_first_row(terminal, "↑IPC", "data/spark/executor")
    terminal.press("<", "Left", "<")
    wait_first_row(terminal, "WORKLOAD↑", "/ ")
    terminal.press("Left")  # round to the last column, which did not fit
    terminal.wait_text("↓SWITCHES/S")
    for key, title, name in [("c", "CPU ", ""), ("s", "READ_BYTES/S", "0 "), ("l", "MISS%", "0/0"),
                             ("Tab", "WORKLOAD", ""), ("g", "CGROUP", "")]:
        terminal.press(key)
        wait_first_row(terminal, title, name)
    terminal.wait_text("~/cri-containerd-")


def test_it_follows_a_resize_and_scrolls(terminal, daemon):
    watch(terminal, daemon, " columns")
    terminal.resize(400, 24)
    lines = terminal.wait(lambda lines: "SWITCHES/S" in lines[2] and "column" not in lines[0],
                          "every column")
    assert re.search(r" \d\.\d\d G ", lines[3]), "cycles a second"
    terminal.resize(1, 1)
    terminal.press("Down", "c")
    terminal.resize(70, 8)
    terminal.wait_text("rows 1-3 of 8", "q quit")
    for key, first in ("Down", 1), ("PageDown", 4), ("End", 5), ("Up", 4), ("Home", 0):
        terminal.press(key)
        terminal.wait(lambda lines: lines[3].startswith(f"{first} ") and
                      f"rows {first + 1}-{first + 3} of 8" in lines[0], f"CPU {first} first")


def test_a_nearly_idle_workload_that_thrashes_stays_in_sight(terminal, start_daemon):
    name = "systemd-journald.service"
    daemon = start_daemon(OFTEN, binary=MEMSTALL_SIM,
                          env={"MEMSTALL_SIM": f"no_pmu,thrash={name}"})
    terminal.resize(100, 11)
    watch(terminal, daemon, "1 thrashing")
    wait_first_row(terminal, "↓CPU%", "! systemd-journ")
    terminal.press("<")  # by name, it is below the last line
    lines = wait_first_row(terminal, "WORKLOAD↑", "/ ")
    assert [line for line in lines if "journ" in line] == [
        f"! {name} is thrashing: 40.0 k refaults/s, I/O pressure 60%, memory pressure 8%"]


def reply_at(seconds, rise_at):
    """Two workloads miss twice in a thousand instructions, and the idler one later five times."""
    lines = [f"memstall_samples_total {seconds}",
             f"memstall_last_sample_timestamp_seconds {seconds}",
             f'memstall_cpu_enabled_seconds_total{{cpu="0"}} {seconds}']
    for name, cpus, later in ("db", 2, 2), ("web", 0.5, 5):
        labels = f'{{cgroup="/{name}",workload="{name}",pod="{name}-0"}}'
        misses = 2 * min(seconds, rise_at) + later * max(seconds - rise_at, 0)
        lines += [f"memstall_cgroup_cpu_seconds_total{labels} {cpus * seconds}",
                  f"memstall_cgroup_instructions_total{labels} {1000 * seconds}",
                  f"memstall_cgroup_l3_misses_total{labels} {misses}"]
    return "\n".join(["HTTP/1.0 200 OK\r\n\r", *lines, ""]).encode()


def test_a_rise_is_marked_with_its_start_and_its_pod(terminal):
    with mock_server(*(reply_at(seconds, 50) for seconds in range(5, 80, 5))) as url:
        terminal.run(MEMSTALL, "top", f"--url={url}", "--interval=100ms")
        lines = terminal.wait_text(
            "▲ web is above its usual level since 00:00:50 UTC (25 s): L3_MPKI 2.00 → 5.00",
            "pod web-0", "1 risen")
    assert lines[3].startswith("▲ web ") and lines[4].startswith("db ")


def test_a_key_brings_pods_and_neighbours_into_sight(terminal, daemon):
    watch(terminal, daemon, "n neighbours")
    terminal.press("n")
    row = re.compile(r"shop/cache/redis +[\d.]+ cache-0 +\S+ \d+%")
    terminal.wait(lambda lines: "NEIGHBOURS" in lines[2] and any(map(row.match, lines)),
                  "its pod and a neighbour")


@pytest.mark.parametrize("key, status", [("q", 0), ("C-c", 0), ("C-z", 148)])
def test_it_gives_the_terminal_back(terminal, daemon, key, status):
    watch(terminal, daemon)
    terminal.press(key)
    terminal.wait_text(PROMPT)
    terminal.press("-l", "echo status=$?; stty -a | grep -o ' icanon.* echo '\n")
    terminal.wait_text(f"status={status}", "icanon iexten echo")
    assert [terminal.state(name) for name in ("alternate_on", "cursor_flag", "wrap_flag")] == [
        "0", "1", "1"]
    if key == "C-z":
        terminal.run("fg")
        terminal.wait_text("postgresql.service")


def test_it_drops_its_numbers_with_the_daemon_and_resumes_after_a_restart(terminal, daemon,
                                                                          tmp_path):
    watch(terminal, daemon, "postgresql.service", "IPC")
    daemon.stop()
    terminal.wait(lambda lines: "cannot connect" in lines[3] and not any(lines[6:-1]), "a notice")
    second = Daemon(tmp_path / "second", OFTEN, args=[f"--web.listen-address={daemon.address}"],
                    binary=MEMSTALL_SIM, env={"MEMSTALL_SIM": "no_pmu"})
    try:
        lines = terminal.wait_text("postgresql.service", "REFAULTS/S", "Not counted, as no_pmu: c")
        assert without_software_ratios(lines[2].split())[:8] == [
            "WORKLOAD", "↓CPU%", "CPU_PSI%", "MEM_PSI%", "IO_PSI%", "REFAULTS/S", "MAJOR_FAULTS/S",
            "HUGE%"]
    finally:
        second.stop()


def test_keys_work_while_the_daemon_hangs(terminal, daemon):
    watch(terminal, daemon)
    server = server_of(daemon.process.pid)
    os.kill(server, signal.SIGSTOP)
    try:
        terminal.press("s")
        terminal.wait_text("READ_BYTES/S")
        terminal.wait_text("did not answer within")
        terminal.press("q")
        terminal.wait_text(PROMPT)
    finally:
        os.kill(server, signal.SIGCONT)


def test_a_real_cgroups_name_cannot_drive_the_terminal(terminal, start_daemon, top):
    daemon = start_daemon(own_cgroups.config(top, min_age=0))
    title = terminal.state("pane_title")
    for cgroup in own_cgroups.make(top, "\x1b]2;owned\x07\x1b[2J", "日本語\u202e"):
        subprocess.run(["sh", "-c", 'echo $$ >"$0"; sleep 0.3', cgroup / "cgroup.procs"],
                       check=True)
    terminal.resize(200, 24)
    watch(terminal, daemon, "�1b]2;owned�07�1b[2J", "日本語�e2�80�ae", "FAULTS/S")
    assert terminal.state("pane_title") == title


def test_hidden_cgroups_show_under_the_table(terminal, start_daemon):
    daemon = start_daemon("interval: 100ms\ncgroups: {max_count: 3}\n", binary=MEMSTALL_SIM)
    watch(terminal, daemon, "6 cgroups hidden (", "see cgroups.max_count")
