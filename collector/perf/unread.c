#include "collector/perf/unread.h"

#include <string.h>

#include "collector/perf/unread_shares.h"

/* A tally that has unread turns, or a sample of them. A copy of it follows the claims. */
struct entry {
    struct station *station;
    size_t position;
    enum hook_kind kind;
    struct unread_claim claims[]; /* one for each of the plan's signals, used by lane */
};

static size_t tally_offset(const struct unread *u) {
    return sizeof(struct entry) + u->plan->n_signals * sizeof(struct unread_claim);
}

static size_t entry_size(const struct unread *u) {
    return tally_offset(u) + HOOK_ENTRY_SIZE(u->params->n_values);
}

static struct hook_entry *tally_of(const struct unread *u, struct entry *entry) {
    return (void *)((char *)entry + tally_offset(u));
}

void unread_done(struct unread *u) {
    free(u->entries);
    *u = (struct unread){0};
}

void unread_begin_period(struct unread *u, const struct hook_params *params,
                         const struct plan *plan) {
    u->params = params;
    u->plan = plan;
}

void unread_begin_station(struct station *station) {
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        struct unread_sums *sums = &station->place.lanes[i].unread;
        struct observation old = sums->footprint;
        *sums = (struct unread_sums){
            .footprint = {unread_faded(old.count), unread_faded(old.counted_ns)}};
    }
}

void unread_add_spare(struct station *station, enum hook_kind kind,
                      const struct hook_entry *tally) {
    struct observation seen[PLAN_MAX_SIGNALS];
    station_observe(station, tally->values, seen);
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        struct unread_sums *sums = &station->place.lanes[i].unread;
        struct observation *sum = kind == HOOK_UNREAD ? &sums->pool : &sums->footprint;
        sum->count += seen[i].count;
        sum->counted_ns += seen[i].counted_ns;
    }
}

void unread_add_work(struct unread *u, struct station *station, enum hook_kind kind,
                     const struct hook_entry *tally, size_t position) {
    if (tally->n_unread == 0 && kind != HOOK_SAMPLED)
        return;
    if (u->size + entry_size(u) > u->capacity) {
        size_t capacity = 2 * u->capacity + entry_size(u);
        char *entries = realloc(u->entries, capacity);
        if (!entries)
            return;
        u->entries = entries;
        u->capacity = capacity;
    }
    struct entry *entry = (void *)(u->entries + u->size);
    *entry = (struct entry){station, position, kind};
    memcpy(tally_of(u, entry), tally, HOOK_ENTRY_SIZE(u->params->n_values));
    u->size += entry_size(u);
}

/* The tasks' own count of a signal; negative if the kernel keeps none. It only sets the shares, as
 * it differs a little from the event: mlock() counts as faults there, for one. */
static struct tasks_count tasks_count(const struct hook_activity *activity, int signal) {
    switch (signal) {
    case SIGNAL_PAGE_FAULTS:
        return (struct tasks_count){activity->faults, activity->unknown_ns};
    case SIGNAL_MAJOR_PAGE_FAULTS:
        return (struct tasks_count){activity->major_faults, activity->unknown_ns};
    case SIGNAL_CONTEXT_SWITCHES:
        return (struct tasks_count){activity->switches, 0};
    default:
        return (struct tasks_count){-1, 0};
    }
}

/* A tally's times in the slices of one rotating group or, for NO_GROUP, in all. */
static void slice_times(const struct unread *u, const struct hook_entry *tally, size_t group,
                        double ret[HOOK_SLICE_TIMES]) {
    const __u64 *values = tally->values + u->params->slice_index;
    size_t n_groups = (u->params->n_values - u->params->slice_index) / HOOK_SLICE_TIMES;
    size_t first = group == NO_GROUP ? 0 : group, end = group == NO_GROUP ? n_groups : group + 1;
    for (size_t value_index = 0; value_index < HOOK_SLICE_TIMES; value_index++) {
        __u64 ns = 0;
        for (size_t g = first; g < end; g++)
            ns += values[HOOK_SLICE_TIMES * g + value_index];
        ret[value_index] = (double)ns;
    }
}

static struct unread_view view_of(const struct unread *u, struct entry *entry, struct work *work,
                                  size_t lane) {
    struct station *station = entry->station;
    const struct recipe *recipe = &station->recipes[lane];
    const struct hook_entry *tally = tally_of(u, entry);
    size_t group = (size_t)recipe->formula->group;
    int signal = u->plan->signals[recipe->signal].id;
    double ns[HOOK_SLICE_TIMES];
    slice_times(u, tally, station->set->groups[group].rotates ? group : NO_GROUP, ns);

    struct unread_view v = {
        .seen = &work->observations[lane],
        .cell = &work_rates(work)->cells[station->place.lanes[lane].column],
        .sums = &station->place.lanes[lane].unread,
        .is_long = work->is_long || work->unread_ns > (double)HOOK_LONG_RUN_NS * tally->n_unread,
        .n_unread = tally->n_unread,
        .unread_ns = ns[HOOK_UNREAD_BUSY_NS] + ns[HOOK_UNREAD_IDLE_NS],
        .reading_ns = ns[HOOK_READING_NS],
        .extent = {ns[HOOK_UNREAD_BUSY_NS], ns[HOOK_UNREAD_IDLE_NS]},
        .unread = tasks_count(&tally->unread, signal),
        .own = tasks_count(&tally->activity, signal),
    };
    v.goes_by_time = v.own.count < 0;
    v.is_idle = v.goes_by_time && entry->kind == HOOK_IDLE;
    if (v.goes_by_time)
        return v;
    v.extent[false] = v.unread.count + v.unread.unknown_ns * v.sums->busy_rate;
    v.extent[true] = 0;
    if (!HOOK_IS_READ_AT_END(entry->kind)) {
        v.own.count -= v.unread.count;
        v.own.unknown_ns -= v.unread.unknown_ns;
    }
    return v;
}

void unread_end_station(struct station *station) {
    struct observation all[PLAN_MAX_SIGNALS];
    station_observe(station, station->values, all);
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        const struct group_times *times = &station->times[station->recipes[i].formula->group];
        struct unread_sums *sums = &station->place.lanes[i].unread;
        all[i].counted_ns = (double)times->running_ns;
        sums->running_share = group_running_share(times);
        if (station->busy_ns > 0)
            sums->busy_rate =
                observed_rate(&all[i]) * (double)station->span_ns / (double)station->busy_ns;
    }
}

enum step {
    PREDICT,
    SPLIT_LONG_TURNS,
    CORRECT,
    TAKE_SHARES,
    N_STEPS,
};

static void step_long_turns(const struct unread *u, struct entry *entry, struct work *work,
                            size_t lane, enum step step) {
    struct unread_view view = view_of(u, entry, work, lane);
    if (step == PREDICT)
        shares_note_long_turns(&view);
    else
        shares_split_long_turns(&view);
}

static void step_other_turns(const struct unread *u, struct entry *entry, struct work *work,
                             size_t lane, enum step step) {
    struct unread_sums *sums = &entry->station->place.lanes[lane].unread;
    if (step == PREDICT) {
        struct unread_view view = view_of(u, entry, work, lane);
        entry->claims[lane] = shares_predict(&view);
    } else if (step == CORRECT) {
        shares_correct(sums, &entry->claims[lane]);
    } else {
        shares_take(sums, &entry->claims[lane], &work->observations[lane]);
    }
}

static void take_step(const struct unread *u, struct entry *entry, struct work *work,
                      enum step step) {
    const struct place *place = &entry->station->place;
    bool is_read_at_end = HOOK_IS_READ_AT_END(entry->kind);
    if (step != PREDICT && is_read_at_end != (step == SPLIT_LONG_TURNS))
        return;
    if (step == PREDICT && !is_read_at_end) {
        double ns[HOOK_SLICE_TIMES];
        slice_times(u, tally_of(u, entry), NO_GROUP, ns);
        work->unread_ns = ns[HOOK_UNREAD_BUSY_NS] + ns[HOOK_UNREAD_IDLE_NS];
    }
    for (size_t lane = 0; lane < place->n_lanes; lane++)
        if (!place->lanes[lane].withdrawn)
            (is_read_at_end ? step_long_turns : step_other_turns)(u, entry, work, lane, step);
}

void unread_share_out(struct unread *u, const struct ledger *ledger) {
    for (enum step step = 0; step < N_STEPS; step++)
        for (size_t at = 0; at < u->size; at += entry_size(u)) {
            struct entry *entry = (void *)(u->entries + at);
            take_step(u, entry, ledger_at(ledger, entry->position), step);
        }
    u->size = 0;
}
