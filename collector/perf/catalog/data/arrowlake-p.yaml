title: Intel Arrow Lake, P-core
products: [Arrow Lake]
based_on: lunarlake-p
cpus:
  cpu_core:
    - "GenuineIntel-6-C5-?"
    - "GenuineIntel-6-C6-?"
example_id: "GenuineIntel-6-C5-2"
general_counters_smt: 10
general_counters_no_smt: 10
watchdog_fixed_counter: 1

signals:
  l3_local_dram_loads:
    note: >-
      Every retired load that missed L3, since there is one socket and no event names the source.
