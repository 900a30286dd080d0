#include "cmd/top/columns.h"

#include <string.h>

const struct view_definition view_definitions[VIEW_COUNT] = {
    [VIEW_WORKLOADS] = {"workloads", "WORKLOAD", 'w', LEVEL_CGROUP, "workload", "CPU%"},
    [VIEW_CGROUPS] = {"cgroups", "CGROUP", 'g', LEVEL_CGROUP, NULL, "CPU%"},
    [VIEW_CPUS] = {"cpus", "CPU", 'c', LEVEL_CPU},
    [VIEW_SOCKETS] = {"sockets", "SOCKET", 's', LEVEL_SOCKET},
    [VIEW_CACHES] = {"caches", "SOCKET/CACHE", 'l', LEVEL_CACHE},
};

static const struct measure before_ratios[] = {
    {"CPU%", MEASURE_CPU_TIME, .is_percentage = true},
    {"COVER%", MEASURE_COVERAGE, .is_percentage = true},
    {"READ_BYTES/S", MEASURE_RATE, "dram_read_bytes"},
    {"WRITE_BYTES/S", MEASURE_RATE, "dram_write_bytes"},
    {"LOOKUPS/S", MEASURE_RATE, "shared_l3_accesses"},
    {"MISSES/S", MEASURE_RATE, "shared_l3_misses"},
};

static const struct measure after_ratios[] = {
    {"CYCLES/S", MEASURE_RATE, "cycles"},
    {"FAULTS/S", MEASURE_RATE, "page_faults"},
    {"SWITCHES/S", MEASURE_RATE, "context_switches"},
    {"MAJOR_FAULTS/S", MEASURE_RATE, "major_page_faults"},
    {"MIGRATIONS/S", MEASURE_RATE, "migrations"},
};

_Static_assert(ARRAY_SIZE(before_ratios) + RATIOS_MAX + ARRAY_SIZE(after_ratios) <= COLUMNS_MAX,
               "");

size_t columns_list(const struct ratios *ratios, struct measure ret[COLUMNS_MAX]) {
    const struct ratio *ranked[RATIOS_MAX];
    struct measure *next = mempcpy(ret, before_ratios, sizeof(before_ratios));
    for (size_t i = 0, n = ratios_ranked(ratios, RANKING_TOP, ranked); i < n; i++)
        *next++ = measure_of_ratio(ranked[i], ranked[i]->top_title);
    next = mempcpy(next, after_ratios, sizeof(after_ratios));
    return (size_t)(next - ret);
}

bool column_title_matches(const char *title, const char *word) {
    size_t stem = strcspn(title, "%/");
    return strcasecmp(title, word) == 0 ||
           (strlen(word) == stem && strncasecmp(title, word, stem) == 0);
}
