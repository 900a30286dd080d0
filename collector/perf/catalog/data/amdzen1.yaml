title: AMD Zen and Zen+
products: [Naples, Zen 1]
server: true
based_on: amdzen2
successor: amdzen2
cpus:
  cpu:
    - "AuthenticAMD-23-?-?"
    - "AuthenticAMD-23-[125]?-?"
example_id: "AuthenticAMD-23-1-2"
libpfm_pmu: amd64_fam17h_zen1
general_counters_smt: 6
general_counters_no_smt: 6

signals:
  l1d_misses:
    events:
      - {name: "ls_mab_alloc.loads:stores", config: 0x341}
    note: >-
      Miss buffers that loads and stores took, speculative ones too: one for each line that missed
      L1. Prefetches do not count.
  l2_misses:
    events:
      - {name: l2_cache_req_stat.ls_rd_blk_c, config: 0x864}
    note: >-
      Data requests that missed L2: loads, stores and L1's prefetches, speculative ones too.
  l3_accesses:
    fidelity: unsupported
    note: >-
      AMD's table has no event for the source of a line on this core. Use l2_misses, and
      shared_l3_accesses and shared_l3_misses for the whole cache.
  l3_misses:
    fidelity: unsupported
    note: >-
      AMD's table has no event for the source of a line on this core. Use l2_misses, and
      shared_l3_accesses and shared_l3_misses for the whole cache.
  itlb_misses:
    events:
      - {name: "L1_ITLB_MISS_L2_ITLB_MISS:IF4K:IF2M:IF1G", config: 0x785}
  dispatch_stall_cycles:
    events:
      - {name: "DISPATCH_RESOURCE_STALL_CYCLES_1:umask=0xff:cmask=1", config: 0x100ffae}
      - {name: "de_dis_dispatch_token_stalls0:umask=0x7f:cmask=1", config: 0x1007faf}
  memory_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to memory before Zen 4. Watch l2_misses for each instruction.
  l3_local_dram_loads:
    fidelity: unsupported
    note: >-
      AMD's table has no event for the source of a line on this core. Use l2_misses, and
      shared_l3_accesses and shared_l3_misses for the whole cache.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: >-
      AMD's table has no event for the source of a line on this core. Use l2_misses, and
      shared_l3_accesses and shared_l3_misses for the whole cache.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: >-
      AMD's table has no event for the source of a line on this core. Use l2_misses, and
      shared_l3_accesses and shared_l3_misses for the whole cache.
  dram_bytes:
    fidelity: approximate
    pmu: amd_df
    module: amd_uncore
    pmu_counters: 4
    channels: [0x7, 0x47]
    only_on: "AuthenticAMD-23-[18]-?"
    events:
      - {name: "dram_channel_data_controller_#", terms: "umask=0x38", config: 0x3807, factor: 64}
    note: >-
      64-byte transfers of each die's two memory channels, reads and writes alike; AMD calls the sum
      approximate.
    otherwise:
      fidelity: unsupported
      note: >-
        AMD's channel events are known only for its server dies. On this chip the same codes may
        count other traffic.
