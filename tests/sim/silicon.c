/* Decodes what is programmed into a counter. */
#include "base/random.h"
#include "tests/sim/internal.h"

#define UMASK 0xff00ULL

static void add_terms(struct meaning *m, const struct meaning *more) {
    struct term *term = m->terms;
    while (term->weight)
        term++;
    for (const struct term *t = more->terms; t->weight; t++)
        *term++ = *t;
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

struct meaning silicon_decode(const struct model *model, uint64_t config, uint64_t config1) {
    struct meaning m = {.counters = GENERAL_COUNTERS};
    for (const struct native_event *e = model->events; e->name && !config1; e++) {
        if (!e->umasks_combine && e->config == config) {
            m = e->meaning;
            break;
        }
        if (e->umasks_combine && (e->config & ~UMASK) == (config & ~UMASK) &&
            (e->config & config & UMASK))
            add_terms(&m, &e->meaning);
    }
    if (!m.terms[0].weight)
        m.terms[0] = something_else(config + config1);
    m.counters |= fixed_counter_for(model, config);
    return m;
}

struct meaning silicon_decode_uncore(const struct uncore_model *model, unsigned instance,
                                     unsigned n_instances, uint64_t config) {
    struct meaning m = {{something_else(config)}, model->domain, GENERAL_COUNTERS};
    for (const struct uncore_event *e = model->events; e->term.weight; e++)
        if (e->config == config)
            m.terms[0] = e->term;
    m.terms[0].weight *= unequal_share(instance, n_instances);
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

void silicon_idealise(const struct model *model, unsigned sockets, double rates[SIGNAL_COUNT]) {
    /* Where the events can tell, one socket still has remote loads, to keep the signals apart. */
    if (model->traits[ONE_SOCKET] || (model->vendor == ARM && sockets == 1)) {
        rates[SIGNAL_L3_LOCAL_DRAM_LOADS] = rates[SIGNAL_L3_MISSES];
        rates[SIGNAL_L3_REMOTE_DRAM_LOADS] = rates[SIGNAL_L3_REMOTE_CACHE_LOADS] = 0;
    }
    for (const struct equality *e = model->equalities; e->sum.terms[0].weight; e++)
        rates[e->signal] = meaning_count(&e->sum, rates);
}
