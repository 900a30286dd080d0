# The events that an architecture defines for all its CPUs. A CPU outside the catalog gets those
# that it advertises. Entries are as in data/.

arm:
  l1d_accesses:
    fidelity: approximate
    events:
      - {name: L1D_CACHE, config: 0x4}
    note: >-
      Accesses to the L1 data cache. This CPU is not in the catalog, and Arm leaves the details to
      each core.
  l1d_misses:
    fidelity: approximate
    events:
      - {name: L1D_CACHE_REFILL, config: 0x3}
    note: >-
      Lines brought into the L1 data cache. This CPU is not in the catalog, and Arm leaves the
      details to each core.
  l1i_misses:
    fidelity: approximate
    events:
      - {name: L1I_CACHE_REFILL, config: 0x1}
    note: >-
      Lines brought into the instruction cache. This CPU is not in the catalog, and Arm leaves the
      details to each core.
  l2_misses:
    fidelity: approximate
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
    note: >-
      Lines brought into L2. This CPU is not in the catalog, and Arm leaves the details to each
      core.
  l2_fills:
    fidelity: approximate
    events:
      - {name: L2D_CACHE_REFILL, config: 0x17}
    note: >-
      The same count as l2_misses. This CPU is not in the catalog, and Arm leaves the details to
      each core.
  l3_accesses:
    fidelity: approximate
    events:
      - {name: LL_CACHE_RD, config: 0x36}
    note: >-
      Reads at the last-level cache, whichever that is. This CPU is not in the catalog, and Arm
      leaves the details to each core.
  l3_misses:
    fidelity: approximate
    events:
      - {name: LL_CACHE_MISS_RD, config: 0x37}
    note: >-
      Reads that missed the last-level cache, whichever that is. This CPU is not in the catalog, and
      Arm leaves the details to each core.
  dtlb_misses:
    fidelity: approximate
    events:
      - {name: DTLB_WALK, config: 0x34}
    note: >-
      Page walks for data. This CPU is not in the catalog, and Arm leaves the details to each core.
  itlb_misses:
    fidelity: approximate
    events:
      - {name: ITLB_WALK, config: 0x35}
    note: >-
      Page walks for instruction fetches. This CPU is not in the catalog, and Arm leaves the details
      to each core.
  dispatch_stall_cycles:
    fidelity: approximate
    events:
      - {name: STALL_BACKEND, config: 0x24}
    note: >-
      Cycles in which the back end took no operation at all. This CPU is not in the catalog, and Arm
      leaves the details to each core.
  dispatch_cycles:
    fidelity: approximate
    events:
      - {name: CPU_CYCLES, config: 0x11, fixed_counter: 0}
    note: The same count as cycles. This CPU is not in the catalog.
  memory_stall_cycles:
    fidelity: approximate
    events:
      - {name: STALL_BACKEND_MEM, config: 0x4005}
    note: >-
      Back-end stall cycles with a miss outstanding in the core's own last cache. This CPU is not in
      the catalog, and Arm leaves the details to each core.

intel:
  l2_misses:
    fidelity: approximate
    only_with: no_l3_cache
    events:
      - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e}
    note: >-
      Requests that missed L2, the last cache. This CPU is not in the catalog, and whether code,
      speculation and prefetches count varies.
    otherwise:
      fidelity: unsupported
      note: The architectural events count only at the last cache.
  l3_accesses:
    fidelity: approximate
    only_with: l3_cache
    events:
      - {name: LONGEST_LAT_CACHE.REFERENCE, config: 0x4f2e}
    note: >-
      Requests to L3. This CPU is not in the catalog, and whether code, speculation and prefetches
      count varies.
    otherwise:
      fidelity: unsupported
      note: These cores have no L3.
  l3_misses:
    fidelity: approximate
    only_with: l3_cache
    events:
      - {name: LONGEST_LAT_CACHE.MISS, config: 0x412e}
    note: >-
      Requests that missed L3. This CPU is not in the catalog, and whether code, speculation and
      prefetches count varies.
    otherwise:
      fidelity: unsupported
      note: These cores have no L3.
