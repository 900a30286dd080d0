"""The ratios of config/ratios.yaml, the levels they are taken at, and the recorded names."""
from dataclasses import dataclass
from pathlib import Path

import yaml

MIN_COVERAGE = 0.05

HOST = "job, cluster, instance"
# The labels that each level keeps. Those of CPU counts all keep `microarch`, so that no sum mixes
# two core types. A replica has no `cgroup`, because a restart may change the path.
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
    scope: str = "cpu"
    help: str = ""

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


def read_ratios() -> dict[str, Ratio]:
    """Those that have recording rules, in the file's order."""
    path = Path(__file__).resolve().parents[2] / "config/ratios.yaml"
    return {name: Ratio(name, entry["title"], entry["numerator"], entry.get("denominator", ""),
                        entry.get("rest", ""), entry.get("scale", 1), entry.get("scope", "cpu"),
                        entry.get("help", ""))
            for name, entry in yaml.safe_load(path.read_text(encoding="utf-8")).items()
            if entry.get("rules", True)}


RATIOS = read_ratios()


def ratios_of(scope: str) -> list[Ratio]:
    return [ratio for ratio in RATIOS.values() if ratio.scope == scope]


def signals_of(scope: str) -> tuple[str, ...]:
    """Those that have a recorded rate: every ratio's, and some that dashboards show alone."""
    first = ["dram_read_bytes", "dram_write_bytes"] if scope == "socket" else []
    last = ["page_faults", "context_switches"] if scope == "cpu" else []
    in_ratios = [signal for ratio in ratios_of(scope) for signal in ratio.signals]
    return tuple(dict.fromkeys(first + in_ratios + last))


# The ones that alerts and dashboards pick.
IPC = RATIOS["ipc"]
L1D = RATIOS["l1d_mpki"]
L2 = RATIOS["l2_mpki"]
L3 = RATIOS["l3_mpki"]
DTLB = RATIOS["dtlb_mpki"]
DISPATCH_STALL = RATIOS["dispatch_stall_share"]
MEMORY_STALL = RATIOS["memory_stall_share"]
REMOTE_DRAM = RATIOS["remote_dram_share"]
PARALLELISM = RATIOS["memory_parallelism"]
MISS_LATENCY = RATIOS["miss_latency_cycles"]
FILL_BUFFER_FULL = RATIOS["fill_buffer_full_share"]
REMOTE_REQUESTS = RATIOS["remote_request_share"]
SHARED_L3 = RATIOS["shared_l3_miss_share"]
