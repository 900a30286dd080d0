title: AMD Zen 6
products: [Venice, Zen 6]
server: true
based_on: amdzen5
cpus:
  cpu:
    - "AuthenticAMD-26-[589ACE]?-?"
    - "AuthenticAMD-26-D[89A-F]-?"
example_id: "AuthenticAMD-26-50-0"
general_counters_smt: 6
general_counters_no_smt: 6

signals:
  loads:
    events:
      - {name: "ls_dispatch.pure_ld:ld_st", config: 0x529}
  stores:
    events:
      - {name: "ls_dispatch.pure_st:ld_st", config: 0x629}
  l1i_misses:
    events:
      - {name: ic_fills_from_sys.all, config: 0x20000df9c}
    note: Lines brought into the instruction cache, from L2 or beyond; speculative.
  dtlb_misses:
    events:
      - {name: ls_l1_d_tlb_miss.l2_miss_all, config: 0xf045}
  dram_read_bytes:
    fidelity: direct
    pmu: amd_umc
    module: amd_uncore
    pmu_counters: 4
    events:
      - {name: umc_cas_cmd.rd, terms: "event=0xa,rdwrmask=0x1", config: 0x10a, factor: 64}
    note: >-
      64-byte read commands of every memory channel, whoever asked: cores, prefetchers or devices.
  dram_write_bytes:
    fidelity: direct
    pmu: amd_umc
    module: amd_uncore
    pmu_counters: 4
    events:
      - {name: umc_cas_cmd.wr, terms: "event=0xa,rdwrmask=0x2", config: 0x20a, factor: 64}
    note: >-
      64-byte write commands of every memory channel, whoever asked: cores, prefetchers or devices.
