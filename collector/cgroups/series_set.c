#include "collector/cgroups/series_set.h"

#include "base/hash.h"
#include "base/log.h"

#define MIN_CAPACITY 64
#define WARNING_PAUSE_NS (3600 * NS_PER_S)

/* Each eviction searches all the series, so a period has only so many. */
#define MAX_EVICTIONS 64

/* The hysteresis: a candidate needs twice the holder's time, and then 40 ms more, which over the
 * short term is 0.2% of a CPU. Without that margin, any wake-up would evict an idle cgroup. */
#define FACTOR 2
#define MARGIN_S 0.04

struct series_set {
    struct series **all;
    size_t size, capacity, n_lingering, n_hidden;
    uint64_t version;
    struct hash_table by_path;
    struct hash_table reserved; /* lingering series that still hold a slot, by workload */
    TAILQ_HEAD(, series) lingering;
    TAILQ_HEAD(, series) dropped; /* a user may still point at these, until the next expiry */

    size_t n_slots;   /* max_count, or fewer if descriptors are short */
    size_t max_count; /* as configured */
    uint64_t now_ns;
    unsigned n_evictions; /* at this `now_ns` */
    /* The least busy series over the short term, and over both terms; found when first needed. */
    struct series *least_busy[2];

    double hidden_seconds;
    uint64_t next_warning_ns;
    bool has_hidden_work; /* since the last warning */
};

struct series_counts series_set_count(const struct series_set *set) {
    return (struct series_counts){set->size,          set->size - 1 - set->n_lingering,
                                  set->n_lingering,   set->reserved.size,
                                  set->n_hidden,      set->n_slots,
                                  set->hidden_seconds};
}

uint64_t series_set_version(const struct series_set *set) {
    return set->version;
}

static void set_state(struct series_set *set, struct series *series, enum series_state state) {
    series->state = state;
    set->version++;
}

static size_t slots_held(const struct series_set *set) {
    return series_set_count(set).live + set->reserved.size;
}

bool series_set_is_full(const struct series_set *set) {
    return slots_held(set) >= set->n_slots;
}

static bool holds_slot(const struct series *series) {
    return series->state == SERIES_LIVE || series->by_workload.from;
}

struct series *series_set_at(const struct series_set *set, size_t index) {
    return set->all[index];
}

struct series *series_set_find(const struct series_set *set, const char *path) {
    struct hash_link *link = hash_table_find(&set->by_path, hash_string(HASH_START, path));
    while (link && strcmp(CONTAINER_OF(link, struct series, by_path)->path, path) != 0)
        link = hash_table_find_next(link);
    return CONTAINER_OF(link, struct series, by_path);
}

struct series *series_set_first_lingering(const struct series_set *set) {
    return TAILQ_FIRST(&set->lingering);
}

static int set_capacity(struct series_set *set, size_t capacity) {
    struct series **all = reallocarray(set->all, capacity, sizeof(struct series *));
    if (!all)
        return -ENOMEM;
    set->all = all;
    set->capacity = capacity;
    return 0;
}

static int add(struct series_set *set, struct series *series) {
    if (set->size == set->capacity && set_capacity(set, MAX(2 * set->size, MIN_CAPACITY)) < 0)
        return -ENOMEM;
    series_set_mark_hidden(set, series, false);
    set_state(set, series, SERIES_LIVE);
    series->index = set->size;
    set->all[set->size++] = series;
    hash_table_add(&set->by_path, &series->by_path, hash_string(HASH_START, series->path));
    return 0;
}

struct series_set *series_set_new(size_t max_count, uint64_t now_ns) {
    static const struct cgroup_labels labels = {"/", "/", "", "", "", "", "", ""};
    _cleanup_(series_unrefp) struct series *root = series_new("/");
    _cleanup_free_ struct series_set *set = malloc(sizeof(*set));
    if (!root || !set || series_label(root, &labels) < 0)
        return NULL;
    *set = (struct series_set){.n_slots = max_count, .max_count = max_count, .now_ns = now_ns};
    TAILQ_INIT(&set->lingering);
    TAILQ_INIT(&set->dropped);
    return add(set, root) < 0 ? NULL : TAKE_PTR(set);
}

static void free_dropped(struct series_set *set) {
    for (struct series *series; (series = TAILQ_FIRST(&set->dropped));) {
        TAILQ_REMOVE(&set->dropped, series, by_age);
        series_free(series);
    }
}

void series_set_free(struct series_set *set) {
    if (!set)
        return;
    free_dropped(set);
    for (size_t i = 0; i < set->size; i++)
        series_free(set->all[i]);
    free(set->all);
    hash_table_done(&set->by_path);
    hash_table_done(&set->reserved);
    free(set);
}

static void stop_lingering(struct series_set *set, struct series *series) {
    TAILQ_REMOVE(&set->lingering, series, by_age);
    set->n_lingering--;
    hash_table_remove(&set->reserved, &series->by_workload);
}

void series_set_remove(struct series_set *set, struct series *series) {
    if (series->state == SERIES_LINGERING)
        stop_lingering(set, series);
    set_state(set, series, SERIES_CANDIDATE);
    hash_table_remove(&set->by_path, &series->by_path);
    set->all[series->index] = set->all[--set->size];
    set->all[series->index]->index = series->index;
    if (series->n_references == 0)
        TAILQ_INSERT_TAIL(&set->dropped, series, by_age);
}

void series_set_mark_hidden(struct series_set *set, struct series *series, bool is_hidden) {
    set->n_hidden += (size_t)is_hidden - series->is_hidden;
    series->is_hidden = is_hidden;
}

void series_set_linger(struct series_set *set, struct series *series, uint64_t now_ns,
                       bool keep_slot) {
    keep_slot = keep_slot && holds_slot(series);
    if (series->state == SERIES_LINGERING)
        stop_lingering(set, series);
    set_state(set, series, SERIES_LINGERING);
    series->lingers_since_ns = now_ns;
    TAILQ_INSERT_TAIL(&set->lingering, series, by_age);
    set->n_lingering++;
    if (keep_slot)
        hash_table_add(&set->reserved, &series->by_workload, series->workload_key);
}

void series_set_update_reservation(struct series_set *set, struct series *series) {
    if (!holds_slot(series))
        return;
    hash_table_remove(&set->reserved, &series->by_workload);
    hash_table_add(&set->reserved, &series->by_workload, series->workload_key);
}

void series_set_resume(struct series_set *set, struct series *series) {
    stop_lingering(set, series);
    set_state(set, series, SERIES_LIVE);
}

void series_set_expire(struct series_set *set, uint64_t now_ns, uint64_t linger_ns) {
    for (struct series *series; (series = TAILQ_FIRST(&set->lingering));) {
        if (series->n_references > 0 || now_ns - series->lingers_since_ns < linger_ns)
            break;
        series_set_remove(set, series);
    }
    free_dropped(set);
    if (set->capacity > MIN_CAPACITY && set->size < set->capacity / 4)
        set_capacity(set, MAX(2 * set->size, MIN_CAPACITY));
}

/* Series that have passed their slots on still linger, so their number needs a bound too. */
static bool has_too_many_series(const struct series_set *set) {
    return set->size > 2 * set->max_count;
}

static void evict(struct series_set *set, struct series *series) {
    set->least_busy[0] = set->least_busy[1] = NULL;
    if (series->state == SERIES_LINGERING && !has_too_many_series(set)) {
        hash_table_remove(&set->reserved, &series->by_workload);
        return;
    }
    /* It does not linger: its cgroup may go on working, and flat counters would hide that. */
    bool is_alive = series->state == SERIES_LIVE;
    series_set_remove(set, series);
    series_set_mark_hidden(set, series, is_alive && series->has_run);
    series->evicted_ns = set->now_ns;
}

void series_set_configure(struct series_set *set, size_t max_count) {
    set->n_slots = set->max_count = max_count;
}

static void set_time(struct series_set *set, uint64_t now_ns) {
    if (now_ns != set->now_ns)
        set->n_evictions = 0;
    set->now_ns = now_ns;
    set->least_busy[0] = set->least_busy[1] = NULL;
}

static int busiest_first(const void *a, const void *b) {
    double x = series_rank(*(struct series *const *)a), y = series_rank(*(struct series *const *)b);
    return (x < y) - (x > y);
}

void series_set_limit(struct series_set *set, uint64_t now_ns, size_t n_slots) {
    set_time(set, now_ns);
    set->n_slots = MIN(n_slots, set->max_count);
    if (slots_held(set) <= set->n_slots)
        return;
    for (size_t i = 1; i < set->size; i++)
        series_add_usage(set->all[i], now_ns, 0);
    qsort(set->all + 1, set->size - 1, sizeof(struct series *), busiest_first);
    for (size_t i = 1; i < set->size; i++)
        set->all[i]->index = i;
    for (size_t i = set->size - 1; slots_held(set) > set->n_slots; i--)
        if (holds_slot(set->all[i]))
            evict(set, set->all[i]);
}

/* Both must be up to date. With `needs_long_term`, being the busier one just now is not enough. */
static bool is_far_above(const struct cpu_usage *candidate, const struct cpu_usage *holder,
                         bool needs_long_term) {
    double short_lead = candidate->short_term - FACTOR * holder->short_term;
    double long_lead = candidate->long_term - FACTOR * holder->long_term;
    if (short_lead <= 0)
        return false;
    return long_lead > MARGIN_S || (short_lead > MARGIN_S && !needs_long_term);
}

static void find_least_busy(struct series_set *set) {
    struct series **least = set->least_busy;
    bool needs_slot = series_set_is_full(set);
    for (size_t i = 1; i < set->size; i++) {
        struct series *series = set->all[i];
        if (needs_slot && !holds_slot(series))
            continue;
        series_add_usage(series, set->now_ns, 0);
        if (!least[0] || series->usage.short_term < least[0]->usage.short_term)
            least[0] = series;
        if (!least[1] || series_rank(series) < series_rank(least[1]))
            least[1] = series;
    }
}

/* To get a slot back, such a series must be busier over the long term. Otherwise cgroups that work
 * alternately would keep evicting each other. */
static bool was_just_evicted(const struct series_set *set, const struct series *series) {
    return series->evicted_ns && set->now_ns - series->evicted_ns < USAGE_LONG_TERM_S * NS_PER_S;
}

static bool evict_for(struct series_set *set, const struct series *candidate) {
    static const struct cpu_usage idle;
    bool needs_long_term = was_just_evicted(set, candidate);
    if (set->n_evictions >= MAX_EVICTIONS ||
        !is_far_above(&candidate->usage, &idle, needs_long_term))
        return false;
    if (!set->least_busy[0])
        find_least_busy(set);
    /* One that is idle altogether goes before one that only pauses. */
    for (size_t i = ARRAY_SIZE(set->least_busy); i-- > 0;) {
        struct series *holder = set->least_busy[i];
        if (!holder || !is_far_above(&candidate->usage, &holder->usage, needs_long_term))
            continue;
        log_debug("%s gives way to %s, which is busier", holder->path, candidate->path);
        set->n_evictions++;
        evict(set, holder);
        return true;
    }
    return false;
}

static bool make_room(struct series_set *set, const struct series *candidate) {
    if (has_too_many_series(set))
        return evict_for(set, candidate);
    /* A lingering series of the same workload passes its slot on. */
    struct hash_link *predecessor = hash_table_find(&set->reserved, candidate->workload_key);
    if (predecessor && !was_just_evicted(set, candidate) && slots_held(set) <= set->n_slots) {
        evict(set, CONTAINER_OF(predecessor, struct series, by_workload));
        return true;
    }
    return !series_set_is_full(set) || evict_for(set, candidate);
}

bool series_set_admit(struct series_set *set, struct series *candidate) {
    series_add_usage(candidate, set->now_ns, 0);
    if (!make_room(set, candidate))
        return false;
    set->least_busy[0] = set->least_busy[1] = NULL;
    return add(set, candidate) >= 0;
}

void series_set_hide(struct series_set *set, struct series *candidate, uint64_t cpu_ns) {
    candidate->has_run = true;
    series_set_mark_hidden(set, candidate, true);
    set->hidden_seconds += (double)cpu_ns / NS_PER_S;
    set->has_hidden_work |= cpu_ns > 0;
}

void series_set_begin_period(struct series_set *set, uint64_t now_ns) {
    set_time(set, now_ns);
    size_t n = set->n_hidden;
    bool has_news = set->has_hidden_work || set->next_warning_ns == 0;
    if (n == 0 || !has_news || set->now_ns < set->next_warning_ns)
        return;
    set->next_warning_ns = set->now_ns + WARNING_PAUSE_NS;
    set->has_hidden_work = false;
    log_warning("%zu cgroup%s no series, since there is room for only the busiest %zu; an ancestor "
                "takes the work. Raise %s, or leave some out with cgroups.exclude",
                n, n == 1 ? " has" : "s have", set->n_slots,
                set->n_slots < set->max_count
                    ? "cgroups.max_descriptors and, if need be, the limit on open files"
                    : "cgroups.max_count");
}
