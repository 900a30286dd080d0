"""What each process is left with, however the daemon was started."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import MEMSTALL, needs, needs_root
from processes import capabilities, descriptors, server_of, status

pytestmark = [needs_root, needs("setpriv")]

COUNTING = {"perfmon", "bpf"}
if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
    COUNTING.add("sys_admin")


def as_user(*held):
    names = ",".join(f"+{name}" for name in held)
    return ["setpriv", "--reuid=61234", "--regid=61234", "--clear-groups", f"--inh-caps={names}",
            f"--ambient-caps={names}"]


STARTS = {
    "root": (["setpriv", "--groups=0,4"],
             COUNTING | {"dac_read_search", "setuid", "setgid", "kill"}),
    "user": (as_user("perfmon", "bpf", "sys_admin", "dac_read_search", "net_admin"),
             COUNTING | {"dac_read_search"}),
    "user with only sys_admin": (as_user("sys_admin", "dac_read_search"),
                                 {"sys_admin", "dac_read_search"}),
}


@pytest.mark.parametrize("start", STARTS)
def test_the_sampler_keeps_only_what_it_needs_and_the_server_nothing(start_daemon, start):
    prefix, kept = STARTS[start]
    daemon = start_daemon(prefix=prefix)
    assert daemon.scrape().total("memstall_cgroup_mode", mode="bpf") == 1

    sampler, server = status(daemon.process.pid), status(server_of(daemon.process.pid))
    assert capabilities(sampler["CapPrm"]) == kept
    assert not capabilities(sampler["CapAmb"]) | capabilities(sampler["CapInh"])
    for name in "CapPrm", "CapEff", "CapInh", "CapAmb":
        assert not capabilities(server[name])
    assert "0" not in server["Uid"].split() + server["Gid"].split()
    assert server["Groups"] == ""
    assert sampler["NoNewPrivs"] == server["NoNewPrivs"] == "1"


def test_the_server_inherits_no_descriptor_mapping_or_terminal(start_daemon, tmp_path):
    daemon = start_daemon(prefix=["sh", "-c", f'exec "$@" 9>{tmp_path}/inherited', "sh"])
    server = server_of(daemon.process.pid)
    assert any("perf_event" in name for name in descriptors(daemon.process.pid).values())
    held = " ".join(descriptors(server).values()) + Path(f"/proc/{server}/maps").read_text()
    for kind in "[perf_event]", "anon_inode:bpf", "inotify", "/inherited", "/sys/":
        assert kind not in held
    assert os.getsid(server) == server
    assert os.readlink(f"/proc/{server}/cwd") == "/"


def test_a_sampler_that_shares_the_servers_user_is_closed_to_it(start_daemon):
    daemon = start_daemon(prefix=STARTS["user"][0])
    # The kernel gives these files to root when it refuses ptrace to the process's own user.
    assert Path(f"/proc/{daemon.process.pid}/mem").stat().st_uid == 0
    assert status(daemon.process.pid)["Uid"].split()[0] == "61234"


def test_root_that_cannot_change_user_refuses_to_serve():
    done = subprocess.run(["setpriv", "--bounding-set=-setuid", MEMSTALL,
                           "--web.listen-address=127.0.0.1:0"],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "will not run as root" in done.stderr and "CAP_SETUID" in done.stderr
