title: AMD Zen 5
products: [Turin, Zen 5]
server: true
based_on: amdzen4
cpus:
  cpu:
    - "AuthenticAMD-26-?-?"
    - "AuthenticAMD-26-[12467]?-?"
    - "AuthenticAMD-26-D[0-7]-?"
example_id: "AuthenticAMD-26-2-1"
libpfm_pmu: amd64_fam1ah_zen5
general_counters_smt: 6
general_counters_no_smt: 6

signals:
  l2_fills:
    fidelity: direct
    events:
      - {name: l2_fill_rsp_src.all, config: 0x10000de65}
    note: Lines brought into L2 from any source.
  dispatch_stall_cycles:
    events:
      - {name: de_no_dispatch_per_slot.backend_stalls, config: 0x100001ea0, factor: 1/8}
    note: >-
      Dispatch slots lost to back-end stalls, over the pipeline width of 8. Slots given to the SMT
      sibling do not count as stalls.
