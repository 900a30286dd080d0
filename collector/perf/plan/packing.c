#include "collector/perf/plan/packing.h"

#include "base/macros.h"

#define FIRST_FIXED 32      /* in a mask of counters of both kinds */
#define CHOICES_LCM 2520    /* divides evenly by any number of counters up to 10 */
#define SEARCH_EFFORT 20000 /* choices tried: a few milliseconds */

static uint64_t usable_counters(const struct counter_pool *pool, size_t event) {
    const struct counter_need *need = &pool->events[event];
    uint64_t fixed = need->fixed < 0 ? 0 : (1ULL << need->fixed) & ~(uint64_t)pool->fixed_taken;
    return (need->general & all_general(pool)) | fixed << FIRST_FIXED;
}

/* The events of an item or a group, and the most general counters and events that it may have. */
struct bin {
    event_set events;
    unsigned counters, max_events;
};

struct packing_search {
    const struct counter_pool *pool;
    struct bin items[PACKING_MAX_ITEMS], groups[PACKING_MAX_ITEMS];
    size_t order[PACKING_MAX_ITEMS], group_of[PACKING_MAX_ITEMS];
    size_t n_items, lower_bound, best;
    size_t *best_group_of;
    long effort;
};

static bool is_done(const struct packing_search *s) {
    return s->best <= s->lower_bound || (s->effort <= 0 && s->best <= s->n_items);
}

static void search_from(struct packing_search *s, size_t depth, size_t n_groups) {
    if (depth == s->n_items) {
        s->best = n_groups;
        memcpy(s->best_group_of, s->group_of, s->n_items * sizeof(*s->group_of));
        return;
    }
    const struct bin *item = &s->items[s->order[depth]];
    s->groups[n_groups] = (struct bin){0};
    for (size_t g = 0; g <= n_groups && MAX(n_groups, g + 1) < s->best && !is_done(s); g++) {
        struct bin before = g < n_groups ? s->groups[g] : (struct bin){0};
        struct bin after = {before.events | item->events, MAX(before.counters, item->counters),
                            MAX(before.max_events, item->max_events)};
        s->effort--;
        if (count_bits(after.events) > after.max_events ||
            !assignment_fits(s->pool, after.events, after.counters))
            continue;
        s->groups[g] = after;
        s->group_of[s->order[depth]] = g;
        search_from(s, depth + 1, MAX(n_groups, g + 1));
        s->groups[g] = before;
    }
}

/* No solution has fewer groups than this: n events that can use only the same k counters need at
 * least n / k groups. */
static size_t find_lower_bound(const struct packing_search *s) {
    event_set all = 0;
    unsigned most = 0;
    for (size_t i = 0; i < s->n_items; i++) {
        all |= s->items[i].events;
        most = MAX(most, s->items[i].counters);
    }
    unsigned room = most - (unsigned)assignment_counters_needed(s->pool, 0);
    size_t bound = 1;
    FOREACH_BIT (event, all) {
        uint64_t counters = usable_counters(s->pool, event) & all_general(s->pool);
        unsigned confined = 0, at_once = MIN(room, count_bits(counters));
        FOREACH_BIT (other, all)
            confined += !(usable_counters(s->pool, other) & ~counters);
        if (at_once > 0)
            bound = MAX(bound, howmany(confined, at_once));
    }
    return bound;
}

/* Items that are hard to fit go first: oversized ones, then those with little choice. */
static unsigned difficulty(const struct packing_search *s, size_t item) {
    unsigned sum = (s->items[item].counters > s->pool->preferred) << 16;
    FOREACH_BIT (event, s->items[item].events)
        sum += CHOICES_LCM / MAX(count_bits(usable_counters(s->pool, event)), 1);
    return sum;
}

size_t packing_solve(const struct counter_pool *pool, const event_set *items, size_t n_items,
                     size_t *group_of) {
    if (n_items == 0)
        return 0;
    struct packing_search s = {pool, .n_items = n_items, .best = n_items + 1,
                               .best_group_of = group_of, .effort = SEARCH_EFFORT};
    for (size_t i = 0; i < n_items; i++) {
        unsigned alone = (unsigned)assignment_counters_needed(pool, items[i]);
        s.items[i] = (struct bin){items[i], MAX(alone, pool->preferred),
                                  MAX(count_bits(items[i]), pool->max_events ?: POOL_MAX_AT_ONCE)};
        size_t at = i;
        for (; at > 0 && difficulty(&s, s.order[at - 1]) < difficulty(&s, i); at--)
            s.order[at] = s.order[at - 1];
        s.order[at] = i;
    }
    s.lower_bound = find_lower_bound(&s);
    search_from(&s, 0, 0);
    return s.best;
}
