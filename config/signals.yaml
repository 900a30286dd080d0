# The built-in signals: the names that users ask for, whatever their CPU. The catalog says which
# events count each. The build turns a name such as l3_misses into the constant SIGNAL_L3_MISSES.
#
#   help     For the metric's HELP line. It holds no quotes, and stays on one line.
#   scope    What a count belongs to: cpu (the default, also for cgroups), socket or cache.
#            Reports list the signals in this file's order, so keep those of one scope together.
#   default  true if the profile `default` has it. `full` has every signal.

cycles:
  help: Core cycles while not halted.
  default: true

instructions:
  help: Instructions retired.
  default: true

loads:
  help: Loads from memory or a cache.

stores:
  help: Stores to memory or a cache.

l1d_accesses:
  help: Accesses to the level 1 data cache.

l1d_misses:
  help: Misses in the level 1 data cache.
  default: true

l1i_misses:
  help: Misses in the level 1 instruction cache.

l2_misses:
  help: Data misses in the level 2 cache.
  default: true

l2_fills:
  help: Lines brought into the level 2 cache, prefetches included.
  default: true

l3_accesses:
  help: Loads that reached the level 3 cache.

l3_misses:
  help: Loads that missed the level 3 cache.
  default: true

dtlb_l2_hits:
  help: Data accesses that missed the first TLB and hit the second.

dtlb_misses:
  help: Data accesses that missed every TLB and caused a page walk.
  default: true

dtlb_walk_cycles:
  help: Cycles with a page walk for data under way.

itlb_misses:
  help: Instruction fetches that caused a page walk.

dispatch_stall_cycles:
  help: Cycles in which the back end could not accept work.
  default: true

dispatch_cycles:
  help: The cycles that dispatch stalls are a share of.
  default: true

memory_stall_cycles:
  help: Cycles stalled waiting on the memory hierarchy.
  default: true

l1d_miss_stall_cycles:
  help: Cycles stalled with a level 1 data miss outstanding.

l2_miss_stall_cycles:
  help: Cycles stalled with a level 2 miss outstanding.

l3_miss_stall_cycles:
  help: Cycles stalled with a level 3 miss outstanding.

l3_local_dram_loads:
  help: Level 3 misses served by local DRAM.
  default: true

l3_remote_dram_loads:
  help: Level 3 misses served by remote DRAM.
  default: true

l3_remote_cache_loads:
  help: Level 3 misses served by a remote cache.

fill_buffer_occupancy_cycles:
  help: Fill buffers in use, summed over cycles.

fill_buffer_busy_cycles:
  help: Cycles with at least one fill buffer in use.

fill_buffer_full_cycles:
  help: Cycles in which a request found no free fill buffer.

page_faults:
  help: Page faults, minor and major.
  default: true

major_page_faults:
  help: Page faults that needed I/O.
  default: true

context_switches:
  help: Context switches.
  default: true

migrations:
  help: Moves of a task to another CPU.

dram_read_bytes:
  help: Bytes read from the socket's DRAM.
  scope: socket
  default: true

dram_write_bytes:
  help: Bytes written to the socket's DRAM.
  scope: socket
  default: true

dram_bytes:
  help: Bytes read from and written to the socket's DRAM.
  scope: socket
  default: true

dram_local_requests:
  help: Memory requests that stayed on their own node.
  scope: socket

dram_remote_requests:
  help: Memory requests sent to another node.
  scope: socket

shared_l3_accesses:
  help: Lookups in a shared level 3 cache, by all its cores.
  scope: cache
  default: true

shared_l3_misses:
  help: Misses in a shared level 3 cache, by all its cores.
  scope: cache
  default: true
