title: AMD family 10h (Opteron, Phenom)
products: [Magny-Cours, Istanbul]
server: true
successor: amdzen1
cpus:
  cpu:
    - "AuthenticAMD-16-*"
example_id: "AuthenticAMD-16-9-1"
libpfm_pmu: amd64_fam10h_istanbul
general_counters_smt: 4
general_counters_no_smt: 4

signals:
  cycles:
    fidelity: direct
    events:
      - {name: CPU_CLK_UNHALTED, config: 0x76}
    note: >-
      Core clock cycles while the CPU is not halted. Stalled cycles count, and the rate follows the
      clock frequency.
  instructions:
    fidelity: direct
    events:
      - {name: RETIRED_INSTRUCTIONS, config: 0xc0}
    note: Instructions retired; those on a mispredicted path do not count.
  loads:
    fidelity: unsupported
    note: No event tells loads from stores. l1d_accesses counts both.
  stores:
    fidelity: unsupported
    note: No event tells loads from stores. l1d_accesses counts both.
  l1d_accesses:
    fidelity: direct
    events:
      - {name: DATA_CACHE_ACCESSES, config: 0x40}
    note: Loads and stores that reached the L1 data cache, speculative ones too.
  l1d_misses:
    fidelity: approximate
    events:
      - {name: DATA_CACHE_MISSES, config: 0x41}
    note: >-
      Lines that loads or stores missed in L1, speculative ones too. A line counts once, however
      many accesses wait for it.
  l1i_misses:
    fidelity: direct
    events:
      - {name: INSTRUCTION_CACHE_MISSES, config: 0x81}
    note: Instruction fetches that missed L1, speculative ones too.
  l2_misses:
    fidelity: approximate
    events:
      - {name: L2_CACHE_MISS.DATA, config: 0x27e}
    note: >-
      Data cache fills that missed L2, for loads and stores, speculative ones too. A replayed
      request counts again.
  l2_fills:
    fidelity: approximate
    events:
      - {name: L2_CACHE_MISS.ALL, config: 0xf7e}
    note: >-
      L2 misses for code, data, page walks and prefetches. The lines go to L1, and reach L2 only
      when L1 evicts them. A replayed request counts again.
  l3_accesses:
    fidelity: unsupported
    note: >-
      L3 events belong to the whole node, and cannot be charged to a CPU or a cgroup. Use
      shared_l3_accesses and shared_l3_misses.
  l3_misses:
    fidelity: unsupported
    note: >-
      L3 events belong to the whole node, and cannot be charged to a CPU or a cgroup. Use
      shared_l3_accesses and shared_l3_misses.
  dtlb_l2_hits:
    fidelity: direct
    events:
      - {name: L1_DTLB_MISS_AND_L2_DTLB_HIT.ALL, config: 0x745}
    note: >-
      Data accesses that missed the first TLB and hit the second, speculative ones too. Revision B
      leaves out 1 GB pages.
  dtlb_misses:
    fidelity: direct
    events:
      - {name: L1_DTLB_AND_L2_DTLB_MISS.ALL, config: 0x746}
    note: Data accesses that missed both TLBs, speculative ones too.
  dtlb_walk_cycles:
    fidelity: unsupported
    note: No event counts the duration of page walks.
  itlb_misses:
    fidelity: direct
    events:
      - {name: L1_ITLB_MISS_AND_L2_ITLB_MISS.ALL, config: 0x385}
    note: Instruction fetches that missed both TLBs, speculative ones too.
  dispatch_stall_cycles:
    fidelity: approximate
    events:
      - {name: DISPATCH_STALLS, config: 0xd1}
    note: >-
      Cycles in which decoded instructions could not be dispatched. Serialisation and recovery from
      mispredicted branches are included.
  dispatch_cycles:
    fidelity: direct
    events:
      - {name: CPU_CLK_UNHALTED, config: 0x76}
    note: The same count as cycles, since this core counts its stalls in cycles.
  memory_stall_cycles:
    fidelity: unsupported
    note: >-
      No event ties a stall to memory. dispatch_stall_cycles covers every cause; the custom event
      cpu/event=0xd8/ counts only the cycles with the load-store unit full.
  l1d_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to a cache level. dispatch_stall_cycles covers every cause.
  l2_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to a cache level. dispatch_stall_cycles covers every cause.
  l3_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to a cache level. dispatch_stall_cycles covers every cause.
  l3_local_dram_loads:
    fidelity: unsupported
    note: >-
      Memory requests are counted for the whole node, and cannot be charged to a CPU or a cgroup.
      Use dram_local_requests and dram_remote_requests.
  l3_remote_dram_loads:
    fidelity: unsupported
    note: >-
      Memory requests are counted for the whole node, and cannot be charged to a CPU or a cgroup.
      Use dram_local_requests and dram_remote_requests.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: >-
      Memory requests are counted for the whole node, and cannot be charged to a CPU or a cgroup.
      Use dram_local_requests and dram_remote_requests.
  fill_buffer_occupancy_cycles:
    fidelity: unsupported
    note: >-
      The miss buffers can be watched only one at a time, as with the custom event
      cpu/event=0x69,umask=0x00/ for the first.
  fill_buffer_busy_cycles:
    fidelity: unsupported
    note: >-
      The miss buffers can be watched only one at a time, as with the custom event
      cpu/event=0x69,umask=0x00/ for the first.
  fill_buffer_full_cycles:
    fidelity: unsupported
    note: >-
      The miss buffers can be watched only one at a time, as with the custom event
      cpu/event=0x69,umask=0x00/ for the first.
  dram_read_bytes:
    fidelity: approximate
    pmu_counters: 4
    events:
      - {name: MEMORY_CONTROLLER_REQUESTS.READ_REQUESTS, config: 0x1000002f0, factor: 64}
    note: >-
      Read requests to the DRAM controllers, the northbridge's prefetches included, taken as 64
      bytes each. Some are shorter.
  dram_write_bytes:
    fidelity: approximate
    pmu_counters: 4
    events:
      - {name: MEMORY_CONTROLLER_REQUESTS.WRITE_REQUESTS, config: 0x1000001f0, factor: 64}
    note: Write requests to the DRAM controllers, taken as 64 bytes each. Some are shorter.
  dram_bytes:
    sum_of: [dram_read_bytes, dram_write_bytes]
  dram_local_requests:
    fidelity: direct
    pmu_counters: 4
    events:
      - name: CPU_IO_REQUESTS_TO_MEMORY_IO.CPU_TO_MEM:FROM_LOCAL_NODE:TO_LOCAL_NODE
        config: 0xa8e9
    note: Reads and writes from a node's cores to that node's own memory, prefetches included.
  dram_remote_requests:
    fidelity: direct
    pmu_counters: 4
    events:
      - name: CPU_IO_REQUESTS_TO_MEMORY_IO.CPU_TO_MEM:FROM_LOCAL_NODE:TO_REMOTE_NODE
        config: 0x98e9
    note: >-
      Reads and writes from a node's cores to another node's memory. An Opteron 6100 has two nodes
      in a socket, so remote can be the same socket.
  shared_l3_accesses:
    fidelity: direct
    pmu_counters: 4
    events:
      - {name: READ_REQUEST_TO_L3_CACHE.ANY_READ.ALL_CORES, config: 0x40000f7e0}
    note: Read requests from all of a node's cores to its L3, for code, loads and stores.
  shared_l3_misses:
    fidelity: direct
    pmu_counters: 4
    events:
      - {name: L3_CACHE_MISSES.ANY_READ.ALL_CORES, config: 0x40000f7e1}
    note: Read requests from all of a node's cores that missed its L3.

presets:
  PAPI_BR_INS:
    fidelity: direct
    events:
      - {name: RETIRED_BRANCH_INSTRUCTIONS, config: 0xc2}
    note: Branches retired.
  PAPI_BR_MSP:
    fidelity: direct
    events:
      - {name: RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS, config: 0xc3}
    note: Retired branches that were mispredicted.
  PAPI_L1_ICA:
    fidelity: direct
    events:
      - {name: INSTRUCTION_CACHE_FETCHES, config: 0x80}
    note: Instruction fetches, speculative ones too.
  PAPI_L2_ICM:
    fidelity: direct
    events:
      - {name: L2_CACHE_MISS.INSTRUCTIONS, config: 0x17e}
    note: Instruction fetches that missed L2.
  PAPI_L2_TCM:
    fidelity: direct
    events:
      - {name: L2_CACHE_MISS.ALL, config: 0xf7e}
    note: L2 misses for code, data, page walks and prefetches.
  PAPI_STL_ICY:
    fidelity: direct
    events:
      - {name: DECODER_EMPTY, config: 0xd0}
    note: Cycles in which the decoder had nothing to dispatch.
