#include "collector/perf/plan/assignment.h"

static unsigned rank(const struct counter_pool *pool, size_t event) {
    const struct counter_need *need = &pool->events[event];
    return 2 * count_bits(need->general & all_general(pool)) + need->is_cross_checked;
}

size_t assignment_order(const struct counter_pool *pool, event_set events, size_t *order) {
    size_t n = 0;
    FOREACH_BIT (event, events) {
        size_t at = n++;
        for (; at > 0 && rank(pool, order[at - 1]) > rank(pool, event); at--)
            order[at] = order[at - 1];
        order[at] = event;
    }
    return n;
}

static uint64_t linux_general(const struct counter_pool *pool, const struct counter_need *need) {
    return (need->general | need->unenforced) & all_general(pool);
}

struct counters_in_use {
    uint64_t general, fixed;
};

/* False if the event gets no counter, or one that cannot count it. */
static bool assign(const struct counter_pool *pool, const struct counter_need *need,
                   struct counters_in_use *used) {
    if (need->fixed >= 0 && !(used->fixed >> need->fixed & 1)) {
        used->fixed |= 1ULL << need->fixed;
        return true;
    }
    uint64_t unused = linux_general(pool, need) & ~used->general, lowest = unused & -unused;
    used->general |= lowest;
    return lowest & need->general;
}

static bool assign_all(const struct counter_pool *pool, const struct counter_need *const *needs,
                       size_t n, struct counters_in_use *used) {
    unsigned choices[POOL_MAX_AT_ONCE + 1];
    uint64_t present = 0;
    for (size_t i = 0; i < n; i++) {
        choices[i] = count_bits(linux_general(pool, needs[i])) + (needs[i]->fixed >= 0);
        present |= 1ULL << choices[i];
    }
    FOREACH_BIT (fewest, present) {
        for (size_t i = 0; i < n; i++)
            if (choices[i] == fewest && !assign(pool, needs[i], used))
                return false;
    }
    return true;
}

static bool extra_registers_suffice(const struct counter_pool *pool, event_set events) {
    uint64_t values[EXTRA_COUNT][2] = {0};
    unsigned used[EXTRA_COUNT] = {0};
    FOREACH_BIT (event, events) {
        enum extra_register kind = pool->events[event].extra;
        uint64_t value = pool->events[event].extra_value;
        bool served = kind == EXTRA_NONE;
        for (unsigned i = 0; i < used[kind]; i++)
            served |= values[kind][i] == value;
        if (served)
            continue;
        if (used[kind] == (kind == EXTRA_OFFCORE ? 2 : 1))
            return false;
        values[kind][used[kind]++] = value;
    }
    return true;
}

int assignment_counters_needed(const struct counter_pool *pool, event_set group) {
    static const struct counter_need watchdog = {UINT32_MAX, -1};
    if (count_bits(pool->base) + count_bits(group) > POOL_MAX_AT_ONCE ||
        !extra_registers_suffice(pool, pool->base | group))
        return -1;

    /* The watchdog is pinned, and so comes first. The base events are opened before the group. */
    size_t order[POOL_MAX_AT_ONCE], n_ours = assignment_order(pool, pool->base, order);
    n_ours += assignment_order(pool, group, order + n_ours);
    const struct counter_need *needs[POOL_MAX_AT_ONCE + 1] = {&watchdog};
    size_t n = pool->general_taken;
    for (size_t i = 0; i < n_ours; i++)
        needs[n++] = &pool->events[order[i]];

    struct counters_in_use used = {.fixed = pool->fixed_taken};
    return assign_all(pool, needs, n, &used) ? (int)count_bits(used.general) - pool->general_taken
                                             : -1;
}

bool assignment_fits(const struct counter_pool *pool, event_set group, unsigned counters) {
    int needed = assignment_counters_needed(pool, group);
    return needed >= 0 && (unsigned)needed <= counters;
}
