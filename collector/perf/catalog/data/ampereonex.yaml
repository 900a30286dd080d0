title: Ampere AmpereOneX
products: [AmpereOneX]
server: true
based_on: ampereone
cpus:
  armv8_pmuv3:
    - "0x00000000c0?fac4?"
example_id: "0x00000000c00fac40"
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0
