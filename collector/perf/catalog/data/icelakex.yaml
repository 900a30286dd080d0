title: Intel Ice Lake-SP
products: [Ice Lake-SP]
server: true
based_on: cascadelakex
successor: sapphirerapids
cpus:
  cpu:
    - "GenuineIntel-6-6A-?"
    - "GenuineIntel-6-6C-?"
example_id: "GenuineIntel-6-6A-6"
libpfm_pmu: icx
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

# Linux's intel_icl_event_constraints, in arch/x86/events/intel/core.c.
linux_constraints:
  - {codes: 0x03-0x0a, counters: 0-3}
  - {codes: 0x1f-0x28, counters: 0-3}
  - {codes: 0x32, counters: 0-3}
  - {codes: 0x48-0x56, counters: 0-3}
  - {codes: 0x60-0x8b, counters: 0-3}
  - {codes: 0xa3, umask: 0x4, counters: 0-7}
  - {codes: 0xa3, umask: 0x10, counters: 0-7}
  - {codes: 0xa3, umask: 0x14, counters: 0-7}
  - {codes: 0xa3, counters: 0-3}
  - {codes: 0xa8-0xb0, counters: 0-3}
  - {codes: 0xb7-0xbd, counters: 0-3}
  - {codes: 0xd0-0xe6, counters: 0-3}
  - {codes: 0xef-0xf4, counters: 0-3}

signals:
  instructions:
    note: Instructions retired; those on a mispredicted path do not count.
  l1i_misses:
    events:
      - {name: ICACHE_64B.IFTAG_MISS, config: 0x283, counters: 0-3}
  l2_fills:
    events:
      - {name: L2_LINES_IN.ALL, config: 0x1ff1, counters: 0-3}
  dtlb_l2_hits:
    events:
      - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x2008, counters: 0-3}
      - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x2049, counters: 0-3}
  dtlb_misses:
    events:
      - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe08, counters: 0-3}
      - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe49, counters: 0-3}
  dtlb_walk_cycles:
    events:
      - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001008, counters: 0-3}
      - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001049, counters: 0-3}
  itlb_misses:
    events:
      - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe85, counters: 0-3}
  dispatch_stall_cycles:
    events:
      - {name: TOPDOWN.BACKEND_BOUND_SLOTS, config: 0x2a4, factor: 1/5}
    note: >-
      Issue slots lost for want of a back-end resource, over the pipeline width of 5. Divide it by
      dispatch_cycles, never by cycles.
  dispatch_cycles:
    events:
      - {name: TOPDOWN.SLOTS_P, config: 0x1a4, factor: 1/5}
    note: >-
      This thread's issue slots over the pipeline width of 5. Busy SMT siblings share the slots, so
      it can be as little as half of cycles.
  memory_stall_cycles:
    events:
      - {name: CYCLE_ACTIVITY.STALLS_MEM_ANY, config: 0x140014a3}
  l1d_miss_stall_cycles:
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L1D_MISS, config: 0xc000ca3, counters: 0-3}
  l2_miss_stall_cycles:
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L2_MISS, config: 0x50005a3, counters: 0-3}
  l3_miss_stall_cycles:
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L3_MISS, config: 0x60006a3, counters: 0-3}
  fill_buffer_occupancy_cycles:
    events:
      - {name: L1D_PEND_MISS.PENDING, config: 0x148, counters: 0-3}
  fill_buffer_busy_cycles:
    events:
      - {name: L1D_PEND_MISS.PENDING_CYCLES, config: 0x1000148, counters: 0-3}
  fill_buffer_full_cycles:
    events:
      - {name: L1D_PEND_MISS.FB_FULL, config: 0x248, counters: 0-3}
    note: Cycles in which a demand request was held back because no fill buffer was free.
  dram_read_bytes:
    events:
      - {name: cas_count_read, terms: cas_count_read, config: 0xf04, scale: 64}
  dram_write_bytes:
    events:
      - {name: cas_count_write, terms: cas_count_write, config: 0x3004, scale: 64}
  shared_l3_accesses:
    fidelity: approximate
    pmu: uncore_cha
    module: intel_uncore
    pmu_counters: 4
    events:
      - {name: UNC_CHA_TOR_INSERTS.IA, terms: "event=0x35,umask=0xc001ff01",
         config: 0xc001ff00000135}
    note: >-
      Requests from the socket's cores to L3: loads, stores, code and prefetches, and also
      write-backs from L2.
  shared_l3_misses:
    fidelity: approximate
    pmu: uncore_cha
    module: intel_uncore
    pmu_counters: 4
    events:
      - {name: UNC_CHA_TOR_INSERTS.IA_MISS, terms: "event=0x35,umask=0xc001fe01",
         config: 0xc001fe00000135}
    note: >-
      Requests from the socket's cores that missed L3: loads, stores, code and prefetches, and also
      write-backs from L2.

presets:
  PAPI_BR_INS:
    note: Branches retired.
  PAPI_L2_DCR:
    events:
      - {name: L2_RQSTS.ALL_DEMAND_DATA_RD, config: 0xe124, counters: 0-3}
  PAPI_L2_ICM:
    events:
      - {name: L2_RQSTS.CODE_RD_MISS, config: 0x2424, counters: 0-3}
  PAPI_L3_TCA:
    note: >-
      Requests from the core to L3: loads, stores, code, speculation and some prefetches.
  PAPI_L3_TCM:
    note: >-
      Requests from the core that missed L3: loads, stores, code, speculation and some prefetches.
