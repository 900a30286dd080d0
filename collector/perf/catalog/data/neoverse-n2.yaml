title: Arm Neoverse N2
products: [Cobalt 100, Yitian 710]
server: true
based_on: neoverse-v1
cpus:
  armv8_pmuv3:
    - "0x0000000041?fd49?"
    - "0x000000006d?fd49?"
example_id: "0x00000000410fd493"
libpfm_pmu: arm_n2
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0

signals:
  dispatch_stall_cycles:
    fidelity: approximate
    events:
      - {name: STALL_SLOT_BACKEND, config: 0x3d, factor: 1/5}
    note: >-
      Slots lost to back-end stalls, over the pipeline width of 5. Arm's own back-end figure also
      takes off three cycles for each mispredicted branch; this one does not. The slot erratum of
      revisions before r0p3 concerns other events.
    otherwise:
      fidelity: approximate
      events:
        - {name: STALL_BACKEND, config: 0x24}
      note: >-
        Cycles in which the back end took no operation at all, since KVM hides the slot events from
        its guests. Cycles that were only partly stalled do not count.
