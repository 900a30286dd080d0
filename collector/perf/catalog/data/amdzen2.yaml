title: AMD Zen 2
products: [Rome, Zen 2]
server: true
successor: amdzen3
cpus:
  cpu:
    - "AuthenticAMD-23-[3467A]?-?"
    - "AuthenticAMD-23-9[01]-?"
example_id: "AuthenticAMD-23-31-0"
libpfm_pmu: amd64_fam17h_zen2
general_counters_smt: 6
general_counters_no_smt: 6

signals:
  cycles:
    fidelity: direct
    events:
      - {name: ls_not_halted_cyc, config: 0x76}
    note: >-
      Core clock cycles while the CPU is not halted. Stalled cycles count, and the rate follows the
      clock frequency.
  instructions:
    fidelity: direct
    events:
      - {name: ex_ret_instr, config: 0xc0}
    note: Instructions retired; those on a mispredicted path do not count.
  loads:
    fidelity: approximate
    events:
      - {name: "ls_dispatch.ld_dispatch:ld_st_dispatch", config: 0x529}
    note: >-
      Dispatched operations that load, read-modify-write ones included. Those on a mispredicted path
      count too.
  stores:
    fidelity: approximate
    events:
      - {name: "ls_dispatch.store_dispatch:ld_st_dispatch", config: 0x629}
    note: >-
      Dispatched operations that store, read-modify-write ones included. Those on a mispredicted
      path count too.
  l1d_accesses:
    fidelity: direct
    events:
      - {name: ls_dc_accesses, config: 0x40}
    note: Loads and stores that reached the L1 data cache, speculative ones too.
  l1d_misses:
    fidelity: approximate
    events:
      - {name: "ls_refills_from_sys:umask=0x5b", config: 0x5b43}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from any source.
      Prefetched lines do not count.
  l1i_misses:
    fidelity: direct
    events:
      - {name: ic_cache_fill_l2, config: 0x82}
      - {name: ic_cache_fill_sys, config: 0x83}
    note: Lines brought into the instruction cache, from L2 or beyond; speculative.
  l2_misses:
    fidelity: approximate
    events:
      - {name: "ls_refills_from_sys:umask=0x5a", config: 0x5a43}
    note: Lines that demand loads and stores, speculative ones too, brought into L1 from beyond L2.
  l2_fills:
    fidelity: approximate
    events:
      - {name: l2_cache_req_stat.ic_dc_miss_in_l2, config: 0x964}
      - {name: l2_pf_miss_l2_l3, config: 0xff72}
    note: >-
      Requests from L1 that missed L2, plus L2's own prefetches that missed L3 too. Those that hit
      L3 are left out: a third event would take the counter that is kept free for other programs.
  l3_accesses:
    fidelity: approximate
    events:
      - {name: "ls_refills_from_sys:umask=0x5a", config: 0x5a43}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from L3 or beyond.
      It is the same count as l2_misses; the L3's own view is shared_l3_accesses.
  l3_misses:
    fidelity: approximate
    events:
      - {name: "ls_refills_from_sys:umask=0x58", config: 0x5843}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from DRAM or a cache
      on another die. Hits in another CCX on the same die look like L3 hits, and are left out.
  dtlb_l2_hits:
    fidelity: direct
    events:
      - {name: "ls_l1_d_tlb_miss:umask=0x0f", config: 0xf45}
    note: >-
      Data accesses that missed the first TLB and hit the second, on pages of any size; speculative.
  dtlb_misses:
    fidelity: direct
    events:
      - {name: "ls_l1_d_tlb_miss:umask=0xf0", config: 0xf045}
    note: >-
      Data accesses that missed both TLBs, on pages of any size; speculative. Unlike PAPI's own
      PAPI_TLB_DM, it leaves out second-level hits.
  dtlb_walk_cycles:
    fidelity: unsupported
    note: No event counts the duration of page walks.
  itlb_misses:
    fidelity: direct
    events:
      - {name: bp_l1_tlb_miss_l2_tlb_miss, config: 0xff85}
    note: Instruction fetches that missed both TLBs, speculative ones too.
  dispatch_stall_cycles:
    fidelity: approximate
    events:
      - {name: "de_dis_dispatch_token_stalls1:umask=0xff:cmask=1", config: 0x100ffae}
      - {name: "de_dis_dispatch_token_stalls0:umask=0x7f:cmask=1", config: 0x1007faf}
    note: >-
      Cycles in which dispatch waited for a queue or registers, plus those in which it waited for a
      scheduler or the retire queue. A cycle with both counts twice, so this is an upper bound, and
      its share can pass 100%.
  dispatch_cycles:
    fidelity: direct
    events:
      - {name: ls_not_halted_cyc, config: 0x76}
    note: The same count as cycles.
  memory_stall_cycles:
    fidelity: unsupported
    note: >-
      No event ties a stall to memory before Zen 4. Watch l3_misses for each instruction; the custom
      event cpu/event=0xae,umask=0x06/ counts only the cycles with the load or store queue full.
  l1d_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to a cache level.
  l2_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to a cache level.
  l3_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to a cache level.
  l3_local_dram_loads:
    fidelity: approximate
    events:
      - {name: ls_refills_from_sys.ls_mabresp_lcl_dram, config: 0x843}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from DRAM or device
      memory on this thread's die.
  l3_remote_dram_loads:
    fidelity: approximate
    events:
      - {name: ls_refills_from_sys.ls_mabresp_rmt_dram, config: 0x4043}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from DRAM or device
      memory on another die. Expect the split to follow the NPS setting: remote can be the same
      socket.
  l3_remote_cache_loads:
    fidelity: approximate
    events:
      - {name: ls_refills_from_sys.ls_mabresp_rmt_cache, config: 0x1043}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from the cache of
      another CCX, for addresses whose home is another die.
  fill_buffer_occupancy_cycles:
    fidelity: unsupported
    note: No event counts the miss buffers in use on this core.
  fill_buffer_busy_cycles:
    fidelity: unsupported
    note: No event counts the miss buffers in use on this core.
  fill_buffer_full_cycles:
    fidelity: unsupported
    note: No event counts the cycles with every miss buffer taken.
  dram_read_bytes:
    fidelity: unsupported
    note: The data fabric's channel events do not tell reads from writes. Use dram_bytes.
  dram_write_bytes:
    fidelity: unsupported
    note: The data fabric's channel events do not tell reads from writes. Use dram_bytes.
  dram_bytes:
    fidelity: approximate
    pmu: amd_df
    module: amd_uncore
    pmu_counters: 4
    channels: [0x7, 0x47, 0x87, 0xc7, 0x107, 0x147, 0x187, 0x1c7]
    only_on: "AuthenticAMD-23-31-?"
    events:
      - {name: "dram_channel_data_controller_#", terms: "umask=0x38", config: 0x3807, factor: 64}
    note: >-
      64-byte transfers of the eight memory channels, reads and writes alike; AMD calls the sum
      approximate. The channels take turns on four counters, so each is counted half of the time.
    otherwise:
      fidelity: unsupported
      note: >-
        AMD's channel events are known only for its server dies. On this chip the same codes may
        count other traffic.
  dram_local_requests:
    fidelity: unsupported
    note: >-
      No confirmed event counts the requests between nodes. Use l3_local_dram_loads and
      l3_remote_dram_loads where the core has them.
  dram_remote_requests:
    fidelity: unsupported
    note: >-
      No confirmed event counts the requests between nodes. Use l3_local_dram_loads and
      l3_remote_dram_loads where the core has them.
  shared_l3_accesses:
    fidelity: direct
    pmu: amd_l3
    module: amd_uncore
    pmu_counters: 6
    events:
      - {name: l3_lookup_state.all_l3_req_typs, terms: "event=0x4,umask=0xff", config: 0xff04}
    note: >-
      Lookups in the L3 of one core complex (CCX), by all its cores: code, loads, stores and
      prefetches.
  shared_l3_misses:
    fidelity: direct
    pmu: amd_l3
    module: amd_uncore
    pmu_counters: 6
    events:
      - {name: l3_misses, terms: "event=0x4,umask=0x1", config: 0x104}
    note: >-
      Lookups that missed the L3 of one core complex (CCX), prefetches and requests to change a
      line's state included.

presets:
  PAPI_BR_INS:
    fidelity: direct
    events:
      - {name: ex_ret_brn, config: 0xc2}
    note: Branches retired.
  PAPI_BR_MSP:
    fidelity: direct
    events:
      - {name: ex_ret_brn_misp, config: 0xc3}
    note: Retired branches that were mispredicted.
  PAPI_BR_TKN:
    fidelity: direct
    events:
      - {name: ex_ret_brn_tkn, config: 0xc4}
    note: Taken branches retired.
  PAPI_L2_ICM:
    fidelity: direct
    events:
      - {name: l2_cache_req_stat.ic_fill_miss, config: 0x164}
    note: Instruction fetches that missed L2.
  PAPI_LST_INS:
    fidelity: approximate
    events:
      - {name: "ls_dispatch:umask=0x07", config: 0x729}
    note: Dispatched operations that load or store, speculative ones too.
