title: Intel Skylake to Comet Lake
products: [Skylake, Kaby Lake, Coffee Lake, Comet Lake]
successor: skylakex
cpus:
  cpu:
    - "GenuineIntel-6-4E-?"
    - "GenuineIntel-6-5E-?"
    - "GenuineIntel-6-8E-?"
    - "GenuineIntel-6-9E-?"
    - "GenuineIntel-6-A5-?"
    - "GenuineIntel-6-A6-?"
example_id: "GenuineIntel-6-5E-3"
libpfm_pmu: skl
general_counters_smt: 4
general_counters_no_smt: 8
watchdog_fixed_counter: 1

# Linux's intel_skl_event_constraints, in arch/x86/events/intel/core.c.
linux_constraints:
  - {codes: 0xc0, umask: 0x1, counters: 1}
  - {codes: 0xc6, counters: 0-3}
  - {codes: 0xcd, counters: 0-3}
  - {codes: 0xd0-0xd2, counters: 0-3}

signals:
  cycles:
    fidelity: direct
    events:
      - {name: CPU_CLK_UNHALTED.THREAD, config: 0x3c, fixed_counter: 1}
    note: >-
      Core clock cycles while the CPU is not halted. Stalled cycles count, and the rate follows the
      clock frequency.
  instructions:
    fidelity: direct
    events:
      - {name: INST_RETIRED.ANY, config: 0xc0, fixed_counter: 0}
    note: >-
      Instructions retired; those on a mispredicted path do not count. Errata SKL091 and SKL044
      apply when it runs on a general counter.
  loads:
    fidelity: direct
    events:
      - {name: MEM_INST_RETIRED.ALL_LOADS, config: 0x81d0, counters: 0-3}
    note: Retired instructions that load.
  stores:
    fidelity: direct
    events:
      - {name: MEM_INST_RETIRED.ALL_STORES, config: 0x82d0, counters: 0-3}
    note: Retired instructions that store.
  l1d_accesses:
    fidelity: approximate
    events:
      - {name: MEM_INST_RETIRED.ALL_LOADS, config: 0x81d0, counters: 0-3}
      - {name: MEM_INST_RETIRED.ALL_STORES, config: 0x82d0, counters: 0-3}
    note: >-
      Retired loads plus retired stores. Speculative accesses, replays and prefetches do not count.
  l1d_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_RETIRED.L1_MISS, config: 0x8d1, counters: 0-3}
    note: >-
      Retired loads that missed L1. Stores, prefetches and loads of a line that is already on its
      way do not count.
  l1i_misses:
    fidelity: direct
    events:
      - {name: ICACHE_64B.IFTAG_MISS, config: 0x283}
    note: Instruction fetches that missed L1, speculative ones too.
  l2_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_RETIRED.L2_MISS, config: 0x10d1, counters: 0-3}
    note: Retired loads that missed L2. Stores, instruction fetches and prefetches do not count.
  l2_fills:
    fidelity: direct
    events:
      - {name: L2_LINES_IN.ALL, config: 0x1ff1}
    note: Lines brought into L2, for loads, stores, code and prefetches.
  l3_accesses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_RETIRED.L3_HIT, config: 0x4d1, counters: 0-3}
      - {name: MEM_LOAD_RETIRED.L3_MISS, config: 0x20d1, counters: 0-3}
    note: Retired loads that hit L3 plus those that missed it. Stores and prefetches do not count.
  l3_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_RETIRED.L3_MISS, config: 0x20d1, counters: 0-3}
    note: >-
      Retired loads that missed L3. Stores and prefetches do not count, so a well prefetched stream
      shows few.
  dtlb_l2_hits:
    fidelity: direct
    events:
      - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x2008}
      - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x2049}
    note: Loads and stores that missed the first TLB and hit the second, speculative ones too.
  dtlb_misses:
    fidelity: direct
    events:
      - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe08}
      - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe49}
    note: Completed page walks for loads and stores, speculative ones too.
  dtlb_walk_cycles:
    fidelity: approximate
    events:
      - {name: DTLB_LOAD_MISSES.WALK_ACTIVE, config: 0x1001008}
      - {name: DTLB_STORE_MISSES.WALK_ACTIVE, config: 0x1001049}
    note: >-
      Cycles with a walk for a load under way, plus those with one for a store. A cycle with both
      counts twice.
  itlb_misses:
    fidelity: direct
    events:
      - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe85}
    note: Completed page walks for instruction fetches, speculative ones too.
  dispatch_stall_cycles:
    fidelity: direct
    events:
      - {name: RESOURCE_STALLS.ANY, config: 0x1a2}
    note: Cycles in which allocation stopped for want of a back-end resource.
  dispatch_cycles:
    fidelity: direct
    events:
      - {name: CPU_CLK_UNHALTED.THREAD, config: 0x3c, fixed_counter: 1}
    note: The same count as cycles, since this core counts its stalls in cycles.
  memory_stall_cycles:
    fidelity: direct
    events:
      - {name: CYCLE_ACTIVITY.STALLS_MEM_ANY, config: 0x140014a3, counters: 0-3}
    note: >-
      Cycles in which nothing executed while a load was outstanding, at any level. Waits for the
      store buffer do not count.
  l1d_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L1D_MISS, config: 0xc000ca3}
    note: Cycles in which nothing executed while a demand load that missed L1 was outstanding.
  l2_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L2_MISS, config: 0x50005a3}
    note: Cycles in which nothing executed while a demand load that missed L2 was outstanding.
  l3_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L3_MISS, config: 0x60006a3}
    note: Cycles in which nothing executed while a demand load that missed L3 was outstanding.
  l3_local_dram_loads:
    fidelity: approximate
    events:
      - {name: MEM_LOAD_RETIRED.L3_MISS, config: 0x20d1, counters: 0-3}
    note: >-
      Every retired load that missed L3, since there is one socket and no event names the source.
      Hits in an eDRAM cache are included.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
  fill_buffer_occupancy_cycles:
    fidelity: direct
    events:
      - {name: L1D_PEND_MISS.PENDING, config: 0x148}
    note: >-
      Fill buffers that a demand load waits for, added up each cycle. Those that serve only stores
      or hardware prefetches do not count.
  fill_buffer_busy_cycles:
    fidelity: direct
    events:
      - {name: L1D_PEND_MISS.PENDING_CYCLES, config: 0x1000148}
    note: Cycles in which a demand load waited for at least one fill buffer.
  fill_buffer_full_cycles:
    fidelity: direct
    events:
      - {name: "L1D_PEND_MISS.FB_FULL:cmask=1", config: 0x1000248}
    note: >-
      Cycles in which a request was held back because no fill buffer was free. The bare event counts
      requests; the counter mask makes it cycles.
  dram_read_bytes:
    fidelity: direct
    pmu: uncore_imc
    module: intel_uncore
    pmu_counters: 2
    events:
      - {name: data_reads, terms: data_reads, config: 0x1, scale: 64}
    note: >-
      64-byte read requests at the memory controller, whoever asked: cores, prefetchers, graphics or
      devices.
  dram_write_bytes:
    fidelity: direct
    pmu: uncore_imc
    module: intel_uncore
    pmu_counters: 2
    events:
      - {name: data_writes, terms: data_writes, config: 0x2, scale: 64}
    note: >-
      64-byte write requests at the memory controller, whoever asked: cores, prefetchers, graphics
      or devices.
  dram_bytes:
    sum_of: [dram_read_bytes, dram_write_bytes]
  dram_local_requests:
    fidelity: unsupported
    note: This CPU comes in one socket only, so every request is local. Use dram_bytes.
  dram_remote_requests:
    fidelity: unsupported
    note: This CPU comes in one socket only, so every request is local. Use dram_bytes.
  shared_l3_accesses:
    fidelity: unsupported
    note: >-
      The catalog has no confirmed encoding for the uncore L3 slices. Use l3_accesses and l3_misses,
      or a custom signal on uncore_cha or uncore_cbox.
  shared_l3_misses:
    fidelity: unsupported
    note: >-
      The catalog has no confirmed encoding for the uncore L3 slices. Use l3_accesses and l3_misses,
      or a custom signal on uncore_cha or uncore_cbox.

presets:
  PAPI_BR_INS:
    fidelity: direct
    events:
      - {name: BR_INST_RETIRED.ALL_BRANCHES, config: 0xc4}
    note: Branches retired. Intel lists erratum SKL091 against it.
  PAPI_BR_MSP:
    fidelity: direct
    events:
      - {name: BR_MISP_RETIRED.ALL_BRANCHES, config: 0xc5}
    note: Retired branches that were mispredicted.
  PAPI_L2_DCR:
    fidelity: direct
    events:
      - {name: L2_RQSTS.ALL_DEMAND_DATA_RD, config: 0xe124}
    note: Demand data reads that reached L2, speculative ones too.
  PAPI_L2_ICM:
    fidelity: direct
    events:
      - {name: L2_RQSTS.CODE_RD_MISS, config: 0x2424}
    note: Instruction fetches that missed L2.
  PAPI_L3_TCA:
    fidelity: direct
    events:
      - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e}
    note: >-
      Requests from the core to L3: loads, stores, code, speculation and some prefetches. Intel
      lists erratum SKL057 against it.
  PAPI_L3_TCM:
    fidelity: direct
    events:
      - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e}
    note: >-
      Requests from the core that missed L3: loads, stores, code, speculation and some prefetches.
      Intel lists erratum SKL057 against it.
  PAPI_LST_INS:
    fidelity: direct
    events:
      - {name: MEM_INST_RETIRED.ANY, config: 0x83d0, counters: 0-3}
    note: Retired instructions that load, store or do both.
  PAPI_MEM_WCY:
    fidelity: direct
    events:
      - {name: RESOURCE_STALLS.SB, config: 0x8a2}
    note: Cycles in which allocation stopped because the store buffer was full.
