title: Intel Broadwell-EP
products: [Broadwell-EP]
server: true
based_on: haswellx
successor: skylake
cpus:
  cpu:
    - "GenuineIntel-6-4F-?"
example_id: "GenuineIntel-6-4F-1"
libpfm_pmu: bdw_ep
general_counters_smt: 4
general_counters_no_smt: 8
watchdog_fixed_counter: 1

# Linux's intel_bdw_event_constraints, in arch/x86/events/intel/core.c.
linux_constraints:
  - {codes: 0x48, umask: 0x1, counters: 2}
  - {codes: 0xa3, umask: 0x8, umask_bits: 0x8, counters: 2}
  - {codes: 0xcd, counters: 0-3}
  - {codes: 0xd0-0xd2, counters: 0-3}

signals:
  instructions:
    note: Instructions retired; those on a mispredicted path do not count.
  loads:
    note: Retired load micro-ops; an instruction may have several.
  stores:
    note: Retired store micro-ops; an instruction may have several.
  l1d_accesses:
    note: >-
      Retired loads plus retired stores. Speculative accesses, replays and prefetches do not count.
  l1d_misses:
    note: >-
      Retired loads that missed L1. Stores, prefetches and loads of a line that is already on its
      way do not count.
  l2_misses:
    note: Retired loads that missed L2. Stores, instruction fetches and prefetches do not count.
  l3_accesses:
    note: >-
      Retired loads that hit L3 plus those that missed it. Stores and prefetches do not count.
      Errata BDM100 and BDE70: it may miscount.
  l3_misses:
    note: >-
      Retired loads that missed L3. Stores and prefetches do not count, so a well prefetched stream
      shows few. Errata BDM100 and BDE70: it may miscount.
  dtlb_misses:
    note: >-
      Completed page walks for loads and stores, speculative ones too. Intel lists erratum BDM69
      against it.
  dtlb_walk_cycles:
    note: >-
      Cycles in which the page walker worked for a load or a store. Intel lists erratum BDM69
      against it.
  itlb_misses:
    note: >-
      Completed page walks for instruction fetches, speculative ones too. Intel lists erratum BDM69
      against it.
  dispatch_stall_cycles:
    note: Cycles in which allocation stopped for want of a back-end resource.
  memory_stall_cycles:
    events:
      - {name: CYCLE_ACTIVITY.STALLS_MEM_ANY, config: 0x60006a3}
  l1d_miss_stall_cycles:
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L1D_MISS, config: 0xc000ca3, counters: 2}
  l2_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: CYCLE_ACTIVITY.STALLS_L2_MISS, config: 0x50005a3}
    note: Cycles in which nothing executed while a demand load that missed L2 was outstanding.
  l3_local_dram_loads:
    note: >-
      Retired loads served by this socket's DRAM. Errata BDM100 and BDE70: it may miscount.
  l3_remote_dram_loads:
    fidelity: approximate
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM, config: 0x4d3, counters: 0-3}
    note: >-
      Retired loads served by another socket's DRAM. Erratum BDE70: it may miscount.
  l3_remote_cache_loads:
    fidelity: approximate
    events:
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_HITM, config: 0x10d3, counters: 0-3}
      - {name: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD, config: 0x20d3, counters: 0-3}
    note: >-
      Retired loads served by a cache in another socket, with the line modified or clean. Erratum
      BDE70: it may miscount.

presets:
  PAPI_L2_DCR:
    note: Demand data reads that reached L2, speculative ones too.
