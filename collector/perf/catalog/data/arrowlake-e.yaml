title: Intel Arrow Lake, E-core
based_on: meteorlake-e
cpus:
  cpu_atom:
    - "GenuineIntel-6-C5-?"
    - "GenuineIntel-6-C6-?"
example_id: "GenuineIntel-6-C5-2"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_accesses:
    events:
      - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e}
    note: >-
      Requests to L3: loads, stores, code, speculation and prefetches.
  l3_misses:
    events:
      - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e}
    note: >-
      Requests that missed L3: loads, stores, code, speculation and prefetches. Intel's table does
      not confirm an event for retired loads alone.
  dispatch_stall_cycles:
    events:
      - {name: TOPDOWN_BE_BOUND.ALL_P, config: 0x2a4, factor: 1/8}
    note: Slots lost to back-end stalls, over the pipeline width of 8.
  l3_local_dram_loads:
    fidelity: approximate
    events:
      - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e}
    note: The same count as l3_misses, stores and prefetches included, since all DRAM is local.

presets:
  PAPI_BR_INS:
    note: Branches retired.
