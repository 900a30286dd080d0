title: Intel Sapphire Rapids
products: [Sapphire Rapids]
server: true
based_on: icelakex
successor: emeraldrapids
cpus:
  cpu:
    - "GenuineIntel-6-8F-?"
example_id: "GenuineIntel-6-8F-8"
libpfm_pmu: spr
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

# Linux's intel_glc_event_constraints, in arch/x86/events/intel/core.c.
linux_constraints:
  - {codes: 0x2e, counters: 0-7}
  - {codes: 0x3c, counters: 0-7}
  - {codes: 0x01-0x8f, counters: 0-3}
  - {codes: 0xa3, umask: 0x1, counters: 0-3}
  - {codes: 0xa3, umask: 0x2, counters: 0-3}
  - {codes: 0xa3, umask: 0x8, counters: 0-3}
  - {codes: 0xa4, umask: 0x4, counters: 0}
  - {codes: 0xa4, umask: 0x8, counters: 0}
  - {codes: 0xcd, umask: 0x2, counters: 0}
  - {codes: 0xce, counters: 0}
  - {codes: 0xd0-0xdf, counters: 0-3}

signals:
  l1i_misses:
    fidelity: approximate
    events:
      - {name: L2_RQSTS.ALL_CODE_RD, config: 0xe424, counters: 0-3}
    note: Code reads that reached L2. Instruction prefetches are included.
  l2_fills:
    events:
      - {name: L2_LINES_IN.ALL, config: 0x1f25, counters: 0-3}
  dtlb_l2_hits:
    events:
      - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x2012, counters: 0-3}
      - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x2013, counters: 0-3}
  dtlb_misses:
    events:
      - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe12, counters: 0-3}
      - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe13, counters: 0-3}
  dtlb_walk_cycles:
    events:
      - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001012, counters: 0-3}
      - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001013, counters: 0-3}
  itlb_misses:
    events:
      - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe11, counters: 0-3}
  dispatch_stall_cycles:
    events:
      - {name: TOPDOWN.BACKEND_BOUND_SLOTS, config: 0x2a4, factor: 1/6}
    note: >-
      Issue slots lost for want of a back-end resource, over the pipeline width of 6. Divide it by
      dispatch_cycles, never by cycles.
  dispatch_cycles:
    events:
      - {name: TOPDOWN.SLOTS_P, config: 0x1a4, factor: 1/6}
    note: >-
      This thread's issue slots over the pipeline width of 6. Busy SMT siblings share the slots, so
      it can be as little as half of cycles.
  memory_stall_cycles:
    events:
      - {name: EXE_ACTIVITY.BOUND_ON_LOADS, config: 0x50021a6}
  l1d_miss_stall_cycles:
    events:
      - {name: MEMORY_ACTIVITY.STALLS_L1D_MISS, config: 0x3000347, counters: 0-3}
  l2_miss_stall_cycles:
    events:
      - {name: MEMORY_ACTIVITY.STALLS_L2_MISS, config: 0x5000547, counters: 0-3}
  l3_miss_stall_cycles:
    events:
      - {name: MEMORY_ACTIVITY.STALLS_L3_MISS, config: 0x9000947, counters: 0-3}
  # By their codes, since Linux has names for these only from 6.4.
  dram_read_bytes:
    events:
      - {name: UNC_M_CAS_COUNT.RD, terms: "event=0x5,umask=0xcf", config: 0xcf05, factor: 64}
  dram_write_bytes:
    events:
      - {name: UNC_M_CAS_COUNT.WR, terms: "event=0x5,umask=0xf0", config: 0xf005, factor: 64}
