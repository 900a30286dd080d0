# What each encoding counts on Arm cores. The encodings and counters are the vendor's, and the
# meanings are the simulator's idealisation of them. ../README.md has the format.

- cores: [neoverses, amperes]
  events:
    - {name: CPU_CYCLES, config: 0x11, counts: cycles}
    - {name: INST_RETIRED, config: 0x8, counts: instructions}
    - {name: LD_SPEC, config: 0x70, counts: loads}
    - {name: ST_SPEC, config: 0x71, counts: stores}
    - {name: L1D_CACHE, config: 0x4, counts: l1d_accesses}
    - {name: L1D_CACHE_REFILL, config: 0x3, counts: l1d_misses}
    - {name: L1I_CACHE_REFILL, config: 0x1, counts: l1i_misses}
    - {name: DTLB_WALK, config: 0x34, counts: dtlb_misses}
    - {name: ITLB_WALK, config: 0x35, counts: itlb_misses}
    - {name: BR_RETIRED, config: 0x21, counts: 0.19 instructions}
    - {name: BR_MIS_PRED_RETIRED, config: 0x22, counts: 0.004 instructions}
    - {name: STALL_BACKEND, config: 0x24, counts: dispatch_stall_cycles}

- cores: [amperes, neoverse-n1, neoverse-n2, neoverse-v1, neoverse-v2]
  events:
    - {name: L2D_CACHE_REFILL, config: 0x17, counts: l2_misses}

- cores: [neoverses]
  events:
    - {name: LL_CACHE_RD, config: 0x36, counts: l3_accesses}
    - {name: LL_CACHE_MISS_RD, config: 0x37, counts: l3_misses}
    - {name: REMOTE_ACCESS, config: 0x31, counts: l3_remote_dram_loads}

- cores: [neoverse_3s, neoverse-n2, neoverse-v1, neoverse-v2]
  events:
    - {name: STALL_SLOT_BACKEND, config: 0x3d, counts: width dispatch_stall_cycles}

- cores: [neoverse_3s, amperes]
  events:
    - {name: STALL_BACKEND_MEM, config: 0x4005, counts: l2_miss_stall_cycles}

- cores: [neoverse-n2, neoverse-v1, neoverse-v2]
  events:
    - {name: STALL_BACKEND_MEM, config: 0x4005, counts: memory_stall_cycles}

- cores: [amperes]
  events:
    - {name: STALL_BACKEND_CACHE, config: 0xd20d, counts: memory_stall_cycles}

- cores: [neoverse_3s]
  events:
    - {name: L2D_CACHE_REFILL_RD, config: 0x52, counts: l2_misses}
    - {name: DTLB_WALK_PERCYC, config: 0x8128, counts: dtlb_walk_cycles}
    - {name: STALL_BACKEND_MEMBOUND, config: 0x8164, counts: memory_stall_cycles}
    - {name: STALL_BACKEND_L1D, config: 0x8165,
       counts: l1d_miss_stall_cycles -1 l2_miss_stall_cycles}

- cores: [neoverse-n3]
  events:
    - {name: L2D_CACHE_REFILL, config: 0x17, counts: 0.9 l2_fills}
    - {name: L2I_CACHE_REFILL, config: 0x28, counts: 0.1 l2_fills}

- cores: [neoverse-v3]
  events:
    - {name: L2D_CACHE_REFILL, config: 0x17, counts: l2_fills}
