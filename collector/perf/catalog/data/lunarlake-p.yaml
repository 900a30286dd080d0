title: Intel Lunar Lake, P-core
products: [Lunar Lake]
based_on: meteorlake-p
cpus:
  cpu_core:
    - "GenuineIntel-6-BD-?"
example_id: "GenuineIntel-6-BD-1"
general_counters_smt: 10
general_counters_no_smt: 10
watchdog_fixed_counter: 1

# Linux's intel_lnc_event_constraints, in arch/x86/events/intel/core.c. Its exception for 0x87d0
# is left out, which errs on the safe side.
linux_constraints:
  - {codes: 0x20, counters: 0-3}
  - {codes: 0x2a-0x2b, umask: 0x1, counters: 0-3}
  - {codes: 0x48, umask: 0x1, counters: 2}
  - {codes: 0x75, umask: 0x1, counters: 2}
  - {codes: 0xa3, umask: 0x8, counters: 2}
  - {codes: 0xa3, umask: 0xc, counters: 2}
  - {codes: 0xa4, umask: 0x4, counters: 0}
  - {codes: 0xa4, umask: 0x8, counters: 0}
  - {codes: 0xa4, umask: 0x10, counters: 3}
  - {codes: 0xb1, umask: 0x1, counters: 3}
  - {codes: 0xcd, umask: 0x1, counters: 2-9}
  - {codes: 0xcd, umask: 0x2, counters: 0-1}
  - {codes: 0xd0-0xdf, counters: 0-3}
  - {codes: 0xe0, umask: 0x0, counters: 0-3}

signals:
  l1i_misses:
    events:
      - {name: L2_RQSTS.ALL_CODE_RD, config: 0xe424}
  l2_fills:
    events:
      - {name: L2_LINES_IN.ALL, config: 0x1f25}
  dtlb_l2_hits:
    events:
      - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x30000002012}
      - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x30000002013}
  dtlb_misses:
    events:
      - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe12}
      - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe13}
  dtlb_walk_cycles:
    events:
      - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001012}
      - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001013}
  itlb_misses:
    events:
      - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe11}
  dispatch_stall_cycles:
    events:
      - {name: TOPDOWN.BACKEND_BOUND_SLOTS, config: 0x2a4, factor: 1/8}
    note: Issue slots lost for want of a back-end resource, over the pipeline width of 8.
  dispatch_cycles:
    events:
      - {name: TOPDOWN.SLOTS_P, config: 0x1a4, factor: 1/8}
    note: All issue slots over the pipeline width of 8.
  l1d_miss_stall_cycles:
    events:
      - {name: MEMORY_STALLS.L2, config: 0x246}
      - {name: MEMORY_STALLS.L3, config: 0x446}
      - {name: MEMORY_STALLS.MEM, config: 0x846}
  l2_miss_stall_cycles:
    events:
      - {name: MEMORY_STALLS.L3, config: 0x446}
      - {name: MEMORY_STALLS.MEM, config: 0x846}
  l3_miss_stall_cycles:
    events:
      - {name: MEMORY_STALLS.MEM, config: 0x846}
  l3_local_dram_loads:
    fidelity: approximate
    events:
      - {name: MEM_LOAD_RETIRED.L3_MISS, config: 0x20d1, counters: 0-3}
    note: >-
      Every retired load that missed L3, since there is one socket and no event names the source.
      Hits in the memory-side cache are included.
  fill_buffer_occupancy_cycles:
    events:
      - {name: L1D_PENDING.LOAD, config: 0x148, counters: 2}
    note: >-
      Fill buffers that a demand load waits for, added up each cycle. It needs the same counter as
      fill_buffer_busy_cycles, so the two are never counted together.
  fill_buffer_busy_cycles:
    events:
      - {name: L1D_PENDING.LOAD_CYCLES, config: 0x1000148, counters: 2}
  fill_buffer_full_cycles:
    events:
      - {name: L1D_MISS.FB_FULL, config: 0x249}

presets:
  PAPI_L2_DCR:
    events:
      - {name: L2_RQSTS.ALL_DEMAND_DATA_RD, config: 0xe124}
  PAPI_L2_ICM:
    events:
      - {name: L2_RQSTS.CODE_RD_MISS, config: 0x2424}
  PAPI_LST_INS:
    fidelity: approximate
    events:
      - {name: MEM_INST_RETIRED.ANY, config: 0x87d0}
    note: Retired instructions that load, store or prefetch.
  PAPI_MEM_WCY:
    fidelity: approximate
    events:
      - {name: EXE_ACTIVITY.BOUND_ON_STORES, config: 0x20040a6}
    note: Cycles with the store buffer full, unless a load stalled execution too.
