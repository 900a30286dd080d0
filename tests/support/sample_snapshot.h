/* Made-up snapshots of any size, for tests and benchmarks of the exporters. */
#pragma once

#include "base/macros.h"
#include "collector/snapshot/snapshot.h"

/* Has the first `n_signals` signals of a CPU, `group_size` to a group, with seeded values as long
 * as those of a busy host. Aborts without memory. */
struct snapshot *sample_snapshot_new(size_t n_cpus, size_t n_cgroups, size_t n_signals,
                                     size_t group_size);
void sample_snapshot_free(struct snapshot *snapshot);
DEFINE_CLEANUP(struct snapshot *, sample_snapshot_free)

/* A small one, written out, with every kind of row and awkward text. Each call resets it. */
struct snapshot *sample_snapshot_varied(void);

/* The indexes of its signals. */
enum {
    CYCLES,
    INSTRUCTIONS,
    L3_MISSES,
    CUSTOM,
    DRAM_READS,
    SHARED_MISSES
};
