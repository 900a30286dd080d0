#include "collector/cgroups/slots.h"

#include "base/log.h"

/* Each eviction searches all the series, so a period has only so many. */
#define MAX_EVICTIONS 64
#define WARNING_PAUSE_NS (3600 * NS_PER_S)

struct slots {
    struct series_set *set;
    size_t count;     /* max_count, or fewer if descriptors are short */
    size_t max_count; /* as configured */
    uint64_t now_ns;
    double hidden_seconds;

    /* The least busy series over the short term, and over both terms; found when first needed. */
    struct series *least_busy[2];
    unsigned n_evictions; /* at this `now_ns` */
    uint64_t next_warning_ns;
    bool has_news; /* work has been hidden since the last warning */
};

struct slots *slots_new(struct series_set *set, size_t max_count, uint64_t now_ns) {
    struct slots *s = malloc(sizeof(*s));
    if (s)
        *s = (struct slots){set, max_count, max_count, now_ns};
    return s;
}

void slots_begin(struct slots *s, uint64_t now_ns) {
    if (now_ns != s->now_ns)
        s->n_evictions = 0;
    s->now_ns = now_ns;
    s->least_busy[0] = s->least_busy[1] = NULL;
}

size_t slots_count(const struct slots *s) {
    return s->count;
}

bool slots_are_full(const struct slots *s) {
    return series_set_count(s->set).slots >= s->count;
}

/* Series that have passed their slots on still linger, so their number needs a bound too. */
static bool has_too_many_series(const struct slots *s) {
    return series_set_count(s->set).all > 2 * s->max_count;
}

static void evict(struct slots *s, struct series *series) {
    s->least_busy[0] = s->least_busy[1] = NULL;
    if (series->state == SERIES_LINGERING && !has_too_many_series(s)) {
        series_set_release_slot(s->set, series);
        return;
    }
    /* It does not linger: its cgroup may go on working, and flat counters would hide that. */
    bool is_alive = series->state == SERIES_LIVE;
    series_set_remove(s->set, series);
    series_set_mark_hidden(s->set, series, is_alive && series->has_run);
    series->evicted_ns = s->now_ns;
}

void slots_configure(struct slots *s, size_t max_count) {
    s->count = s->max_count = max_count;
}

void slots_limit(struct slots *s, size_t count) {
    s->count = MIN(count, s->max_count);
    if (series_set_count(s->set).slots <= s->count)
        return;
    series_set_sort_busiest_first(s->set, s->now_ns);
    for (size_t i = series_set_count(s->set).all - 1; series_set_count(s->set).slots > s->count;
         i--)
        if (series_holds_slot(series_set_at(s->set, i)))
            evict(s, series_set_at(s->set, i));
}

static void find_least_busy(struct slots *s) {
    struct series **least = s->least_busy;
    bool needs_slot = slots_are_full(s);
    for (size_t i = 1, n = series_set_count(s->set).all; i < n; i++) {
        struct series *series = series_set_at(s->set, i);
        if (needs_slot && !series_holds_slot(series))
            continue;
        cpu_usage_add(&series->usage, s->now_ns, 0);
        if (!least[0] || series->usage.short_term < least[0]->usage.short_term)
            least[0] = series;
        if (!least[1] || cpu_usage_rank(&series->usage) < cpu_usage_rank(&least[1]->usage))
            least[1] = series;
    }
}

/* Such a series must be busier over the long term, or cgroups that work alternately would keep
 * evicting each other. */
static bool was_just_evicted(const struct slots *s, const struct series *series) {
    return series->evicted_ns && s->now_ns - series->evicted_ns < USAGE_LONG_TERM_S * NS_PER_S;
}

static bool evict_for(struct slots *s, const struct series *candidate) {
    static const struct cpu_usage idle;
    bool needs_long_term = was_just_evicted(s, candidate);
    if (s->n_evictions >= MAX_EVICTIONS ||
        !cpu_usage_is_far_above(&candidate->usage, &idle, needs_long_term))
        return false;
    if (!s->least_busy[0])
        find_least_busy(s);
    /* One that is idle altogether goes before one that only pauses. */
    for (size_t i = ARRAY_SIZE(s->least_busy); i-- > 0;) {
        struct series *holder = s->least_busy[i];
        if (!holder || !cpu_usage_is_far_above(&candidate->usage, &holder->usage, needs_long_term))
            continue;
        log_debug("%s gives way to %s, which is busier", holder->path, candidate->path);
        s->n_evictions++;
        evict(s, holder);
        return true;
    }
    return false;
}

static bool make_room(struct slots *s, const struct series *candidate) {
    if (has_too_many_series(s))
        return evict_for(s, candidate);
    struct series *predecessor =
        was_just_evicted(s, candidate) ? NULL : series_set_predecessor(s->set, candidate);
    if (predecessor && series_set_count(s->set).slots <= s->count) {
        evict(s, predecessor);
        return true;
    }
    return !slots_are_full(s) || evict_for(s, candidate);
}

bool slots_admit(struct slots *s, struct series *candidate) {
    cpu_usage_add(&candidate->usage, s->now_ns, 0);
    if (!make_room(s, candidate))
        return false;
    s->least_busy[0] = s->least_busy[1] = NULL;
    return series_set_add(s->set, candidate) >= 0;
}

void slots_hide(struct slots *s, struct series *candidate, uint64_t cpu_ns) {
    candidate->has_run = true;
    series_set_mark_hidden(s->set, candidate, true);
    s->hidden_seconds += (double)cpu_ns / NS_PER_S;
    s->has_news |= cpu_ns > 0;
}

double slots_hidden_seconds(const struct slots *s) {
    return s->hidden_seconds;
}

void slots_report(struct slots *s) {
    size_t n = series_set_count(s->set).hidden;
    bool has_news = s->has_news || s->next_warning_ns == 0;
    if (n == 0 || !has_news || s->now_ns < s->next_warning_ns)
        return;
    s->next_warning_ns = s->now_ns + WARNING_PAUSE_NS;
    s->has_news = false;
    log_warning("%zu cgroup%s no series, since there is room for only the busiest %zu; an ancestor "
                "takes the work. Raise %s, or leave some out with cgroups.exclude",
                n, n == 1 ? " has" : "s have", s->count,
                s->count < s->max_count
                    ? "cgroups.max_descriptors and, if need be, the limit on open files"
                    : "cgroups.max_count");
}
