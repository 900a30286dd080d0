"""The fleet's dashboard: rankings of workloads and hosts."""
from ..causes import CAUSE
from ..detector.cost import LOST_CORES
from ..ratios import DISPATCH_STALL, L3, LEVELS, Ratio, coverage_name, rate_name
from ..recording import CPU_TIME
from ..regressions import MIN_CORES, WATCHES
from .common import (COVERAGE, HOSTS, LOSS, MISSING, NO_BASELINE, NO_FILES, NO_RULES,
                     REFAULTS, WAITING, missing, narrowed, pressure, rate_graph, ratio_panel,
                     status_table, waiting, weighted_by_time)
from .panels import Dashboard, Graph, Panel, Table

WORKLOAD = "job, cluster, workload"
PER_WORKLOAD = f"{WORKLOAD}, microarch"


def ranked(measures: str) -> str:
    """Leaves out an idle workload's ratios, which are noise. Its pressure and refaults stay."""
    idle = f"sum by ({PER_WORKLOAD}) ({CPU_TIME}{HOSTS}) < {MIN_CORES}"
    return f"topk by (measure) (10, {measures} unless on ({PER_WORKLOAD}) {idle})"


def overview() -> list[Panel]:
    # A fleet has unlike hosts, so each picks its own measure.
    by = f"{WORKLOAD}, instance"
    at_worst = f"max by ({PER_WORKLOAD}, measure)"
    return [
        Table("Who waits most", WAITING + " Each workload on its worst host.", "percentunit",
              NO_RULES, {"Waiting": ranked(f"{at_worst} {waiting(by, HOSTS)}")}, 8),
        Table("Who misses most", MISSING + " Each workload on its worst host.", "short", NO_RULES,
              {"Misses": ranked(f"{at_worst} {missing(by, HOSTS)}")}, 8),
        Table("Busiest workloads", "Time on a CPU, in cores.", "short", NO_RULES,
              {"Cores": f"topk(15, sum by ({WORKLOAD}) ({CPU_TIME}{HOSTS}))"}, 8),
    ]


def firing_alerts() -> Panel:
    alerts = "ALERTS" + narrowed(HOSTS, 'alertname=~"Memstall.+", alertstate="firing"')
    replica = LEVELS["replica"]
    return Table("Firing alerts", "With a regression's cause. The runbook has a section for each.",
                 "none", "No alert is firing.", {"Alerts": f"""
count by (alertname, workload, instance, cause, neighbour) (
  {alerts} * on ({replica}) group_left (cause, neighbour) {CAUSE}{HOSTS}
  or ignoring (cause, neighbour) {alerts})"""})


def changes() -> list[Panel]:
    now, baseline = (weighted_by_time(L3, operation, PER_WORKLOAD, HOSTS)
                     for operation in ("ratio_rate5m", "baseline"))
    return [
        firing_alerts(),
        Table("Cores lost", LOSS, "short", NO_BASELINE + " Or no workload has slowed.",
              {"Cores": f"topk(15, sum by ({WORKLOAD}) ({LOST_CORES}{HOSTS}) > 0)"}),
        Table("Most changed workloads", "L3 misses per instruction against the baseline.",
              "percentunit", NO_BASELINE, {"Change": f"topk(15, {now} / ({baseline} > 0) - 1)"}),
        Table("Most changed replicas", "The same for each pod, or each host's service.",
              "percentunit", NO_BASELINE,
              {"Change": "topk(15, max by (workload, instance, pod, microarch) ("
                         f"{L3.series('replica')}{HOSTS} "
                         f"/ ({L3.series('replica', 'baseline')}{HOSTS} > 0)) - 1)"}),
    ]


def paging() -> list[Panel]:
    return [
        Table("Most pressure", "The share of the time that some task waited for a CPU, memory or "
              "I/O, in each workload's worst cgroup.", "percentunit", NO_FILES,
              {"Pressure": f"topk(15, {pressure(WORKLOAD, HOSTS)})"}),
        Table("Most refaults", "Evicted pages that were needed again.", "cps", NO_FILES,
              {"Refaults": f"topk(15, sum by ({WORKLOAD}) ({REFAULTS}{HOSTS}))"}),
    ]


def worst(ratio: Ratio) -> Panel:
    busy = f"sum by ({PER_WORKLOAD}) ({CPU_TIME}{HOSTS}) >= {MIN_CORES}"
    return ratio_panel(Table, ratio, f"Worst: {ratio.title}", {
        "Now": f"topk(15, {ratio.expression('cgroup', PER_WORKLOAD, HOSTS)} and {busy})"})


def fleet() -> Dashboard:
    return Dashboard("fleet", "Which workloads wait on memory, and which have changed.", rows={
        "By the best measure of each host": overview(),
        "What changed, and what it costs": changes(),
        "Pressure and paging": paging(),
        "Worst workloads": [worst(watch.ratio) for watch in WATCHES],
        "Hosts": [
            *(ratio_panel(Graph, ratio, f"Worst hosts: {ratio.title}", {
                "{{instance}} {{microarch}}": f"topk(10, {ratio.series('instance')}{HOSTS})"})
              for ratio in (L3, DISPATCH_STALL)),
            rate_graph("Busiest sockets: DRAM traffic", "At the memory controllers.",
                       "dram_bytes", "{{instance}} socket {{socket}}",
                       f"topk(10, {rate_name('socket', 'dram_bytes')}{HOSTS})"),
        ],
        "Coverage": [
            Graph("Lowest coverage of any host", COVERAGE, "percentunit", NO_RULES,
                  {"{{signal}}": f"min by (signal) ({coverage_name('instance_signal')}{HOSTS})"},
                  12),
            status_table(12),
        ],
    })
