# The ratios of signals. The recording rules, the planner, `memstall top` and the status page all
# read this file. After a change, run `make deploy-files` and rebuild.
#
# A key names a ratio, as in workload:memstall_NAME:ratio_rate5m. One that ends in _share is shown
# as a percentage. Only `title`, `numerator` and one of `denominator` and `rest` are required.
#
#   title        For rules, alerts, panels and the status page's marks.
#   help         How to read it, for panels.
#   numerator    A built-in signal.
#   denominator  Another one.
#   rest         The same, where the denominator is the sum of the numerator and this.
#   scope        That of both signals: cpu (the default, also for cgroups), socket or cache.
#   scale        A factor, such as 1000.
#   rules        false for no recording rule.
#   top          The `title` of a column in `memstall top`, and its `rank`. A narrow terminal shows
#                the lowest ranks; columns without one come last.
#   page         The title of a column on the status page.
#   stands_in_for
#                A signal. Where a host lacks the ratio that has it as its numerator, this ratio
#                takes that one's place in the live `top`. The status page shows it only there.
#   mark         `top` and the status page mark a rise in this ratio, if it is at least this large.
#   together     Puts both signals into one group, so that they count at the same time. Where not
#                all pairs fit, earlier entries win. `preferred` gives up silently. `essential` may
#                take the counter that `max_counters: auto` leaves free, and a signal says so if it
#                still has to count apart.
#   minimal      Offers the signals to the `minimal` profile, which tries the lowest ranks first.

ipc:
  title: Instructions per cycle
  help: Falls when the work waits more, whatever for.
  numerator: instructions
  denominator: cycles
  top: {title: IPC, rank: 10}
  page: Instructions per cycle

l1d_mpki:
  title: L1D misses per thousand instructions
  help: Most of these hit in L2, and cost little.
  numerator: l1d_misses
  denominator: instructions
  scale: 1000
  top: {title: L1_MPKI, rank: 50}
  page: L1D misses per 1,000 instructions
  stands_in_for: l2_misses
  mark: 0.5
  minimal: 60

l2_mpki:
  title: L2 misses per thousand instructions
  help: These go on to the shared cache.
  numerator: l2_misses
  denominator: instructions
  scale: 1000
  top: {title: L2_MPKI, rank: 40}
  page: L2 misses per 1,000 instructions
  stands_in_for: l3_misses
  mark: 0.1
  minimal: 50

l3_mpki:
  title: L3 misses per thousand instructions
  help: These wait for DRAM or another socket.
  numerator: l3_misses
  denominator: instructions
  scale: 1000
  top: {title: L3_MPKI, rank: 30}
  page: L3 misses per 1,000 instructions
  mark: 0.02
  minimal: 10

dtlb_mpki:
  title: DTLB misses per thousand instructions
  help: Each is a page walk. Huge pages lower it.
  numerator: dtlb_misses
  denominator: instructions
  scale: 1000
  top: {title: TLB_MPKI, rank: 60}
  page: DTLB misses per 1,000 instructions
  mark: 0.02
  minimal: 40

dispatch_stall_share:
  title: Dispatch stall share
  help: Cycles in which the back end took no work, for any reason.
  numerator: dispatch_stall_cycles
  denominator: dispatch_cycles
  top: {title: DISP_STALL%, rank: 80}
  page: Cycles stalled at dispatch
  stands_in_for: memory_stall_cycles
  mark: 0.02
  together: essential
  minimal: 30

memory_stall_share:
  title: Memory stall share
  help: Cycles stalled waiting on a cache or on memory.
  numerator: memory_stall_cycles
  denominator: cycles
  top: {title: MEM_STALL%, rank: 20}
  page: Cycles stalled on memory
  mark: 0.02
  minimal: 20

remote_dram_share:
  title: Remote DRAM share
  help: Of the loads served by DRAM, those served by another NUMA node.
  numerator: l3_remote_dram_loads
  rest: l3_local_dram_loads
  top: {title: REMOTE%, rank: 70}
  mark: 0.05
  together: essential
  minimal: 70

memory_parallelism:
  title: Memory-level parallelism
  help: Misses outstanding, while there is one. Near 1 means pointer chasing.
  numerator: fill_buffer_occupancy_cycles
  denominator: fill_buffer_busy_cycles
  top: {title: MLP, rank: 90}
  together: essential

miss_latency_cycles:
  title: Mean L1D miss latency, in cycles
  help: "Fill-buffer occupancy over misses. Read its trend: prefetches can inflate it."
  numerator: fill_buffer_occupancy_cycles
  denominator: l1d_misses

fill_buffer_full_share:
  title: Fill-buffer-full share
  help: Cycles in which a miss found no free fill buffer.
  numerator: fill_buffer_full_cycles
  denominator: cycles
  top: {title: FB_FULL%, rank: 100}

remote_request_share:
  title: Remote share of memory requests
  help: As the socket's home agents or northbridge see them.
  numerator: dram_remote_requests
  rest: dram_local_requests
  scope: socket
  top: {title: REMOTE%, rank: 110}

shared_l3_miss_share:
  title: Shared L3 miss share
  help: Of all lookups in one L3 cache, by all its cores.
  numerator: shared_l3_misses
  denominator: shared_l3_accesses
  scope: cache
  top: {title: MISS%, rank: 120}
  page: Lookups that miss

# Users take these in their own queries, so the planner keeps their signals together.

l3_miss_share:
  title: L3 miss share
  numerator: l3_misses
  denominator: l3_accesses
  rules: false
  together: essential

l1d_miss_share:
  title: L1D miss share
  numerator: l1d_misses
  denominator: l1d_accesses
  rules: false
  together: essential

dtlb_l2_miss_share:
  title: Second-level DTLB miss share
  numerator: dtlb_misses
  rest: dtlb_l2_hits
  rules: false
  together: essential

remote_cache_share:
  title: Share of remote loads served by a cache
  numerator: l3_remote_cache_loads
  rest: l3_remote_dram_loads
  rules: false
  together: preferred
