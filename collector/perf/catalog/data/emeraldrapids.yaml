title: Intel Emerald Rapids
products: [Emerald Rapids]
server: true
based_on: sapphirerapids
successor: graniterapids
cpus:
  cpu:
    - "GenuineIntel-6-CF-?"
example_id: "GenuineIntel-6-CF-2"
libpfm_pmu: emr
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_local_dram_loads:
    note: >-
      Retired loads served by this socket's DRAM. With sub-NUMA clustering, Intel's table does not
      say on which side the socket's other clusters fall.
