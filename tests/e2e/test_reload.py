"""SIGHUP, on the real kernel."""
import os
import signal
import socket
from pathlib import Path

import pytest

from harness import MEMSTALL, free_port, needs_root, wait_for
from own_cgroups import FAULTS, config as config_for, label, make, work
from own_cgroups import top_fixture  # noqa: F401
from processes import assert_none_fell, descriptors, server_of

pytestmark = needs_root

FAST = "interval: 100ms\n"
SUCCESSFUL = "memstall_config_last_reload_successful"


def reload(daemon, config):
    def reloads():
        return daemon.log.count("reloaded the") + daemon.log.count("reload failed")
    before = reloads()
    if config is not None:
        daemon.config.write_text(config)
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: reloads() > before, "the reload")


@pytest.fixture
def listening_by_file(start_daemon):
    """A daemon that is given no --web.listen-address, but that address as `listen`."""
    script = f'printf "listen: %s\\n" "${{3#*=}}" >>"${{2#*=}}" && exec {MEMSTALL} "$2"'
    return start_daemon(FAST, prefix=["sh", "-c", script, "sh"])


def test_a_good_file_keeps_the_surviving_counters(start_daemon):
    daemon = start_daemon(FAST + "signals: [page_faults, context_switches]\n")
    for _ in range(3):
        before = daemon.next_scrape()
    reload(daemon, "interval: 200ms\nsignals: [migrations, context_switches]\n")
    after = daemon.next_scrape()
    assert after.total(SUCCESSFUL) == 1
    assert after.total("memstall_sample_interval_seconds") == 0.2
    assert after.select("memstall_cpu_migrations_total")
    assert not after.select("memstall_cpu_page_faults_total")
    for name in "memstall_cpu_context_switches_total", "memstall_cgroup_context_switches_total":
        assert after.total(name) > before.total(name) > 0
    assert_none_fell(before, after)


@pytest.mark.parametrize("config, cause", [
    ("intervall: 1s\n", "memstall.yml:1"),
    ("custom_signals: [{name: x, event: software/config=/}]\n", "memstall.yml:1"),
    (None, "No such file"),
])
def test_a_bad_file_changes_nothing_but_the_metric(start_daemon, config, cause):
    daemon = start_daemon(FAST + "signals: [migrations]\n")
    before = daemon.scrape()
    assert before.total(SUCCESSFUL) == 1
    daemon.config.unlink()
    reload(daemon, config)
    after = daemon.next_scrape()
    assert cause in daemon.log
    assert after.total(SUCCESSFUL) == 0
    assert after.total("memstall_sample_interval_seconds") == 0.1
    assert after.status("migrations") == "counting"
    assert_none_fell(before, after)
    reload(daemon, FAST)
    assert daemon.next_scrape().total(SUCCESSFUL) == 1


def test_a_failure_shows_before_the_next_sample(start_daemon):
    daemon = start_daemon("interval: 1h\n")
    reload(daemon, "interval: soon\n")
    wait_for(lambda: daemon.scrape().total(SUCCESSFUL) == 0, "the metric")


def test_a_shorter_interval_applies_at_once(start_daemon):
    daemon = start_daemon("interval: 1h\n")
    reload(daemon, FAST)
    assert daemon.next_scrape().total("memstall_sample_interval_seconds") == 0.1


def test_bpf_loads_with_the_capabilities_that_were_kept_and_nothing_leaks(start_daemon):
    daemon = start_daemon(FAST + "cgroups: {mode: off}\n")
    daemon.next_scrape()
    held = len(descriptors(daemon.process.pid))
    for mode in ["bpf", "off"] * 3:
        reload(daemon, FAST + f"cgroups: {{mode: {mode}}}\n")
        assert daemon.next_scrape().total("memstall_cgroup_mode", mode=mode) == 1

    def others():
        """The cgroup tree outlasts mode off, and with it one descriptor for inotify."""
        names = list(descriptors(daemon.process.pid).values())
        names.remove("anon_inode:inotify")
        return len(names)
    wait_for(lambda: others() <= held, "no more descriptors")


def test_a_new_listen_address_is_applied(listening_by_file):
    daemon, port = listening_by_file, free_port()
    before = daemon.next_scrape()
    reload(daemon, FAST + f"listen: 127.0.0.1:{port}\n")
    daemon.url = f"http://127.0.0.1:{port}"
    assert_none_fell(before, daemon.wait_ready().next_scrape())
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", daemon.port))


def test_a_listen_address_in_use_fails_the_whole_reload(listening_by_file):
    daemon = listening_by_file
    with socket.create_server(("127.0.0.1", 0)) as taken:
        reload(daemon, f"interval: 200ms\nlisten: 127.0.0.1:{taken.getsockname()[1]}\n")
    scrape = daemon.next_scrape()
    assert scrape.total(SUCCESSFUL) == 0 and "in use" in daemon.log
    assert scrape.total("memstall_sample_interval_seconds") == 0.1


def test_a_listen_address_that_the_flag_overrules_is_said_to_be(start_daemon):
    daemon = start_daemon()
    reload(daemon, FAST + f"listen: 127.0.0.1:{free_port()}\n")
    assert daemon.next_scrape().total(SUCCESSFUL) == 1
    assert "--web.listen-address decides" in daemon.log


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_both_processes_keep_off_excluded_cpus(start_daemon):
    allowed = os.sched_getaffinity(0)
    daemon = start_daemon(FAST + f"cpus: {{exclude: '{max(allowed)}'}}\n")
    sampler = daemon.process.pid
    server = server_of(sampler)
    assert os.sched_getaffinity(sampler) == os.sched_getaffinity(server) == allowed - {max(allowed)}
    reload(daemon, FAST)
    server = server_of(sampler, other_than=server)
    assert os.sched_getaffinity(sampler) == os.sched_getaffinity(server) == allowed


def test_workload_rules_rename_the_series_that_exist_and_their_counters_go_on(start_daemon, top):
    running, removed = make(top, "nginx.service", "old-nginx.service")
    daemon = start_daemon(config_for(top))
    work("enter", running, "touch", 5000, "enter", removed, "touch", 5000)
    before = daemon.next_scrape()
    removed.rmdir()
    daemon.next_scrape()
    reload(daemon, config_for(top, workloads=[{"match": "nginx", "name": "frontend"}]))
    after = daemon.next_scrape()
    for cgroup in running, removed:
        (series,) = after.select(FAULTS, cgroup=label(cgroup))
        assert series.labels["workload"] == "frontend"
        assert series.value == before.total(FAULTS, cgroup=label(cgroup), workload=cgroup.name)


def test_libpfm4_is_loaded_only_by_a_reload_that_needs_it_and_libcurl_never(start_daemon):
    def libraries(pid):
        maps = Path(f"/proc/{pid}/maps").read_text()
        return {name for name in ("libpfm", "libcurl") if name in maps}

    daemon = start_daemon(FAST)
    daemon.next_scrape()
    assert libraries(daemon.process.pid) == set()
    reload(daemon, FAST + "custom_signals: {name: minor, event: PERF_COUNT_SW_PAGE_FAULTS_MIN}\n")
    assert daemon.next_scrape().status("custom_minor") == "counting"
    assert libraries(daemon.process.pid) == {"libpfm"}
    assert libraries(server_of(daemon.process.pid)) == set()
