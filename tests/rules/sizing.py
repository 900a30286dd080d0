"""Measures what hosts cost a Prometheus that runs the shipped rules, for docs/cost.md."""
import argparse
import contextlib
import sys
import tempfile
import time
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from harness import MEMSTALL_SIM, Daemon, Scrape, fetch  # noqa: E402
from manual import code_blocks  # noqa: E402
from prometheus import Prometheus  # noqa: E402
from promtool import RULE_FILES  # noqa: E402

MACHINE = "model=skylakex,cores=32,smt,cgroups=100"
FILL_SECONDS = 330  # until the rules' five-minute windows are full
MEASURE_SECONDS = 120
ONE_HOST = 'instance="host0"'
SCRAPED, RECORDED = '__name__=~"[^:]+"', '__name__=~".+:.+"'
BESIDES = 'cpu="",cgroup="",workload=""'
WORKLOAD = 'workload="postgresql.service"'
COUNTS = {
    "scraped, a CPU": f'{ONE_HOST},{SCRAPED},cpu="0"',
    "scraped, a cgroup": f"{ONE_HOST},{SCRAPED},{WORKLOAD}",
    "scraped, a host besides": f"{ONE_HOST},{SCRAPED},{BESIDES}",
    "scraped, a whole host": f"{ONE_HOST},{SCRAPED}",
    "recorded, a CPU": f'{ONE_HOST},{RECORDED},cpu="0"',
    "recorded, a cgroup": f'{ONE_HOST},{RECORDED},{WORKLOAD},cgroup!=""',
    "recorded, a busy replica, before baselines": f'{ONE_HOST},{WORKLOAD},cgroup=""',
    "recorded, a workload, before baselines": f'{WORKLOAD},instance=""',
    "recorded, a host besides": f"{ONE_HOST},{RECORDED},{BESIDES}",
    "recorded, a whole host": f"{ONE_HOST},{RECORDED}",
}


def own(prometheus, name):
    return Scrape(fetch(prometheus.url + "/metrics").decode()).total(name)


def report(prometheus, cores):
    series = own(prometheus, "prometheus_tsdb_head_series")
    memory = own(prometheus, "process_resident_memory_bytes")
    print(f"  {series:.0f} series, {memory / 1e6:.0f} MB resident, {cores:.3f} cores")
    for title, matchers in COUNTS.items():
        print(f"  {title:44}{len(prometheus.query('{' + matchers + '}')):6}")


def measure(servers):
    time.sleep(FILL_SECONDS)
    before = {name: own(server, "process_cpu_seconds_total") for name, server in servers.items()}
    time.sleep(MEASURE_SECONDS)
    cores = {name: (own(server, "process_cpu_seconds_total") - before[name]) / MEASURE_SECONDS
             for name, server in servers.items()}
    for name, server in servers.items():
        print(name)
        report(server, cores[name])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=20)
    parser.add_argument("--signals", default="default", help="a profile")
    options = parser.parse_args()
    trim = yaml.safe_load(code_blocks("cost.md", "yaml")[0])
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        daemon = Daemon(folder, f"signals: [{options.signals}]\n", binary=MEMSTALL_SIM,
                        env={"MEMSTALL_SIM": MACHINE})
        stack.callback(daemon.stop)
        daemon.wait_ready()
        job = {"job_name": "memstall", "static_configs": [
            {"targets": [daemon.address], "labels": {"instance": f"host{number}"}}
            for number in range(options.hosts)]}
        print(f"{options.hosts} hosts of {MACHINE}, scraped every 30 s")
        measure({name: stack.enter_context(
            Prometheus(folder / name, [job | settings], RULE_FILES, interval="30s"))
            for name, settings in (("everything", {}), ("trimmed", trim))})


if __name__ == "__main__":
    main()
