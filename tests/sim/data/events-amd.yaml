# What each encoding counts on AMD cores. The encodings and counters are the vendor's, and the
# meanings are the simulator's idealisation of them. ../README.md has the format.

- cores: [zens]
  events:
    - {name: ls_not_halted_cyc, config: 0x76, counts: cycles}
    - {name: ex_ret_instr, config: 0xc0, counts: instructions}
    - {name: l2_pf_miss_l2_l3, config: 0xff72, counts: l2_fills -1 l2_misses}
    - {name: l2_cache_req_stat.ic_dc_miss_in_l2, config: 0x964, counts: l2_misses}

- cores: [zens]
  umasks_combine: true
  events:
    - {name: ls_dispatch.ld_dispatch, config: 0x129, counts: loads}
    - {name: ls_dispatch.store_dispatch, config: 0x229, counts: stores}
    - {name: ls_l1_d_tlb_miss.tlb_reload_4k_l2_hit, config: 0x145, counts: 0.7 dtlb_l2_hits}
    - {name: ls_l1_d_tlb_miss.tlb_reload_coalesced_page_hit, config: 0x245,
       counts: 0.1 dtlb_l2_hits}
    - {name: ls_l1_d_tlb_miss.tlb_reload_2m_l2_hit, config: 0x445, counts: 0.15 dtlb_l2_hits}
    - {name: ls_l1_d_tlb_miss.tlb_reload_1g_l2_hit, config: 0x845, counts: 0.05 dtlb_l2_hits}
    - {name: ls_l1_d_tlb_miss.tlb_reload_4k_l2_miss, config: 0x1045, counts: 0.7 dtlb_misses}
    - {name: ls_l1_d_tlb_miss.tlb_reload_coalesced_page_miss, config: 0x2045,
       counts: 0.1 dtlb_misses}
    - {name: ls_l1_d_tlb_miss.tlb_reload_2m_l2_miss, config: 0x4045, counts: 0.15 dtlb_misses}
    - {name: ls_l1_d_tlb_miss.tlb_reload_1g_l2_miss, config: 0x8045, counts: 0.05 dtlb_misses}

- cores: [newer_zens, amdzen2, amdzen3]
  umasks_combine: true
  events:
    - {name: ls_dmnd_fills_from_sys.local_l2, config: 0x143, counts: l1d_misses -1 l2_misses}
    - {name: ls_dmnd_fills_from_sys.local_ccx, config: 0x243, counts: l2_misses -1 l3_misses}
    - {name: ls_dmnd_fills_from_sys.dram_io_near, config: 0x843, counts: l3_local_dram_loads}
    - {name: ls_dmnd_fills_from_sys.dram_io_far, config: 0x4043, counts: l3_remote_dram_loads}

- cores: [newer_zens, amdzen3]
  umasks_combine: true
  events:
    - {name: ls_dmnd_fills_from_sys.near_cache, config: 0x443, counts: 0.6 l3_remote_cache_loads}
    - {name: ls_dmnd_fills_from_sys.far_cache, config: 0x1043, counts: 0.4 l3_remote_cache_loads}

- cores: [amdzen3, amdzen4, amdzen5]
  events:
    - {name: ic_tag_hit_miss.instruction_cache_miss, config: 0x10000188e, counts: l1i_misses}

- cores: [newer_zens]
  events:
    - {name: bp_l1_tlb_miss_l2_tlb_miss.all, config: 0xf85, counts: itlb_misses}
    - {name: de_no_dispatch_per_slot.backend_stalls, config: 0x100001ea0,
       counts: width dispatch_stall_cycles}
    - {name: ex_no_retire.load_not_complete, config: 0xa2d6, counts: memory_stall_cycles}
    - {name: ls_alloc_mab_count, config: 0x5f, counts: fill_buffer_occupancy_cycles}
    - {name: "ls_alloc_mab_count:cmask=1", config: 0x100005f, counts: fill_buffer_busy_cycles}

- cores: [amdzen1, amdzen2]
  events:
    - {name: ls_dc_accesses, config: 0x40, counts: l1d_accesses}
    - {name: ic_cache_fill_l2, config: 0x82, counts: 0.9 l1i_misses}
    - {name: ic_cache_fill_sys, config: 0x83, counts: 0.1 l1i_misses}

- cores: [amdzen2, amdzen3]
  events:
    - {name: bp_l1_tlb_miss_l2_tlb_miss, config: 0xff85, counts: itlb_misses}
    - {name: "de_dis_dispatch_token_stalls1:umask=0xff:cmask=1", config: 0x100ffae,
       counts: 0.6 dispatch_stall_cycles}

- cores: [amdzen5, amdzen6]
  events:
    - {name: l2_fill_rsp_src.all, config: 0x10000de65, counts: l2_fills}

- cores: [amdfam10h]
  events:
    - {name: CPU_CLK_UNHALTED, config: 0x76, counts: cycles}
    - {name: RETIRED_INSTRUCTIONS, config: 0xc0, counts: instructions}
    - {name: DATA_CACHE_ACCESSES, config: 0x40, counts: l1d_accesses}
    - {name: DATA_CACHE_MISSES, config: 0x41, counts: l1d_misses}
    - {name: INSTRUCTION_CACHE_MISSES, config: 0x81, counts: l1i_misses}
    - {name: L2_CACHE_MISS.DATA, config: 0x27e, counts: l2_misses}
    - {name: L2_CACHE_MISS.ALL, config: 0xf7e, counts: l2_fills}
    - {name: L1_DTLB_AND_L2_DTLB_MISS.ALL, config: 0x746, counts: dtlb_misses}
    - {name: L1_DTLB_MISS_AND_L2_DTLB_HIT.ALL, config: 0x745, counts: dtlb_l2_hits}
    - {name: L1_ITLB_MISS_AND_L2_ITLB_MISS.ALL, config: 0x385, counts: itlb_misses}
    - {name: DISPATCH_STALLS, config: 0xd1, counts: dispatch_stall_cycles}
    - {name: MEMORY_CONTROLLER_REQUESTS.READ, config: 0x1000002f0, counts: 0.015625 dram_read_bytes}
    - {name: MEMORY_CONTROLLER_REQUESTS.WRITE, config: 0x1000001f0,
       counts: 0.015625 dram_write_bytes}
    - {name: CPU_IO_REQUESTS_TO_MEMORY_IO.LOCAL, config: 0xa8e9, counts: dram_local_requests}
    - {name: CPU_IO_REQUESTS_TO_MEMORY_IO.REMOTE, config: 0x98e9, counts: dram_remote_requests}
    - {name: READ_REQUEST_TO_L3_CACHE, config: 0x40000f7e0, counts: shared_l3_accesses}
    - {name: L3_CACHE_MISSES, config: 0x40000f7e1, counts: shared_l3_misses}

- cores: [amdzen1]
  events:
    - {name: "ls_mab_alloc.loads:stores", config: 0x341, counts: l1d_misses}
    - {name: l2_cache_req_stat.ls_rd_blk_c, config: 0x864, counts: l2_misses}
    - {name: "L1_ITLB_MISS_L2_ITLB_MISS:IF4K:IF2M:IF1G", config: 0x785, counts: itlb_misses}
    - {name: "de_dis_dispatch_token_stalls0:umask=0x7f:cmask=1", config: 0x1007faf,
       counts: 0.4 dispatch_stall_cycles}
    - {name: "DISPATCH_RESOURCE_STALL_CYCLES_1:umask=0xff:cmask=1", config: 0x100ffae,
       counts: 0.6 dispatch_stall_cycles}

- cores: [amdzen2]
  umasks_combine: true
  events:
    - {name: ls_refills_from_sys.ls_mabresp_rmt_cache, config: 0x1043,
       counts: l3_remote_cache_loads}

- cores: [amdzen2]
  events:
    - {name: "de_dis_dispatch_token_stalls0:umask=0x7f:cmask=1", config: 0x1007faf,
       counts: 0.4 dispatch_stall_cycles}

- cores: [amdzen3]
  events:
    - {name: "de_dis_dispatch_token_stalls2:umask=0x3f:cmask=1", config: 0x1003faf,
       counts: 0.4 dispatch_stall_cycles}

- cores: [amdzen6]
  events:
    - {name: ic_fills_from_sys.all, config: 0x20000df9c, counts: l1i_misses}
