title: Intel Tiger Lake
products: [Tiger Lake]
based_on: icelake
successor: icelakex
cpus:
  cpu:
    - "GenuineIntel-6-8C-?"
    - "GenuineIntel-6-8D-?"
example_id: "GenuineIntel-6-8C-1"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  dram_read_bytes:
    pmu: uncore_imc_free_running
    pmu_counters: 2
    events:
      - {name: data_read, terms: data_read, config: 0x20ff, scale: 64}
    note: >-
      64-byte read requests at the memory controller, whoever asked: cores, prefetchers, graphics or
      devices.
  dram_write_bytes:
    pmu: uncore_imc_free_running
    pmu_counters: 2
    events:
      - {name: data_write, terms: data_write, config: 0x30ff, scale: 64}
    note: >-
      64-byte write requests at the memory controller, whoever asked: cores, prefetchers, graphics
      or devices.
