title: Intel Core 2
products: [Core 2]
successor: haswell
cpus:
  cpu:
    - "GenuineIntel-6-F-?"
    - "GenuineIntel-6-16-?"
    - "GenuineIntel-6-17-?"
    - "GenuineIntel-6-1D-?"
example_id: "GenuineIntel-6-17-A"
libpfm_pmu: core
general_counters_smt: 2
general_counters_no_smt: 2
watchdog_fixed_counter: 1

# Linux's intel_core2_event_constraints, in arch/x86/events/intel/core.c.
linux_constraints:
  - {codes: 0x10, counters: 0}
  - {codes: 0x11-0x13, counters: 1}
  - {codes: 0x14, counters: 0}
  - {codes: 0x18, counters: 0}
  - {codes: 0x19, counters: 1}
  - {codes: 0xa1, counters: 0}
  - {codes: 0xc9, counters: 0}
  - {codes: 0xcb, counters: 0}

signals:
  cycles:
    fidelity: direct
    events:
      - {name: UNHALTED_CORE_CYCLES, config: 0x3c, fixed_counter: 1}
    note: >-
      Core clock cycles while the CPU is not halted. Stalled cycles count, and the rate follows the
      clock frequency.
  instructions:
    fidelity: direct
    events:
      - {name: INSTRUCTIONS_RETIRED, config: 0xc0, fixed_counter: 0}
    note: Instructions retired; those on a mispredicted path do not count.
  loads:
    fidelity: direct
    events:
      - {name: INST_RETIRED.LOADS, config: 0x1c0}
    note: Retired instructions that contain a load.
  stores:
    fidelity: direct
    events:
      - {name: INST_RETIRED.STORES, config: 0x2c0}
    note: Retired instructions that contain a store.
  l1d_accesses:
    fidelity: direct
    events:
      - {name: L1D_ALL_REF, config: 0x143}
    note: Loads and stores that reached the L1 data cache, speculative and uncacheable ones too.
  l1d_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_RETIRED.L1D_LINE_MISS, config: 0x2cb, counters: 0}
    note: >-
      Retired loads that missed L1 and started a line fill. Later loads of a line that is on its way
      do not count.
  l1i_misses:
    fidelity: direct
    events:
      - {name: L1I_MISSES, config: 0x81}
    note: Instruction fetches that missed L1, speculative ones too.
  l2_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_RETIRED.L2_LINE_MISS, config: 0x8cb, counters: 0}
    note: >-
      Retired loads that missed L2 and went to the bus. It needs the same counter as l1d_misses, so
      the two are never counted together.
  l2_fills:
    fidelity: direct
    events:
      - {name: L2_LINES_IN.SELF.ANY, config: 0x7024}
    note: Lines that this core brought into the L2, which it shares; prefetches included.
  l3_accesses:
    fidelity: unsupported
    note: >-
      The core has no L3 events: what Intel and Linux call its last-level cache is L2. Use
      l2_misses.
  l3_misses:
    fidelity: unsupported
    note: >-
      The core has no L3 events: what Intel and Linux call its last-level cache is L2. Use
      l2_misses.
  dtlb_l2_hits:
    fidelity: unsupported
    note: Only loads have a small first TLB, and hits behind it would be a difference of two events.
  dtlb_misses:
    fidelity: direct
    events:
      - {name: DTLB_MISSES.ANY, config: 0x108}
    note: Loads and stores that missed the data TLB, speculative ones too.
  dtlb_walk_cycles:
    fidelity: approximate
    events:
      - {name: PAGE_WALKS.CYCLES, config: 0x20c}
    note: Cycles spent in page walks. Walks for instruction fetches are included.
  itlb_misses:
    fidelity: direct
    events:
      - {name: ITLB.MISSES, config: 0x1282}
    note: Instruction fetches that missed the instruction TLB, on pages of any size; speculative.
  dispatch_stall_cycles:
    fidelity: approximate
    events:
      - {name: RESOURCE_STALLS.ANY, config: 0x1fdc}
    note: >-
      Cycles in which a full buffer or scheduler held up allocation. Recovery from mispredicted
      branches is included.
  dispatch_cycles:
    fidelity: direct
    events:
      - {name: UNHALTED_CORE_CYCLES, config: 0x3c, fixed_counter: 1}
    note: The same count as cycles, since this core counts its stalls in cycles.
  memory_stall_cycles:
    fidelity: unsupported
    note: >-
      No event ties a stall to memory. fill_buffer_busy_cycles is an upper bound for cache misses;
      the custom event cpu/event=0xdc,umask=0x04/ counts only the cycles with the load or store
      buffer full.
  l1d_miss_stall_cycles:
    fidelity: unsupported
    note: >-
      No event ties a stall to a cache level. fill_buffer_busy_cycles counts the cycles with an L1
      miss outstanding, stalled or not.
  l2_miss_stall_cycles:
    fidelity: unsupported
    note: >-
      No event ties a stall to a cache level. fill_buffer_busy_cycles counts the cycles with an L1
      miss outstanding, stalled or not.
  l3_miss_stall_cycles:
    fidelity: unsupported
    note: >-
      The core has no L3 events: what Intel and Linux call its last-level cache is L2. Use
      l2_misses.
  l3_local_dram_loads:
    fidelity: unsupported
    note: >-
      The core has no L3 events: what Intel and Linux call its last-level cache is L2. Use
      l2_misses.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: >-
      The core has no L3 events: what Intel and Linux call its last-level cache is L2. Use
      l2_misses.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: >-
      The core has no L3 events: what Intel and Linux call its last-level cache is L2. Use
      l2_misses.
  fill_buffer_occupancy_cycles:
    fidelity: approximate
    events:
      - {name: L1D_PEND_MISS, config: 0x48}
    note: Outstanding L1 data misses, added up each cycle. It is not limited to demand loads.
  fill_buffer_busy_cycles:
    fidelity: approximate
    events:
      - {name: "L1D_PEND_MISS:cmask=1", config: 0x1000048}
    note: Cycles with at least one L1 data miss outstanding. It is not limited to demand loads.
  fill_buffer_full_cycles:
    fidelity: unsupported
    note: No event tells a full set of fill buffers from other reasons to block a load.
  dram_read_bytes:
    fidelity: unsupported
    note: The memory controller is in the chipset, for which Linux has no PMU.
  dram_write_bytes:
    fidelity: unsupported
    note: The memory controller is in the chipset, for which Linux has no PMU.
  dram_bytes:
    sum_of: [dram_read_bytes, dram_write_bytes]
  dram_local_requests:
    fidelity: unsupported
    note: The memory controller is in the chipset, for which Linux has no PMU.
  dram_remote_requests:
    fidelity: unsupported
    note: The memory controller is in the chipset, for which Linux has no PMU.
  shared_l3_accesses:
    fidelity: unsupported
    note: Linux has no PMU for an L3 cache on this CPU. Use l2_misses.
  shared_l3_misses:
    fidelity: unsupported
    note: Linux has no PMU for an L3 cache on this CPU. Use l2_misses.

presets:
  PAPI_BR_INS:
    fidelity: direct
    events:
      - {name: BRANCH_INSTRUCTIONS_RETIRED, config: 0xc4}
    note: Branches retired.
  PAPI_BR_MSP:
    fidelity: direct
    events:
      - {name: MISPREDICTED_BRANCH_RETIRED, config: 0xc5}
    note: Retired branches that were mispredicted.
  PAPI_L1_ICA:
    fidelity: direct
    events:
      - {name: L1I_READS, config: 0x80}
    note: Instruction fetches, speculative ones too.
