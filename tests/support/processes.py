"""What /proc says of the daemon's two processes."""
import os
from pathlib import Path

from harness import wait_for

CAPABILITIES = {1: "dac_override", 2: "dac_read_search", 5: "kill", 6: "setgid", 7: "setuid",
                21: "sys_admin", 38: "perfmon", 39: "bpf"}


def parse_status(text):
    return {key: value.strip() for key, _, value in (s.partition(":") for s in text.splitlines())}


def status(pid):
    return parse_status(Path(f"/proc/{pid}/status").read_text())


def capabilities(mask):
    """The names in a hexadecimal mask such as CapPrm's; numbers for those never expected."""
    return {CAPABILITIES.get(bit, bit) for bit in range(64) if int(mask, 16) >> bit & 1}


def is_gone(pid):
    try:
        return status(pid)["State"].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def descriptors(pid):
    return {int(fd.name): os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()}


def server_of(sampler, other_than=None):
    """The PID of a server that has given up its privileges."""
    def find():
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                about = status(entry.name)
            except OSError:
                continue
            pid = int(entry.name)
            if (about["PPid"], about["Name"]) == (str(sampler), "memstall-server"):
                return pid != other_than and not is_gone(pid) and pid
    return wait_for(find, "a server process")


def assert_none_fell(before, after):
    """Every counter that is in both scrapes, of which there must be some."""
    def counters(scrape):
        return {(s.name, *sorted(s.labels.items())): s.value for s in scrape.samples
                if s.name.startswith("memstall_") and s.name.endswith("_total")}
    old, new = counters(before), counters(after)
    assert old.keys() & new.keys()
    assert not {key: (old[key], new[key]) for key in old.keys() & new.keys() if new[key] < old[key]}
