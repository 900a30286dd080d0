"""The layout of docs/cost.md: two trimmed shards, and a Prometheus that alerts for both."""
import contextlib
import re

import yaml

from harness import MEMSTALL_SIM, needs
from manual import code_blocks
from prometheus import Prometheus
from promtool import RULE_FILES, hurried_rule_files

HOSTS = {f"node-{number}" for number in range(4)}


def instances(rows):
    return {labels["instance"] for labels, _ in rows}


def test_the_centres_rules_read_only_what_it_federates_or_records():
    _, regressions, _ = RULE_FILES
    rules = [rule for group in yaml.safe_load(regressions.read_text())["groups"]
             for rule in group["rules"]]
    read = {name for rule in rules for name in re.findall(r"[\w:]*memstall_[\w:]+", rule["expr"])}
    others = read - {rule.get("record") for rule in rules}
    assert others and {name for name in others if not name.startswith("replica:")} == set()


@needs("prometheus")
def test_shards_split_the_hosts_and_the_centre_has_a_baseline_for_each(start_daemon, tmp_path):
    daemon = start_daemon("interval: 250ms\n", binary=MEMSTALL_SIM,
                          env={"MEMSTALL_SIM": "cores=1,cgroups=1"})
    recording, regressions, health = hurried_rule_files(tmp_path)
    trim, pick, federate = (yaml.safe_load(text) for text in code_blocks("cost.md", "yaml"))
    job = {"job_name": "memstall", "static_configs": [
        {"targets": [daemon.address], "labels": {"instance": host}} for host in HOSTS]}
    with contextlib.ExitStack() as stack:
        shards = []
        for number in range(2):
            hashing, keep = pick["relabel_configs"]
            own = {"relabel_configs": [hashing | {"modulus": 2}, keep | {"regex": str(number)}]}
            shards.append(stack.enter_context(
                Prometheus(tmp_path / f"shard{number}", [job | trim | own], [recording, health])))
        federate |= {"scrape_interval": "1s", "static_configs": [
            {"targets": [shard.url.removeprefix("http://") for shard in shards]}]}
        centre = stack.enter_context(Prometheus(tmp_path / "centre", [federate], [regressions]))

        baselines = 'replica:memstall_l3_mpki:baseline{job="memstall"}'
        rows = centre.wait_query(f"{baselines} and on () count({baselines}) == {len(HOSTS)}", 120)
        assert instances(rows) == HOSTS
        first, second = (instances(shard.query("up")) for shard in shards)
        assert first and second and first ^ second == HOSTS
        per_cpu = shards[0].query('group by (__name__) ({cpu!=""})')
        assert per_cpu == [({"__name__": "memstall_cpu_enabled_seconds_total"}, 1)]
