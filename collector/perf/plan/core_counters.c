#include "collector/perf/plan/core_counters.h"

#define ASSUMED_COUNTERS 4 /* on an unknown CPU; the sampler splits what the kernel refuses */
#define INTEL_FIXED_CYCLES 1
#define ANY_COUNTER UINT32_MAX

static uint64_t event_code(uint64_t config) {
    return config & 0xf000000ff;
}

static uint64_t unit_mask(uint64_t config) {
    return (config >> 8 & 0xff) | (config >> 32 & 0xff00);
}

/* A hypervisor hides the SMT of the cores that it runs on. */
static bool counters_are_split(const struct host *host) {
    return host->smt || host->under_hypervisor;
}

static int fixed_cycle_counter(const struct host_core_type *type) {
    return host_core_is_intel(type) ? INTEL_FIXED_CYCLES : host_core_is_arm(type) ? 0 : -1;
}

static void set_limits(struct core_counters *c) {
    struct counter_pool *pool = &c->pool;
    unsigned usable = c->halved ? pool->n_general / 2 : pool->n_general;
    usable -= MIN(usable, pool->general_taken);
    pool->limit = c->max_counters > 0 ? MIN(usable, (unsigned)c->max_counters) : usable;
    pool->preferred = pool->limit - (c->max_counters == MAX_COUNTERS_AUTO && pool->limit > 0);
}

/* The catalog's masks say nothing of counters beyond those that it knows. */
static unsigned general_counters(const struct resolver *resolver, unsigned found) {
    const struct catalog_core *known = resolver->known;
    unsigned most = known ? known->general_counters_no_smt : ASSUMED_COUNTERS;
    if (found > 0)
        return MIN(found, most);
    return known && counters_are_split(resolver->host) ? known->general_counters_smt : most;
}

void core_counters_init(struct core_counters *counters, const struct resolver *resolver,
                        const struct plan_pmu_size *size, int max_counters) {
    const struct catalog_core *known = resolver->known;
    *counters = (struct core_counters){
        .resolver = resolver, .max_counters = max_counters, .lacks_fixed = size->lacks_fixed};
    struct counter_pool *pool = &counters->pool;
    pool->n_general = general_counters(resolver, size->general_counters);
    if (resolver->host->nmi_watchdog) {
        int held = known ? known->watchdog_fixed_counter : fixed_cycle_counter(resolver->type);
        pool->general_taken = held < 0 || size->lacks_fixed;
        pool->fixed_taken = pool->general_taken ? 0 : 1U << held;
    }
    set_limits(counters);
}

/* Constraints go with the event code and sometimes the unit mask, so a custom event gets those of
 * the catalog's nearest event. */
static struct counter_need need_from_catalog(const struct resolver *resolver,
                                             const struct plan_event *event) {
    struct counter_need need = {ANY_COUNTER, -1};
    int best = 0;
    for (size_t id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < resolver->known->entries[id].n_events; i++) {
            const struct catalog_event *e = &resolver->known->entries[id].events[i];
            if (e->terms || event_code(e->config) != event_code(event->config))
                continue;
            bool exact = e->config == event->config;
            int likeness = 1 + (unit_mask(e->config) == unit_mask(event->config)) + exact;
            if (likeness > best)
                need = (struct counter_need){e->counters, exact ? e->fixed_counter : -1};
            best = MAX(best, likeness);
        }
    return need;
}

/* Applies Linux's constraints. Counters that the vendor forbids and Linux allows become
 * `unenforced`: only the order of opening keeps the event off them. */
static void add_linux_needs(const struct resolver *resolver, const struct plan_event *event,
                            struct counter_need *need) {
    const struct catalog_entry *local = &resolver->known->entries[SIGNAL_L3_LOCAL_DRAM_LOADS];
    uint32_t allowed = catalog_linux_counters(resolver->known, event->config);
    /* The catalog's nearest event may be confined to another counter than this one is. */
    need->general = need->general & allowed ?: allowed;
    need->unenforced = (resolver->has_generic_driver ? ANY_COUNTER : allowed) & ~need->general;
    need->is_cross_checked = local->n_events > 0 && local->events[0].config == event->config;
}

static void add_intel_needs(const struct plan_event *event, struct counter_need *need) {
    uint64_t code = event_code(event->config), mask = unit_mask(event->config);
    /* The kernel's names for what only a fixed counter counts: precise instructions, reference
     * cycles and slots. */
    if (code == 0 && (mask == 1 || mask == 3 || mask == 4))
        *need = (struct counter_need){0, (int)mask - 1};
    if (event->config1 == 0)
        return;
    need->extra_value = event->config1;
    need->extra = code == 0xcd || code == 0xd0                   ? EXTRA_LATENCY
                  : code == 0xc6 || code == 0xad || code == 0xc2 ? EXTRA_FRONTEND
                                                                 : EXTRA_OFFCORE;
}

static struct counter_need find_need(const struct resolver *resolver,
                                     const struct plan_event *event) {
    struct counter_need need = {ANY_COUNTER, -1};
    bool intel = host_core_is_intel(resolver->type);
    if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE) {
        uint32_t generic = event->type == PERF_TYPE_HARDWARE ? (uint32_t)event->config : UINT32_MAX;
        if (generic == PERF_COUNT_HW_CPU_CYCLES)
            need.fixed = fixed_cycle_counter(resolver->type);
        if (generic == PERF_COUNT_HW_INSTRUCTIONS && intel)
            need.fixed = 0;
        return need;
    }
    if (resolver->known)
        need = need_from_catalog(resolver, event);
    if (event->counters)
        need.general = event->counters;
    if (resolver->known && intel)
        add_linux_needs(resolver, event, &need);
    if (intel)
        add_intel_needs(event, &need);
    return need;
}

/* Linux guards Haswell's retired-memory events, which leak into the sibling thread's counters, by
 * giving each thread half the counters while either uses one. Siblings rotate independently, so
 * every group must fit in half. */
static bool halves_counters(const struct resolver *resolver, const struct plan_event *event) {
    uint64_t code = event_code(event->config);
    return resolver->known && resolver->known->smt_halves_counters && resolver->host->smt_in_use &&
           code >= 0xd0 && code <= 0xd3;
}

event_set core_counters_add(struct core_counters *counters, const struct resolution *resolution) {
    event_set set = 0;
    for (size_t t = 0; t < resolution->n_terms; t++) {
        const struct plan_event *event = &resolution->terms[t].event;
        size_t i = 0;
        while (i < counters->n_events && !plan_event_same(&counters->events[i], event))
            i++;
        if (i == POOL_MAX_EVENTS)
            return 0;
        if (i == counters->n_events) {
            counters->events[counters->n_events++] = *event;
            counters->pool.events[i] = find_need(counters->resolver, event);
            if (counters->lacks_fixed)
                counters->pool.events[i].fixed = -1;
            counters->halved |= halves_counters(counters->resolver, event);
        }
        set |= 1ULL << i;
    }
    set_limits(counters);
    return set;
}

bool core_counters_may_misplace(const struct core_counters *counters, event_set events) {
    uint64_t unenforced = 0;
    FOREACH_BIT (event, events) {
        unenforced |= counters->pool.events[event].unenforced;
    }
    return unenforced & all_general(&counters->pool);
}

/* Where stalls are counted in slots, dispatch_cycles must be counted in the same slices as they
 * are. */
static bool counts_stalls_in_slots(const struct catalog_core *known) {
    const struct catalog_entry *stalls = &known->entries[SIGNAL_DISPATCH_STALL_CYCLES];
    return stalls->n_events > 0 && stalls->events[0].factor < 1;
}

bool core_counters_is_base(const struct core_counters *counters, int id, event_set events) {
    const struct catalog_core *known = counters->resolver->known;
    if (id == SIGNAL_DISPATCH_CYCLES && known && counts_stalls_in_slots(known))
        return false;
    return !(events & ~counters->pool.base);
}

bool core_counters_fit_without_base(const struct core_counters *counters, event_set events) {
    struct counter_pool alone = counters->pool;
    alone.base = 0;
    /* The kernel runs both at once whenever it can, which must not break max_counters. */
    int together = assignment_counters_needed(&counters->pool, events);
    int most = together < 0 ? (int)alone.n_general : together;
    return assignment_fits(&alone, events, alone.limit) &&
           (counters->max_counters <= 0 || most <= counters->max_counters);
}

void core_counters_obstacle(const struct core_counters *counters, event_set events, char *text,
                            size_t size) {
    const struct counter_pool *pool = &counters->pool;
    int needed = assignment_counters_needed(pool, events);
    int max_counters = counters->max_counters;
    bool watchdog = pool->general_taken || pool->fixed_taken;
    struct counter_pool unwatched = *pool;
    unwatched.fixed_taken = 0;
    unwatched.general_taken = false;

    if (max_counters > 0 && needed > max_counters)
        snprintf(text, size, "that takes %d general counters in all, and max_counters is %d",
                 needed, max_counters);
    else if (watchdog && assignment_fits(&unwatched, events, pool->limit + pool->general_taken))
        snprintf(text, size, "the NMI watchdog holds a counter (`sysctl kernel.nmi_watchdog=0`)");
    else if (needed >= 0 && counters->halved)
        snprintf(text, size, "with SMT on, this CPU lets a thread use only half its counters");
    else
        snprintf(text, size, "too few of the CPU's counters can take the events");
}
