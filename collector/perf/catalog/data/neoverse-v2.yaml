title: Arm Neoverse V2
products: [Graviton 4, Grace, Axion]
server: true
based_on: neoverse-v1
cpus:
  armv8_pmuv3:
    - "0x0000000041?fd4f?"
example_id: "0x00000000410fd4f1"
libpfm_pmu: arm_v2
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0

signals:
  dispatch_stall_cycles:
    fidelity: approximate
    events:
      - {name: STALL_SLOT_BACKEND, config: 0x3d, factor: 1/8}
    note: >-
      Slots lost to back-end stalls, over the pipeline width of 8. Arm's own back-end figure also
      takes off three cycles for each mispredicted branch; this one does not.
    otherwise:
      fidelity: approximate
      events:
        - {name: STALL_BACKEND, config: 0x24}
      note: >-
        Cycles in which the back end took no operation at all, since KVM hides the slot events from
        its guests. Cycles that were only partly stalled do not count.
