/* The built-in signals: the names that users ask for, whatever their CPU. */
#pragma once

#include <stdbool.h>

enum signal_id {
    SIGNAL_CYCLES,
    SIGNAL_INSTRUCTIONS,
    SIGNAL_LOADS,
    SIGNAL_STORES,
    SIGNAL_L1D_ACCESSES,
    SIGNAL_L1D_MISSES,
    SIGNAL_L1I_MISSES,
    SIGNAL_L2_MISSES,
    SIGNAL_L3_ACCESSES,
    SIGNAL_L3_MISSES,
    SIGNAL_DTLB_L2_HITS,
    SIGNAL_DTLB_MISSES,
    SIGNAL_DTLB_WALK_CYCLES,
    SIGNAL_ITLB_MISSES,
    SIGNAL_DISPATCH_STALL_CYCLES,
    SIGNAL_DISPATCH_CYCLES,
    SIGNAL_MEMORY_STALL_CYCLES,
    SIGNAL_L1D_MISS_STALL_CYCLES,
    SIGNAL_L2_MISS_STALL_CYCLES,
    SIGNAL_L3_MISS_STALL_CYCLES,
    SIGNAL_L3_LOCAL_DRAM_LOADS,
    SIGNAL_L3_REMOTE_DRAM_LOADS,
    SIGNAL_L3_REMOTE_CACHE_LOADS,
    SIGNAL_FILL_BUFFER_OCCUPANCY_CYCLES,
    SIGNAL_FILL_BUFFER_BUSY_CYCLES,
    SIGNAL_FILL_BUFFER_FULL_CYCLES,
    SIGNAL_PAGE_FAULTS,
    SIGNAL_MAJOR_PAGE_FAULTS,
    SIGNAL_CONTEXT_SWITCHES,
    SIGNAL_MIGRATIONS,
    SIGNAL_DRAM_READ_BYTES,
    SIGNAL_DRAM_WRITE_BYTES,
    SIGNAL_DRAM_LOCAL_REQUESTS,
    SIGNAL_DRAM_REMOTE_REQUESTS,
    SIGNAL_SHARED_L3_ACCESSES,
    SIGNAL_SHARED_L3_MISSES,
    SIGNAL_COUNT,
};

/* What a count belongs to. Only SCOPE_CPU counts are also attributed to cgroups. */
enum signal_scope {
    SCOPE_CPU,
    SCOPE_SOCKET,
    SCOPE_CACHE,
    SCOPE_COUNT,
};

struct signal_definition {
    const char *name;
    enum signal_scope scope;
    bool in_default; /* part of the `default` profile; `full` has every signal */
    const char *help;
};

extern const struct signal_definition signal_definitions[SIGNAL_COUNT];

/* Whether the kernel counts it with a software event, which needs no PMU. */
static inline bool signal_is_software(int id) {
    return id == SIGNAL_PAGE_FAULTS || id == SIGNAL_MAJOR_PAGE_FAULTS ||
           id == SIGNAL_CONTEXT_SWITCHES || id == SIGNAL_MIGRATIONS;
}

/* The signal_id of `name`, or -ENOENT. */
int signal_find(const char *name);
