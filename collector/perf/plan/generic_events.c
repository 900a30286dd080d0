#include "collector/perf/plan/generic_events.h"

#include <ctype.h>

#include "collector/perf/plan/event_terms.h"

/* The spellings are those of perf's parse-events.l, in lower case. */
static const char *const hardware[] = {
    [PERF_COUNT_HW_CPU_CYCLES] = "cpu-cycles cycles",
    [PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
    [PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
    [PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branch-instructions branches",
    [PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
    [PERF_COUNT_HW_BUS_CYCLES] = "bus-cycles",
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend idle-cycles-frontend",
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend idle-cycles-backend",
    [PERF_COUNT_HW_REF_CPU_CYCLES] = "ref-cycles",
    NULL,
};
static const char *const software[] = {
    [PERF_COUNT_SW_CPU_CLOCK] = "cpu-clock",
    [PERF_COUNT_SW_TASK_CLOCK] = "task-clock",
    [PERF_COUNT_SW_PAGE_FAULTS] = "page-faults faults",
    [PERF_COUNT_SW_CONTEXT_SWITCHES] = "context-switches cs",
    [PERF_COUNT_SW_CPU_MIGRATIONS] = "cpu-migrations migrations",
    [PERF_COUNT_SW_PAGE_FAULTS_MIN] = "minor-faults",
    [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "major-faults",
    [PERF_COUNT_SW_ALIGNMENT_FAULTS] = "alignment-faults",
    [PERF_COUNT_SW_EMULATION_FAULTS] = "emulation-faults",
    NULL,
};
static const char *const caches[] = {
    [PERF_COUNT_HW_CACHE_L1D] = "l1-dcache l1-data l1-d l1d",
    [PERF_COUNT_HW_CACHE_L1I] = "l1-icache l1-instruction l1-i l1i",
    [PERF_COUNT_HW_CACHE_LL] = "llc l2",
    [PERF_COUNT_HW_CACHE_DTLB] = "dtlb d-tlb data-tlb",
    [PERF_COUNT_HW_CACHE_ITLB] = "itlb i-tlb instruction-tlb",
    [PERF_COUNT_HW_CACHE_BPU] = "branch bpu btb bpc",
    [PERF_COUNT_HW_CACHE_NODE] = "node",
    NULL,
};
static const char *const operations[] = {
    [PERF_COUNT_HW_CACHE_OP_READ] = "load loads read",
    [PERF_COUNT_HW_CACHE_OP_WRITE] = "store stores write",
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = "prefetch prefetches speculative-read speculative-load",
    NULL,
};
static const char *const results[] = {
    [PERF_COUNT_HW_CACHE_RESULT_ACCESS] = "refs reference ops access",
    [PERF_COUNT_HW_CACHE_RESULT_MISS] = "misses miss",
    NULL,
};

static int find_spelling(const char *name, const char *const *spellings) {
    for (int i = 0; spellings[i]; i++)
        if (text_is_among(name, spellings[i]))
            return i;
    return -1;
}

/* The index of the spelling that starts `*text` and ends at a hyphen or the end, or -1. */
static int take_spelling(const char **text, const char *const *spellings) {
    for (const char *end = *text; *end;) {
        char start[EVENT_MAX_NAME + 1];
        end = strchrnul(end + 1, '-');
        snprintf(start, sizeof(start), "%.*s", (int)(end - *text), *text);
        int index = find_spelling(start, spellings);
        if (index >= 0) {
            *text = end + (end[0] && end[1]);
            return index;
        }
    }
    return -1;
}

/* A cache, then an operation and a result in either order. Without them it is loads and accesses.
 */
static bool parse_cache_event(const char *name, uint64_t *config) {
    int cache = take_spelling(&name, caches);
    int operation = take_spelling(&name, operations);
    int result = take_spelling(&name, results);
    if (operation < 0)
        operation = take_spelling(&name, operations);
    *config = (uint64_t)(MAX(cache, 0) | MAX(operation, 0) << 8 | MAX(result, 0) << 16);
    return cache >= 0 && !*name;
}

static bool parse_raw_code(const char *name, uint64_t *config) {
    const char *digits = starts_with(name, "r0x") ?: starts_with(name, "r");
    if (!consists_of(digits, HEX_DIGITS) || strlen(digits) > 16)
        return false;
    *config = strtoull(digits, NULL, 16);
    return true;
}

static int find_type(const char *name, uint64_t *config) {
    int in_hardware = find_spelling(name, hardware), in_software = find_spelling(name, software);
    if (in_hardware >= 0 || in_software >= 0) {
        *config = (uint64_t)MAX(in_hardware, in_software);
        return in_hardware >= 0 ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
    }
    if (parse_raw_code(name, config))
        return PERF_TYPE_RAW;
    /* Alone, these are the names of Intel's own events. */
    bool is_native = text_is_among(name, "l1d l1i l2 itlb");
    return !is_native && parse_cache_event(name, config) ? PERF_TYPE_HW_CACHE : -ENOENT;
}

int generic_event_find(const char *name, struct plan_event *event, struct problem *problem) {
    char lower[EVENT_MAX_NAME + 1] = "";
    for (size_t i = 0; name[i] && i < EVENT_MAX_NAME; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    uint64_t config;
    int type = find_type(lower, &config);
    if (type < 0)
        return type;
    if (starts_with(lower, "l2-"))
        return problem_set(problem, -EINVAL,
                           "perf takes %s for the last level, not for L2; write LLC%s, or the "
                           "signal l2_misses",
                           name, name + 2);
    event->type = (uint32_t)type;
    event->config = config;
    return 0;
}
