"""The ratios that have an alert, and their series for each replica."""
from dataclasses import dataclass, field, replace

from ..ratios import (DISPATCH_STALL, DTLB, IPC, L2, L3, LEVELS, MEMORY_STALL, REMOTE_DRAM, SETTLED,
                      Ratio, rate_name)
from ..rulefile import comment, record

REPLICA, WORKLOAD = LEVELS["replica"], LEVELS["workload"]
MIN_CORES = 0.05
# These hold whatever has no series of its own, so their history says nothing about their present.
CATCH_ALLS = "|".join((
    "/", r".*\\.slice", r"session(-.*)?\\.scope", r"user@.*\\.service",
    "(.*/)?kubepods(/burstable|/besteffort)?(/pod[^/]+)?", "/(docker|lxc|machine|nomad|ecs)"))

BUSY = rate_name("replica", "cpu_seconds")
IDLE = "replica:memstall_cpu_seconds:idle_rate5m"


@dataclass(frozen=True)
class Watch:
    alert: str
    ratio: Ratio
    min_rise: float     # in the ratio's own unit: a smaller rise costs too little to matter
    min_whole: int = 0  # events a second, below which the ratio is noise
    stands_in_for: Ratio | None = None  # watched only on hosts that lack this ratio
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def now(self) -> str:
        return self.ratio.series("replica")

    def own(self, operation: str) -> str:
        return self.ratio.series("replica", operation)

    def shared(self, operation: str) -> str:
        return self.ratio.series("workload", operation)

    def log_rise(self, level: str) -> str:
        """The addend gives a level of zero, which a share often has, a finite rise."""
        addend = f"{self.min_rise / 10:g}"
        return f"ln(({self.now} + {addend}) / ({level} + {addend}))"


WATCHES = (
    Watch("MemstallCacheMissRegression", L3, 0.02),
    Watch("MemstallTLBMissRegression", DTLB, 0.02),
    Watch("MemstallMemoryStallRegression", MEMORY_STALL, 0.02),
    Watch("MemstallDispatchStallRegression", DISPATCH_STALL, 0.02),
    Watch("MemstallRemoteDRAMRegression", REMOTE_DRAM, 0.05, min_whole=10_000),
)
L2_FALLBACK = Watch("MemstallCacheMissRegression", replace(L2, name="l2_fallback_mpki"), 0.02,
                    stands_in_for=L3, labels={"cache": "l2"})
ALL_WATCHES = (*WATCHES, L2_FALLBACK)


def ratio_rule(ratio: Ratio, min_whole: int = 0, stands_in_for: Ratio | None = None) -> str:
    text = f"{ratio.expression('cgroup', REPLICA, SETTLED, min_whole)}\nand {BUSY}"
    if stands_in_for:
        text += f"\nunless on ({LEVELS['instance']}) {stands_in_for.series('replica')}"
    return record(ratio.series("replica"), text)


def replica_rules() -> list[str]:
    cores = (f"sum by ({REPLICA}) (\n"
             f'  {rate_name("cgroup", "cpu_seconds")}{{workload!~"{CATCH_ALLS}"}}{SETTLED}\n)')
    return [
        comment("What the regression alerts watch. Idle replicas have no ratios here, so idle\n"
                "time neither raises an alert nor enters a baseline."),
        record(BUSY, f"{cores} >= {MIN_CORES}"),
        record(IDLE, f"{cores} < {MIN_CORES}"),
        *(ratio_rule(watch.ratio, watch.min_whole, watch.stands_in_for) for watch in ALL_WATCHES),
        ratio_rule(IPC),
    ]
