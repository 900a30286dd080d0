#include "cmd/top/columns.h"

#include <string.h>

const struct view_definition view_definitions[VIEW_COUNT] = {
    [VIEW_WORKLOADS] = {"workloads", "WORKLOAD", 'w', LEVEL_CGROUP, "CPU%"},
    [VIEW_CGROUPS] = {"cgroups", "CGROUP", 'g', LEVEL_CGROUP, "CPU%"},
    [VIEW_CPUS] = {"cpus", "CPU", 'c', LEVEL_CPU},
    [VIEW_SOCKETS] = {"sockets", "SOCKET", 's', LEVEL_SOCKET},
    [VIEW_CACHES] = {"caches", "SOCKET/CACHE", 'l', LEVEL_CACHE},
};

const struct column builtin_columns[] = {
    {"CPU%", COLUMN_CPU_TIME, NULL, NULL, 100, 1},
    {"COVER%", COLUMN_COVERAGE, NULL, NULL, 100, 0},
    {"IPC", COLUMN_RATIO, "instructions", "cycles", 1, 2},
    {"MEM_STALL%", COLUMN_RATIO, "memory_stall_cycles", "cycles", 100, 1},
    {"L3_MPKI", COLUMN_RATIO, "l3_misses", "instructions", 1000, 2},
    {"L2_MPKI", COLUMN_RATIO, "l2_misses", "instructions", 1000, 2},
    {"L1_MPKI", COLUMN_RATIO, "l1d_misses", "instructions", 1000, 2},
    {"TLB_MPKI", COLUMN_RATIO, "dtlb_misses", "instructions", 1000, 2},
    {"REMOTE%", COLUMN_SHARE, "l3_remote_dram_loads", "l3_local_dram_loads", 100, 1},
    {"DISP_STALL%", COLUMN_RATIO, "dispatch_stall_cycles", "dispatch_cycles", 100, 1},
    {"MLP", COLUMN_RATIO, "fill_buffer_occupancy_cycles", "fill_buffer_busy_cycles", 1, 2},
    {"FB_FULL%", COLUMN_RATIO, "fill_buffer_full_cycles", "cycles", 100, 1},
    {"CYCLES/S", COLUMN_RATE, "cycles", NULL, 1, 1},
    {"FAULTS/S", COLUMN_RATE, "page_faults", NULL, 1, 1},
    {"SWITCHES/S", COLUMN_RATE, "context_switches", NULL, 1, 1},
    {"MAJOR_FAULTS/S", COLUMN_RATE, "major_page_faults", NULL, 1, 1},
    {"MIGRATIONS/S", COLUMN_RATE, "migrations", NULL, 1, 1},
    {"READ_BYTES/S", COLUMN_RATE, "dram_read_bytes", NULL, 1, 1},
    {"WRITE_BYTES/S", COLUMN_RATE, "dram_write_bytes", NULL, 1, 1},
    {"REMOTE%", COLUMN_SHARE, "dram_remote_requests", "dram_local_requests", 100, 1},
    {"LOOKUPS/S", COLUMN_RATE, "shared_l3_accesses", NULL, 1, 1},
    {"MISSES/S", COLUMN_RATE, "shared_l3_misses", NULL, 1, 1},
    {"MISS%", COLUMN_RATIO, "shared_l3_misses", "shared_l3_accesses", 100, 1},
    {0},
};

bool column_title_matches(const char *title, const char *word) {
    size_t stem = strcspn(title, "%/");
    return strcasecmp(title, word) == 0 ||
           (strlen(word) == stem && strncasecmp(title, word, stem) == 0);
}
