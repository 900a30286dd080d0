title: Intel Sierra Forest
products: [Sierra Forest]
server: true
based_on: alderlake-e
successor: clearwaterforest
cpus:
  cpu:
    - "GenuineIntel-6-AF-?"
example_id: "GenuineIntel-6-AF-3"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l1d_misses:
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.L1_MISS, config: 0x40d1}
  l2_misses:
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.L2_MISS, config: 0x80d1}
  l2_fills:
    fidelity: direct
    events:
      - {name: "L2_LINES_IN.S:E:M:F", config: 0x1e25}
    note: Lines brought into L2 in any state, for loads, stores, code and prefetches.
  l3_accesses:
    events:
      - {name: MEM_LOAD_UOPS_RETIRED.L3_HIT, config: 0x1cd1}
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.ALL, config: 0xffd3}
    note: Retired loads that hit L3 plus those that missed it. Stores and prefetches do not count.
  l3_misses:
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.ALL, config: 0xffd3}
  dtlb_l2_hits:
    fidelity: direct
    events:
      - {name: DTLB_LOAD_MISSES.STLB_HIT, config: 0x2008}
      - {name: DTLB_STORE_MISSES.STLB_HIT, config: 0x2049}
    note: Loads and stores that missed the first TLB and hit the second, speculative ones too.
  dtlb_walk_cycles:
    fidelity: approximate
    events:
      - {name: "DTLB_LOAD_MISSES.WALK_PENDING:cmask=1", config: 0x1001008}
      - {name: "DTLB_STORE_MISSES.WALK_PENDING:cmask=1", config: 0x1001049}
    note: >-
      Cycles with a walk for a load under way, plus those with one for a store. A cycle with both
      counts twice.
  dispatch_stall_cycles:
    events:
      - {name: TOPDOWN_BE_BOUND.ALL_P, config: 0x74, factor: 1/6}
    note: Issue slots lost to back-end stalls, over the pipeline width of 6.
  memory_stall_cycles:
    events:
      - {name: MEM_BOUND_STALLS_LOAD.ALL, config: 0x7f34}
  l1d_miss_stall_cycles:
    events:
      - {name: MEM_BOUND_STALLS_LOAD.ALL, config: 0x7f34}
  l2_miss_stall_cycles:
    events:
      - {name: MEM_BOUND_STALLS_LOAD.L2_MISS, config: 0x7e34}
  l3_miss_stall_cycles:
    events:
      - {name: MEM_BOUND_STALLS_LOAD.LLC_MISS, config: 0x7834}
  l3_local_dram_loads:
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM, config: 0x1d3}
    note: Retired loads served by this socket's DRAM.
  l3_remote_dram_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM_OR_NOFWD, config: 0x2d3}
    note: >-
      Retired loads served by another socket's DRAM. That includes lines which a remote cache held
      but did not forward.
  l3_remote_cache_loads:
    fidelity: direct
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD_HITM, config: 0x8d3}
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD_NONM, config: 0x4d3}
    note: Retired loads served by a cache in another socket, with the line modified or clean.
  dram_read_bytes:
    pmu: uncore_imc
    pmu_counters: 4
    events:
      - {name: cas_count_read_sch0, terms: cas_count_read_sch0, config: 0xcf05, scale: 64}
      - {name: cas_count_read_sch1, terms: cas_count_read_sch1, config: 0xcf06, scale: 64}
    note: >-
      64-byte read commands of both halves of every memory channel, whoever asked: cores,
      prefetchers or devices.
  dram_write_bytes:
    pmu: uncore_imc
    pmu_counters: 4
    events:
      - {name: cas_count_write_sch0, terms: cas_count_write_sch0, config: 0xf005, scale: 64}
      - {name: cas_count_write_sch1, terms: cas_count_write_sch1, config: 0xf006, scale: 64}
    note: >-
      64-byte write commands of both halves of every memory channel, whoever asked: cores,
      prefetchers or devices.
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
  shared_l3_accesses:
    fidelity: unsupported
    note: >-
      Intel lists the event for all of the cores' requests as experimental on this CPU. Use
      l2_fills, or shared_l3_misses.
  shared_l3_misses:
    fidelity: approximate
    pmu: uncore_cha
    module: intel_uncore
    pmu_counters: 4
    events:
      - {name: UNC_CHA_TOR_INSERTS.IA_MISS, terms: "event=0x35,umask=0xc001fe01",
         config: 0xc001fe00000135}
    note: >-
      Requests from the socket's cores that missed L3: loads, stores, code and prefetches, and also
      write-backs from L2.

presets:
  PAPI_BR_INS:
    note: Branches retired. Intel lists errata SRF6 and SRF7 against it.
