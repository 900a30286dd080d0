title: Intel Alder and Raptor Lake, E-core
products: [Alder Lake-N]
cpus:
  cpu_atom:
    - "GenuineIntel-6-97-?"
    - "GenuineIntel-6-9A-?"
    - "GenuineIntel-6-B7-?"
    - "GenuineIntel-6-BA-?"
    - "GenuineIntel-6-BF-?"
  cpu:
    - "GenuineIntel-6-BE-?"
example_id: "GenuineIntel-6-97-2"
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 1

signals:
  cycles:
    fidelity: direct
    events:
      - {name: CPU_CLK_UNHALTED.CORE, config: 0x3c, fixed_counter: 1}
    note: >-
      Core clock cycles while the CPU is not halted. Stalled cycles count, and the rate follows the
      clock frequency.
  instructions:
    fidelity: direct
    events:
      - {name: INST_RETIRED.ANY, config: 0xc0, fixed_counter: 0}
    note: Instructions retired; those on a mispredicted path do not count.
  loads:
    fidelity: approximate
    events:
      - {name: MEM_UOPS_RETIRED.ALL_LOADS, config: 0x81d0}
    note: Retired load micro-ops; an instruction may have several.
  stores:
    fidelity: approximate
    events:
      - {name: MEM_UOPS_RETIRED.ALL_STORES, config: 0x82d0}
    note: Retired store micro-ops; an instruction may have several.
  l1d_accesses:
    fidelity: approximate
    events:
      - {name: MEM_UOPS_RETIRED.ALL_LOADS, config: 0x81d0}
      - {name: MEM_UOPS_RETIRED.ALL_STORES, config: 0x82d0}
    note: >-
      Retired loads plus retired stores. Speculative accesses, replays and prefetches do not count.
  l1d_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.L1_MISS, config: 0x8d1}
    note: Retired load micro-ops that missed L1. Stores and prefetches do not count.
  l1i_misses:
    fidelity: direct
    events:
      - {name: ICACHE.MISSES, config: 0x280}
    note: Instruction fetches that missed L1, speculative ones too.
  l2_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.L2_MISS, config: 0x10d1}
    note: >-
      Retired load micro-ops that missed the L2 that four cores share. Stores and prefetches do not
      count.
  l2_fills:
    fidelity: approximate
    events:
      - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e}
    note: >-
      This core's requests to L3, for loads, stores, code and prefetches, since no event counts the
      fills themselves. A request for ownership of a line that is already there counts too.
  l3_accesses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.L2_MISS, config: 0x10d1}
    note: >-
      Retired load micro-ops that missed L2 and so went to L3: the same count as l2_misses.
  l3_misses:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_RETIRED_MISC.L3_MISS, config: 0x20d2}
    note: >-
      Retired loads that missed L3. Stores and prefetches do not count, so a well prefetched stream
      shows few.
  dtlb_l2_hits:
    fidelity: unsupported
    note: Intel's table has no event for second-level TLB hits on this core.
  dtlb_misses:
    fidelity: direct
    events:
      - {name: DTLB_LOAD_MISSES.WALK_COMPLETED, config: 0xe08}
      - {name: DTLB_STORE_MISSES.WALK_COMPLETED, config: 0xe49}
    note: Completed page walks for loads and stores, speculative ones too.
  dtlb_walk_cycles:
    fidelity: unsupported
    note: >-
      No event counts the duration of walks. The custom event cpu_atom/event=0x05,umask=0xa0/ counts
      the cycles in which one holds up retirement.
  itlb_misses:
    fidelity: direct
    events:
      - {name: ITLB_MISSES.WALK_COMPLETED, config: 0xe85}
    note: Completed page walks for instruction fetches, speculative ones too.
  dispatch_stall_cycles:
    fidelity: direct
    events:
      - {name: TOPDOWN_BE_BOUND.ALL, config: 0x74, factor: 1/5}
    note: Issue slots lost to back-end stalls, over the pipeline width of 5.
  dispatch_cycles:
    fidelity: direct
    events:
      - {name: CPU_CLK_UNHALTED.CORE, config: 0x3c, fixed_counter: 1}
    note: All dispatch slots over the pipeline width. On this core that is the same count as cycles.
  memory_stall_cycles:
    fidelity: approximate
    events:
      - {name: MEM_BOUND_STALLS.LOAD, config: 0x734}
    note: >-
      The same count as l1d_miss_stall_cycles. Waits on L1 hits, address translation and stores do
      not count.
  l1d_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: MEM_BOUND_STALLS.LOAD, config: 0x734}
    note: Cycles in which the core was stalled on a demand load that missed L1.
  l2_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: MEM_BOUND_STALLS.LOAD_L2_MISS, config: 0x634}
    note: Cycles in which the core was stalled on a demand load that missed L2.
  l3_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: MEM_BOUND_STALLS.LOAD_DRAM_HIT, config: 0x434}
    note: Cycles in which the core was stalled on a demand load that missed L3.
  l3_local_dram_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.DRAM_HIT, config: 0x80d1}
    note: Retired loads served by DRAM, all of which is local.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
  fill_buffer_occupancy_cycles:
    fidelity: unsupported
    note: No event counts the buffers in use on this core.
  fill_buffer_busy_cycles:
    fidelity: unsupported
    note: No event counts the buffers in use on this core.
  fill_buffer_full_cycles:
    fidelity: approximate
    events:
      - {name: LD_HEAD.WCB_FULL, config: 0x205}
    note: >-
      Cycles in which the oldest load was held up by full request buffers. Waits for a locked
      operation are included.
  dram_read_bytes:
    fidelity: direct
    pmu: uncore_imc_free_running
    module: intel_uncore
    pmu_counters: 2
    events:
      - {name: data_read, terms: data_read, config: 0x20ff, scale: 64}
    note: >-
      64-byte read requests at the memory controller, whoever asked: cores, prefetchers, graphics or
      devices.
  dram_write_bytes:
    fidelity: direct
    pmu: uncore_imc_free_running
    module: intel_uncore
    pmu_counters: 2
    events:
      - {name: data_write, terms: data_write, config: 0x30ff, scale: 64}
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
    note: Branches retired.
  PAPI_BR_MSP:
    fidelity: direct
    events:
      - {name: BR_MISP_RETIRED.ALL_BRANCHES, config: 0xc5}
    note: Retired branches that were mispredicted.
  PAPI_L1_ICA:
    fidelity: direct
    events:
      - {name: ICACHE.ACCESSES, config: 0x380}
    note: Instruction fetches, one for each line, speculative ones too.
  PAPI_L3_TCA:
    fidelity: direct
    events:
      - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e}
    note: >-
      Requests from the core to L3: loads, stores, code, speculation and some prefetches.
  PAPI_L3_TCM:
    fidelity: direct
    events:
      - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e}
    note: >-
      Requests from the core that missed L3: loads, stores, code, speculation and some prefetches.
  PAPI_MEM_WCY:
    fidelity: direct
    events:
      - {name: MEM_SCHEDULER_BLOCK.ST_BUF, config: 0x104}
    note: Cycles in which micro-ops were held up by a full store buffer.
