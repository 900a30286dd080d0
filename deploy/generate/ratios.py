"""The ratios of config/ratios.yaml, the levels they are taken at, and the recorded names."""
from dataclasses import dataclass
from pathlib import Path

import yaml

CONFIG = Path(__file__).resolve().parents[2] / "config"

MIN_COVERAGE = 0.05
# A cgroup that switches often is read at few of its switches. Its coverage is low, but made of many
# short runs, so this much counted time in five minutes is enough too.
MIN_COUNTED_SECONDS = 1
# Groups run side by side, so of two rates that another group records, one may be a minute newer.
# Those of a minute ago are from the same evaluation.
SETTLED = " offset 1m"
# The replicas with a regression alert, from ten minutes before it fires.
SUSPECTED = "replica:memstall_regression:suspected"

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
    path = CONFIG / "ratios.yaml"
    return {name: Ratio(name, entry["title"], entry["numerator"], entry.get("denominator", ""),
                        entry.get("rest", ""), entry.get("scale", 1), entry.get("scope", "cpu"),
                        entry.get("help", ""))
            for name, entry in yaml.safe_load(path.read_text(encoding="utf-8")).items()
            if entry.get("rules", True)}


RATIOS = read_ratios()


def ratios_of(scope: str) -> list[Ratio]:
    return [ratio for ratio in RATIOS.values() if ratio.scope == scope]


def signals_of(scope: str) -> list[str]:
    entries = yaml.safe_load((CONFIG / "signals.yaml").read_text(encoding="utf-8"))
    return [name for name, entry in entries.items() if entry.get("scope", "cpu") == scope]


def linked_signals(scope: str) -> list[list[str]]:
    """The scope's signals, in sets that no ratio crosses, the largest first."""
    signals = signals_of(scope)
    sets = [{signal} for signal in signals]
    for ratio in ratios_of(scope):
        linked = [each for each in sets if each & set(ratio.signals)]
        sets = [set().union(*linked), *(each for each in sets if each not in linked)]
    return [sorted(each, key=signals.index) for each in sorted(sets, key=len, reverse=True)]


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
