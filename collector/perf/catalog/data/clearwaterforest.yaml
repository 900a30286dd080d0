title: Intel Clearwater Forest
products: [Clearwater Forest]
server: true
based_on: sierraforest
cpus:
  cpu:
    - "GenuineIntel-6-DD-?"
example_id: "GenuineIntel-6-DD-0"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l2_fills:
    fidelity: approximate
    events:
      - {name: L2_REQUEST.MISS, config: 0x10000007f24}
    note: >-
      Requests that missed L2, for loads, stores, code and prefetches. No event counts the fills
      themselves.
    otherwise:
      fidelity: approximate
      events:
        - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e}
      note: >-
        This core's requests to L3, since the kernel or the hypervisor does not pass on the whole
        unit mask of L2's own event.
  dtlb_walk_cycles:
    fidelity: unsupported
    note: Intel's table has no event for the duration of page walks on this core.
  dispatch_stall_cycles:
    fidelity: approximate
    events:
      - {name: TOPDOWN_BE_BOUND.ALL_P, config: 0x2a4, factor: 1/8}
    note: >-
      Slots lost to back-end stalls, over a pipeline width of 8. That is the width of the core
      before this one; Intel's tables do not confirm it.
  memory_stall_cycles:
    events:
      - {name: LD_HEAD.L1_MISS_AT_RET, config: 0x8105}
  l1d_miss_stall_cycles:
    events:
      - {name: LD_HEAD.L1_MISS_AT_RET, config: 0x8105}
    note: Cycles in which nothing retired because the oldest load had missed L1.
  l2_miss_stall_cycles:
    fidelity: approximate
    events:
      - {name: "MEM_BOUND_STALLS_LOAD.LLC_HIT:LLC_MISS_OTHERMOD:LLC_MISS_LOCALMEM", config: 0x1e34}
    note: >-
      Cycles in which the core was stalled on a demand load that missed L2. Intel's table has no
      unit mask for loads that another socket serves.
  l3_miss_stall_cycles:
    fidelity: approximate
    events:
      - {name: "MEM_BOUND_STALLS_LOAD.LLC_MISS_OTHERMOD:LLC_MISS_LOCALMEM", config: 0x1834}
    note: >-
      Cycles in which the core was stalled on a demand load that missed L3. Intel's table has no
      unit mask for loads that another socket serves.

presets:
  PAPI_BR_INS:
    note: Branches retired.
