"""How a made-up workload's load and misses move when nothing is wrong.

The ranges are those of Google's 2011 cluster trace and of FAU's Emmy: see docs/alerts.md.
All are natural logarithms, and standard deviations unless they are called a swing.
"""
import math
import random
from collections import defaultdict

# Of misses per instruction over five minutes: the least, the median and the most of nine jobs.
NOISE = (0.03, 0.07, 0.63)
# The share of the noise's variance that lasts. It gives up to 0.6 of correlation between one five
# minutes and the next, as in the most persistent jobs; other jobs have none.
LASTING_SHARE, LASTING_MINUTES = (0, 0.8), 12
# What the load does not explain: up to 10% either way each day, and a slower wander.
OWN_SWING, WANDER, WANDER_MINUTES = (0, 0.1), (0.01, 0.03), 240
# What it does: up to the 25% of the large job, whose slope is -0.8. Most slopes are negative.
LINKED_SWING, MAX_SLOPE, NEGATIVE_SHARE = (0, 0.25), 0.8, 0.75
LOAD_SWING, LOAD_NOISE = (0.15, 0.8), (0.04, 0.12)
# Twice a day the load steps to between these multiples, for 15 minutes to three hours.
LOAD_STEP = (0.25, 2)


def chance_a_day(rng: random.Random, times: float) -> bool:
    return rng.random() < times / 1440


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


class Wander:
    """Noise that forgets its past in about `minutes`."""

    def __init__(self, rng: random.Random, deviation: float, minutes: float) -> None:
        self.rng, self.memory = rng, math.exp(-1 / minutes)
        self.step = deviation * math.sqrt(1 - self.memory**2)
        self.value = rng.gauss(0, deviation)

    def next(self) -> float:
        self.value = self.memory * self.value + self.rng.gauss(0, self.step)
        return self.value


class Temperament:
    def __init__(self, rng: random.Random, is_steady: bool) -> None:
        self.rng = rng
        self.mean_mpki, self.mean_cores = log_uniform(rng, 0.3, 20), log_uniform(rng, 0.6, 8)
        self.noise = log_uniform(rng, *(NOISE[:2] if is_steady else NOISE[1:]))
        share = rng.uniform(*LASTING_SHARE)
        # A mean over five minutes divides the first by the root of 5, and the second by 1.07.
        self.minute_noise = self.noise * math.sqrt(5 * (1 - share))
        self.lasting: dict[int, Wander] = defaultdict(
            lambda: Wander(rng, 1.07 * self.noise * math.sqrt(share), LASTING_MINUTES))
        self.wander = Wander(rng, rng.uniform(*WANDER), WANDER_MINUTES)
        self.load_noise = Wander(rng, rng.uniform(*LOAD_NOISE), LASTING_MINUTES)
        self.own_swing, self.load_swing = rng.uniform(*OWN_SWING), rng.uniform(*LOAD_SWING)
        self.own_phase, self.load_phase = rng.uniform(0, math.tau), rng.uniform(0, math.tau)
        self.slope = (min(rng.uniform(*LINKED_SWING) / self.load_swing, MAX_SLOPE)
                      * (-1 if rng.random() < NEGATIVE_SHARE else 1))
        self.step, self.step_ends = 0.0, 0
        self.cores = self.level = 0.0

    def advance(self, minute: int) -> None:
        if chance_a_day(self.rng, 2):
            self.step = math.log(self.rng.uniform(*LOAD_STEP))
            self.step_ends = minute + self.rng.randint(15, 180)
        angle = math.tau * minute / 1440
        load = (self.load_swing * math.sin(angle + self.load_phase) + self.load_noise.next()
                + self.step * (minute < self.step_ends))
        self.cores = self.mean_cores * math.exp(load)
        self.level = (self.slope * load + self.own_swing * math.sin(angle + self.own_phase)
                      + self.wander.next())

    def mpki(self, replica: int) -> float:
        """This minute's. Replicas share the level, and each has its own noise."""
        noise = self.lasting[replica].next() + self.rng.gauss(0, self.minute_noise)
        return self.mean_mpki * math.exp(self.level + noise)
