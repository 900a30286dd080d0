"""What the fleet, host and workload dashboards show."""
from typing import Callable

from .panels import FILTERS, Dashboard, Graph, HeatMap, Panel, Table, matchers
from .ratios import (DISPATCH_STALL, DTLB, FILL_BUFFER_FULL, HOST, IPC, L1D, L2, L3, MEMORY_STALL,
                     MIN_COVERAGE, MISS_LATENCY, PARALLELISM, REMOTE_DRAM, REMOTE_REQUESTS,
                     SHARED_L3, Ratio, coverage_name, rate_name)
from .recording import CPU_TIME, coverage_over_cgroups
from .regressions import BUSY, MIN_CORES, WATCHES

HOSTS = matchers(*FILTERS)
WORKLOAD = matchers(*FILTERS, "workload")
PER_WORKLOAD = "job, cluster, workload, microarch"

NO_RULES = "No samples, or the recording rules are not loaded."
NO_BASELINE = "A baseline needs two hours of a busy workload, with l3_misses counted."
NO_DAEMON = "No memstall is being scraped."
COVERAGE = ("The share of the time that the counters really counted; the rest is estimated. "
            f"Below {MIN_COVERAGE:.0%}, a series is left out of every ratio.")


def needs(*signals: str) -> str:
    return (f"Needs {' and '.join(signals)}, counted with enough coverage, and the recording "
            "rules. See Signal status.")


def unit(ratio: Ratio) -> str:
    return "percentunit" if ratio.is_share else "short"


def ratio_panel(kind: type[Panel], ratio: Ratio, title: str, queries: dict[str, str]) -> Panel:
    return kind(title, ratio.help, unit(ratio), needs(*ratio.signals), queries)


def rate_graph(title: str, description: str, signal: str, legend: str, query: str) -> Graph:
    return Graph(title, description, "Bps" if signal.endswith("_bytes") else "cps", needs(signal),
                 {legend: query})


def weighted_by_time(ratio: Ratio, operation: str, by: str, selection: str) -> str:
    """Over the replicas with a baseline, so that a shift of load between them changes nothing."""
    value = ratio.series("replica", operation) + selection
    time = f"{BUSY}{selection} and {ratio.series('replica', 'baseline')}{selection}"
    return f"(sum by ({by}) ({value} * ({time})) / sum by ({by}) ({time}))"


def status_table(width: int) -> Table:
    return Table(
        "Signal status", "Why a panel is empty. A signal that is not listed is not configured: "
        "the fill buffers need `signals: [full]`. The daemon's status page gives each remedy.",
        "none", NO_DAEMON,
        {"Hosts": f"count by (signal, microarch, status) (memstall_signal_status{HOSTS} == 1)"},
        width)


def worst(ratio: Ratio) -> Panel:
    busy = f"sum by ({PER_WORKLOAD}) ({CPU_TIME}{HOSTS}) >= {MIN_CORES}"
    return ratio_panel(Table, ratio, f"Worst: {ratio.title}", {
        "Now": f"topk(15, {ratio.expression('cgroup', PER_WORKLOAD, HOSTS)} and {busy})"})


def fleet() -> Dashboard:
    now, baseline = (weighted_by_time(L3, operation, PER_WORKLOAD, HOSTS)
                     for operation in ("ratio_rate5m", "baseline"))
    alerts = matchers(*FILTERS, also='alertname=~"Memstall.+", alertstate="firing"')
    return Dashboard("fleet", "Which workloads wait on memory, and which have changed.", rows={
        "What changed": [
            Table("Most changed workloads", "L3 misses per instruction against the baseline.",
                  "percentunit", NO_BASELINE,
                  {"Change": f"topk(15, {now} / ({baseline} > 0) - 1)"}),
            Table("Most changed replicas", "The same for each pod, or each host's service.",
                  "percentunit", NO_BASELINE,
                  {"Change": "topk(15, max by (workload, instance, pod, microarch) ("
                             f"{L3.series('replica')}{HOSTS} "
                             f"/ ({L3.series('replica', 'baseline')}{HOSTS} > 0)) - 1)"}),
            Table("Firing alerts", "The runbook has a section for each.", "none",
                  "No alert is firing.",
                  {"Alerts": f"count by (alertname, workload, instance) (ALERTS{alerts})"}, 24),
        ],
        "Worst workloads": [
            *(worst(watch.ratio) for watch in WATCHES),
            Table("Busiest workloads", "Time on a CPU, in cores. Needs no PMU.", "short", NO_RULES,
                  {"Cores": f"topk(15, sum by (job, cluster, workload) ({CPU_TIME}{HOSTS}))"}),
        ],
        "Hosts": [
            *(ratio_panel(Graph, ratio, f"Worst hosts: {ratio.title}", {
                "{{instance}} {{microarch}}": f"topk(10, {ratio.series('instance')}{HOSTS})"})
              for ratio in (L3, DISPATCH_STALL)),
            rate_graph("Busiest sockets: DRAM reads", "At the memory controllers.",
                       "dram_read_bytes", "{{instance}} socket {{socket}}",
                       f"topk(10, {rate_name('socket', 'dram_read_bytes')}{HOSTS})"),
        ],
        "Coverage": [
            Graph("Lowest coverage of any host", COVERAGE, "percentunit", NO_RULES,
                  {"{{signal}}": f"min by (signal) ({coverage_name('instance_signal')}{HOSTS})"},
                  12),
            status_table(12),
        ],
    })


def per_cpu(query: str) -> dict[str, str]:
    """Rows sort as text, so the CPU's number is padded."""
    for digits, zeros in ((".", "00"), ("..", "0")):
        query = f'label_replace({query}, "cpu", "{zeros}$1", "cpu", "({digits})")'
    return {"{{instance}} {{cpu}}": query}


def by_workload(series: str) -> str:
    return f"topk(10, sum by (instance, workload) ({series}{HOSTS}))"


def neighbours() -> list[Panel]:
    by = "instance, workload, microarch"
    busiest = f"and on (instance, workload) {by_workload(CPU_TIME)}"
    return [
        *(ratio_panel(Graph, ratio, f"Who slowed: {ratio.title}", {
            "{{workload}} {{microarch}}": f"{ratio.expression('cgroup', by, HOSTS)} {busiest}"})
          for ratio in (IPC, L3)),
        Graph("Who else was missing the cache", "L3 misses a second. A band that widens as "
              "another workload slows is the likely neighbour.", "cps", needs("l3_misses"),
              {"{{workload}}": by_workload(rate_name("cgroup", "l3_misses"))}, stacked=True),
        Graph("CPU time", "In cores.", "short", NO_RULES, {"{{workload}}": by_workload(CPU_TIME)},
              stacked=True),
        *kernel_graphs("{{workload}}", by_workload),
    ]


def kernel_graphs(legend: str, query: Callable[[str], str]) -> list[Panel]:
    return [rate_graph(signal.replace("_", " ").capitalize(), "From the kernel; needs no PMU.",
                       signal, legend, query(rate_name("cgroup", signal)))
            for signal in ("page_faults", "context_switches")]


def numa() -> list[Panel]:
    def by_node(signal: str) -> str:
        loads = f"{rate_name('cpu', signal)}{HOSTS}"
        return (f"sum by (instance, numa_node) ({loads} * on ({HOST}, cpu) "
                f"group_left (numa_node) memstall_cpu_info{HOSTS})")
    socket, cache = "{{instance}} socket {{socket}}", "{{instance}} {{socket}}/{{cache}}"
    remote = REMOTE_DRAM.expression("cgroup", "instance, workload, microarch", HOSTS)
    return [
        Graph("DRAM loads by NUMA node", "By the node of the CPU that asked.", "cps",
              needs(*REMOTE_DRAM.signals),
              {"{{instance}} node {{numa_node}} " + side: by_node(f"l3_{side}_dram_loads")
               for side in ("local", "remote")}),
        ratio_panel(Graph, REMOTE_DRAM, REMOTE_DRAM.title, {"{{workload}}": f"topk(10, {remote})"}),
        ratio_panel(Graph, REMOTE_REQUESTS, REMOTE_REQUESTS.title,
                    {socket: REMOTE_REQUESTS.series("socket") + HOSTS}),
        Graph("DRAM bandwidth", "At the memory controllers. A flat top while stalls rise means "
              "that they are saturated.", "Bps", needs("dram_read_bytes", "dram_write_bytes"),
              {f"{socket} {way}": rate_name("socket", f"dram_{way}_bytes") + HOSTS
               for way in ("read", "write")}),
        rate_graph("Shared L3 lookups", "For each socket and cache.", "shared_l3_accesses", cache,
                   rate_name("cache", "shared_l3_accesses") + HOSTS),
        ratio_panel(Graph, SHARED_L3, SHARED_L3.title, {cache: SHARED_L3.series("cache") + HOSTS}),
    ]


def host() -> Dashboard:
    def own(counter: str) -> str:
        return f"rate({counter}{HOSTS}[$__rate_interval])"
    return Dashboard("host", "One host's CPUs, sockets and neighbours.", "instance", {
        "Neighbours": neighbours(),
        "Each CPU": [
            *(ratio_panel(HeatMap, ratio, ratio.title,
                          per_cpu(ratio.expression("cpu", "instance, cpu", HOSTS)))
              for ratio in (IPC, L3, DISPATCH_STALL, MEMORY_STALL, REMOTE_DRAM)),
            HeatMap("Context switches", "A second. Needs no PMU.", "cps", needs("context_switches"),
                    per_cpu(rate_name("cpu", "context_switches") + HOSTS)),
        ],
        "NUMA, memory controllers and shared caches": numa(),
        "Coverage": [
            Graph("Coverage", COVERAGE, "percentunit", NO_RULES, {
                "{{instance}} {{signal}} {{microarch}}": coverage_name("instance_signal") + HOSTS,
                "{{instance}} socket {{socket}} {{group}}": coverage_name("socket_group") + HOSTS,
                "{{instance}} cache {{cache}} {{group}}": coverage_name("cache_group") + HOSTS}),
            status_table(8),
            Graph("memstall's own cost", "In cores.", "short", NO_DAEMON, {
                "{{instance}} daemon": f"{own('process_cpu_seconds_total')} and on ({HOST}) "
                                       f"memstall_build_info{HOSTS}",
                "{{instance}} scheduler hook": own("memstall_attribution_seconds_total")}),
        ],
    })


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


def workload() -> Dashboard:
    def total(series: str) -> str:
        return f"sum by (workload) ({series}{WORKLOAD})"
    return Dashboard("workload", "One workload, against its own past.", "workload", {
        "Stalls": [trend(ratio) for ratio in (MEMORY_STALL, DISPATCH_STALL, IPC)],
        "Misses at each level": [
            *(trend(ratio) for ratio in (L1D, L2, L3, DTLB, REMOTE_DRAM)),
            ratio_panel(Graph, L3, f"Each replica: {L3.title}",
                        {"{{instance}} {{pod}}": f"topk(20, {L3.series('replica')}{WORKLOAD})"}),
        ],
        "Fill buffers": [trend(ratio) for ratio in (PARALLELISM, MISS_LATENCY, FILL_BUFFER_FULL)],
        "Load": [
            Graph("CPU time", "In cores.", "short", NO_RULES, {"{{workload}}": total(CPU_TIME)}),
            *kernel_graphs("{{workload}}", total),
        ],
        "Coverage": [
            Graph("Coverage", COVERAGE + " A group is named after its first signal.",
                  "percentunit", NO_RULES,
                  {"{{workload}} {{microarch}} {{group}}":
                   coverage_over_cgroups("workload, microarch, group", WORKLOAD)}, 12),
            status_table(12),
        ],
    })


def dashboards() -> list[Dashboard]:
    return [fleet(), host(), workload()]
