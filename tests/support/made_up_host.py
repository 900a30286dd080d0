"""Series like a daemon's, with known ratios, as input for the rules."""
import promtool

FIRING = 'ALERTS{alertstate="firing"}'
# Events for each second of CPU time.
RATES = {
    "cycles": 2e9, "instructions": 3e9, "l1d_misses": 6e7, "l2_misses": 3e7, "l3_misses": 1.5e7,
    "dtlb_misses": 3e6, "dispatch_stall_cycles": 6e8, "dispatch_cycles": 1.5e9,
    "memory_stall_cycles": 6e8, "l3_local_dram_loads": 9e6, "l3_remote_dram_loads": 3e6,
    "fill_buffer_occupancy_cycles": 2.4e9, "fill_buffer_busy_cycles": 8e8,
    "fill_buffer_full_cycles": 1e8, "page_faults": 500, "context_switches": 2000,
}
RATIOS = {
    "ipc": 1.5, "l1d_mpki": 20, "l2_mpki": 10, "l3_mpki": 5, "dtlb_mpki": 1,
    "dispatch_stall_share": 0.4, "memory_stall_share": 0.3, "remote_dram_share": 0.25,
    "memory_parallelism": 3, "miss_latency_cycles": 40, "fill_buffer_full_share": 0.05,
}
SHARED_RATES = {
    "socket": {"dram_read_bytes": 8e9, "dram_write_bytes": 2e9, "dram_local_requests": 9e6,
               "dram_remote_requests": 1e6},
    "cache": {"shared_l3_accesses": 5e7, "shared_l3_misses": 1e7},
}


class Fleet(promtool.Series):
    """Cycles and instructions have one group, and all other signals share a second."""

    def count(self, step, scope, labels, seconds, rates, coverage=0.3, instance="a",
              microarch="skylakex", group="l1d_misses"):
        """Adds `seconds` at `rates`. A rate of None is a signal that is withdrawn."""
        host = {"job": "node", "cluster": "east", "instance": instance}
        core = host | {"microarch": microarch}
        labels = (core if scope in ("cpu", "cgroup") else host) | labels
        time = "cpu" if scope == "cgroup" else "enabled"
        self.add(step, f"memstall_{scope}_{time}_seconds_total", labels, seconds)
        for name, share in (("cycles", 1), (group, coverage)):
            self.add(step, f"memstall_{scope}_counted_seconds_total", labels | {"group": name},
                     seconds * share)
        for signal, rate in rates.items():
            own = "cycles" if signal in ("cycles", "instructions") else group
            self.set(step, "memstall_signal_info", core | {"signal": signal, "group": own}, 1)
            if rate is not None:
                self.add(step, f"memstall_{scope}_{signal}_total", labels, round(rate * seconds))

    def run(self, step, workload, rates=RATES, seconds=60, path="", pod=None, **settings):
        labels = {"workload": workload, "cgroup": f"/{workload}/{pod or path}"}
        self.count(step, "cgroup", labels | ({"namespace": "shop", "pod": pod} if pod else {}),
                   seconds, rates, **settings)


def expect(expression, minute, *rows):
    """A check that the query gives these (labels, value) rows, to six decimal places."""
    return {"expr": f"round(1e6 * ({expression}))", "eval_time": f"{minute}m",
            "exp_samples": [{"labels": "{" + labels + "}", "value": round(1e6 * value)}
                            for labels, value in rows]}


def ever_fired(minutes, by, *labels):
    return expect(f"group by ({by}) (present_over_time({FIRING}[{minutes}m]))", minutes,
                  *((text, 1) for text in labels))


def check(folder, groups, series, queries=(), alerts=(), interval="1m"):
    result = promtool.run(folder, groups, series, {"promql_expr_test": list(queries),
                                                   "alert_rule_test": list(alerts)}, interval)
    assert result.returncode == 0, result.stdout
