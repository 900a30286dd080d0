"""One workload's dashboard: each ratio against its own past."""
from ..detector.cost import LOST_CORES
from ..ratios import (DISPATCH_STALL, DTLB, FILL_BUFFER_FULL, IPC, L1D, L2, L3, MEMORY_STALL,
                      MISS_LATENCY, PARALLELISM, REMOTE_DRAM, Ratio)
from ..recording import CPU_TIME, coverage_over_cgroups
from ..regressions import WATCHES
from .common import (COVERAGE, LOSS, MISSING, NO_BASELINE, NO_FILES, NO_RULES, WAITING,
                     file_graphs, kernel_graphs, missing, needs, ratio_panel, status_table,
                     waiting, weighted_by_time)
from .panels import FILTERS, Dashboard, Graph, Panel, matchers

WORKLOAD = matchers(*FILTERS, "workload")


def trend(ratio: Ratio) -> Panel:
    """With the alerts' baseline where there is one, and otherwise with the figure of 2h before."""
    by, legend = "workload, microarch", "{{workload}} {{microarch}}"
    queries = {legend: ratio.expression("cgroup", by, WORKLOAD)}
    if any(watch.ratio == ratio for watch in WATCHES):
        queries[f"{legend} baseline"] = weighted_by_time(ratio, "baseline", by, WORKLOAD)
    else:
        queries[f"{legend} 2h before, as baseline"] = ratio.expression(
            "cgroup", by, f"{WORKLOAD} offset 2h")
    return ratio_panel(Graph, ratio, ratio.title, queries)


def total(series: str) -> str:
    return f"sum by (workload) ({series}{WORKLOAD})"


def overview() -> list[Panel]:
    by, legend = "workload, instance", "{{instance}} {{microarch}} ({{measure}})"
    return [
        Graph("Waiting", WAITING, "percentunit", NO_RULES,
              {legend: f"topk by (measure) (10, {waiting(by, WORKLOAD)})"}),
        Graph("Misses", MISSING, "short", NO_RULES,
              {legend: f"topk by (measure) (10, {missing(by, WORKLOAD)})"}),
        Graph("CPU time", "In cores.", "short", NO_RULES, {"{{workload}}": total(CPU_TIME)}),
    ]


def cost_and_neighbours() -> list[Panel]:
    fills = f"rate(memstall_cgroup_neighbour_fills_total{WORKLOAD}[$__rate_interval])"
    no_neighbours = needs("l2_fills or l2_misses")
    return [
        Graph("Cores lost", LOSS, "short", NO_BASELINE,
              {"{{workload}}": f"clamp_min({total(LOST_CORES)}, 0)"}),
        Graph("Neighbours' traffic", "Lines a second that other workloads asked of the L3 caches "
              "where this one ran.", "cps", no_neighbours,
              {"{{instance}} {{pod}}": f"topk(10, sum by (instance, pod) ({fills}))"}),
        Graph("Neighbours", "Each one's part of that traffic, if it is 10% or more.", "percentunit",
              no_neighbours, {"{{instance}} {{neighbour}}": "topk(10, max by (instance, neighbour) "
                              f"(memstall_cgroup_neighbour_share{WORKLOAD}))"}),
    ]


def workload() -> Dashboard:
    return Dashboard("workload", "One workload, against its own past.", "workload", {
        "By the best measure of each host": overview(),
        "Cost and neighbours": cost_and_neighbours(),
        "Stalls": [trend(ratio) for ratio in (MEMORY_STALL, DISPATCH_STALL, IPC)],
        "Misses at each level": [
            *(trend(ratio) for ratio in (L1D, L2, L3, DTLB, REMOTE_DRAM)),
            ratio_panel(Graph, L3, f"Each replica: {L3.title}",
                        {"{{instance}} {{pod}}": f"topk(20, {L3.series('replica')}{WORKLOAD})"}),
        ],
        "Pressure and paging": [
            *file_graphs("{{workload}}", "workload", WORKLOAD, str),
            *kernel_graphs("{{workload}}", total),
            Graph("Memory on each NUMA node", "Memory away from the node where it runs is slower.",
                  "bytes", "Needs several NUMA nodes. " + NO_FILES,
                  {"{{instance}} node {{numa_node}}": "topk(20, sum by (instance, numa_node) ("
                   f"memstall_cgroup_numa_memory_bytes{WORKLOAD}))"}),
        ],
        "Fill buffers": [trend(ratio) for ratio in (PARALLELISM, MISS_LATENCY, FILL_BUFFER_FULL)],
        "Coverage": [
            Graph("Coverage", COVERAGE + " A group is named after its first signal.",
                  "percentunit", NO_RULES,
                  {"{{workload}} {{microarch}} {{group}}":
                   coverage_over_cgroups("workload, microarch, group", WORKLOAD)}, 12),
            status_table(12),
        ],
    })
