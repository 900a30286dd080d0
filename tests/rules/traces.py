"""Scores MemstallCacheMissRegression on production traces, untouched and with rises put in.

The traces are not part of this project. Each is a CSV file of series,seconds,cpu,cpi,mpki.
"""
import argparse
import csv
import lzma
import random
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from firings import DEADLINE, HISTORY, Firing, announce, export, firings, promtool

FOLDER = Path(__file__).resolve().parents[3] / "shared/reference/traces"
GOOGLE_CORES = 32  # its `cpu` is a share of the largest machine
MIN_CORES = 0.05
# A copy with a rise starts this many minutes before it at most. The medians reach back 32 hours.
MAX_HISTORY = 36 * 60
TARGETS = {1.5: 0.7, 2.0: 0.8}  # the share that must be found, of rises by each factor


@dataclass
class Trace:
    job: str
    node: str
    minutes: dict[int, tuple[float, float, float]]  # cores, CPI and MPKI

    @property
    def length(self) -> int:
        return max(self.minutes) + 1

    def play(self, series: promtool.Series, workload: str, span: range,
             rise: tuple[int, float] = (0, 1)) -> None:
        host = {"job": "memstall", "instance": self.node, "microarch": "generic"}
        labels = host | {"workload": workload, "cgroup": "/" + workload}
        for minute in filter(self.minutes.__contains__, span):
            cores, cpi, mpki = self.minutes[minute]
            announce(series, minute - span.start, host)
            export(series, minute - span.start, labels, 60 * cores,
                   mpki * (rise[1] if minute > rise[0] else 1), cpi)


def read(path: Path, cores: float, minutes_a_row: int) -> list[Trace]:
    traces: dict[str, Trace] = {}
    starts: dict[str, float] = {}
    with lzma.open(path, "rt") as file:
        for row in csv.DictReader(file):
            name, seconds = row["series"], float(row["seconds"])
            job, _, node = name.partition("-")
            trace = traces.setdefault(name, Trace(job, node, {}))
            first = round((seconds - starts.setdefault(name, seconds)) / 60)
            values = cores * float(row["cpu"]), float(row["cpi"]), float(row["mpki"])
            trace.minutes |= dict.fromkeys(range(first, first + minutes_a_row), values)
    return list(traces.values())


def google(folder: Path) -> list[Trace]:
    return [trace for path in sorted(folder.glob("google*.csv.xz"))
            for trace in read(path, GOOGLE_CORES, 5)]


def emmy(folder: Path) -> list[Trace]:
    """A row now and then stands for two minutes."""
    return read(folder / "fau-emmy-two-hpc-jobs.csv.xz", 1, 2)


def untouched(work: Path, traces: list[Trace]) -> list[Firing]:
    series = promtool.Series()
    for trace in traces:
        trace.play(series, trace.job, range(trace.length))
    return firings(work, series, max(trace.length for trace in traces))


def delays(work: Path, traces: list[Trace], count: int,
           seed: int) -> dict[tuple[str, float], list[float]]:
    """Minutes to the alert, by job and factor. Each rise gets its own copy of the trace."""
    rng, series, rises = random.Random(seed), promtool.Series(), []
    for factor in TARGETS:
        for number in range(count):
            trace = traces[number % len(traces)]
            onset = rng.randrange(HISTORY, trace.length - DEADLINE)
            span = range(max(onset - MAX_HISTORY, 0), onset + DEADLINE + 1)
            name = f"copy{len(rises)}"
            trace.play(series, name, span, (onset, factor))
            rises.append((name, trace.job, factor, onset - span.start))
    fired = firings(work, series, max(onset for *_, onset in rises) + DEADLINE)
    result: dict[tuple[str, float], list[float]] = {}
    for name, job, factor, onset in rises:
        result.setdefault((job, factor), []).append(min(
            (each.first - onset for each in fired if each.workload == name and each.first > onset),
            default=float("inf")))
    return result


def is_busy(trace: Trace) -> bool:
    return statistics.median(cores for cores, _, _ in trace.minutes.values()) > MIN_CORES


def report_untouched(work: Path, name: str, traces: list[Trace], allowed: int) -> bool:
    fired = untouched(work, traces)
    print(f"{name}, untouched: {len(fired)} alerts in "
          f"{sum(len(trace.minutes) for trace in traces) / 1440:.1f} replica-days",
          *fired, sep="\n  ", flush=True)
    return len(fired) <= allowed


def report_rises(results: dict[tuple[str, float], list[float]]) -> bool:
    def row(job: str, factor: float, each: list[float]) -> float:
        found = [delay for delay in each if delay <= DEADLINE]
        median = f", after {statistics.median(found):.0f} min" if found else ""
        print(f"  {job:16}x{factor}{len(found):5} of {len(each):3}{median}")
        return len(found) / len(each)
    print(f"Google, rises found in {DEADLINE} minutes")
    for (job, factor), each in results.items():
        row(job, factor, each)
    return all([row("all", factor, [delay for key, each in results.items() if key[1] == factor
                                    for delay in each]) >= target
                for factor, target in TARGETS.items()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=Path, default=FOLDER, help="their folder")
    parser.add_argument("--rises", type=int, default=200, help="of each size")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    jobs = google(options.traces)
    if not jobs:
        parser.error(f"{options.traces} has no google*.csv.xz; name the folder with --traces")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        return not all([
            report_untouched(work, "Google", jobs, 1),
            report_untouched(work, "Emmy", emmy(options.traces), 0),
            report_rises(delays(work, list(filter(is_busy, jobs)), options.rises, options.seed))])


if __name__ == "__main__":
    sys.exit(main())
