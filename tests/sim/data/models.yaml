# The simulated core types. ../README.md has the format.

# Parts of a core PMU's format folder, as Linux 6.12's drivers have them.
formats:
  intel: event=config:0-7 pc=config:19
  amd: event=config:0-7,32-35
  x86: umask=config:8-15 edge=config:18 inv=config:23 cmask=config:24-31
  any: any=config:21
  offcore: offcore_rsp=config1:0-63 ldlat=config1:0-15
  frontend: frontend=config1:0-23
  arm: event=config:0-15 long=config1:0 rdpmc=config1:1

models:
  core2:
    cpu: {vendor: intel, family: 6, model: 0x17, stepping: 6}
    pmu: {counters_smt: 2, counters: 2, fixed: 3, width: 4, linux_name: core2}
    format: [intel, x86, any]
    traits: [no_l3]
  haswell:
    cpu: {vendor: intel, family: 6, model: 0x3c, stepping: 3}
    pmu: {counters_smt: 4, counters: 8, fixed: 3, width: 4, linux_name: haswell}
    format: [intel, x86, any, offcore]
    kinds: [haswells]
    traits: [smt, smt_erratum, one_socket]
  haswellx:
    cpu: {vendor: intel, family: 6, model: 0x3f, stepping: 2}
    pmu: {counters_smt: 4, counters: 8, fixed: 3, width: 4, linux_name: haswell}
    format: [intel, x86, any, offcore]
    kinds: [haswells]
    traits: [smt, smt_erratum]
  broadwellx:
    cpu: {vendor: intel, family: 6, model: 0x4f, stepping: 1}
    pmu: {counters_smt: 4, counters: 8, fixed: 3, width: 4, linux_name: broadwell}
    format: [intel, x86, any, offcore]
    kinds: [haswells]
    traits: [smt]
  skylake:
    cpu: {vendor: intel, family: 6, model: 0x5e, stepping: 3}
    pmu: {counters_smt: 4, counters: 8, fixed: 3, width: 4, linux_name: skylake}
    format: [intel, x86, any, offcore, frontend]
    kinds: [skylakes]
    traits: [smt, one_socket]
  skylakex:
    cpu: {vendor: intel, family: 6, model: 0x55, stepping: 4}
    pmu: {counters_smt: 4, counters: 8, fixed: 3, width: 4, linux_name: skylake}
    format: [intel, x86, any, offcore, frontend]
    kinds: [skylakes, xeons]
    traits: [smt]
  cascadelakex:
    cpu: {vendor: intel, family: 6, model: 0x55, stepping: 7}
    pmu: {counters_smt: 4, counters: 8, fixed: 3, width: 4, linux_name: skylake}
    format: [intel, x86, any, offcore, frontend]
    kinds: [skylakes, xeons]
    traits: [smt]
  icelake:
    cpu: {vendor: intel, family: 6, model: 0x7e, stepping: 5}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 5, linux_name: icelake}
    format: [intel, x86, offcore, frontend]
    kinds: [icelakes]
    traits: [smt, shares_slots, one_socket]
  tigerlake:
    cpu: {vendor: intel, family: 6, model: 0x8c, stepping: 1}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 5, linux_name: icelake}
    format: [intel, x86, offcore, frontend]
    kinds: [icelakes]
    traits: [smt, shares_slots, one_socket]
  icelakex:
    cpu: {vendor: intel, family: 6, model: 0x6a, stepping: 6}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 5, linux_name: icelake}
    format: [intel, x86, offcore, frontend]
    kinds: [icelakes, xeons]
    traits: [smt, shares_slots]
  sapphirerapids:
    cpu: {vendor: intel, family: 6, model: 0x8f, stepping: 8}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 6, linux_name: sapphire_rapids}
    format: [intel, x86, offcore, frontend]
    kinds: [golden_coves, xeons]
    traits: [smt, shares_slots]
  emeraldrapids:
    cpu: {vendor: intel, family: 6, model: 0xcf, stepping: 2}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 6, linux_name: sapphire_rapids}
    format: [intel, x86, offcore, frontend]
    kinds: [golden_coves, xeons]
    traits: [smt, shares_slots]
  graniterapids:
    cpu: {vendor: intel, family: 6, model: 0xad, stepping: 1}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 6, linux_name: granite_rapids}
    format: [intel, x86, offcore, frontend]
    kinds: [golden_coves, xeons]
    traits: [smt, shares_slots, unknown_to_6_1]
  sierraforest:
    cpu: {vendor: intel, family: 6, model: 0xaf, stepping: 3}
    pmu: {counters_smt: 8, counters: 8, fixed: 3, width: 6, linux_name: crestmont}
    format: [intel, x86, offcore]
    kinds: [crestmonts, atoms]
    traits: [unknown_to_6_1]
    same:
      l1d_miss_stall_cycles: memory_stall_cycles
  clearwaterforest:
    cpu: {vendor: intel, family: 6, model: 0xdd, stepping: 0}
    pmu: {counters_smt: 8, counters: 8, fixed: 3, width: 8, linux_name: darkmont}
    format: [intel, x86, offcore]
    kinds: [atoms]
    traits: [wide_umask, unknown_to_6_1]
    same:
      l1d_miss_stall_cycles: memory_stall_cycles
  alderlake-p:
    cpu: {vendor: intel, family: 6, model: 0x97, stepping: 2}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 6, linux_name: alderlake_hybrid}
    format: [intel, x86, offcore, frontend]
    kinds: [golden_coves]
    traits: [smt, shares_slots, one_socket]
    hybrid_with: [alderlake-e]
  alderlake-e:
    cpu: {vendor: intel, family: 6, model: 0xbe, stepping: 0}
    pmu: {counters_smt: 6, counters: 6, fixed: 3, width: 5, linux_name: gracemont}
    format: [intel, x86, offcore]
    kinds: [atoms]
    traits: [one_socket]
    same:
      l3_accesses: l2_misses
      l1d_miss_stall_cycles: memory_stall_cycles
  meteorlake-p:
    cpu: {vendor: intel, family: 6, model: 0xaa, stepping: 4}
    pmu: {counters_smt: 8, counters: 8, fixed: 4, width: 6, linux_name: meteorlake_hybrid}
    format: [intel, x86, offcore, frontend]
    kinds: [golden_coves]
    traits: [smt, shares_slots, one_socket]
    hybrid_with: [meteorlake-e]
  meteorlake-e:
    cpu: {vendor: intel, family: 6, model: 0xaa, stepping: 4}
    pmu: {counters_smt: 8, counters: 8, fixed: 3, width: 6}
    format: [intel, x86, offcore]
    kinds: [crestmonts, atoms]
    traits: [one_socket, only_in_hybrid]
    same:
      l3_accesses: l2_misses
      l1d_miss_stall_cycles: memory_stall_cycles
  lunarlake-p:
    cpu: {vendor: intel, family: 6, model: 0xbd, stepping: 1}
    pmu: {counters_smt: 10, counters: 10, fixed: 4, width: 8, linux_name: lunarlake_hybrid}
    format: [intel, x86, offcore, frontend]
    kinds: [lion_coves]
    traits: [wide_umask, one_socket]
    hybrid_with: [lunarlake-e]
  lunarlake-e:
    cpu: {vendor: intel, family: 6, model: 0xbd, stepping: 1}
    pmu: {counters_smt: 8, counters: 8, fixed: 3, width: 8}
    format: [intel, x86, offcore]
    kinds: [skymonts, atoms]
    traits: [wide_umask, no_l3, one_socket, only_in_hybrid]
    same:
      l3_accesses: l2_misses
      l1d_miss_stall_cycles: memory_stall_cycles
  arrowlake-p:
    cpu: {vendor: intel, family: 6, model: 0xc5, stepping: 2}
    pmu: {counters_smt: 10, counters: 10, fixed: 4, width: 8, linux_name: arrowlake_h_hybrid}
    format: [intel, x86, offcore, frontend]
    kinds: [lion_coves]
    traits: [wide_umask, one_socket]
    hybrid_with: [arrowlake-e, arrowlake-lp]
  arrowlake-e:
    cpu: {vendor: intel, family: 6, model: 0xc5, stepping: 2}
    pmu: {counters_smt: 8, counters: 8, fixed: 3, width: 8}
    format: [intel, x86, offcore]
    kinds: [skymonts, atoms]
    traits: [wide_umask, one_socket, only_in_hybrid]
    same:
      l1d_miss_stall_cycles: memory_stall_cycles
  arrowlake-lp:
    cpu: {vendor: intel, family: 6, model: 0xc5, stepping: 2}
    pmu: {counters_smt: 8, counters: 8, fixed: 3, width: 6}
    format: [intel, x86, offcore]
    kinds: [crestmonts, atoms]
    traits: [no_l3, one_socket, only_in_hybrid]
    same:
      l1d_miss_stall_cycles: memory_stall_cycles
  amdfam10h:
    cpu: {vendor: amd, family: 16, model: 0x9, stepping: 1}
    pmu: {counters_smt: 4, counters: 4, fixed: 0, width: 3}
    format: [amd, x86]
    traits: [two_nodes]
  amdzen1:
    cpu: {vendor: amd, family: 23, model: 0x1, stepping: 2}
    pmu: {counters_smt: 6, counters: 6, fixed: 0, width: 6}
    format: [amd, x86]
    kinds: [zens]
    traits: [smt, two_nodes]
  amdzen2:
    cpu: {vendor: amd, family: 23, model: 0x31, stepping: 0}
    pmu: {counters_smt: 6, counters: 6, fixed: 0, width: 6}
    format: [amd, x86]
    kinds: [zens]
    traits: [smt]
    same:
      l3_accesses: l2_misses
  amdzen3:
    cpu: {vendor: amd, family: 25, model: 0x1, stepping: 1}
    pmu: {counters_smt: 6, counters: 6, fixed: 0, width: 6}
    format: [amd, x86]
    kinds: [zens]
    traits: [smt]
    same:
      l3_accesses: l2_misses
  amdzen4:
    cpu: {vendor: amd, family: 25, model: 0x11, stepping: 1}
    pmu: {counters_smt: 6, counters: 6, fixed: 0, width: 6}
    format: [amd, x86]
    kinds: [zens, newer_zens]
    traits: [smt]
    same:
      l3_accesses: l2_misses
  amdzen5:
    cpu: {vendor: amd, family: 26, model: 0x2, stepping: 1}
    pmu: {counters_smt: 6, counters: 6, fixed: 0, width: 8}
    format: [amd, x86]
    kinds: [zens, newer_zens]
    traits: [smt]
    same:
      l3_accesses: l2_misses
  amdzen6:
    cpu: {vendor: amd, family: 26, model: 0x50, stepping: 0}
    pmu: {counters_smt: 6, counters: 6, fixed: 0, width: 8}
    format: [amd, x86]
    kinds: [zens, newer_zens]
    traits: [smt]
    same:
      l3_accesses: l2_misses
  neoverse-n1:
    cpu: {vendor: arm, family: 0x41, model: 0xd0c, stepping: 1}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 0}
    format: [arm]
    kinds: [neoverses]
    same:
      l2_fills: l2_misses
      l3_remote_dram_loads: l3_misses -1 l3_local_dram_loads
  neoverse-v1:
    cpu: {vendor: arm, family: 0x41, model: 0xd40, stepping: 1}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 8}
    format: [arm]
    kinds: [neoverses]
    same:
      l2_fills: l2_misses
      l3_remote_dram_loads: l3_misses -1 l3_local_dram_loads
      l2_miss_stall_cycles: memory_stall_cycles
  neoverse-n2:
    cpu: {vendor: arm, family: 0x41, model: 0xd49, stepping: 3}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 5}
    format: [arm]
    kinds: [neoverses]
    same:
      l2_fills: l2_misses
      l3_remote_dram_loads: l3_misses -1 l3_local_dram_loads
      l2_miss_stall_cycles: memory_stall_cycles
  neoverse-v2:
    cpu: {vendor: arm, family: 0x41, model: 0xd4f, stepping: 1}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 8}
    format: [arm]
    kinds: [neoverses]
    same:
      l2_fills: l2_misses
      l3_remote_dram_loads: l3_misses -1 l3_local_dram_loads
      l2_miss_stall_cycles: memory_stall_cycles
  neoverse-v3:
    cpu: {vendor: arm, family: 0x41, model: 0xd84, stepping: 0}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 10}
    format: [arm]
    kinds: [neoverses, neoverse_3s]
    same:
      l3_remote_dram_loads: l3_misses -1 l3_local_dram_loads
  neoverse-n3:
    cpu: {vendor: arm, family: 0x41, model: 0xd8e, stepping: 0}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 5}
    format: [arm]
    kinds: [neoverses, neoverse_3s]
    same:
      l3_remote_dram_loads: l3_misses -1 l3_local_dram_loads
  ampereone:
    cpu: {vendor: arm, family: 0xc0, model: 0xac3, stepping: 0}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 0}
    format: [arm]
    kinds: [amperes]
    same:
      l2_fills: l2_misses
      l1d_miss_stall_cycles: memory_stall_cycles
  ampereonex:
    cpu: {vendor: arm, family: 0xc0, model: 0xac4, stepping: 0}
    pmu: {counters_smt: 6, counters: 6, fixed: 1, width: 0}
    format: [arm]
    kinds: [amperes]
    same:
      l2_fills: l2_misses
      l1d_miss_stall_cycles: memory_stall_cycles
