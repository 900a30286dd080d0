/* Packing on made-up PMUs, against trying every order of opening and every partition. */
#include "base/random.h"
#include "collector/perf/plan/packing.h"
#include "tests/sim/placement.h"
#include "tests/support/partitions.h"
#include "tests/support/unit.h"

#define N_EVENTS 12
#define IMPOSSIBLE 100

/* The general counters that the simulated kernel gives events that are opened in this order. */
static unsigned place(const struct counter_pool *pool, const unsigned *order, unsigned n) {
    static const struct model any = {.vendor = AMD};
    unsigned watchdogs = pool->general_taken || pool->fixed_taken;
    struct event events[N_EVENTS + 1] = {
        {.allowed = pool->fixed_taken ? FIXED_COUNTER(0) : GENERAL_COUNTERS}};
    struct placement p = {{events}, .n = watchdogs};
    for (unsigned i = 0; i < n; i++) {
        const struct counter_need *need = &pool->events[order[i]];
        events[p.n].allowed = ((need->general | need->unenforced) & GENERAL_COUNTERS) |
                              (need->fixed < 0 ? 0 : FIXED_COUNTER(need->fixed));
        p.events[p.n] = &events[p.n];
        p.n++;
    }
    uint32_t fixed = FIXED_COUNTER(0) | FIXED_COUNTER(1);
    if (!placement_assign(&p, &any, fixed | ((1U << pool->n_general) - 1)))
        return IMPOSSIBLE;
    for (unsigned i = 0; i < n; i++)
        if (p.counters[watchdogs + i] & GENERAL_COUNTERS & ~pool->events[order[i]].general)
            return IMPOSSIBLE;
    return placement_general(&p, false) - pool->general_taken;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each event */
static unsigned best_order(const struct counter_pool *pool, unsigned *order, unsigned n,
                           event_set rest) {
    unsigned best = rest ? IMPOSSIBLE : place(pool, order, n);
    for (order[n] = 0; order[n] < N_EVENTS; order[n]++)
        if (rest >> order[n] & 1) {
            unsigned used = best_order(pool, order, n + 1, rest & ~(1ULL << order[n]));
            best = MIN(best, used);
        }
    return best;
}

static unsigned needed(const struct counter_pool *pool, event_set group) {
    uint64_t offcore_values = 0;
    for (unsigned e = 0; e < N_EVENTS; e++)
        if (group >> e & 1 && pool->events[e].extra == EXTRA_OFFCORE)
            offcore_values |= 1ULL << pool->events[e].extra_value;
    if (count_bits(offcore_values) > 2 || count_bits(group) > pool->n_general + 2)
        return IMPOSSIBLE;
    return best_order(pool, (unsigned[N_EVENTS + 1]){0, 1}, 2, group);
}

static unsigned below(uint64_t *seed, unsigned n) {
    return (unsigned)(random_next(seed) % n);
}

/* Events 0 and 1 are base, as cycles and instructions are. */
static struct counter_pool random_pool(uint64_t *seed) {
    bool has_fixed = below(seed, 2), watchdog = below(seed, 2);
    struct counter_pool pool = {.n_general = (has_fixed ? 2 : 4) + below(seed, 2) + below(seed, 2),
                                .fixed_taken = has_fixed && watchdog,
                                .general_taken = !has_fixed && watchdog,
                                .max_events = below(seed, 4) ? 0 : 1 + below(seed, 3),
                                .base = 3};
    pool.limit = pool.n_general - pool.general_taken;
    pool.preferred = pool.limit - below(seed, 2);
    for (int e = 0; e < N_EVENTS; e++) {
        /* As on real cores: the lowest few, which Linux may not know, or any one, which it does. */
        bool is_single = below(seed, 4) == 0;
        uint32_t some = (2U << below(seed, pool.n_general)) - 1;
        some = is_single ? (some + 1) / 2 : some;
        pool.events[e] = (struct counter_need){e < 2 || below(seed, 2) ? UINT32_MAX : some,
                                               e < 2 && has_fixed ? e : -1};
        if (!is_single && below(seed, 2))
            pool.events[e].unenforced = ~pool.events[e].general;
        if (e >= 2 && below(seed, 3) == 0) {
            pool.events[e].extra = EXTRA_OFFCORE;
            pool.events[e].extra_value = below(seed, 4);
        }
    }
    return pool;
}

static event_set random_events(uint64_t *seed, unsigned draws) {
    event_set events = 0;
    while (draws--)
        events |= 4ULL << below(seed, N_EVENTS - 2);
    return events;
}

UNIT_TEST(a_group_fits_if_the_kernel_places_it_rightly_in_any_order) {
    unsigned n_impossible = 0;
    for (uint64_t trial = 0; trial < 3000; trial++) {
        uint64_t seed = trial;
        struct counter_pool pool = random_pool(&seed);
        event_set group = random_events(&seed, below(&seed, 5));
        unsigned expected = needed(&pool, group);
        n_impossible += expected == IMPOSSIBLE;
        if (assignment_counters_needed(&pool, group) !=
            (expected == IMPOSSIBLE ? -1 : (int)expected))
            fail_msg("seed %d", (int)trial);
    }
    assert_in_range(n_impossible, 300, 2700);
}

/* A group may be as large as the pool prefers, or as its largest item is by itself. */
static bool is_legal(const struct counter_pool *pool, const event_set *items, unsigned members) {
    unsigned counters = pool->preferred, max_events = pool->max_events ?: N_EVENTS;
    event_set events = 0;
    for (unsigned i = 0; members >> i; i++)
        if (members >> i & 1) {
            unsigned alone = (unsigned)assignment_counters_needed(pool, items[i]);
            events |= items[i];
            counters = MAX(counters, alone);
            max_events = MAX(max_events, count_bits(items[i]));
        }
    return count_bits(events) <= max_events && assignment_fits(pool, events, counters);
}

UNIT_TEST(no_partition_has_fewer_groups) {
    unsigned most = 0;
    for (uint64_t trial = 0; trial < 1000; trial++) {
        uint64_t seed = trial;
        struct counter_pool pool = random_pool(&seed);
        event_set items[PARTITIONS_MAX_ITEMS];
        unsigned n = 0;
        for (int i = 0; i < PARTITIONS_MAX_ITEMS; i++) {
            items[n] = random_events(&seed, 1 + (below(&seed, 3) == 0));
            n += needed(&pool, items[n]) <= pool.limit;
        }
        bool legal[1 << PARTITIONS_MAX_ITEMS];
        for (unsigned members = 0; members < 1U << n; members++)
            legal[members] = is_legal(&pool, items, members);

        size_t group_of[PARTITIONS_MAX_ITEMS], n_groups = packing_solve(&pool, items, n, group_of);
        if (n_groups != partitions_fewest(legal, n))
            fail_msg("seed %d: %zu groups, not %u", (int)trial, n_groups,
                     partitions_fewest(legal, n));
        unsigned members[PARTITIONS_MAX_ITEMS] = {0};
        for (unsigned i = 0; i < n; i++) {
            assert_true(group_of[i] < n_groups);
            members[group_of[i]] |= 1U << i;
        }
        for (size_t g = 0; g < n_groups; g++)
            assert_true(members[g] && legal[members[g]]);
        most = MAX(most, (unsigned)n_groups);
    }
    assert_true(most >= 6);
}

UNIT_TEST(a_search_too_large_to_finish_still_places_every_item) {
    struct counter_pool pool = {.n_general = 3, .limit = 3, .preferred = 3};
    event_set items[POOL_MAX_EVENTS / 2];
    size_t group_of[ARRAY_SIZE(items)];
    for (size_t e = 0; e < POOL_MAX_EVENTS; e++)
        pool.events[e] = (struct counter_need){UINT32_MAX, -1};
    for (size_t i = 0; i < ARRAY_SIZE(items); i++)
        items[i] = (i < 24 ? 3ULL : 1ULL) << 2 * i;

    assert_int_equal(packing_solve(&pool, items, ARRAY_SIZE(items), group_of), 24);
    event_set groups[24] = {0};
    for (size_t i = 0; i < ARRAY_SIZE(items); i++)
        assert_true(count_bits(groups[group_of[i]] |= items[i]) <= 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_fits_if_the_kernel_places_it_rightly_in_any_order),
        cmocka_unit_test(no_partition_has_fewer_groups),
        cmocka_unit_test(a_search_too_large_to_finish_still_places_every_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
