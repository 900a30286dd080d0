#include "collector/perf/station.h"

#include <string.h>

/* Staggered by CPU, so that a cgroup on several CPUs is seen by several groups at once. */
static size_t first_active_group(const struct group_set *set, int cpu) {
    size_t rotating[HOOK_MAX_GROUPS], n = 0;
    for (size_t g = 0; g < set->n_groups; g++)
        if (set->groups[g].rotates)
            rotating[n++] = g;
    return n ? rotating[(size_t)cpu % n] : NO_GROUP;
}

int station_open(struct station *station, struct kernel *kernel, const struct group_set *set,
                 struct refusal *refusal) {
    _cleanup_(counters_freep) struct counters *counters = NULL;
    int r = counters_open(kernel, set, station->cpu, -1, &counters, refusal);
    size_t active = first_active_group(set, station->cpu);
    for (size_t g = 0; r >= 0 && g < set->n_groups; g++)
        if (!set->groups[g].rotates || g == active)
            r = counters_enable(counters, set, g, true);
    if (r < 0)
        return r;
    station->set = set;
    station->counters = TAKE_PTR(counters);
    station->active_group = active;
    station->rotate_ns = 0;
    station->is_idle = station->was_crowded = false;
    memset(station->health, 0, sizeof(station->health));
    return 0;
}

void station_close(struct station *station) {
    counters_free(TAKE_PTR(station->counters));
    station->set = NULL;
    station->place.n_lanes = station->place.n_closed_lanes = 0;
    station->is_started = station->is_retiring = station->is_broken = false;
}

void station_follow(struct station *station, const struct plan *plan, const struct group_set *set,
                    const struct columns *columns) {
    struct place *place = &station->place;
    station->set = set;
    place->time_column = columns->of_time[station->core_type];
    place->n_lanes = 0;
    for (size_t i = 0; i < plan->n_signals; i++) {
        const struct formula *formula = &set->formulas[i];
        size_t column = columns->of_signal[station->core_type][i];
        if (formula->group < 0 || column == NO_COLUMN)
            continue;
        station->recipes[place->n_lanes] =
            (struct recipe){i, formula, group_set_time_index(set, (size_t)formula->group)};
        place->lanes[place->n_lanes++] = (struct lane){.column = column};
    }
    place->n_closed_lanes = 0;
    for (size_t i = 0; set->scope == SCOPE_CPU && i < plan->n_signals; i++) {
        size_t column = columns->of_signal[station->core_type][i];
        if (plan->signals[i].scope == SCOPE_CPU && set->formulas[i].group < 0 &&
            column != NO_COLUMN)
            place->lanes[place->n_lanes + place->n_closed_lanes++] =
                (struct lane){.column = column};
    }
}

static struct observation observe_lane(const struct recipe *recipe, const __u64 *values) {
    const struct formula *formula = recipe->formula;
    const __u64 *group = values + recipe->time_word;
    double count = 0;
    for (size_t t = 0; t < formula->n_terms; t++)
        count += (double)group[1 + formula->terms[t].event] * formula->terms[t].factor;
    /* A difference of events that are read one after the other can dip below zero. */
    return (struct observation){MAX(count, 0), (double)group[0]};
}

void station_observe(const struct station *station, const __u64 *values, struct observation *ret) {
    for (size_t i = 0; i < station->place.n_lanes; i++)
        ret[i] = observe_lane(&station->recipes[i], values);
}

struct observation station_seen(const struct station *station, const struct plan *plan,
                                enum signal_id id) {
    for (size_t i = 0; i < station->place.n_lanes; i++)
        if (plan->signals[station->recipes[i].signal].id == (int)id)
            return observe_lane(&station->recipes[i], station->values);
    return (struct observation){0};
}

bool station_has_stalled(const struct station *station, uint64_t span_ns) {
    const struct group_set *set = station->set;
    for (size_t g = 0; g < set->n_groups; g++) {
        /* While a mediated PMU is a guest's, the clocks of our events stand still too. */
        bool pauses = set->guests == GUESTS_HIDDEN && set->groups[g].hardware &&
                      station->times[g].enabled_ns > 0;
        uint64_t tolerance = span_ns / CLOCKS_DIFFER_BY + 200 * NS_PER_US;
        if (!set->groups[g].rotates && !pauses &&
            station->times[g].enabled_ns + tolerance < span_ns)
            return true;
    }
    return false;
}

static void take_reading(struct station *station, struct reading *ret) {
    struct kernel *kernel = station->counters->kernel;
    uint64_t before = kernel_now(kernel);
    counters_read(station->counters, station->set, ret);
    uint64_t after = kernel_now(kernel), certain_ns = before - station->read_ns;
    station->span_ns = after - TAKE(station->read_ns, after);
    memcpy(station->times, ret->times, sizeof(ret->times));
    if (station->is_started && station_has_stalled(station, certain_ns))
        ret->is_broken = true;
    station->is_broken |= ret->is_broken;
}

void station_start(struct station *station) {
    struct reading discarded;
    take_reading(station, &discarded);
    station->rest_ns = 0;
    station->is_started = true;
}

/* Nothing ran while the CPU was offline, so that time must not be estimated. A group that could
 * not be read has no time, which drops the whole period. */
static uint64_t time_before_breaking(const struct station *station) {
    uint64_t ns = UINT64_MAX;
    for (size_t g = 0; g < station->set->n_groups; g++)
        if (!station->set->groups[g].rotates)
            ns = MIN(ns, station->times[g].enabled_ns);
    return ns == UINT64_MAX ? 0 : MIN(ns, station->span_ns);
}

void station_read(struct station *station) {
    struct reading reading;
    take_reading(station, &reading);
    if (reading.is_broken)
        station->span_ns = time_before_breaking(station);
    reading_fit_to_span(&reading, station->set, station->span_ns);
    memcpy(station->values, reading.values, sizeof(reading.values));
}

struct work *station_book(struct station *station, struct ledger *ledger) {
    struct work *work = station->span_ns ? ledger_add(ledger, &station->place) : NULL;
    if (!work) {
        station->span_ns = 0; /* a period that was lost is not covered */
        return NULL;
    }
    work->kind = WORK_OF_PLACE;
    work->ns = (double)station->span_ns;
    station_observe(station, station->values, work->observations);
    return work;
}
