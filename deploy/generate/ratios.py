"""The ratios, the levels they are taken at, and the names of the recorded series."""
from dataclasses import dataclass

MIN_COVERAGE = 0.05

HOST = "job, cluster, instance"
# The labels that each level keeps. Those of CPU counts all keep `microarch`, so that no sum mixes
# two kinds of core. A replica has no `cgroup`, because a restart may change the path.
LEVELS = {
    "instance": f"{HOST}, microarch",
    "workload": "job, cluster, microarch, namespace, workload",
    "replica": f"{HOST}, microarch, namespace, workload, pod",
    "socket": f"{HOST}, socket",
    "cache": f"{HOST}, socket, cache",
}


def rate_name(scope: str, signal: str) -> str:
    return f"{scope}:memstall_{signal}:rate5m"


def coverage_name(level: str) -> str:
    return f"{level}:memstall_coverage:ratio_rate5m"


@dataclass(frozen=True)
class Ratio:
    """`part` over `whole`; or, where `rest` is set instead, over the sum of `part` and `rest`."""
    name: str
    title: str
    part: str
    whole: str = ""
    rest: str = ""
    scale: int = 1

    @property
    def signals(self) -> tuple[str, str]:
        return self.part, self.whole or self.rest

    @property
    def is_share(self) -> bool:
        return self.name.endswith("_share")

    def series(self, level: str, operation: str = "ratio_rate5m") -> str:
        return f"{level}:memstall_{self.name}:{operation}"

    def denominator(self, scope: str, matchers: str = "") -> str:
        """The whole, for only those series that have the part too."""
        part, other = (rate_name(scope, signal) + matchers for signal in self.signals)
        return f"{other} + {part}" if self.rest else f"{other} and {part}"

    def expression(self, scope: str, by: str, matchers: str = "", floor: int = 0) -> str:
        """Keeps the series with both signals, sums them, and divides by a whole above `floor`."""
        part, other = (rate_name(scope, signal) + matchers for signal in self.signals)
        scale = f"{self.scale} * " if self.scale != 1 else ""
        return (f"{scale}sum by ({by}) (\n  {part} and {other}\n)\n"
                f"/ (sum by ({by}) (\n  {self.denominator(scope, matchers)}\n) > {floor})")


def mpki(level: str, title: str) -> Ratio:
    return Ratio(f"{level}_mpki", f"{title} misses per thousand instructions",
                 f"{level}_misses", "instructions", scale=1000)


IPC = Ratio("ipc", "Instructions per cycle", "instructions", "cycles")
L1D = mpki("l1d", "L1D")
L2 = mpki("l2", "L2")
L3 = mpki("l3", "L3")
DTLB = mpki("dtlb", "DTLB")
DISPATCH_STALL = Ratio("dispatch_stall_share", "Dispatch stall share",
                       "dispatch_stall_cycles", "dispatch_cycles")
MEMORY_STALL = Ratio("memory_stall_share", "Memory stall share", "memory_stall_cycles", "cycles")
REMOTE_DRAM = Ratio("remote_dram_share", "Remote DRAM share",
                    "l3_remote_dram_loads", rest="l3_local_dram_loads")
PARALLELISM = Ratio("memory_parallelism", "Memory-level parallelism",
                    "fill_buffer_occupancy_cycles", "fill_buffer_busy_cycles")
MISS_LATENCY = Ratio("miss_latency_cycles", "Mean L1D miss latency, in cycles",
                     "fill_buffer_occupancy_cycles", "l1d_misses")
FILL_BUFFER_FULL = Ratio("fill_buffer_full_share", "Fill-buffer-full share",
                         "fill_buffer_full_cycles", "cycles")
CORE_RATIOS = (IPC, L1D, L2, L3, DTLB, DISPATCH_STALL, MEMORY_STALL, REMOTE_DRAM, PARALLELISM,
               MISS_LATENCY, FILL_BUFFER_FULL)

REMOTE_REQUESTS = Ratio("remote_request_share", "Remote share of memory requests",
                        "dram_remote_requests", rest="dram_local_requests")
SHARED_L3 = Ratio("shared_l3_miss_share", "Shared L3 miss share",
                  "shared_l3_misses", "shared_l3_accesses")

CORE_SIGNALS = (*dict.fromkeys(signal for ratio in CORE_RATIOS for signal in ratio.signals),
                "page_faults", "context_switches")
SOCKET_SIGNALS = ("dram_read_bytes", "dram_write_bytes", *REMOTE_REQUESTS.signals)
