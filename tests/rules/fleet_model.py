"""A seeded, made-up fleet for the backtest, whose results are in docs/alerts.md.

Workloads are systemd services, containers, and Deployments of 1 to 10 pods, on hosts of two
microarchitectures. Each is scored for eight hours, after two of history.

Misses per instruction vary by the constants below, which are standard deviations but for SWING.
Load swings by 50% each day, and steps six times a day to between 0.5 and 2.7 times its mean.

An average day has these, none of which should raise an alert:
- three rolling deploys and two restarts, which double the misses for 1 to 4 minutes;
- two spells of idling or of 1% coverage, with up to four times the misses;
- a restart of each daemon.

Half of the workloads regress by RISE. A deploy changes the cgroup's path, and pods change host.
No other deploy or spell comes in the hour before a regression, or after it.
"""
import math
from dataclasses import dataclass, field

HISTORY = 120  # minutes before anything is scored
RISE = 1.3
HOSTS = 60
SWING = 0.10          # either side of the daily mean
NOISE = 0.04          # of each minute
DRIFT = 0.02          # wanders, and forgets in DRIFT_MINUTES
DRIFT_MINUTES = 30
POD_SPREAD = 0.03     # between the pods of a workload
HOST_SPREAD = 0.5     # between hosts that run a service of the same name
RELEASE_SPREAD = 0.02  # between harmless releases

# How a regression arrives, for each kind of workload: its replicas, and the ways.
KINDS = {
    "service": ((1, 1, 3), ("in place", "one host alone")),
    "container": ((1, 2), ("with a deploy",)),
    "deployment": ((1, 2, 3), ("in place", "with a deploy", "with a deploy")),
    "ten pods": ((10,), ("canary",)),
}
MIX = ("service", "deployment", "container", "service", "deployment", "ten pods", "service")


def chance_a_day(rng, times):
    return rng.random() < times / 1440


class Host:
    """Hosts differ in microarchitecture, and so in the group that counts L3 misses."""

    def __init__(self, number):
        microarch, self.group = (("skylakex", "l2_misses"), ("amdzen4", "l3_misses"))[number % 2]
        self.labels = {"job": "memstall", "instance": f"host{number}", "microarch": microarch}


@dataclass
class Replica:
    host: Host
    level: float
    labels: dict = field(default_factory=dict)
    started: int = -1000
    cold_minutes: int = 0
    drift: float = 0
    regressed: bool = False


@dataclass
class Regression:
    workload: str
    way: str
    minute: int
    instances: set = field(default_factory=set)


class Workload:
    def __init__(self, rng, number, hosts, minutes):
        self.rng = rng
        self.kind = MIX[number % len(MIX)]
        self.name = f"app{number}" + (".service" if self.kind == "service" else "")
        self.hosts = hosts[rng.randrange(2)::2]
        self.mpki = math.exp(rng.uniform(math.log(0.3), math.log(20)))
        self.cores = math.exp(rng.uniform(math.log(0.4), math.log(8)))
        self.phase = rng.uniform(0, 2 * math.pi)
        self.coverage = rng.uniform(0.1, 0.5)
        self.load = self.release = 1
        self.paths = 0
        self.spell, self.spell_ends = None, 0
        self.rollout = {}
        sizes, ways = KINDS[self.kind]
        self.regression = None
        if number % 2 == 0:
            self.regression = Regression(self.name, rng.choice(ways),
                                         rng.randint(HISTORY, minutes - 85))
        alone = self.regression and self.regression.way == "one host alone"
        self.replicas = [Replica(host, rng.lognormvariate(0, HOST_SPREAD))
                         for host in rng.sample(self.hosts, 3 if alone else rng.choice(sizes))]
        for replica in self.replicas:
            self.place(replica)

    def place(self, replica):
        """A service keeps its path, a container gets a new one, and a pod also moves."""
        self.paths += self.kind != "service"
        replica.labels = {"workload": self.name, "cgroup": f"/{self.name}/{self.paths}"}
        if self.kind in ("deployment", "ten pods"):
            replica.host = self.rng.choice(self.hosts)
            replica.level = self.rng.lognormvariate(0, POD_SPREAD)
            replica.labels |= {"namespace": "shop", "pod": f"{self.name}-{self.paths}"}

    def restart(self, replica, minute):
        self.place(replica)
        replica.started, replica.cold_minutes = minute, self.rng.randint(1, 4)

    def deploy(self, minute, regressed):
        """Replaces the replicas, one a minute."""
        self.release = self.rng.lognormvariate(0, RELEASE_SPREAD)
        self.rollout = {minute + i: (replica, regressed) for i, replica in enumerate(self.replicas)}

    def regress(self, minute):
        way = self.regression.way
        if way == "with a deploy":
            self.deploy(minute, regressed=True)
        elif way == "canary":
            self.rollout = {minute: (self.replicas[0], True)}
        else:
            for replica in self.replicas[:1 if way == "one host alone" else None]:
                replica.regressed = True

    def upset(self, minute):
        """The things that must not raise an alert."""
        rng = self.rng
        if chance_a_day(rng, 6):
            self.load = math.exp(rng.uniform(-0.7, 1))
        if chance_a_day(rng, 2):
            self.restart(rng.choice(self.replicas), minute)
        # A second deploy, or a spell without data, would leave no regression to find.
        if self.regression and minute > self.regression.minute - 60:
            return
        if chance_a_day(rng, 3):
            self.deploy(minute, regressed=False)
        if minute > HISTORY and chance_a_day(rng, 2):
            self.spell = rng.choice(("idle", "thin"))
            self.spell_ends = minute + rng.randint(15, 60)

    def advance(self, minute):
        self.upset(minute)
        if minute >= self.spell_ends:
            self.spell = None
        if self.regression and minute == self.regression.minute:
            self.regress(minute)
        if minute in self.rollout:
            replica, replica.regressed = self.rollout[minute]
            self.restart(replica, minute)

    def scrape(self, series, minute):
        rng = self.rng
        day = math.sin(2 * math.pi * minute / 1440 + self.phase)
        memory = math.exp(-1 / DRIFT_MINUTES)
        for replica in self.replicas:
            replica.drift = memory * replica.drift + rng.gauss(0, DRIFT * math.sqrt(1 - memory**2))
            mpki = (self.mpki * replica.level * self.release * (1 + SWING * day)
                    * math.exp(replica.drift + rng.gauss(0, NOISE)))
            if replica.regressed:
                mpki *= RISE
                self.regression.instances.add(replica.host.labels["instance"])
            if minute - replica.started < replica.cold_minutes:
                mpki *= 2
            if self.spell:
                mpki *= rng.uniform(1, 4)
            cores = self.cores * self.load * (1 + 0.5 * day) * rng.lognormvariate(0, 0.1)
            seconds = 60 * (0.002 if self.spell == "idle" else cores)
            coverage = 0.0002 if self.spell == "thin" else self.coverage
            export(series, minute, replica, seconds, coverage, mpki)


def export(series, minute, replica, seconds, coverage, mpki):
    labels = replica.host.labels | replica.labels
    instructions = round(seconds * 3e9)
    series.add(minute, "memstall_cgroup_cpu_seconds_total", labels, seconds)
    series.add(minute, "memstall_cgroup_instructions_total", labels, instructions)
    series.add(minute, "memstall_cgroup_l3_misses_total", labels, round(instructions * mpki / 1000))
    for group, share in (("cycles", 1), (replica.host.group, coverage)):
        series.add(minute, "memstall_cgroup_counted_seconds_total", labels | {"group": group},
                   seconds * share)


def simulate(rng, series, numbers, minutes):
    """Fills `series` for the workloads of these numbers, and returns the regressions put in."""
    hosts = [Host(number) for number in range(HOSTS)]
    workloads = [Workload(rng, number, hosts, minutes) for number in numbers]
    for minute in range(minutes + 1):
        for host in hosts:
            if chance_a_day(rng, 1):
                series.reset(instance=host.labels["instance"])
            for signal, group in (("instructions", "cycles"), ("l3_misses", host.group)):
                series.set(minute, "memstall_signal_info",
                           host.labels | {"signal": signal, "group": group}, 1)
        for workload in workloads:
            workload.advance(minute)
            workload.scrape(series, minute)
    return [workload.regression for workload in workloads if workload.regression]
