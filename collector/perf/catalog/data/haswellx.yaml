title: Intel Haswell-EP
products: [Haswell-EP]
server: true
based_on: haswell
successor: broadwellx
cpus:
  cpu:
    - "GenuineIntel-6-3F-?"
example_id: "GenuineIntel-6-3F-2"
libpfm_pmu: hsw_ep
general_counters_smt: 4
general_counters_no_smt: 8
smt_halves_counters: true
watchdog_fixed_counter: 1

signals:
  l3_remote_dram_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM, config: 0x4d3, counters: 0-3}
    note: Retired loads served by another socket's DRAM. Erratum HSD29 applies with SMT.
  l3_remote_cache_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_HITM, config: 0x10d3, counters: 0-3}
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD, config: 0x20d3, counters: 0-3}
    note: >-
      Retired loads served by a cache in another socket, with the line modified or clean. Erratum
      HSM30 applies with SMT.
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
    pmu: uncore_ha
    module: intel_uncore
    pmu_counters: 4
    events:
      - {name: UNC_H_REQUESTS.READS_LOCAL, terms: "event=0x1,umask=0x1", config: 0x101}
    note: >-
      Reads of this socket's memory by its own cores and devices, prefetches included. Writes do not
      count.
  dram_remote_requests:
    fidelity: approximate
    pmu: uncore_ha
    module: intel_uncore
    pmu_counters: 4
    events:
      - {name: UNC_H_REQUESTS.READS_REMOTE, terms: "event=0x1,umask=0x2", config: 0x201}
    note: >-
      Reads of this socket's memory by other sockets, prefetches included. They count at the socket
      that has the memory, not at the one that asked. Writes do not count.
