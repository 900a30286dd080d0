"""Compares what the daemon serves for a cgroup with what `perf stat` counts for the same command.

perf counts one signal at a time, by its raw events, while no daemon runs. The daemon then counts
them all at once under its default plan. The guest has no Python, so this module only names the
commands and judges what they leave; its callers run them."""
import pytest

# Operations for tests/programs/verify_workload: enough that the groups rotate many times. An
# emulator needs fewer.
OPERATIONS = {"counted_loop": 1 << 31, "dram_chase": 1 << 25, "large_tlb_sweep": 1 << 28,
              "page_touches": 1 << 17, "ping_pong": 1 << 15}
# A signal's workload, and how far two honest runs of it may differ. Any other signal counts misses
# or, by its name, cycles, and is compared on dram_chase.
CASES = {
    "instructions": ("counted_loop", 0.02),
    "cycles": ("counted_loop", 0.25),
    "dispatch_cycles": ("counted_loop", 0.25),
    "dtlb_misses": ("large_tlb_sweep", 0.15),
    "page_faults": ("page_touches", 0.02),
    "context_switches": ("ping_pong", 0.05),
}
# Below so many for each operation, a count is noise: remote DRAM's, say, in a local chase.
NOISE = 0.02


def case(name):
    if name == "major_page_faults":  # no workload has any, but minor ones must not pass for them
        return CASES["page_faults"]
    return CASES.get(name, ("dram_chase", 0.25 if name.endswith("cycles") else 0.15))


def default_signals(pmu):
    """From one of the `pmus` of `memstall events --json`: those that the daemon would count."""
    return {signal["name"]: signal for signal in pmu["signals"]
            if signal["configured"] and signal["scope"] == "cpu" and signal["status"] == "counting"}


def workload_command(workload, operations=OPERATIONS):
    return ["verify_workload", workload, str(operations[workload])]


def perf_command(signal, core_pmu, output, operations=OPERATIONS):
    """The events are one group, so that perf counts all of them or none."""
    events = [f"{signal['pmu'] or core_pmu}/config={event['config']},config1={event['config1']},"
              f"name=event{i}/" for i, event in enumerate(signal["events"])]
    return ["perf", "stat", "-x", ";", "-o", str(output), "-e", "{" + ",".join(events) + "}", "--",
            *workload_command(case(signal["name"])[0], operations)]


def perf_count(signal, output):
    """A row is value;unit;event;running time;running percentage, as in perf-stat(1)."""
    rows = {row[2]: row for row in (line.split(";") for line in output.splitlines()) if row[2:]}
    total = 0
    for i, event in enumerate(signal["events"]):
        value, _, _, _, running, *_ = rows[f"event{i}"]
        assert float(running) == 100 and value.isdigit(), f"perf did not count it all:\n{output}"
        total += int(value) * event["factor"]
    return total


def assert_agrees(signal, perf_output, scrape, cgroup, operations=OPERATIONS):
    """`cgroup` ran the signal's workload once, and nothing else."""
    name = signal["name"]
    workload, tolerance = case(name)
    theirs, noise = perf_count(signal, perf_output), NOISE * operations[workload]
    series = scrape.select(f"memstall_cgroup_{name}_total", cgroup=cgroup)
    ours = sum(sample.value for sample in series)
    print(f"{name} on {workload}: perf stat {theirs:.0f}, memstall {ours if series else 'nothing'}")
    if theirs > noise:
        assert ours == pytest.approx(theirs, rel=tolerance), name
    else:
        # Two counters that are both dead would agree too.
        assert name not in CASES, f"perf stat counts next to no {name}"
        assert ours <= 2 * noise, name
