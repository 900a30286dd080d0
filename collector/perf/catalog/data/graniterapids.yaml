title: Intel Granite Rapids
products: [Granite Rapids]
server: true
based_on: emeraldrapids
cpus:
  cpu:
    - "GenuineIntel-6-AD-?"
    - "GenuineIntel-6-AE-?"
example_id: "GenuineIntel-6-AD-1"
libpfm_pmu: gnr
general_counters_smt: 8
general_counters_no_smt: 8
watchdog_fixed_counter: 1

signals:
  l3_local_dram_loads:
    note: >-
      Retired loads served by this socket's DRAM. CXL memory does not count. With sub-NUMA
      clustering, Intel's table does not say on which side the socket's other clusters fall.
  dram_read_bytes:
    events:
      - {name: cas_count_read_sch0, terms: cas_count_read_sch0, config: 0xcf05, scale: 64}
      - {name: cas_count_read_sch1, terms: cas_count_read_sch1, config: 0xcf06, scale: 64}
    note: >-
      64-byte read commands of both halves of every memory channel, whoever asked: cores,
      prefetchers or devices.
  dram_write_bytes:
    events:
      - {name: cas_count_write_sch0, terms: cas_count_write_sch0, config: 0xf005, scale: 64}
      - {name: cas_count_write_sch1, terms: cas_count_write_sch1, config: 0xf006, scale: 64}
    note: >-
      64-byte write commands of both halves of every memory channel, whoever asked: cores,
      prefetchers or devices.
  shared_l3_accesses:
    fidelity: unsupported
    note: >-
      Intel lists the event for all of the cores' requests as experimental on this CPU. Use
      l2_fills, or shared_l3_misses.
