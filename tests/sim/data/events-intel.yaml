# What each encoding counts on Intel cores. The encodings and counters are the vendor's, and the
# meanings are the simulator's idealisation of them. ../README.md has the format.

- cores: [atoms, xeons, golden_coves, haswells, icelakes, lion_coves, skylake]
  events:
    - {name: INST_RETIRED.ANY_P, config: 0xc0, counts: instructions}
    - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e, counts: l3_misses}

- cores: [xeons, golden_coves, haswells, icelakes, crestmonts, lion_coves, skymonts, skylake]
  events:
    - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e, counts: l3_accesses}

- cores: [xeons, golden_coves, haswells, icelakes, lion_coves, skylake]
  events:
    - {name: CPU_CLK_UNHALTED.THREAD_P, config: 0x3c, counts: cycles}

- cores: [atoms, haswells, skylakes]
  events:
    - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe08, counts: 0.8 dtlb_misses}
    - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe49, counts: 0.2 dtlb_misses}
    - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe85, counts: itlb_misses}

- cores: [xeons, golden_coves, icelakes, lion_coves, skylake]
  events:
    - {name: MEM_INST_RETIRED.ALL_LOADS, config: 0x81d0, counts: loads, counters: 0-3}
    - {name: MEM_INST_RETIRED.ALL_STORES, config: 0x82d0, counts: stores, counters: 0-3}
    - {name: MEM_LOAD_RETIRED.L1_MISS, config: 0x8d1, counts: l1d_misses, counters: 0-3}
    - {name: MEM_LOAD_RETIRED.L2_MISS, config: 0x10d1, counts: l2_misses, counters: 0-3}
    - {name: MEM_LOAD_RETIRED.L3_HIT, config: 0x4d1, counts: l3_accesses -1 l3_misses,
       counters: 0-3}
    - {name: MEM_LOAD_RETIRED.L3_MISS, config: 0x20d1, counts: l3_misses, counters: 0-3}

- cores: [atoms, haswells]
  events:
    - {name: ICACHE.MISSES, config: 0x280, counts: l1i_misses}

- cores: [golden_coves, icelakes, lion_coves]
  events:
    - {name: TOPDOWN.BACKEND_BOUND_SLOTS, config: 0x2a4, counts: width dispatch_stall_cycles}
    - {name: TOPDOWN.SLOTS_P, config: 0x1a4, counts: width dispatch_cycles}

- cores: [skylakes, crestmonts, skymonts, clearwaterforest]
  events:
    - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x2008, counts: 0.8 dtlb_l2_hits}
    - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x2049, counts: 0.2 dtlb_l2_hits}

- cores: [xeons, golden_coves]
  events:
    - {name: MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3, counts: l3_local_dram_loads,
       counters: 0-3}

- cores: [golden_coves, icelakes]
  events:
    - {name: L1D_PEND_MISS.FB_FULL, config: 0x248, counts: fill_buffer_full_cycles, counters: 0-3}
    - {name: L1D_PEND_MISS.PENDING, config: 0x148, counts: fill_buffer_occupancy_cycles,
       counters: 0-3}
    - {name: L1D_PEND_MISS.PENDING_CYCLES, config: 0x1000148, counts: fill_buffer_busy_cycles,
       counters: 0-3}

- cores: [atoms]
  events:
    - {name: CPU_CLK_UNHALTED.CORE_P, config: 0x3c, counts: cycles}
    - {name: MEM_UOPS_RETIRED.ALL_LOADS, config: 0x81d0, counts: loads}
    - {name: MEM_UOPS_RETIRED.ALL_STORES, config: 0x82d0, counts: stores}
    - {name: LD_HEAD.WCB_FULL, config: 0x205, counts: fill_buffer_full_cycles}

- cores: [golden_coves, lion_coves]
  events:
    - {name: EXE_ACTIVITY.BOUND_ON_LOADS, config: 0x50021a6, counts: memory_stall_cycles}

- cores: [crestmonts, skymonts, clearwaterforest]
  events:
    - {name: MEM_LOAD_UOPS_RETIRED.L1_MISS, config: 0x40d1, counts: l1d_misses}
    - {name: MEM_LOAD_UOPS_RETIRED.L2_MISS, config: 0x80d1, counts: l2_misses}

- cores: [haswells, skylakes]
  events:
    - {name: RESOURCE_STALLS.ANY, config: 0x1a2, counts: dispatch_stall_cycles}

- cores: [xeons]
  events:
    - {name: MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM, config: 0x2d3, counts: l3_remote_dram_loads,
       counters: 0-3}
    - {name: MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM, config: 0x4d3, counts: 0.3 l3_remote_cache_loads,
       counters: 0-3}
    - {name: MEM_LOAD_L3_MISS_RETIRED.REMOTE_FWD, config: 0x8d3, counts: 0.7 l3_remote_cache_loads,
       counters: 0-3}

- cores: [golden_coves]
  events:
    - {name: L2_RQSTS.ALL_CODE_RD, config: 0xe424, counts: l1i_misses, counters: 0-3}
    - {name: L2_LINES_IN.ALL, config: 0x1f25, counts: l2_fills, counters: 0-3}
    - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe12, counts: 0.8 dtlb_misses, counters: 0-3}
    - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe13, counts: 0.2 dtlb_misses,
       counters: 0-3}
    - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x2012, counts: 0.8 dtlb_l2_hits, counters: 0-3}
    - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x2013, counts: 0.2 dtlb_l2_hits, counters: 0-3}
    - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001012, counts: 0.8 dtlb_walk_cycles,
       counters: 0-3}
    - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001013, counts: 0.2 dtlb_walk_cycles,
       counters: 0-3}
    - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe11, counts: itlb_misses, counters: 0-3}
    - {name: MEMORY_ACTIVITY.STALLS_L1D_MISS, config: 0x3000347, counts: l1d_miss_stall_cycles,
       counters: 0-3}
    - {name: MEMORY_ACTIVITY.STALLS_L2_MISS, config: 0x5000547, counts: l2_miss_stall_cycles,
       counters: 0-3}
    - {name: MEMORY_ACTIVITY.STALLS_L3_MISS, config: 0x9000947, counts: l3_miss_stall_cycles,
       counters: 0-3}

- cores: [crestmonts, arrowlake-e, clearwaterforest]
  events:
    - {name: MEM_LOAD_UOPS_RETIRED.L3_HIT, config: 0x1cd1, counts: l3_accesses -1 l3_misses}

- cores: [crestmonts, skymonts]
  events:
    - {name: "L2_LINES_IN.S:E:M:F", config: 0x1e25, counts: l2_fills}
    - {name: "DTLB_LOAD_MISSES.WALK_PENDING:cmask=1", config: 0x1001008,
       counts: 0.8 dtlb_walk_cycles}
    - {name: "DTLB_STORE_MISSES.WALK_PENDING:cmask=1", config: 0x1001049,
       counts: 0.2 dtlb_walk_cycles}
    - {name: MEM_BOUND_STALLS_LOAD.ALL, config: 0x7f34, counts: memory_stall_cycles}
    - {name: MEM_BOUND_STALLS_LOAD.L2_MISS, config: 0x7e34, counts: l2_miss_stall_cycles}
    - {name: MEM_BOUND_STALLS_LOAD.LLC_MISS, config: 0x7834, counts: l3_miss_stall_cycles}

- cores: [skylakes, broadwellx]
  events:
    - {name: CYCLE_ACTIVITY.STALLS_L2_MISS, config: 0x50005a3, counts: l2_miss_stall_cycles}

- cores: [skymonts, clearwaterforest]
  events:
    - {name: TOPDOWN_BE_BOUND.ALL_P, config: 0x2a4, counts: width dispatch_stall_cycles}

- cores: [crestmonts]
  events:
    - {name: TOPDOWN_BE_BOUND.ALL_P, config: 0x74, counts: width dispatch_stall_cycles}

- cores: [haswells]
  events:
    - {name: MEM_UOPS_RETIRED.ALL_LOADS, config: 0x81d0, counts: loads, counters: 0-3}
    - {name: MEM_UOPS_RETIRED.ALL_STORES, config: 0x82d0, counts: stores, counters: 0-3}
    - {name: MEM_LOAD_UOPS_RETIRED.L1_MISS, config: 0x8d1, counts: l1d_misses, counters: 0-3}
    - {name: MEM_LOAD_UOPS_RETIRED.L2_MISS, config: 0x10d1, counts: l2_misses, counters: 0-3}
    - {name: L2_LINES_IN.ALL, config: 0x7f1, counts: l2_fills}
    - {name: MEM_LOAD_UOPS_RETIRED.L3_HIT, config: 0x4d1, counts: l3_accesses -1 l3_misses,
       counters: 0-3}
    - {name: MEM_LOAD_UOPS_RETIRED.L3_MISS, config: 0x20d1, counts: l3_misses, counters: 0-3}
    - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x6008, counts: 0.8 dtlb_l2_hits}
    - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x6049, counts: 0.2 dtlb_l2_hits}
    - {name: DTLB_LOAD_MISSES.WALK_DURATION, config: 0x1008, counts: 0.8 dtlb_walk_cycles}
    - {name: DTLB_STORE_MISSES.WALK_DURATION, config: 0x1049, counts: 0.2 dtlb_walk_cycles}
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3, counts: l3_local_dram_loads,
       counters: 0-3}
    - {name: L1D_PEND_MISS.FB_FULL, config: 0x1000248, counts: fill_buffer_full_cycles}
    - {name: L1D_PEND_MISS.PENDING, config: 0x148, counts: fill_buffer_occupancy_cycles,
       counters: 2}
    - {name: L1D_PEND_MISS.PENDING_CYCLES, config: 0x1000148, counts: fill_buffer_busy_cycles,
       counters: 2}

- cores: [skylakes]
  events:
    - {name: ICACHE_64B.IFTAG_MISS, config: 0x283, counts: l1i_misses}
    - {name: L2_LINES_IN.ALL, config: 0x1ff1, counts: l2_fills}
    - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001008, counts: 0.8 dtlb_walk_cycles}
    - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001049, counts: 0.2 dtlb_walk_cycles}
    - {name: CYCLE_ACTIVITY.STALLS_MEM_ANY, config: 0x140014a3, counts: memory_stall_cycles,
       counters: 0-3}
    - {name: CYCLE_ACTIVITY.STALLS_L1D_MISS, config: 0xc000ca3, counts: l1d_miss_stall_cycles}
    - {name: CYCLE_ACTIVITY.STALLS_L3_MISS, config: 0x60006a3, counts: l3_miss_stall_cycles}
    - {name: "L1D_PEND_MISS.FB_FULL:cmask=1", config: 0x1000248, counts: fill_buffer_full_cycles}
    - {name: L1D_PEND_MISS.PENDING, config: 0x148, counts: fill_buffer_occupancy_cycles}
    - {name: L1D_PEND_MISS.PENDING_CYCLES, config: 0x1000148, counts: fill_buffer_busy_cycles}

- cores: [icelakes]
  events:
    - {name: ICACHE_64B.IFTAG_MISS, config: 0x283, counts: l1i_misses, counters: 0-3}
    - {name: L2_LINES_IN.ALL, config: 0x1ff1, counts: l2_fills, counters: 0-3}
    - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe08, counts: 0.8 dtlb_misses, counters: 0-3}
    - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe49, counts: 0.2 dtlb_misses,
       counters: 0-3}
    - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x2008, counts: 0.8 dtlb_l2_hits, counters: 0-3}
    - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x2049, counts: 0.2 dtlb_l2_hits, counters: 0-3}
    - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001008, counts: 0.8 dtlb_walk_cycles,
       counters: 0-3}
    - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001049, counts: 0.2 dtlb_walk_cycles,
       counters: 0-3}
    - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe85, counts: itlb_misses, counters: 0-3}
    - {name: CYCLE_ACTIVITY.STALLS_MEM_ANY, config: 0x140014a3, counts: memory_stall_cycles}
    - {name: CYCLE_ACTIVITY.STALLS_L1D_MISS, config: 0xc000ca3, counts: l1d_miss_stall_cycles,
       counters: 0-3}
    - {name: CYCLE_ACTIVITY.STALLS_L2_MISS, config: 0x50005a3, counts: l2_miss_stall_cycles,
       counters: 0-3}
    - {name: CYCLE_ACTIVITY.STALLS_L3_MISS, config: 0x60006a3, counts: l3_miss_stall_cycles,
       counters: 0-3}

- cores: [alderlake-e, clearwaterforest]
  events:
    - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e, counts: l2_fills}

- cores: [arrowlake-lp, meteorlake-e]
  events:
    - {name: MEM_LOAD_UOPS_MISC_RETIRED.LOCAL_DRAM, config: 0x2d4, counts: l3_local_dram_loads}

- cores: [lion_coves]
  events:
    - {name: L2_RQSTS.ALL_CODE_RD, config: 0xe424, counts: l1i_misses}
    - {name: L2_LINES_IN.ALL, config: 0x1f25, counts: l2_fills}
    - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe12, counts: 0.8 dtlb_misses}
    - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe13, counts: 0.2 dtlb_misses}
    - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x30000002012, counts: 0.8 dtlb_l2_hits}
    - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x30000002013, counts: 0.2 dtlb_l2_hits}
    - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001012, counts: 0.8 dtlb_walk_cycles}
    - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001013, counts: 0.2 dtlb_walk_cycles}
    - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe11, counts: itlb_misses}
    - {name: MEMORY_STALLS.L2, config: 0x246, counts: l1d_miss_stall_cycles -1 l2_miss_stall_cycles}
    - {name: MEMORY_STALLS.L3, config: 0x446, counts: l2_miss_stall_cycles -1 l3_miss_stall_cycles}
    - {name: MEMORY_STALLS.MEM, config: 0x846, counts: l3_miss_stall_cycles}
    - {name: L1D_PENDING.LOAD, config: 0x148, counts: fill_buffer_occupancy_cycles, counters: 2}
    - {name: L1D_PENDING.LOAD_CYCLES, config: 0x1000148, counts: fill_buffer_busy_cycles,
       counters: 2}
    - {name: L1D_MISS.FB_FULL, config: 0x249, counts: fill_buffer_full_cycles}

- cores: [broadwellx, haswellx]
  events:
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM, config: 0x4d3, counts: l3_remote_dram_loads,
       counters: 0-3}
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_HITM, config: 0x10d3,
       counts: 0.3 l3_remote_cache_loads, counters: 0-3}
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD, config: 0x20d3,
       counts: 0.7 l3_remote_cache_loads, counters: 0-3}

- cores: [clearwaterforest, sierraforest]
  events:
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.ALL, config: 0xffd3, counts: l3_misses}
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3, counts: l3_local_dram_loads}
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM_OR_NOFWD, config: 0x2d3,
       counts: l3_remote_dram_loads}
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD_HITM, config: 0x8d3,
       counts: 0.3 l3_remote_cache_loads}
    - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD_NONM, config: 0x4d3,
       counts: 0.7 l3_remote_cache_loads}

- cores: [haswell, haswellx]
  events:
    - {name: CYCLE_ACTIVITY.STALLS_LDM_PENDING, config: 0x60006a3, counts: memory_stall_cycles,
       counters: 0-3}
    - {name: CYCLE_ACTIVITY.STALLS_L1D_PENDING, config: 0xc000ca3, counts: l1d_miss_stall_cycles,
       counters: 2}
    - {name: CYCLE_ACTIVITY.STALLS_L2_PENDING, config: 0x50005a3, counts: l2_miss_stall_cycles,
       counters: 0-3}

- cores: [alderlake-e]
  events:
    - {name: MEM_LOAD_UOPS_RETIRED.L1_MISS, config: 0x8d1, counts: l1d_misses}
    - {name: MEM_LOAD_UOPS_RETIRED.L2_MISS, config: 0x10d1, counts: l2_misses}
    - {name: MEM_LOAD_UOPS_RETIRED_MISC.L3_MISS, config: 0x20d2, counts: l3_misses}
    - {name: TOPDOWN_BE_BOUND.ALL, config: 0x74, counts: width dispatch_stall_cycles}
    - {name: MEM_BOUND_STALLS.LOAD, config: 0x734, counts: memory_stall_cycles}
    - {name: MEM_BOUND_STALLS.LOAD_L2_MISS, config: 0x634, counts: l2_miss_stall_cycles}
    - {name: MEM_BOUND_STALLS.LOAD_DRAM_HIT, config: 0x434, counts: l3_miss_stall_cycles}
    - {name: MEM_LOAD_UOPS_RETIRED.DRAM_HIT, config: 0x80d1, counts: l3_local_dram_loads}

- cores: [broadwellx]
  events:
    - {name: CYCLE_ACTIVITY.STALLS_MEM_ANY, config: 0x60006a3, counts: memory_stall_cycles}
    - {name: CYCLE_ACTIVITY.STALLS_L1D_MISS, config: 0xc000ca3, counts: l1d_miss_stall_cycles,
       counters: 2}

- cores: [clearwaterforest]
  events:
    - {name: L2_REQUEST.MISS, config: 0x10000007f24, counts: l2_fills}
    - {name: LD_HEAD.L1_MISS_AT_RET, config: 0x8105, counts: memory_stall_cycles}
    - {name: "MEM_BOUND_STALLS_LOAD.LLC_HIT:LLC_MISS_OTHERMOD:LLC_MISS_LOCALMEM", config: 0x1e34,
       counts: l2_miss_stall_cycles}
    - {name: "MEM_BOUND_STALLS_LOAD.LLC_MISS_OTHERMOD:LLC_MISS_LOCALMEM", config: 0x1834,
       counts: l3_miss_stall_cycles}

- cores: [core2]
  events:
    - {name: UNHALTED_CORE_CYCLES, config: 0x3c, counts: cycles}
    - {name: INSTRUCTIONS_RETIRED, config: 0xc0, counts: instructions}
    - {name: INST_RETIRED.LOADS, config: 0x1c0, counts: loads}
    - {name: INST_RETIRED.STORES, config: 0x2c0, counts: stores}
    - {name: L1D_ALL_REF, config: 0x143, counts: l1d_accesses}
    - {name: MEM_LOAD_RETIRED.L1D_LINE_MISS, config: 0x2cb, counts: l1d_misses, counters: 0}
    - {name: L1I_MISSES, config: 0x81, counts: l1i_misses}
    - {name: MEM_LOAD_RETIRED.L2_LINE_MISS, config: 0x8cb, counts: l2_misses, counters: 0}
    - {name: L2_LINES_IN.SELF.ANY, config: 0x7024, counts: l2_fills}
    - {name: DTLB_MISSES.ANY, config: 0x108, counts: dtlb_misses}
    - {name: PAGE_WALKS.CYCLES, config: 0x20c, counts: dtlb_walk_cycles}
    - {name: ITLB.MISSES, config: 0x1282, counts: itlb_misses}
    - {name: RESOURCE_STALLS.ANY, config: 0x1fdc, counts: dispatch_stall_cycles}
    - {name: L1D_PEND_MISS, config: 0x48, counts: fill_buffer_occupancy_cycles}
    - {name: "L1D_PEND_MISS:cmask=1", config: 0x1000048, counts: fill_buffer_busy_cycles}
    - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e, counts: l1d_misses}
    - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e, counts: l2_misses}

- cores: [lunarlake-e]
  events:
    - {name: MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3, counts: l3_local_dram_loads}
