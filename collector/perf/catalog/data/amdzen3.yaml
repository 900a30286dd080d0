title: AMD Zen 3
products: [Milan, Zen 3]
server: true
based_on: amdzen2
successor: amdzen4
cpus:
  cpu:
    - "AuthenticAMD-25-?-?"
    - "AuthenticAMD-25-[2-5]?-?"
example_id: "AuthenticAMD-25-1-1"
libpfm_pmu: amd64_fam19h_zen3
general_counters_smt: 6
general_counters_no_smt: 6

signals:
  l1d_accesses:
    fidelity: approximate
    events:
      - {name: "ls_dispatch:umask=0x07", config: 0x729}
    note: >-
      Dispatched operations that load or store, speculative ones too. One that does both counts
      once, and replays do not count.
  l1d_misses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0x5f", config: 0x5f43}
  l1i_misses:
    events:
      - {name: ic_tag_hit_miss.instruction_cache_miss, config: 0x10000188e}
    note: Instruction fetches that missed L1, speculative ones too.
  l2_misses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0x5e", config: 0x5e43}
  l3_accesses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0x5e", config: 0x5e43}
  l3_misses:
    events:
      - {name: "ls_dmnd_fills_from_sys:umask=0x5c", config: 0x5c43}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from outside this
      core complex (CCX): DRAM or another CCX's cache.
  dispatch_stall_cycles:
    events:
      - {name: "de_dis_dispatch_token_stalls1:umask=0xff:cmask=1", config: 0x100ffae}
      - {name: "de_dis_dispatch_token_stalls2:umask=0x3f:cmask=1", config: 0x1003faf}
  l3_local_dram_loads:
    events:
      - {name: ls_dmnd_fills_from_sys.mem_io_local, config: 0x843}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from DRAM or device
      memory in the same NUMA node.
  l3_remote_dram_loads:
    events:
      - {name: ls_dmnd_fills_from_sys.mem_io_remote, config: 0x4043}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from DRAM or device
      memory in another NUMA node. With NPS2 or NPS4 that can be the same socket.
  l3_remote_cache_loads:
    events:
      - {name: "ls_dmnd_fills_from_sys.ext_cache_local:ext_cache_remote", config: 0x1443}
    note: >-
      Lines that demand loads and stores, speculative ones too, brought into L1 from the cache of
      another CCX, in this NUMA node or another.
  fill_buffer_occupancy_cycles:
    note: >-
      Unless it is paired with a merge counter, which Linux does not do for it, ls_alloc_mab_count
      divides by four and rounds down. It would miss up to three outstanding misses.
  fill_buffer_busy_cycles:
    note: >-
      Unless it is paired with a merge counter, which Linux does not do for it, ls_alloc_mab_count
      divides by four and rounds down. It would miss up to three outstanding misses.
  dram_bytes:
    only_on: "AuthenticAMD-25-?-?"
