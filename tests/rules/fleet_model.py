"""A seeded, made-up fleet for the backtest, whose results are in docs/alerts.md.

Workloads are systemd services, containers, and Deployments of 1 to 10 pods, on hosts of two
microarchitectures. Each has its own temperament: noise, daily swing and link with load.

An average day has these, none of which should raise an alert:
- three rolling deploys and two restarts, which double the misses for 1 to 4 minutes;
- two spells of idling or of next to no coverage, with up to four times the misses;
- a restart of each daemon.

Each day, every workload also regresses by RISE, and is cured 60 to 90 minutes later. A deploy
changes the cgroup's path, and pods change host. No other deploy or spell comes in a regression,
or in the hour before it.
"""
import random
from dataclasses import dataclass, field

from firings import HISTORY, announce, export, promtool
from temperament import Temperament, chance_a_day

RISE = 1.3
HOSTS = 20
POD_SPREAD = 0.03      # between the pods of a workload; these are standard deviations
HOST_SPREAD = 0.5      # between hosts that run a service of the same name
RELEASE_SPREAD = 0.02  # between harmless releases

# How a regression arrives, for each kind of workload: its replicas, and the ways.
KINDS = {
    "service": ((1, 1, 2), ("in place", "one host alone")),
    "container": ((1,), ("with a deploy",)),
    "deployment": ((1, 2), ("in place", "with a deploy", "with a deploy")),
    "ten pods": ((10,), ("canary",)),
}
MIX = (*8 * ("service", "deployment", "container"), "ten pods")


class Host:
    """Hosts differ in microarchitecture, and so in the group that counts L3 misses."""

    def __init__(self, number: int) -> None:
        microarch, self.group = (("skylakex", "l2_misses"), ("amdzen4", "l3_misses"))[number % 2]
        self.labels = {"job": "memstall", "instance": f"host{number}", "microarch": microarch}


@dataclass
class Replica:
    host: Host
    level: float
    labels: dict[str, str] = field(default_factory=dict)
    warm_at: int = 0
    regressed: bool = False


@dataclass
class Regression:
    workload: str
    way: str
    noise: float
    minute: int
    cured: int
    instances: set[str] = field(default_factory=set)


class Workload:
    def __init__(self, rng: random.Random, number: int, hosts: list[Host], minutes: int) -> None:
        self.rng = rng
        self.kind = MIX[number % len(MIX)]
        self.name = f"app{number}" + (".service" if self.kind == "service" else "")
        self.hosts = hosts[rng.randrange(2)::2]
        self.temperament = Temperament(rng, is_steady=number % 2 == 0)
        self.coverage = rng.uniform(0.1, 0.5)
        self.release = 1.0
        self.paths = 0
        self.spell, self.spell_ends = "", 0
        self.rollout: dict[int, tuple[Replica, bool]] = {}
        size = rng.choice(KINDS[self.kind][0])
        self.replicas = [Replica(host, rng.lognormvariate(0, HOST_SPREAD))
                         for host in rng.sample(self.hosts, size)]
        for replica in self.replicas:
            self.place(replica)
        self.regressions = [self.plan(start, min(start + 1440, minutes))
                            for start in range(HISTORY, minutes, 1440)]

    def plan(self, start: int, end: int) -> Regression:
        way = self.rng.choice(KINDS[self.kind][1])
        if way == "one host alone" and len(self.replicas) == 1:
            way = "in place"
        minute = self.rng.randint(start, max(start, end - 150))
        return Regression(self.name, way, self.temperament.noise, minute,
                          minute + self.rng.randint(60, 90))

    def place(self, replica: Replica) -> None:
        """A service keeps its path, a container gets a new one, and a pod also moves."""
        self.paths += self.kind != "service"
        replica.labels = {"workload": self.name, "cgroup": f"/{self.name}/{self.paths}"}
        if self.kind in ("deployment", "ten pods"):
            replica.host = self.rng.choice(self.hosts)
            replica.level = self.rng.lognormvariate(0, POD_SPREAD)
            replica.labels |= {"namespace": "shop", "pod": f"{self.name}-{self.paths}"}

    def restart(self, replica: Replica, minute: int) -> None:
        self.place(replica)
        replica.warm_at = minute + self.rng.randint(1, 4)

    def deploy(self, minute: int, regressed: bool) -> None:
        """Replaces the replicas, one a minute."""
        self.release = self.rng.lognormvariate(0, RELEASE_SPREAD)
        self.rollout = {minute + i: (replica, regressed) for i, replica in enumerate(self.replicas)}

    def change(self, way: str, minute: int, regressed: bool) -> None:
        if way == "with a deploy":
            self.deploy(minute, regressed)
        elif way == "canary":
            self.rollout = {minute: (self.replicas[0], regressed)}
        else:
            for replica in self.replicas[:1 if way == "one host alone" else None]:
                replica.regressed = regressed

    def upset(self, minute: int) -> None:
        """The things that must not raise an alert."""
        rng = self.rng
        if chance_a_day(rng, 2):
            self.restart(rng.choice(self.replicas), minute)
        # A second deploy, or a spell without data, would leave no regression to find.
        if any(each.minute - 60 < minute <= each.cured + 10 for each in self.regressions):
            return
        if chance_a_day(rng, 3):
            self.deploy(minute, regressed=False)
        if minute > HISTORY and chance_a_day(rng, 2):
            self.spell = rng.choice(("idle", "thin"))
            self.spell_ends = minute + rng.randint(15, 60)

    def advance(self, minute: int) -> None:
        self.temperament.advance(minute)
        self.upset(minute)
        if minute >= self.spell_ends:
            self.spell = ""
        for each in self.regressions:
            if minute in (each.minute, each.cured):
                self.change(each.way, minute, regressed=minute == each.minute)
        if minute in self.rollout:
            replica, replica.regressed = self.rollout[minute]
            self.restart(replica, minute)

    def mpki(self, number: int, minute: int) -> float:
        replica = self.replicas[number]
        return (self.temperament.mpki(number) * replica.level * self.release
                * (RISE if replica.regressed else 1) * (2 if minute < replica.warm_at else 1)
                * (self.rng.uniform(1, 4) if self.spell else 1))

    def scrape(self, series: promtool.Series, minute: int) -> None:
        seconds = 60 * (0.002 if self.spell == "idle" else self.temperament.cores)
        counted = 0.02 if self.spell == "thin" else seconds * self.coverage
        for number, replica in enumerate(self.replicas):
            labels = replica.host.labels | replica.labels
            export(series, minute, labels, seconds, self.mpki(number, minute))
            series.add(minute, "memstall_cgroup_counted_seconds_total",
                       labels | {"group": replica.host.group}, counted)
            if replica.regressed:
                latest = [each for each in self.regressions if each.minute <= minute][-1]
                latest.instances.add(labels["instance"])


def simulate(rng: random.Random, series: promtool.Series, numbers: range,
             minutes: int) -> list[Regression]:
    """Fills `series` for the workloads of these numbers, and returns the regressions put in."""
    hosts = [Host(number) for number in range(HOSTS)]
    workloads = [Workload(rng, number, hosts, minutes) for number in numbers]
    for minute in range(minutes + 1):
        for host in hosts:
            if chance_a_day(rng, 1):
                series.reset(instance=host.labels["instance"])
            announce(series, minute, host.labels, host.group)
        for workload in workloads:
            workload.advance(minute)
            workload.scrape(series, minute)
    return [each for workload in workloads for each in workload.regressions]
