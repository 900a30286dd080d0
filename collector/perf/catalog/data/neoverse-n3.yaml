title: Arm Neoverse N3
products: [Axion N4A]
server: true
based_on: neoverse-v3
cpus:
  armv8_pmuv3:
    - "0x0000000041?fd8e?"
example_id: "0x00000000410fd8e0"
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0

signals:
  l2_fills:
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
      - {name: L2I_CACHE_REFILL, config: 0x28}
  dispatch_stall_cycles:
    events:
      - {name: STALL_SLOT_BACKEND, config: 0x3d, factor: 1/5}
    note: >-
      Slots lost to back-end stalls, over the pipeline width of 5. Arm's own back-end figure may
      take off more, for mispredicted branches.

presets:
  PAPI_L2_TCA:
    events:
      - {name: L2D_CACHE, config: 0x16}
      - {name: L2I_CACHE, config: 0x27}
  PAPI_L2_TCM:
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
      - {name: L2I_CACHE_REFILL, config: 0x28}
