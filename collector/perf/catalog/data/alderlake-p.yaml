title: Intel Alder and Raptor Lake, P-core
products: [Alder Lake, Raptor Lake]
based_on: sapphirerapids
cpus:
  cpu_core:
    - "GenuineIntel-6-97-?"
    - "GenuineIntel-6-9A-?"
    - "GenuineIntel-6-B7-?"
    - "GenuineIntel-6-BA-?"
    - "GenuineIntel-6-BF-?"
example_id: "GenuineIntel-6-97-2"
libpfm_pmu: adl_glc
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_local_dram_loads:
    note: Retired loads served by DRAM, all of which is local.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: This CPU comes in one socket only, so nothing is remote.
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
