#include "config/signal_names.h"

#include "base/text.h"
#include "config/signals.h"

#define AS_CUSTOM "count it under custom_signals"

struct signal_alias {
    const char *name;
    enum signal_id id;
};

/* The presets are those that the catalog's presets.yaml defines as signals; a test compares them.
 */
static const struct signal_alias aliases[] = {
    {"PAPI_TOT_CYC", SIGNAL_CYCLES},
    {"PAPI_TOT_INS", SIGNAL_INSTRUCTIONS},
    {"PAPI_LD_INS", SIGNAL_LOADS},
    {"PAPI_SR_INS", SIGNAL_STORES},
    {"PAPI_L1_DCA", SIGNAL_L1D_ACCESSES},
    {"PAPI_L1_DCM", SIGNAL_L1D_MISSES},
    {"PAPI_L1_LDM", SIGNAL_L1D_MISSES},
    {"PAPI_L1_ICM", SIGNAL_L1I_MISSES},
    {"PAPI_L2_DCM", SIGNAL_L2_MISSES},
    {"PAPI_L2_LDM", SIGNAL_L2_MISSES},
    {"PAPI_L3_DCA", SIGNAL_L3_ACCESSES},
    {"PAPI_L3_DCR", SIGNAL_L3_ACCESSES},
    {"PAPI_L3_DCM", SIGNAL_L3_MISSES},
    {"PAPI_L3_LDM", SIGNAL_L3_MISSES},
    {"PAPI_TLB_DM", SIGNAL_DTLB_MISSES},
    {"PAPI_TLB_IM", SIGNAL_ITLB_MISSES},
    {"PAPI_RES_STL", SIGNAL_DISPATCH_STALL_CYCLES},
    {"PAPI_MEM_SCY", SIGNAL_MEMORY_STALL_CYCLES},
    {"PAPI_MEM_RCY", SIGNAL_MEMORY_STALL_CYCLES},
    {"cpu-cycles", SIGNAL_CYCLES},
    {"L1-icache-load-misses", SIGNAL_L1I_MISSES},
    {"L1-icache-misses", SIGNAL_L1I_MISSES},
    {"stalled-cycles-backend", SIGNAL_DISPATCH_STALL_CYCLES},
    {"idle-cycles-backend", SIGNAL_DISPATCH_STALL_CYCLES},
    {"page-faults", SIGNAL_PAGE_FAULTS},
    {"faults", SIGNAL_PAGE_FAULTS},
    {"major-faults", SIGNAL_MAJOR_PAGE_FAULTS},
    {"context-switches", SIGNAL_CONTEXT_SWITCHES},
    {"cs", SIGNAL_CONTEXT_SWITCHES},
    {"cpu-migrations", SIGNAL_MIGRATIONS},
};

/* Generic events that look like one of our signals, but are not that on every CPU. */
static const struct {
    const char *names[2], *difference, *instead;
} lookalikes[] = {
    {{"cache-misses"},
     "counts the last level on Intel, L2 on AMD and L1 on Arm",
     "l1d_misses, l2_misses or l3_misses"},
    {{"cache-references"},
     "counts the last level on Intel, L2 on AMD and L1 on Arm",
     "l1d_accesses or l3_accesses"},
    {{"LLC-load-misses", "LLC-misses"}, "counts L2 on some CPUs, and nothing on Zen", "l3_misses"},
    {{"LLC-loads"}, "counts L2 on some CPUs, and nothing on Zen", "l3_accesses"},
    {{"L1-dcache-load-misses", "L1-dcache-misses"},
     "counts replaced lines on some CPUs, and requests to L2 on others",
     "l1d_misses"},
    {{"L1-dcache-loads"}, "includes stores on some CPUs", "loads or l1d_accesses"},
    {{"L1-dcache-stores"}, "exists only on some CPUs", "stores"},
    {{"dTLB-load-misses", "dTLB-misses"},
     "counts page walks on some CPUs, and misses of the first TLB on others",
     "dtlb_misses"},
    {{"iTLB-load-misses", "iTLB-misses"},
     "counts page walks on some CPUs, and misses of the first TLB on others",
     "itlb_misses"},
    {{"node-load-misses", "node-misses"},
     "counts different requests on different CPUs",
     "l3_remote_dram_loads"},
    {{"node-loads"}, "counts different requests on different CPUs", "l3_local_dram_loads"},
};

static int fail_unknown_signal(const char *name, struct problem *problem) {
    if (strpbrk(name, ", ") && !strchr(name, '/'))
        return problem_set(problem, -EINVAL,
                           "\"%.80s\" is one name; write a list as [default, loads]", name);
    if (strncasecmp(name, "PAPI_", 5) == 0)
        return problem_set(problem, -EINVAL,
                           "\"%.80s\" is none of the signals; if it is a PAPI preset, " AS_CUSTOM,
                           name);
    const char *names[SIGNAL_COUNT + 3] = {[SIGNAL_COUNT] = "minimal", "default", "full"};
    for (int id = 0; id < SIGNAL_COUNT; id++)
        names[id] = signal_definitions[id].name;
    return problem_set(problem, -EINVAL,
                       "unknown signal \"%.80s\"; %s`memstall events` lists them%s", name,
                       text_guess(name, names, ARRAY_SIZE(names)).text,
                       strpbrk(name, "-./:") ? ". If it is an event, " AS_CUSTOM : "");
}

int signal_name_read(const char *name, struct problem *problem) {
    int id = signal_find(name);
    for (size_t i = 0; id < 0 && i < ARRAY_SIZE(aliases); i++)
        if (strcasecmp(name, aliases[i].name) == 0)
            id = (int)aliases[i].id;
    if (id >= 0)
        return id;
    for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++)
        for (size_t j = 0; j < ARRAY_SIZE(lookalikes[i].names); j++)
            if (lookalikes[i].names[j] && strcasecmp(name, lookalikes[i].names[j]) == 0)
                return problem_set(problem, -EINVAL,
                                   "perf's %s %s; write %s, or to have perf's event " AS_CUSTOM,
                                   name, lookalikes[i].difference, lookalikes[i].instead);
    return fail_unknown_signal(name, problem);
}
