"""Measures what hosts cost a Prometheus with no rules, the released ones and these.

A server with rules starts with three days of each series whose past those rules read.
"""
import argparse
import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from backfill import Past, backfill  # noqa: E402
from harness import MEMSTALL_SIM, ROOT, Daemon, Scrape, fetch  # noqa: E402
from manual import code_blocks  # noqa: E402
from prometheus import Prometheus, job  # noqa: E402
from promtool import RULE_FILES, hurried_rule_files  # noqa: E402

MACHINE = "model=skylakex,cores=32,smt,cgroups=100"
FILL_SECONDS = 330  # until the rules' five-minute windows are full
MEASURE_SECONDS = 900  # the slowest groups' interval
RELEASE = "914a883"
DAYS = 3
LIMIT = 2  # times what the released rules cost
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
    "recorded, a busy replica": f'{ONE_HOST},{WORKLOAD},cgroup=""',
    "recorded, a workload": f'{WORKLOAD},instance=""',
    "busy replicas, a host": f'{ONE_HOST},__name__="replica:memstall_cpu_seconds:rate5m"',
    "replicas with a baseline, a host": f'{ONE_HOST},__name__="replica:memstall_l3_mpki:baseline"',
    "alerts": '__name__="ALERTS"',
    "recorded, a host besides": f"{ONE_HOST},{RECORDED},{BESIDES}",
    "recorded, a whole host": f"{ONE_HOST},{RECORDED}",
}


def own(prometheus, name):
    return Scrape(fetch(prometheus.url + "/metrics").decode()).total(name)


def released_rule_files(folder):
    folder.mkdir()
    for path in RULE_FILES:
        (folder / path.name).write_bytes(subprocess.check_output(
            ["git", "-C", ROOT, "show", f"{RELEASE}:{path.relative_to(ROOT)}"]))
    return [folder / path.name for path in RULE_FILES]


def recorded_series(folder, daemon):
    """Those of one host, with their values, from a copy of the rules that is soon warm."""
    folder.mkdir()
    with Prometheus(folder, [job("memstall", daemon.address)], hurried_rule_files(folder),
                    interval="2s") as prometheus:
        prometheus.wait_query("workload:memstall_l3_mpki:median_deviation offset 20s", 300)
        return prometheus.query('{__name__=~"(replica|workload):.+"}')


def pasts_for(rule_files, series, hosts):
    """Of `series`, those that these rules record and read back, for each host."""
    groups = [group for path in rule_files for group in yaml.safe_load(path.read_text())["groups"]]
    read = {name for group in groups for rule in group["rules"]
            for name in re.findall(r"(\w+:\w+:\w+)\[", rule["expr"])}
    intervals = {rule["record"]: 60 * int(group["interval"].removesuffix("m"))
                 for group in groups for rule in group["rules"] if rule.get("record") in read}
    return [Past([labels | {"instance": host} for host in hosts] if "instance" in labels
                 else [labels], value, intervals[labels["__name__"]])
            for labels, value in series if labels["__name__"] in intervals]


def load_history(folder, pasts):
    with Prometheus(folder, [], args=["--web.enable-remote-write-receiver"]) as prometheus:
        backfill(prometheus.url, pasts, DAYS)
        compactions = None
        while compactions != (compactions := own(prometheus, "prometheus_tsdb_compactions_total")):
            time.sleep(10)


def measure(servers):
    """Each server's cores, resident bytes and live series."""
    time.sleep(FILL_SECONDS)
    before = {name: own(server, "process_cpu_seconds_total") for name, server in servers.items()}
    time.sleep(MEASURE_SECONDS)
    return {name: ((own(server, "process_cpu_seconds_total") - before[name]) / MEASURE_SECONDS,
                   own(server, "process_resident_memory_bytes"),
                   own(server, "prometheus_tsdb_head_series")) for name, server in servers.items()}


def report(servers, costs):
    for name, server in servers.items():
        cores, memory, series = costs[name]
        print(f"{', '.join(name)}: {series:.0f} series, {memory / 1e6:.0f} MB resident, "
              f"{cores:.4f} cores")
        for title, matchers in COUNTS.items():
            print(f"  {title:44}{len(server.query('{' + matchers + '}')):6}")


def is_within_limit(costs, scrape):
    """What the rules add to a server that has none."""
    factors = [(new - bare) / (old - bare) for bare, old, new
               in zip(*(costs[scrape, rules] for rules in ("no rules", "released", "these")))]
    print("{}: these rules over the released: {:.2f} in CPU, {:.2f} in memory, {:.2f} in series"
          .format(scrape, *factors))
    return max(factors) <= LIMIT


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=4)
    parser.add_argument("--signals", default="default", help="a profile")
    options = parser.parse_args()
    hosts = [f"host{number}" for number in range(options.hosts)]
    scrapes = {"everything": {}, "trimmed": yaml.safe_load(code_blocks("cost.md", "yaml")[0])}
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        daemon = Daemon(folder, f"signals: [{options.signals}]\n", binary=MEMSTALL_SIM,
                        env={"MEMSTALL_SIM": MACHINE})
        stack.callback(daemon.stop)
        daemon.wait_ready()
        series = recorded_series(folder / "sample", daemon)
        rule_sets = {"no rules": [], "released": released_rule_files(folder / "rules"),
                     "these": RULE_FILES}
        for rules, files in rule_sets.items():
            load_history(folder / rules, pasts_for(files, series, hosts))
        targets = {"job_name": "memstall", "static_configs": [
            {"targets": [daemon.address], "labels": {"instance": host}} for host in hosts]}
        print(f"{options.hosts} hosts of {MACHINE}, scraped every 30 s", flush=True)
        servers = {(scrape, rules): stack.enter_context(Prometheus(
            shutil.copytree(folder / rules, folder / f"{scrape}, {rules}"), [targets | settings],
            files, interval="30s"))
            for scrape, settings in scrapes.items() for rules, files in rule_sets.items()}
        costs = measure(servers)
        report(servers, costs)
    return not all([is_within_limit(costs, scrape) for scrape in scrapes])


if __name__ == "__main__":
    sys.exit(main())
