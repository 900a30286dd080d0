title: Intel Meteor Lake, E-core
based_on: sierraforest
cpus:
  cpu_atom:
    - "GenuineIntel-6-AA-?"
    - "GenuineIntel-6-AC-?"
    - "GenuineIntel-6-B5-?"
example_id: "GenuineIntel-6-AA-4"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_accesses:
    fidelity: approximate
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.L2_MISS, config: 0x80d1}
    note: The same count as l2_misses. The two low-power cores are included, though they have no L3.
  l3_misses:
    fidelity: approximate
    events:
      - {name: MEM_LOAD_UOPS_MISC_RETIRED.LOCAL_DRAM, config: 0x2d4}
    note: >-
      Retired loads served by DRAM, which are nearly all those that missed L3. Stores and prefetches
      do not count.
  l3_local_dram_loads:
    events:
      - {name: MEM_LOAD_UOPS_MISC_RETIRED.LOCAL_DRAM, config: 0x2d4}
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

presets:
  PAPI_BR_INS:
    note: Branches retired. Intel lists errata MTL012 and MTL013 against it.
