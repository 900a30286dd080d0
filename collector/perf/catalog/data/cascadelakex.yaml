title: Intel Cascade Lake
products: [Cascade Lake, Cooper Lake]
server: true
based_on: skylakex
successor: icelakex
cpus:
  cpu:
    - "GenuineIntel-6-55-[5-9A-F]"
example_id: "GenuineIntel-6-55-7"
libpfm_pmu: clx
general_counters_smt: 4
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_local_dram_loads:
    note: >-
      Retired loads served by this socket's DRAM. Optane persistent memory does not count. With
      sub-NUMA clustering, Intel's table does not say on which side the socket's other clusters
      fall.
