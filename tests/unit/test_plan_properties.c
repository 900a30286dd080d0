/* Random choices of signals on every core type, against a second reading of the rules. */
#include <stdio.h>

#include "base/random.h"
#include "tests/support/partitions.h"
#include "tests/support/planned.h"
#include "tests/support/unit.h"

#define TRIALS 24 /* for each core type and each setting of SMT and the watchdog */
#define IMPOSSIBLE 100
#define BIT(id) (1ULL << (id))

/* The last is kept together only if that costs nothing, and so has no caveat. */
static const enum signal_id pairs[][2] = {
    {SIGNAL_DISPATCH_STALL_CYCLES, SIGNAL_DISPATCH_CYCLES},
    {SIGNAL_L3_LOCAL_DRAM_LOADS, SIGNAL_L3_REMOTE_DRAM_LOADS},
    {SIGNAL_FILL_BUFFER_OCCUPANCY_CYCLES, SIGNAL_FILL_BUFFER_BUSY_CYCLES},
    {SIGNAL_L3_ACCESSES, SIGNAL_L3_MISSES},
    {SIGNAL_L1D_ACCESSES, SIGNAL_L1D_MISSES},
    {SIGNAL_DTLB_L2_HITS, SIGNAL_DTLB_MISSES},
    {SIGNAL_L3_REMOTE_DRAM_LOADS, SIGNAL_L3_REMOTE_CACHE_LOADS},
};

struct trial {
    const struct catalog_core *core;
    const struct host *host;
    char label[1024];
    unsigned limit; /* of general counters */
    int max_counters;
    bool halved;
    const struct formula *formulas[SIGNAL_COUNT]; /* NULL unless configured */
    uint64_t turn[SIGNAL_COUNT]; /* the signals in its group; 0 if it is steady or not counted */
};

#define CHECK(t, condition)                                                                        \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s: %s", (t)->label, #condition);                                            \
    } while (0)

struct events {
    const struct catalog_event *at[2 + SIGNAL_COUNT * CATALOG_MAX_TERMS];
    size_t n;
};

/* Whether the events from `i` on find counters. NOLINTNEXTLINE(misc-no-recursion) */
static bool place(const struct trial *t, const struct events *events, size_t i, uint32_t taken) {
    if (i == events->n)
        return true;
    unsigned n = t->host->smt ? t->core->general_counters_smt : t->core->general_counters_no_smt;
    uint32_t usable = events->at[i]->counters & ((1ULL << n) - 1);
    for (usable &= ~taken; usable; usable &= usable - 1)
        if (place(t, events, i + 1, taken | (usable & -usable)))
            return true;
    return false;
}

static void add_event(const struct trial *t, const struct catalog_event *event, uint32_t *fixed,
                      struct events *events) {
    int held = t->host->nmi_watchdog ? t->core->watchdog_fixed_counter : -1;
    int own = event->fixed_counter;
    if (own >= 0 && own != held && !(*fixed >> own & 1))
        *fixed |= 1U << own;
    else
        events->at[events->n++] = event;
}

/* The general counters that a group of `signals` takes, with cycles and instructions if `steady`.
 */
static unsigned counters_for(const struct trial *t, uint64_t signals, bool steady) {
    struct events own = {0}, general = {0};
    for (int id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; signals & BIT(id) && i < t->core->entries[id].n_events; i++) {
            size_t at = 0;
            while (at < own.n && own.at[at]->config != t->core->entries[id].events[i].config)
                at++;
            own.at[at] = &t->core->entries[id].events[i];
            own.n += at == own.n;
        }
    uint32_t fixed = 0;
    for (int id = SIGNAL_CYCLES; steady && id <= SIGNAL_INSTRUCTIONS; id++)
        add_event(t, t->core->entries[id].events, &fixed, &general);
    for (size_t i = 0; i < own.n; i++)
        add_event(t, own.at[i], &fixed, &general);
    return general.n <= t->limit + 2 && place(t, &general, 0, 0) ? (unsigned)general.n : IMPOSSIBLE;
}

static unsigned needed(const struct trial *t, uint64_t signals) {
    return counters_for(t, signals, true);
}

/* It fits only if the kernel multiplexes it with cycles and instructions. */
static bool is_crowded(const struct trial *t, uint64_t signals) {
    return needed(t, signals) > t->limit && counters_for(t, signals, false) <= t->limit &&
           (t->max_counters <= 0 || needed(t, signals) <= (unsigned)t->max_counters);
}

static unsigned usable_counters(struct trial *t) {
    const struct catalog_core *core = t->core;
    unsigned n = t->host->smt ? core->general_counters_smt : core->general_counters_no_smt;
    bool halved = false;
    for (int id = 0; id < SIGNAL_PAGE_FAULTS; id++)
        halved |= t->formulas[id] && core->entries[id].n_events > 0 &&
                  (core->entries[id].events[0].config & 0xfc) == 0xd0;
    t->halved = halved && core->smt_halves_counters && t->host->smt;
    return (t->halved ? n / 2 : n) - (t->host->nmi_watchdog && core->watchdog_fixed_counter < 0);
}

/* The signals that are compared with `id`, directly or not, and share its group. */
static uint64_t item_of(const struct trial *t, int id) {
    uint64_t item = BIT(id);
    for (int pass = 0; pass < 2; pass++)
        for (size_t p = 0; p < ARRAY_SIZE(pairs); p++) {
            uint64_t pair = BIT(pairs[p][0]) | BIT(pairs[p][1]);
            item |= item & pair && (t->turn[id] & pair) == pair ? pair : 0;
        }
    return item;
}

static void check_signal(const struct trial *t, int id) {
    const struct formula *formula = t->formulas[id];
    if (formula->status != STATUS_COUNTING) {
        CHECK(t, formula->group < 0 && formula->reason[0]);
        CHECK(t, t->core->entries[id].n_events == 0 ||
                     t->core->entries[id].only_with == WITH_SEVERAL_SOCKETS ||
                     (needed(t, BIT(id)) > t->limit && !is_crowded(t, BIT(id))));
    }
    if (!t->turn[id])
        return;
    bool crowded = is_crowded(t, t->turn[id]);
    CHECK(t, crowded == (strstr(formula->caveat, "the kernel multiplexes") != NULL));
    if (crowded) {
        CHECK(t, t->halved && t->turn[id] == item_of(t, id));
        return;
    }
    unsigned largest = 0;
    for (int other = 0; other < SIGNAL_COUNT; other++)
        if (t->turn[id] & BIT(other))
            largest = MAX(largest, needed(t, item_of(t, other)));
    CHECK(t, needed(t, t->turn[id]) <= t->limit);
    CHECK(t, t->max_counters != MAX_COUNTERS_AUTO ||
                 needed(t, t->turn[id]) <= MAX(t->limit - 1, largest));
}

static void check_pair(const struct trial *t, enum signal_id a, enum signal_id b) {
    if (!t->turn[a] || !t->turn[b])
        return;
    bool together = t->turn[a] == t->turn[b];
    uint64_t both = BIT(a) | BIT(b);
    CHECK(t, together == (needed(t, both) <= t->limit || (t->halved && is_crowded(t, both))));
    CHECK(t, together == !strstr(t->formulas[a]->caveat, signal_definitions[b].name));
    CHECK(t, together == !strstr(t->formulas[b]->caveat, signal_definitions[a].name));
}

static void check_fewest(const struct trial *t) {
    uint64_t items[SIGNAL_COUNT], seen = 0;
    unsigned n_items = 0, n_groups = 0;
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        n_groups += t->turn[id] && __builtin_ctzll(t->turn[id]) == id;
        if (t->turn[id] && !(seen & BIT(id)))
            seen |= items[n_items++] = item_of(t, id);
    }
    if (t->max_counters == MAX_COUNTERS_AUTO || n_items > PARTITIONS_MAX_ITEMS)
        return;
    bool legal[1 << PARTITIONS_MAX_ITEMS] = {true};
    for (unsigned members = 1; members < 1U << n_items; members++) {
        uint64_t signals = 0;
        for (unsigned i = 0; i < n_items; i++)
            signals |= members >> i & 1 ? items[i] : 0;
        unsigned others = members & (members - 1);
        legal[members] = !others || (legal[others] && needed(t, signals) <= t->limit);
    }
    CHECK(t, n_groups == partitions_fewest(legal, n_items));
}

static void check_site(struct trial *t, const struct planned *p, const struct group_set *set) {
    t->core = catalog_by_name(p->survey.catalog, set->microarch);
    for (int id = 0; id < SIGNAL_COUNT; id++)
        t->formulas[id] = NULL, t->turn[id] = 0;
    for (size_t i = 0; i < p->plan->n_signals; i++) {
        t->formulas[p->plan->signals[i].id] = &set->formulas[i];
        for (size_t j = 0; set->formulas[i].group > 0 && j < p->plan->n_signals; j++)
            if (set->formulas[j].group == set->formulas[i].group)
                t->turn[p->plan->signals[i].id] |= BIT(p->plan->signals[j].id);
    }
    t->max_counters = p->config->max_counters;
    t->limit = usable_counters(t);
    if (t->max_counters > 0)
        t->limit = MIN(t->limit, (unsigned)t->max_counters);

    CHECK(t, t->formulas[SIGNAL_CYCLES]->group == 0 && !set->groups[0].rotates);
    CHECK(t, t->formulas[SIGNAL_INSTRUCTIONS]->group == 0);
    CHECK(t, rotating_group_count(set) == (set->n_groups > 2 ? set->n_groups - 1 : 0));
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (t->formulas[id])
            check_signal(t, id);
    for (size_t i = 0; i < ARRAY_SIZE(pairs) - 1; i++)
        check_pair(t, pairs[i][0], pairs[i][1]);
    check_fewest(t);
}

static void choose_config(uint64_t *seed, bool everything, struct buffer *yaml) {
    static const char *const limits[] = {"auto", "auto", "all", "all", "2", "3", "4", "5"};
    uint64_t chosen = everything ? UINT64_MAX : 0;
    for (int i = 0; i < 5; i++)
        chosen |= BIT(random_next(seed) % SIGNAL_PAGE_FAULTS);
    for (int i = 0; i < 2; i++) {
        const enum signal_id *pair = pairs[random_next(seed) % ARRAY_SIZE(pairs)];
        chosen |= BIT(pair[0]) | BIT(pair[1]);
    }
    buffer_printf(yaml, "max_counters: %s\nsignals: [cycles",
                  limits[random_next(seed) % ARRAY_SIZE(limits)]);
    for (int id = SIGNAL_LOADS; id < SIGNAL_PAGE_FAULTS; id++)
        if (chosen & BIT(id))
            buffer_printf(yaml, ", %s", signal_definitions[id].name);
    buffer_puts(yaml, "]");
}

UNIT_TEST(plans_obey_the_counters_and_have_the_fewest_groups) {
    uint64_t seed = 1;
    for (size_t machine = 0; sim_model_name(machine / 4); machine++) {
        const char *model = sim_model_name(machine / 4);
        PLANNED(p, model, .smt = machine & 1, .watchdog = machine & 2, .no_uncore = true);
        for (int i = 0; i < TRIALS; i++) {
            _cleanup_(buffer_done) struct buffer yaml = {0};
            choose_config(&seed, i < 3, &yaml);
            planned_make(&p, NULL, "%s", yaml.data);
            struct trial t = {.host = p.survey.host};
            snprintf(t.label, sizeof(t.label), "%s, SMT %d, watchdog %d, %s", model, t.host->smt,
                     t.host->nmi_watchdog, yaml.data);
            for (size_t type = 0; type < p.plan->n_core_types; type++)
                check_site(&t, &p, &p.plan->core_types[type]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_obey_the_counters_and_have_the_fewest_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
