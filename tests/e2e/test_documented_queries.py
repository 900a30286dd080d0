"""Runs each query in the docs, on series for which its answer is known."""
from harness import needs
from made_up_host import RATES, Fleet, check, expect
from manual import code_blocks
from promtool import rule_groups

WEB = 'microarch="skylakex",workload="web"'
# By page, in the page's order.
ANSWERS = {
    "reading-the-numbers.md": [
        [(WEB, 0.3)],
        [('instance="a",signal="l3_misses",status="starved"', 1)],
        [('namespace="shop",label_app="web",microarch="skylakex"', 1.3)],
        [('image="web:1",microarch="skylakex"', 5), ('image="web:2",microarch="skylakex"', 6.5)],
        [(f'namespace="shop",pod="{pod}",cgroup="/web/{pod}"', value)
         for pod, value in (("stable", 15), ("canary", 19.5))],
        [('instance="a",socket="0"', 10)],
    ],
    "getting-started.md": [[('workload="web"', 1000)], [(WEB, 5.75)]],
}


def cluster():
    fleet = Fleet()
    for step in range(7):
        for track, factor, image in (("stable", 1, "web:1"), ("canary", 1.3, "web:2")):
            fleet.run(step, "web", RATES | {"l3_misses": RATES["l3_misses"] * factor}, pod=track)
            pod, path = {"namespace": "shop", "pod": track}, f"/web/{track}"
            container = pod | {"container_id": f"containerd://{track}"}
            fleet.set(step, "memstall_cgroup_info", container | {
                "job": "node", "cluster": "east", "instance": "a", "cgroup": path}, 1)
            state = {"job": "kube-state-metrics", "instance": "10.0.0.9:8080"}
            fleet.set(step, "kube_pod_labels",
                      state | pod | {"label_app": "web", "label_track": track}, 1)
            fleet.set(step, "kube_pod_container_info", state | container | {"image": image}, 1)
            fleet.set(step, "container_memory_working_set_bytes",
                      pod | {"job": "kubelet", "instance": "10.0.0.1:10250", "id": path},
                      2**20 * 1e6)
        fleet.count(step, "socket", {"socket": "0"}, 60,
                    {"dram_read_bytes": 8e9, "dram_write_bytes": 2e9})
        for signal, status in (("l3_misses", "starved"), ("cycles", "counting")):
            fleet.set(step, "memstall_signal_status",
                      {"instance": "a", "signal": signal, "status": status}, 1)
    return fleet


@needs("promtool")
def test_each_query_gives_its_answer(tmp_path):
    checks = []
    for page, answers in ANSWERS.items():
        queries = code_blocks(page, "promql")
        assert len(queries) == len(answers), page
        checks += [expect(query, 6, *answer) for query, answer in zip(queries, answers)]
    check(tmp_path, rule_groups(), cluster(), checks)
