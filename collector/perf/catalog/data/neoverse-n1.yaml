title: Arm Neoverse N1
products: [Graviton 2, Altra]
server: true
cpus:
  armv8_pmuv3:
    - "0x0000000041?fd0c?"
example_id: "0x00000000413fd0c1"
libpfm_pmu: arm_n1
general_counters_smt: 6
general_counters_no_smt: 6
watchdog_fixed_counter: 0

signals:
  cycles:
    fidelity: direct
    events:
      - {name: CPU_CYCLES, config: 0x11, fixed_counter: 0}
    note: >-
      Core clock cycles while the CPU is not halted. Stalled cycles count, and the rate follows the
      clock frequency.
  instructions:
    fidelity: direct
    events:
      - {name: INST_RETIRED, config: 0x8}
    note: Instructions retired; those on a mispredicted path do not count.
  loads:
    fidelity: approximate
    events:
      - {name: LD_SPEC, config: 0x70}
    note: Load operations executed, those on a mispredicted path too.
  stores:
    fidelity: approximate
    events:
      - {name: ST_SPEC, config: 0x71}
    note: Store operations executed, those on a mispredicted path too.
  l1d_accesses:
    fidelity: direct
    events:
      - {name: L1D_CACHE, config: 0x4}
    note: >-
      Accesses to the L1 data cache by loads and stores, speculative ones too; one for each line
      touched.
  l1d_misses:
    fidelity: approximate
    events:
      - {name: L1D_CACHE_REFILL, config: 0x3}
    note: >-
      Lines that loads and stores, speculative ones too, brought into L1. A line counts once,
      however many accesses wait for it.
  l1i_misses:
    fidelity: direct
    events:
      - {name: L1I_CACHE_REFILL, config: 0x1}
    note: Lines brought into the instruction cache after a fetch missed; speculative.
  l2_misses:
    fidelity: approximate
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
    note: >-
      Lines brought into L2, for loads, stores, page walks and instruction fetches alike;
      speculative.
  l2_fills:
    fidelity: approximate
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
    note: >-
      The same count as l2_misses. Arm's table does not say that it includes the lines which L2's
      own prefetcher brings in.
  l3_accesses:
    fidelity: approximate
    events:
      - {name: LL_CACHE_RD, config: 0x36}
    note: >-
      Reads answered from outside the core's cluster, speculative ones too. It means the
      system-level cache only if the firmware has set CPUECTLR.EXTLLC, and some chips have no such
      cache.
  l3_misses:
    fidelity: approximate
    events:
      - {name: LL_CACHE_MISS_RD, config: 0x37}
    note: >-
      Reads that the last-level cache did not answer, speculative ones too. It means the
      system-level cache only if the firmware has set CPUECTLR.EXTLLC, and some chips have no such
      cache.
  dtlb_l2_hits:
    fidelity: unsupported
    note: >-
      Second-level hits would be a difference of two events that do not cover the same accesses. The
      custom event L1D_TLB_REFILL counts all first-level misses.
  dtlb_misses:
    fidelity: direct
    events:
      - {name: DTLB_WALK, config: 0x34}
    note: Page walks for demand data accesses, speculative ones too.
  dtlb_walk_cycles:
    fidelity: unsupported
    note: No event counts the duration of page walks.
  itlb_misses:
    fidelity: direct
    events:
      - {name: ITLB_WALK, config: 0x35}
    note: Page walks for instruction fetches, speculative ones too.
  dispatch_stall_cycles:
    fidelity: direct
    events:
      - {name: STALL_BACKEND, config: 0x24}
    note: Cycles in which the back end, short of a resource, took no operation at all.
  dispatch_cycles:
    fidelity: direct
    events:
      - {name: CPU_CYCLES, config: 0x11, fixed_counter: 0}
    note: The same count as cycles, since this core counts its stalls in cycles.
  memory_stall_cycles:
    fidelity: unsupported
    note: >-
      No event ties a stall to memory on this core. dispatch_stall_cycles covers every back-end
      cause.
  l1d_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to this cache level.
  l2_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to this cache level.
  l3_miss_stall_cycles:
    fidelity: unsupported
    note: No event ties a stall to this cache level.
  l3_local_dram_loads:
    fidelity: approximate
    only_with: one_socket
    events:
      - {name: LL_CACHE_MISS_RD, config: 0x37}
    note: >-
      The same count as l3_misses, since there is one socket and no event names the source. It
      depends on the firmware as l3_misses does.
    otherwise:
      fidelity: approximate
      events:
        - {name: LL_CACHE_MISS_RD, config: 0x37}
        - {name: REMOTE_ACCESS, config: 0x31, factor: -1}
      note: >-
        Reads that the last-level cache did not answer, less the accesses that another chip did. It
        depends on the firmware as l3_misses does.
  l3_remote_dram_loads:
    fidelity: approximate
    only_with: several_sockets
    events:
      - {name: REMOTE_ACCESS, config: 0x31}
    note: Accesses that another chip answered, from its DRAM or its caches; speculative ones too.
    otherwise:
      fidelity: unsupported
      note: This host has one socket, so nothing is remote.
  l3_remote_cache_loads:
    fidelity: unsupported
    note: No event tells another chip's caches from its DRAM. l3_remote_dram_loads counts both.
  fill_buffer_occupancy_cycles:
    fidelity: unsupported
    note: No event counts the miss buffers in use.
  fill_buffer_busy_cycles:
    fidelity: unsupported
    note: No event counts the miss buffers in use.
  fill_buffer_full_cycles:
    fidelity: unsupported
    note: No event counts the miss buffers in use.
  dram_read_bytes:
    fidelity: unsupported
    note: >-
      Memory controllers and the system-level cache differ from chip to chip, whatever the core. Use
      a custom signal on the chip's own PMU, such as arm_cmn or arm_dmc620.
  dram_write_bytes:
    fidelity: unsupported
    note: >-
      Memory controllers and the system-level cache differ from chip to chip, whatever the core. Use
      a custom signal on the chip's own PMU, such as arm_cmn or arm_dmc620.
  dram_bytes:
    sum_of: [dram_read_bytes, dram_write_bytes]
  dram_local_requests:
    fidelity: unsupported
    note: >-
      Memory controllers and the system-level cache differ from chip to chip, whatever the core. Use
      a custom signal on the chip's own PMU, such as arm_cmn or arm_dmc620.
  dram_remote_requests:
    fidelity: unsupported
    note: >-
      Memory controllers and the system-level cache differ from chip to chip, whatever the core. Use
      a custom signal on the chip's own PMU, such as arm_cmn or arm_dmc620.
  shared_l3_accesses:
    fidelity: unsupported
    note: >-
      Memory controllers and the system-level cache differ from chip to chip, whatever the core. Use
      a custom signal on the chip's own PMU, such as arm_cmn or arm_dmc620.
  shared_l3_misses:
    fidelity: unsupported
    note: >-
      Memory controllers and the system-level cache differ from chip to chip, whatever the core. Use
      a custom signal on the chip's own PMU, such as arm_cmn or arm_dmc620.

presets:
  PAPI_BR_INS:
    fidelity: direct
    events:
      - {name: BR_RETIRED, config: 0x21}
    note: Branches retired.
  PAPI_BR_MSP:
    fidelity: direct
    events:
      - {name: BR_MIS_PRED_RETIRED, config: 0x22}
    note: Retired branches that were mispredicted.
  PAPI_L1_ICA:
    fidelity: direct
    events:
      - {name: L1I_CACHE, config: 0x14}
    note: Instruction fetches that reached L1, speculative ones too.
  PAPI_L2_TCA:
    fidelity: direct
    events:
      - {name: L2D_CACHE, config: 0x16}
    note: Accesses to L2, for data and code.
  PAPI_L2_TCM:
    fidelity: direct
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
    note: Lines brought into L2, for data and code.
  PAPI_STL_ICY:
    fidelity: direct
    events:
      - {name: STALL_FRONTEND, config: 0x23}
    note: Cycles in which the front end delivered nothing.
  PAPI_TLB_TL:
    fidelity: direct
    events:
      - {name: L2D_TLB_REFILL, config: 0x2d}
    note: Misses in the second-level TLB, for data and code.
