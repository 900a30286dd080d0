title: Arm Neoverse V3
products: [Graviton 5]
server: true
based_on: neoverse-v2
cpus:
  armv8_pmuv3:
    - "0x0000000041?fd84?"
example_id: "0x00000000410fd840"
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0

signals:
  l2_misses:
    events:
      - {name: L2D_CACHE_REFILL_RD, config: 0x52}
    note: >-
      Lines that demand reads brought into L2, speculative ones too. Stores and prefetches do not
      count.
  l2_fills:
    fidelity: direct
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
    note: Lines brought into L2, for loads, stores, code and prefetches.
  dtlb_walk_cycles:
    fidelity: approximate
    events:
      - {name: DTLB_WALK_PERCYC, config: 0x8128}
    note: Page walks for data under way, added up each cycle. A cycle with two counts twice.
  dispatch_stall_cycles:
    events:
      - {name: STALL_SLOT_BACKEND, config: 0x3d, factor: 1/10}
    note: >-
      Slots lost to back-end stalls, over the pipeline width of 10. Arm's own back-end figure may
      take off more, for mispredicted branches.
  memory_stall_cycles:
    fidelity: direct
    events:
      - {name: STALL_BACKEND_MEMBOUND, config: 0x8164}
    note: >-
      Cycles in which the back end took no operation because of the memory system: caches, address
      translation or stores.
  l1d_miss_stall_cycles:
    fidelity: approximate
    events:
      - {name: STALL_BACKEND_L1D, config: 0x8165}
      - {name: STALL_BACKEND_MEM, config: 0x4005}
    note: >-
      Back-end stall cycles with a demand miss in L1, plus those with one in L2. Arm's own formulas
      take the two as disjoint, though its descriptions do not say so.
