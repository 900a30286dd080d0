title: AMD Zen 4
products: [Genoa, Bergamo, Siena, Zen 4]
server: true
based_on: amdzen3
successor: amdzen5
cpus:
  cpu:
    - "AuthenticAMD-25-[16789A]?-?"
example_id: "AuthenticAMD-25-11-1"
libpfm_pmu: amd64_fam19h_zen4
general_counters_smt: 6
general_counters_no_smt: 6

signals:
  l1d_misses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0xdf", config: 0xdf43}
  l2_misses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0xde", config: 0xde43}
  l2_fills:
    events:
      - {name: l2_cache_req_stat.ic_dc_miss_in_l2, config: 0x964}
      - {name: l2_pf_miss_l2_l3.all, config: 0xff72}
  l3_accesses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0xde", config: 0xde43}
  l3_misses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0xdc", config: 0xdc43}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from outside this
      core complex (CCX): DRAM, another CCX's cache or extension memory such as CXL.
  dtlb_misses:
    events:
      - {name: ls_l1_d_tlb_miss.all_l2_miss, config: 0xf045}
  itlb_misses:
    events:
      - {name: bp_l1_tlb_miss_l2_tlb_miss.all, config: 0xf85}
  dispatch_stall_cycles:
    fidelity: direct
    events:
      - {name: de_no_dispatch_per_slot.backend_stalls, config: 0x100001ea0, factor: 1/6}
    note: >-
      Dispatch slots lost to back-end stalls, over the pipeline width of 6. Slots given to the SMT
      sibling do not count as stalls.
  dispatch_cycles:
    note: All dispatch slots over the pipeline width. On this core that is the same count as cycles.
  memory_stall_cycles:
    fidelity: approximate
    events:
      - {name: ex_no_retire.load_not_complete, config: 0xa2d6}
    note: >-
      Cycles in which nothing retired because the oldest operation was a load without its data.
      Younger work may still execute, and stores do not count.
  l3_local_dram_loads:
    events:
      - {name: ls_dmnd_fills_from_sys.dram_io_near, config: 0x843}
  l3_remote_dram_loads:
    events:
      - {name: ls_dmnd_fills_from_sys.dram_io_far, config: 0x4043}
  l3_remote_cache_loads:
    events:
      - {name: "ls_dmnd_fills_from_sys.near_cache:far_cache", config: 0x1443}
  fill_buffer_occupancy_cycles:
    fidelity: approximate
    events:
      - {name: ls_alloc_mab_count, config: 0x5f}
    note: >-
      Miss buffers in use, added up each cycle. Those that serve stores and prefetches are included.
  fill_buffer_busy_cycles:
    fidelity: approximate
    events:
      - {name: "ls_alloc_mab_count:cmask=1", config: 0x100005f}
    note: Cycles with at least one miss buffer in use, also for a store or a prefetch.
  dram_read_bytes:
    fidelity: direct
    pmu: amd_umc
    module: amd_uncore
    pmu_counters: 4
    events:
      - {name: umc_cas_cmd.rd, terms: "event=0xa,rdwrmask=0x1", config: 0x10a, factor: 64}
    note: >-
      64-byte read commands of every memory channel, whoever asked: cores, prefetchers or devices.
    otherwise:
      fidelity: approximate
      pmu: amd_df
      module: amd_uncore
      pmu_counters: 16
      channels: [0x1f, 0x5f, 0x9f, 0xdf, 0x11f, 0x15f, 0x19f, 0x1df, 0x21f, 0x25f, 0x29f, 0x2df]
      only_on: "AuthenticAMD-25-[1A]?-?"
      events:
        - {name: "local_processor_read_data_beats_cs#", terms: "umask=0x7fe", config: 0x700fe1f,
           factor: 64}
        - {name: "remote_processor_read_data_beats_cs#", terms: "umask=0xbfe", config: 0xb00fe1f,
           factor: 64}
      note: >-
        Before Linux 6.7: the processors' 64-byte reads at each memory channel, without those of
        devices. The channels take turns on the data fabric's counters.
      otherwise:
        fidelity: unsupported
        note: It needs Linux 6.7.
  dram_write_bytes:
    fidelity: direct
    pmu: amd_umc
    module: amd_uncore
    pmu_counters: 4
    events:
      - {name: umc_cas_cmd.wr, terms: "event=0xa,rdwrmask=0x2", config: 0x20a, factor: 64}
    note: >-
      64-byte write commands of every memory channel, whoever asked: cores, prefetchers or devices.
    otherwise:
      fidelity: approximate
      pmu: amd_df
      module: amd_uncore
      pmu_counters: 16
      channels: [0x1f, 0x5f, 0x9f, 0xdf, 0x11f, 0x15f, 0x19f, 0x1df, 0x21f, 0x25f, 0x29f, 0x2df]
      only_on: "AuthenticAMD-25-[1A]?-?"
      events:
        - {name: "local_processor_write_data_beats_cs#", terms: "umask=0x7ff", config: 0x700ff1f,
           factor: 64}
        - {name: "remote_processor_write_data_beats_cs#", terms: "umask=0xbff", config: 0xb00ff1f,
           factor: 64}
      note: >-
        Before Linux 6.7: the processors' 64-byte writes at each memory channel, without those of
        devices. The channels take turns on the data fabric's counters.
      otherwise:
        fidelity: unsupported
        note: It needs Linux 6.7.
  dram_bytes:
    sum_of: [dram_read_bytes, dram_write_bytes]
  shared_l3_accesses:
    events:
      - {name: l3_lookup_state.all_coherent_accesses_to_l3, terms: "event=0x4,umask=0xff",
         config: 0xff04}
  shared_l3_misses:
    events:
      - {name: l3_lookup_state.l3_miss, terms: "event=0x4,umask=0x1", config: 0x104}
