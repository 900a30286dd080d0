title: Ampere AmpereOne
products: [AmpereOne]
server: true
based_on: neoverse-n1
cpus:
  armv8_pmuv3:
    - "0x00000000c0?fac3?"
example_id: "0x00000000c00fac30"
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0

signals:
  l2_fills:
    note: >-
      The same count as l2_misses. Ampere's table does not say that it includes the lines which L2's
      own prefetcher brings in.
  l3_accesses:
    fidelity: unsupported
    note: Ampere's table has no event beyond L2. Use l2_misses.
  l3_misses:
    fidelity: unsupported
    note: Ampere's table has no event beyond L2. Use l2_misses.
  memory_stall_cycles:
    fidelity: approximate
    events:
      - {name: STALL_BACKEND_CACHE, config: 0xd20d}
    note: >-
      The same count as l1d_miss_stall_cycles. Waits on L1 hits and address translation do not
      count.
  l1d_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: STALL_BACKEND_CACHE, config: 0xd20d}
    note: Cycles in which dispatch was stalled on a miss in the L1 data cache.
  l2_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: STALL_BACKEND_MEM, config: 0x4005}
    note: >-
      Cycles in which the back end was stalled with a miss outstanding in L2, the core's last cache.
  l3_local_dram_loads:
    fidelity: unsupported
    note: Ampere's table has no event beyond L2. Use l2_misses.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: Ampere's table has no event beyond L2. Use l2_misses.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: Ampere's table has no event beyond L2. Use l2_misses.

presets:
  PAPI_STL_ICY:
    fidelity: unsupported
    note: >-
      Erratum AC03_CPU_29 makes STALL_FRONTEND miscount. dispatch_stall_cycles covers the back end.
