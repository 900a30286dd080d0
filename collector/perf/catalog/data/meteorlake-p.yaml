title: Intel Meteor Lake, P-core
products: [Meteor Lake, Arrow Lake-U]
based_on: alderlake-p
cpus:
  cpu_core:
    - "GenuineIntel-6-AA-?"
    - "GenuineIntel-6-AC-?"
    - "GenuineIntel-6-B5-?"
example_id: "GenuineIntel-6-AA-4"
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1
