"""What the soak does to a daemon. Each generator yields the pause before its next step."""
import collections
import gzip
import itertools
import signal
import subprocess
import time

from harness import fetch, wait_for

LIFETIME = 2  # seconds; past the configuration's min_age


def work_in(cgroup):
    subprocess.run(["sh", "-c", 'echo 0 >"$0/cgroup.procs" && exec true', cgroup], check=True)


def churn(parent, counts):
    """Cgroups that die at once, that live to get a series, and one path that keeps coming back."""
    living, phoenix = collections.deque(), parent / "phoenix"
    phoenix.mkdir()
    for number in itertools.count():
        lasting = parent / f"lasting-{number}"
        brief = lasting / "brief"
        brief.mkdir(parents=True)
        work_in(brief)
        brief.rmdir()
        living.append((time.monotonic() + LIFETIME, lasting))
        work_in(living[len(living) // 2][1])
        while living[0][0] < time.monotonic() and len(living) > 1:
            living.popleft()[1].rmdir()
        work_in(phoenix)
        if number % 20 == 0:
            phoenix.rmdir()
            phoenix.mkdir()
        counts["cgroups made"] += 2
        yield 0.1


def reload(daemon, configs, counts):
    """Goes round `configs`, pairs of a function from a serial number to a text and its verdict."""
    with daemon.log_file.open() as log:
        for number, (config, is_good) in enumerate(itertools.cycle(configs)):
            daemon.config.write_text(config(number))
            daemon.process.send_signal(signal.SIGHUP)
            verdict = wait_for(lambda: next((line for line in log if " reload" in line), None),
                               "a reload")
            assert ("reloaded the" in verdict) == is_good, verdict
            counts["reloads"] += 1
            yield 1


def scrape(daemon, headers, falls, counts):
    """Adds to `falls` each counter that is below its last value, even one from before a gap."""
    last = {}
    while True:
        body = fetch(daemon.url + "/metrics", headers)
        text = (gzip.decompress(body) if "Accept-Encoding" in headers else body).decode()
        for line in text.splitlines():
            series, _, value = line.rpartition(" ")
            if line.startswith("memstall_cgroup_mode"):
                counts[series] += 1
            if line.startswith("#") or not series.partition("{")[0].endswith("_total"):
                continue
            counts["cgroup series seen"] += series not in last and "/lasting-" in series
            if not float(value) >= last.get(series, 0):  # true of NaN too
                falls.append(f"{series}: {last.get(series)}, then {value}")
            last[series] = float(value)
        counts["scrapes"] += 1
        yield 0.1


def browse(daemon):
    while True:
        fetch(daemon.url + "/")
        yield 0.5
