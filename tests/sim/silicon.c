/* Decodes what is programmed into a counter. */
#include <stdio.h>

#include "base/random.h"
#include "tests/sim/events.h"
#include "tests/sim/internal.h"

#define UMASK 0xff00ULL

static void add_terms(struct meaning *m, const struct model *model, const char *counts) {
    struct term *term = m->terms;
    while (term->weight)
        term++;
    char word[48];
    double weight = 1;
    for (int n; sscanf(counts, "%47s%n", word, &n) == 1; counts += n) {
        int signal = signal_find(word);
        if (signal < 0) {
            weight = strcmp(word, "width") == 0 ? model->width : strtod(word, NULL);
            continue;
        }
        *term++ = (struct term){signal, weight};
        weight = 1;
        if (signal_definitions[signal].scope != SCOPE_CPU && model->bit == K10)
            m->domain = DOMAIN_NODE;
    }
}

static struct term something_else(uint64_t config) {
    return (struct term){SIGNAL_INSTRUCTIONS, 0.01 + 0.05 * random_unit(&config)};
}

static uint32_t fixed_counter_for(const struct model *model, uint64_t config) {
    if (model->vendor == ARM)
        return config == 0x11 ? FIXED_COUNTER(0) : 0;
    if (model->vendor == AMD)
        return 0;
    return config == 0xc0 ? FIXED_COUNTER(0) : config == 0x3c ? FIXED_COUNTER(1) : 0;
}

struct meaning silicon_decode(const struct model *model, bool smt, uint64_t config,
                              uint64_t config1) {
    struct meaning m = {.counters = GENERAL_COUNTERS};
    for (const struct native_event *e = native_events; e->name && !m.terms[0].weight; e++) {
        if (!(e->models & model->bit) || e->config != config || config1)
            continue;
        add_terms(&m, model, e->counts);
        m.counters = (smt ? e->counters_smt : e->counters_no_smt) ?: GENERAL_COUNTERS;
    }
    for (const struct native_event *e = native_umask_bits; e->name; e++)
        if ((e->models & model->bit) && (e->config & ~UMASK) == (config & ~UMASK) &&
            (e->config & config & UMASK))
            add_terms(&m, model, e->counts);
    if (!m.terms[0].weight)
        m.terms[0] = something_else(config + config1);
    m.counters |= fixed_counter_for(model, config);
    return m;
}

/* Instances carry unequal loads, so that one read twice cannot stand in for another. */
struct meaning silicon_decode_uncore(const struct uncore_model *model, unsigned instance,
                                     unsigned n_instances, uint64_t config) {
    struct meaning m = {{something_else(config)}, model->domain, GENERAL_COUNTERS};
    for (const struct uncore_event *e = model->events; e->term.weight; e++)
        if (e->config == config)
            m.terms[0] = e->term;
    double n = n_instances;
    m.terms[0].weight *= (n + instance) / (n * n + n * (n - 1) / 2);
    return m;
}

struct meaning silicon_misplaced(uint64_t config, uint32_t counter) {
    return (struct meaning){
        {__builtin_ctz(counter) % 2 ? something_else(config) : (struct term){0}}};
}

bool silicon_generic(const struct model *model, uint64_t generic, uint64_t *ret) {
    static const uint64_t encodings[PERF_COUNT_HW_MAX][3] = {
        [PERF_COUNT_HW_CPU_CYCLES] = {[INTEL] = 0x3c, [AMD] = 0x76, [ARM] = 0x11},
        [PERF_COUNT_HW_INSTRUCTIONS] = {[INTEL] = 0xc0, [AMD] = 0xc0, [ARM] = 0x8},
        [PERF_COUNT_HW_CACHE_REFERENCES] = {[INTEL] = 0x4f2e, [AMD] = 0xff60, [ARM] = 0x4},
        [PERF_COUNT_HW_CACHE_MISSES] = {[INTEL] = 0x412e, [AMD] = 0x964, [ARM] = 0x3},
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = {[INTEL] = 0xc4, [AMD] = 0xc2, [ARM] = 0x21},
        [PERF_COUNT_HW_BRANCH_MISSES] = {[INTEL] = 0xc5, [AMD] = 0xc3, [ARM] = 0x10},
        [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = {[ARM] = 0x24},
    };
    return generic < ARRAY_SIZE(encodings) && (*ret = encodings[generic][model->vendor]);
}

void silicon_list(const struct model *model,
                  void (*fn)(void *context, const char *name, uint64_t config), void *context) {
    for (const struct native_event *e = native_events; e->name; e++)
        if (e->models & model->bit)
            fn(context, e->name, e->config);
}

void silicon_idealise(const struct model *model, double rates[SIGNAL_COUNT]) {
    if (model->bit & (HSW | SKL | ADL_P | ADL_E)) {
        rates[SIGNAL_L3_LOCAL_DRAM_LOADS] = rates[SIGNAL_L3_MISSES];
        rates[SIGNAL_L3_REMOTE_DRAM_LOADS] = rates[SIGNAL_L3_REMOTE_CACHE_LOADS] = 0;
    }
    if (model->bit & (ZENS | ADL_E))
        rates[SIGNAL_L3_ACCESSES] = rates[SIGNAL_L2_MISSES];
    if (model->bit & ATOMS)
        rates[SIGNAL_L1D_MISS_STALL_CYCLES] = rates[SIGNAL_MEMORY_STALL_CYCLES];
    if (model->bit & ARMS) {
        rates[SIGNAL_L2_MISS_STALL_CYCLES] = rates[SIGNAL_MEMORY_STALL_CYCLES];
        rates[SIGNAL_L2_MISSES] = rates[SIGNAL_L2_FILLS];
    }
}
