title: Intel Ice Lake
products: [Ice Lake]
based_on: icelakex
successor: tigerlake
cpus:
  cpu:
    - "GenuineIntel-6-7D-?"
    - "GenuineIntel-6-7E-?"
example_id: "GenuineIntel-6-7E-5"
libpfm_pmu: icl
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_local_dram_loads:
    fidelity: approximate
    events:
      - {name: MEM_LOAD_RETIRED.L3_MISS, config: 0x20d1, counters: 0-3}
    note: >-
      Every retired load that missed L3, since there is one socket and no event names the source.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
  dram_read_bytes:
    pmu: uncore_imc
    pmu_counters: 2
    events:
      - {name: data_reads, terms: data_reads, config: 0x1, scale: 64}
    note: >-
      64-byte read requests at the memory controller, whoever asked: cores, prefetchers, graphics or
      devices.
  dram_write_bytes:
    pmu: uncore_imc
    pmu_counters: 2
    events:
      - {name: data_writes, terms: data_writes, config: 0x2, scale: 64}
    note: >-
      64-byte write requests at the memory controller, whoever asked: cores, prefetchers, graphics
      or devices.
  dram_local_requests:
    fidelity: unsupported
    note: This CPU comes in one socket only, so every request is local. Use dram_bytes.
  dram_remote_requests:
    fidelity: unsupported
    note: This CPU comes in one socket only, so every request is local. Use dram_bytes.
  shared_l3_accesses:
    fidelity: unsupported
    note: >-
      The catalog has no confirmed encoding for the uncore L3 slices. Use l3_accesses and l3_misses.
  shared_l3_misses:
    fidelity: unsupported
    note: >-
      The catalog has no confirmed encoding for the uncore L3 slices. Use l3_accesses and l3_misses.

presets:
  PAPI_L3_TCA:
    fidelity: unsupported
    note: >-
      Intel's table has no event for all requests to L3 on this core. Use l3_accesses or l2_fills.
