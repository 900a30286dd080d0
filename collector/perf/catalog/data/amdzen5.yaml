title: AMD Zen 5
products: [Turin, Zen 5]
server: true
based_on: amdzen4
successor: amdzen6
cpus:
  cpu:
    - "AuthenticAMD-26-?-?"
    - "AuthenticAMD-26-[12467]?-?"
    - "AuthenticAMD-26-D[0-7]-?"
example_id: "AuthenticAMD-26-2-1"
libpfm_pmu: amd64_fam1ah_zen5
general_counters_smt: 6
general_counters_no_smt: 6

signals:
  l2_fills:
    fidelity: direct
    events:
      - {name: l2_fill_rsp_src.all, config: 0x10000de65}
    note: Lines brought into L2 from any source.
  dispatch_stall_cycles:
    events:
      - {name: de_no_dispatch_per_slot.backend_stalls, config: 0x100001ea0, factor: 1/8}
    note: >-
      Dispatch slots lost to back-end stalls, over the pipeline width of 8. Slots given to the SMT
      sibling do not count as stalls.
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
      only_on: "AuthenticAMD-26-?-?"
      events:
        - {name: "local_or_remote_socket_read_data_beats_dram_#", terms: "umask=0xffe",
           config: 0xf00fe1f, factor: 64}
      note: >-
        Before Linux 6.7: 64-byte reads at each memory channel. The channels take turns on the data
        fabric's counters.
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
      only_on: "AuthenticAMD-26-?-?"
      events:
        - {name: "local_or_remote_socket_write_data_beats_dram_#", terms: "umask=0xfff",
           config: 0xf00ff1f, factor: 64}
      note: >-
        Before Linux 6.7: 64-byte writes at each memory channel. The channels take turns on the data
        fabric's counters.
      otherwise:
        fidelity: unsupported
        note: It needs Linux 6.7.
