title: Intel Arrow Lake-H, low-power E-core
based_on: meteorlake-e
cpus:
  cpu_lowpower:
    - "GenuineIntel-6-C5-?"
example_id: "GenuineIntel-6-C5-2"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_accesses:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.
  l3_misses:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.
  l3_miss_stall_cycles:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.

presets:
  PAPI_BR_INS:
    note: >-
      Branches retired. Intel lists errata ARL010 and ARL011 against it (MTL012 and MTL013 on Meteor
      Lake).
  PAPI_L3_TCA:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.
  PAPI_L3_TCM:
    fidelity: unsupported
    note: These cores have no L3. Use l2_misses, l3_local_dram_loads and l2_miss_stall_cycles.
