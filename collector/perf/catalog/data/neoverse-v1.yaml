title: Arm Neoverse V1
products: [Graviton 3]
server: true
based_on: neoverse-n1
cpus:
  armv8_pmuv3:
    - "0x0000000041?fd40?"
example_id: "0x00000000411fd401"
libpfm_pmu: arm_v1
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0

signals:
  dispatch_stall_cycles:
    events:
      - {name: STALL_SLOT_BACKEND, config: 0x3d, factor: 1/8}
    note: Slots lost to back-end stalls, over the pipeline width of 8.
    otherwise:
      fidelity: approximate
      events:
        - {name: STALL_BACKEND, config: 0x24}
      note: >-
        Cycles in which the back end took no operation at all, since KVM hides the slot events from
        its guests. Cycles that were only partly stalled do not count.
  dispatch_cycles:
    note: All dispatch slots over the pipeline width. On this core that is the same count as cycles.
  memory_stall_cycles:
    fidelity: approximate
    events:
      - {name: STALL_BACKEND_MEM, config: 0x4005}
    note: >-
      The same count as l2_miss_stall_cycles. Waits on L1, L2 and address translation do not count.
  l2_miss_stall_cycles:
    fidelity: direct
    events:
      - {name: STALL_BACKEND_MEM, config: 0x4005}
    note: >-
      Cycles in which the back end was stalled with a demand miss outstanding in L2, the core's last
      cache.
