/* Packing on made-up PMUs, against trying every placement and every partition. */
#include "base/random.h"
#include "collector/plan/packing.h"
#include "tests/support/partitions.h"
#include "tests/support/unit.h"

#define N_EVENTS 12
#define IMPOSSIBLE 100

static unsigned count(uint64_t mask) {
    return (unsigned)__builtin_popcountll(mask);
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each event */
static unsigned place(const struct counter_pool *pool, event_set events, uint32_t general,
                      uint32_t fixed) {
    if (!events)
        return count(general) + pool->general_taken <= pool->n_general ? count(general)
                                                                       : IMPOSSIBLE;
    const struct counter_need *need = &pool->events[__builtin_ctzll(events)];
    event_set rest = events & (events - 1);
    unsigned best = IMPOSSIBLE;
    if (need->fixed >= 0 && !(fixed >> need->fixed & 1))
        best = place(pool, rest, general, fixed | 1U << need->fixed);
    for (unsigned c = 0; c < pool->n_general; c++)
        if ((need->general & ~general) >> c & 1) {
            unsigned used = place(pool, rest, general | 1U << c, fixed);
            best = MIN(best, used);
        }
    return best;
}

static unsigned needed(const struct counter_pool *pool, event_set group) {
    uint64_t offcore_values = 0;
    for (unsigned e = 0; e < N_EVENTS; e++)
        if (group >> e & 1 && pool->events[e].extra == EXTRA_OFFCORE)
            offcore_values |= 1ULL << pool->events[e].extra_value;
    if (count(offcore_values) > 2 || count(group) > pool->n_general + 2)
        return IMPOSSIBLE;
    return place(pool, pool->steady | group, 0, pool->fixed_taken);
}

static unsigned below(uint64_t *seed, unsigned n) {
    return (unsigned)(random_next(seed) % n);
}

/* Events 0 and 1 are steady, as cycles and instructions are. */
static struct counter_pool random_pool(uint64_t *seed) {
    bool has_fixed = below(seed, 2), watchdog = below(seed, 2);
    struct counter_pool pool = {.n_general = (has_fixed ? 2 : 4) + below(seed, 2) + below(seed, 2),
                                .fixed_taken = has_fixed && watchdog,
                                .general_taken = !has_fixed && watchdog,
                                .max_events = below(seed, 4) ? 0 : 1 + below(seed, 3),
                                .steady = 3};
    pool.limit = pool.n_general - pool.general_taken;
    pool.preferred = pool.limit - below(seed, 2);
    for (int e = 0; e < N_EVENTS; e++) {
        uint32_t some = 1 + below(seed, (1U << pool.n_general) - 1);
        pool.events[e] = (struct counter_need){e < 2 || below(seed, 2) ? UINT32_MAX : some,
                                               e < 2 && has_fixed ? e : -1};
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

UNIT_TEST(the_counters_needed_are_those_of_the_best_placement) {
    unsigned n_impossible = 0;
    for (uint64_t trial = 0; trial < 3000; trial++) {
        uint64_t seed = trial;
        struct counter_pool pool = random_pool(&seed);
        event_set group = random_events(&seed, below(&seed, 5));
        unsigned expected = needed(&pool, group);
        n_impossible += expected == IMPOSSIBLE;
        if (packing_counters_needed(&pool, group) != (expected == IMPOSSIBLE ? -1 : (int)expected))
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
            unsigned alone = (unsigned)packing_counters_needed(pool, items[i]);
            events |= items[i];
            counters = MAX(counters, alone);
            max_events = MAX(max_events, count(items[i]));
        }
    return count(events) <= max_events && packing_fits(pool, events, counters);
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
    event_set items[PACKING_MAX_EVENTS / 2];
    size_t group_of[ARRAY_SIZE(items)];
    for (size_t e = 0; e < PACKING_MAX_EVENTS; e++)
        pool.events[e] = (struct counter_need){UINT32_MAX, -1};
    for (size_t i = 0; i < ARRAY_SIZE(items); i++)
        items[i] = (i < 24 ? 3ULL : 1ULL) << 2 * i;

    assert_int_equal(packing_solve(&pool, items, ARRAY_SIZE(items), group_of), 24);
    event_set groups[24] = {0};
    for (size_t i = 0; i < ARRAY_SIZE(items); i++)
        assert_true(count(groups[group_of[i]] |= items[i]) <= 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counters_needed_are_those_of_the_best_placement),
        cmocka_unit_test(no_partition_has_fewer_groups),
        cmocka_unit_test(a_search_too_large_to_finish_still_places_every_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
