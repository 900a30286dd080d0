title: Intel Lunar Lake, E-core
based_on: meteorlake-e
cpus:
  cpu_atom:
    - "GenuineIntel-6-BD-?"
example_id: "GenuineIntel-6-BD-1"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_accesses:
    note: >-
      The same count as l2_misses. These cores have no L3; the memory-side cache takes its place.
  l3_misses:
    events:
      - {name: MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3}
    note: >-
      Retired loads that missed the memory-side cache, since these cores have no L3. Stores and
      prefetches do not count.
  dispatch_stall_cycles:
    events:
      - {name: TOPDOWN_BE_BOUND.ALL_P, config: 0x2a4, factor: 1/8}
    note: Slots lost to back-end stalls, over the pipeline width of 8.
  l3_miss_stall_cycles:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.
  l3_local_dram_loads:
    events:
      - {name: MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3}

presets:
  PAPI_BR_INS:
    note: Branches retired.
  PAPI_L3_TCA:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.
  PAPI_L3_TCM:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.
