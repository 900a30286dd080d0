title: Intel Skylake-SP
products: [Skylake-SP]
server: true
based_on: skylake
successor: cascadelakex
cpus:
  cpu:
    - "GenuineIntel-6-55-[0-4]"
example_id: "GenuineIntel-6-55-4"
libpfm_pmu: skx
general_counters_smt: 4
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_local_dram_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3, counters: 0-3}
    note: >-
      Retired loads served by this socket's DRAM. With sub-NUMA clustering, Intel's table does not
      say on which side the socket's other clusters fall.
  l3_remote_dram_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM, config: 0x2d3, counters: 0-3}
    note: >-
      Retired loads served by another socket's DRAM. With sub-NUMA clustering, Intel's table does
      not say on which side the socket's other clusters fall.
  l3_remote_cache_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM, config: 0x4d3, counters: 0-3}
      - {name: MEM_LOAD_L3_MISS_RETIRED.REMOTE_FWD, config: 0x8d3, counters: 0-3}
    note: Retired loads served by a cache in another socket, with the line modified or clean.
  dram_read_bytes:
    pmu_counters: 4
    events:
      - {name: cas_count_read, terms: cas_count_read, config: 0x304, scale: 64}
    note: >-
      64-byte read commands of every memory channel, whoever asked: cores, prefetchers or devices.
  dram_write_bytes:
    pmu_counters: 4
    events:
      - {name: cas_count_write, terms: cas_count_write, config: 0xc04, scale: 64}
    note: >-
      64-byte write commands of every memory channel, whoever asked: cores, prefetchers or devices.
  dram_local_requests:
    fidelity: approximate
    pmu: uncore_cha
    module: intel_uncore
    pmu_counters: 4
    events:
      - {name: UNC_CHA_REQUESTS.READS_LOCAL, terms: "event=0x50,umask=0x1", config: 0x150}
    note: >-
      Reads of this socket's memory by its own cores and devices, prefetches included. Writes do not
      count.
  dram_remote_requests:
    fidelity: approximate
    pmu: uncore_cha
    module: intel_uncore
    pmu_counters: 4
    events:
      - {name: UNC_CHA_REQUESTS.READS_REMOTE, terms: "event=0x50,umask=0x2", config: 0x250}
    note: >-
      Reads of this socket's memory by other sockets, prefetches included. They count at the socket
      that has the memory, not at the one that asked. Writes do not count.
