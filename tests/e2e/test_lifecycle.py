"""Starting, stopping and failing, on the real kernel."""
import mmap
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness import MEMSTALL, fetch, needs, needs_root, wait_for
from processes import assert_none_fell, descriptors, is_gone, server_of

pytestmark = needs_root

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
HAS_PMU = any(re.fullmatch("cpu(_core|_atom)?|arm.*", pmu.name)
              for pmu in Path("/sys/bus/event_source/devices").iterdir())


def fail_to_start(*args, prefix=()):
    done = subprocess.run([*prefix, MEMSTALL, *(args or ["--web.listen-address=127.0.0.1:0"])],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_stops_cleanly_and_takes_the_server_along(start_daemon, number):
    daemon = start_daemon()
    server = server_of(daemon.process.pid)
    daemon.process.send_signal(number)
    assert daemon.process.wait(20) == 0
    assert not Path(f"/proc/{server}").exists()
    assert " error " not in daemon.log and "starting another" not in daemon.log


def test_it_needs_no_file_and_names_the_port_that_it_was_given():
    with subprocess.Popen([MEMSTALL, "run", "--web.listen-address", "127.0.0.1:0"],
                          stderr=subprocess.PIPE, text=True) as daemon:
        try:
            address = next(line.split()[-1] for line in daemon.stderr if "listening on" in line)
            daemon.stderr.close()  # as when the reader of a log pipe exits
            wait_for(lambda: fetch(f"http://{address}/-/ready"), "the first sample")
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


def test_an_interval_of_an_hour_does_not_delay_readiness(start_daemon):
    assert start_daemon("interval: 1h\n").scrape().total("memstall_samples_total") == 1


def test_a_killed_server_is_replaced_and_no_count_is_lost(start_daemon):
    daemon = start_daemon()
    server = server_of(daemon.process.pid)
    before = daemon.next_scrape()
    os.kill(server, signal.SIGKILL)
    pages = 5000
    with mmap.mmap(-1, pages * mmap.PAGESIZE) as memory:
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        for page in range(pages):
            memory[page * mmap.PAGESIZE] = 1
    server_of(daemon.process.pid, other_than=server)
    after = daemon.wait_ready().next_scrape()
    assert_none_fell(before, after)
    faults = "memstall_cpu_page_faults_total"
    assert after.total(faults) - before.total(faults) >= pages
    assert after.total("process_cpu_seconds_total") >= before.total("process_cpu_seconds_total")
    assert after.total("process_start_time_seconds") == before.total("process_start_time_seconds")


def test_a_new_server_gets_the_latest_sample_without_waiting_for_the_next(start_daemon):
    daemon = start_daemon("interval: 1h\n")
    server = server_of(daemon.process.pid)
    os.kill(server, signal.SIGKILL)
    server_of(daemon.process.pid, other_than=server)
    assert daemon.wait_ready().scrape().total("memstall_samples_total") == 1


def test_a_server_that_keeps_dying_is_restarted_ever_more_slowly_and_leaks_nothing(start_daemon):
    daemon = start_daemon()
    server = server_of(daemon.process.pid)
    daemon.next_scrape()
    held = len(descriptors(daemon.process.pid))
    for _ in range(4):
        os.kill(server, signal.SIGKILL)
        server = server_of(daemon.process.pid, other_than=server)
    assert re.findall(r"starting another in (\S+) s", daemon.log) == ["0.1", "0.2", "0.4", "0.8"]
    wait_for(lambda: len(descriptors(daemon.process.pid)) <= held, "no more descriptors")


def test_a_stopped_server_does_not_hold_up_sampling(start_daemon):
    daemon = start_daemon()
    server = server_of(daemon.process.pid)
    before = daemon.scrape().total("memstall_samples_total")
    os.kill(server, signal.SIGSTOP)
    wait_for(lambda: "replacing it" in daemon.log, "the hung server to be noticed", timeout=120)
    server_of(daemon.process.pid, other_than=server)
    assert daemon.wait_ready().scrape().total("memstall_samples_total") > before + 100


@pytest.mark.parametrize("stopped", [False, True])
def test_nothing_serves_once_the_sampler_is_killed(start_daemon, stopped):
    daemon = start_daemon()
    server = server_of(daemon.process.pid)
    if stopped:  # it cannot see its channel close
        os.kill(server, signal.SIGSTOP)
    daemon.process.kill()
    daemon.process.wait()
    wait_for(lambda: is_gone(server), "the server to die")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", daemon.port))


def test_signals_meant_for_the_sampler_leave_the_server_alone(start_daemon):
    daemon = start_daemon()
    server = server_of(daemon.process.pid)
    for number in signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2:
        os.kill(server, number)
    daemon.next_scrape()
    assert server_of(daemon.process.pid) == server


def test_the_kernels_signals_go_on_while_the_pmu_is_released(start_daemon):
    daemon = start_daemon()
    before = daemon.scrape()
    for number, message in (signal.SIGUSR1, "is released"), (signal.SIGUSR2, "is taken back"):
        daemon.process.send_signal(number)
        wait_for(lambda: message in daemon.log, message)
        after = daemon.next_scrape()
        assert after.status("context_switches") == "counting"
        assert_none_fell(before, after)
        before = after


def test_a_port_in_use_is_named_with_the_remedy():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        message = fail_to_start(f"--web.listen-address={address}")
    assert address in message and "in use" in message and "--web.listen-address" in message


@needs("setpriv")
@pytest.mark.skipif(PARANOID <= 0, reason="at this perf_event_paranoid anyone may count")
def test_no_permission_is_named_with_the_remedy():
    message = fail_to_start(prefix=["setpriv", "--bounding-set=-all", "--inh-caps=-all"])
    assert re.search("error .*CAP_(PERFMON|SYS_ADMIN)", message)


@needs("prlimit")
def test_a_low_soft_limit_on_descriptors_is_raised(start_daemon):
    scrape = start_daemon(prefix=["prlimit", "--nofile=12:20000"]).next_scrape()
    assert scrape.status("page_faults") == "counting"
    assert scrape.total("process_open_fds") > 12
    assert scrape.total("process_max_fds") >= 20000


@needs("prlimit")
def test_a_low_hard_limit_on_descriptors_gives_needed_and_allowed(start_daemon):
    message = fail_to_start(prefix=["prlimit", "--nofile=13:13"])
    line = next(line for line in message.splitlines() if " error " in line).split(" error ")[1]
    needed = max(int(number) for number in re.findall(r"\d+", line))
    assert "13" in line and needed > 13
    scrape = start_daemon(prefix=["prlimit", f"--nofile={needed}:{needed}"]).next_scrape()
    assert scrape.status("page_faults") == "counting"


@pytest.mark.skipif(HAS_PMU, reason="this machine has a PMU")
def test_without_a_pmu_it_serves_the_kernels_signals_and_says_why_once(start_daemon):
    daemon = start_daemon()
    for _ in range(3):
        scrape = daemon.next_scrape()
    assert scrape.total("memstall_cpu_context_switches_total") > 0
    for name in "cycles", "instructions", "l3_misses":
        assert scrape.status(name) == "no_pmu"
        assert not scrape.select(f"memstall_cpu_{name}_total")
    assert len(re.findall(r"\bl3_misses.*no PMU", daemon.log)) == 1, daemon.log
