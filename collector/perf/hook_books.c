#include "collector/perf/hook_books.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "collector/perf/attribution.h"
#include "collector/perf/rotation.h"
#include "collector/perf/unread.h"

/* The maps start at a size that suits most hosts, and grow if they overflow. */
#define LEAST_TALLIES 2048U
#define TALLIES_PER_CPU 64U
#define GROWTH_WAIT_NS (600 * NS_PER_S) /* after the kernel has refused larger ones */

static struct hook_params needed_params(const struct sampler *s) {
    struct hook_params p = {.n_cpus = s->host->n_possible, .hierarchy = s->hierarchy.kind};
    size_t n_groups = 1;
    for (size_t t = 0; t < s->plan->n_core_types; t++) {
        const struct group_set *set = &s->plan->core_types[t];
        p.n_events = MAX(p.n_events, group_set_events(set));
        p.slice_index = MAX(p.slice_index, group_set_time_index(set, set->n_groups));
        n_groups = MAX(n_groups, set->n_groups);
    }
    p.n_values = p.slice_index + HOOK_SLICE_TIMES * n_groups;
    uint64_t tallies = LEAST_TALLIES + 2ULL * s->config->cgroups.max_count +
                       TALLIES_PER_CPU * cpuset_count(&s->host->online);
    tallies = MAX(tallies, (uint64_t)s->hook.max_entries * (s->hook_has_overflowed ? 4 : 1));
    p.max_entries = MIN(tallies, hook_most_entries(p.n_values));
    return p;
}

int hook_books_load(struct sampler *s) {
    struct hook_params params = needed_params(s);
    int r = s->kernel->ops->hook_load(s->kernel, &params);
    if (r < 0 && s->hook.max_entries > 0 && params.max_entries > s->hook.max_entries) {
        log_limited(&s->log_limit, LOG_WARNING, "cannot make the BPF maps larger: %s",
                    strerror(-r));
        s->hook_grows_after_ns = kernel_now(s->kernel) + GROWTH_WAIT_NS;
        params.max_entries = s->hook.max_entries;
        r = s->kernel->ops->hook_load(s->kernel, &params);
    }
    if (r < 0)
        return r;
    s->hook = params;
    s->hook_has_overflowed = s->hook_has_leftovers = false;
    return 0;
}

static bool wants_to_grow(const struct sampler *s) {
    return s->hook_has_overflowed && s->hook.max_entries < hook_most_entries(s->hook.n_values) &&
           kernel_now(s->kernel) >= s->hook_grows_after_ns;
}

bool hook_books_fits(const struct sampler *s) {
    struct hook_params p = needed_params(s);
    return p.n_cpus <= s->hook.n_cpus && p.n_events <= s->hook.n_events &&
           p.slice_index <= s->hook.slice_index &&
           p.n_values - p.slice_index <= s->hook.n_values - s->hook.slice_index &&
           !wants_to_grow(s) && !s->hook_has_leftovers;
}

static __u32 hook_budget(const struct sampler *s, const struct station *station) {
    double share = s->config->cgroups.overhead_budget;
    if (station->active_group != NO_GROUP)
        share *= 1 - ROTATION_BUDGET_SHARE;
    return (__u32)ceil(ldexp(share, HOOK_BUDGET_SHIFT));
}

/* Takes the hook's running sums, and makes the station's latest period of what they have gained. */
static int read_state(struct sampler *s, struct station *station) {
    struct hook_cpu state;
    int r = s->kernel->ops->hook_get_cpu(s->kernel, station->cpu, &state);
    if (r < 0)
        return r;
    for (const struct hook_event *slot = state.events; slot < state.events + state.n_events;
         slot++) {
        if (!slot->is_leader)
            continue;
        struct group_times now = {slot->enabled_ns, slot->running_ns};
        struct group_times before = TAKE(station->hook_times[slot->group], now);
        station->times[slot->group] = (struct group_times){now.enabled_ns - before.enabled_ns,
                                                           now.running_ns - before.running_ns};
    }
    double spent_ns = (double)(state.spent_ns - TAKE(station->hook_spent_ns, state.spent_ns));
    station->attribution_ns += spent_ns;
    s->health.attribution_seconds += spent_ns / NS_PER_S;

    /* The CPU goes on reading while we look, so the times just taken are from somewhere between
     * the flush and now. Only the shortest period that this allows is certain. */
    uint64_t flushed_ns = state.started ? state.buffer_start_ns : state.last_read_ns;
    uint64_t before_ns = TAKE(station->read_ns, kernel_now(s->kernel));
    if (station->is_started && flushed_ns > before_ns &&
        station_has_stalled(station, flushed_ns - before_ns))
        return -ENODEV;
    return state.failed_reads ? -EIO : 0;
}

int hook_books_start(struct sampler *s, struct station *station) {
    const struct group_set *set = station->set;
    const struct kernel_ops *ops = s->kernel->ops;
    struct hook_cpu state = {.budget = hook_budget(s, station),
                             .active_group = (__u32)station->active_group};
    for (size_t g = 0; g < set->n_groups; g++)
        for (size_t e = 0; e < set->groups[g].n_events; e++) {
            __u32 i = state.n_events++;
            state.events[i] = (struct hook_event){.group = (__u8)g,
                                                  .is_leader = e == 0,
                                                  .rotates = set->groups[g].rotates,
                                                  .value_index = (__u8)(i + g + 1)};
            int r = ops->hook_set_event(s->kernel, station->cpu, i, station->counters->fds[i]);
            if (r < 0)
                return r;
        }
    station->hook_spent_ns = 0;
    int r = ops->hook_set_cpu(s->kernel, station->cpu, &state);
    if (r >= 0)
        r = ops->hook_command(s->kernel, station->cpu, HOOK_START, s->half);
    if (r >= 0)
        r = read_state(s, station);
    station->is_started = r >= 0;
    return r;
}

void hook_books_forget(struct sampler *s, struct station *station) {
    /* A CPU that was offline when it was told to stop would start again on its return. */
    static const struct hook_cpu stopped;
    s->kernel->ops->hook_set_cpu(s->kernel, station->cpu, &stopped);
    /* A slot keeps its event open. */
    for (unsigned i = 0; i < station->counters->n_fds && i < s->hook.n_events; i++)
        s->kernel->ops->hook_set_event(s->kernel, station->cpu, i, -1);
}

static void book_tally(struct sampler *s, const struct hook_key *key,
                       const struct hook_entry *tally, struct cgroup_series *series) {
    struct station *station = key->cpu < s->n_stations ? s->stations[key->cpu] : NULL;
    if (!station || !station->is_started)
        return;
    for (size_t i = 0; key->kind != HOOK_READ_OVERHEAD && i < s->hook.slice_index; i++)
        station->values[i] += tally->values[i];
    if (key->kind == HOOK_UNREAD || key->kind == HOOK_READ_OVERHEAD)
        unread_add_spare(station, key->kind, tally);
    if (tally->ns == 0)
        return;
    if (key->kind == HOOK_OVERFLOW) {
        if (!TAKE(s->hook_has_overflowed, true))
            log_limited(&s->log_limit, LOG_WARNING,
                        "more cgroups ran than the BPF maps hold, so some work went to \"/\"; %s",
                        wants_to_grow(s) ? "making the maps larger"
                                         : "a shorter interval would make room");
        s->health.overflow_seconds += (double)tally->ns / NS_PER_S;
    }

    struct account *account = attribution_account(s, series);
    struct work *work = ledger_add(&s->ledger, &station->place);
    if (!work)
        return;
    work->kind = key->kind == HOOK_IDLE ? WORK_OF_PLACE : WORK_OF_CGROUP;
    work->cgroup = account;
    work->is_long = key->kind == HOOK_LONG;
    work->ns = (double)tally->ns;
    work->longest_ns = (double)tally->longest_ns;
    work->cpu_offset_ns = (double)tally->cpu_ns - work->ns;
    station_observe(station, tally->values, work->observations);
    unread_add_work(&s->unread, station, key->kind, tally, ledger_position(&s->ledger, work));
    station->span_ns += tally->ns;
    station->busy_ns += key->kind == HOOK_IDLE ? 0 : (int64_t)tally->ns;
}

static const struct hook_entry *tally_at(const struct sampler *s, const void *tallies, size_t i) {
    return (const void *)((const char *)tallies + i * HOOK_ENTRY_SIZE(s->hook.n_values));
}

static void book_tallies(void *context, const struct hook_key *keys, const void *tallies,
                         size_t n) {
    struct sampler *s = context;
    for (size_t i = 0; i < n; i++) {
        const struct hook_entry *tally = tally_at(s, tallies, i);
        struct cgroup_series *series =
            keys[i].kind < HOOK_IDLE && tally->ns > 0
                ? cgroup_tree_resolve(s->tree, keys[i].cgroup, tally->ancestors, HOOK_ANCESTORS,
                                      tally->cpu_ns)
                : cgroup_tree_root(s->tree);
        book_tally(s, &keys[i], tally, series);
    }
}

static void flush(struct sampler *s, struct station *station) {
    memset(station->values, 0, sizeof(station->values));
    memset(station->times, 0, sizeof(station->times));
    station->span_ns = 0;
    station->busy_ns = 0;
    enum hook_command command = station->is_retiring ? HOOK_STOP : HOOK_FLIP;
    int r = s->kernel->ops->hook_command(s->kernel, station->cpu, command, !s->half);
    s->hook_has_leftovers |= r < 0 && r != -ENXIO; /* an offline CPU writes nothing more */
    if (r < 0 || read_state(s, station) < 0)
        station->is_broken = true;
}

/* A rotating group gets an equal part of whatever other users of the counters leave. */
static void plan_coverage(struct station *station) {
    const struct group_set *set = station->set;
    bool is_whole = true;
    for (size_t g = 0; g < set->n_groups; g++)
        is_whole &= station->times[g].enabled_ns > 0;
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        size_t g = (size_t)station->recipes[i].formula->group;
        station->place.lanes[i].planned_coverage =
            set->groups[g].rotates && !is_whole
                ? group_running_share(&station->times[g]) / (double)rotation_group_count(set)
                : 0;
    }
}

void hook_books_collect(struct sampler *s) {
    unread_begin_period(&s->unread, &s->hook, s->plan);
    STATION_FOREACH (station, s) {
        flush(s, station);
        plan_coverage(station);
        unread_begin_station(station);
    }
    int r = s->kernel->ops->hook_drain(s->kernel, s->half, book_tallies, s);
    if (r < 0)
        log_limited(&s->log_limit, LOG_WARNING, "cannot read the cgroups' tallies: %s",
                    strerror(-r));
    STATION_FOREACH (station, s)
        unread_end_station(station);
    s->hook_has_leftovers |= r < 0;
    s->half = !s->half;
    attribution_read_hidden(s);
    s->needs_plan |= wants_to_grow(s) || s->hook_has_leftovers;
}
