#include "collector/perf/units.h"

#include <errno.h>

#include "collector/perf/health.h"

static bool unit_has_site(const struct unit *unit, const struct group_set *set) {
    return unit->scope == set->scope && unit->socket == set->socket &&
           (unit->scope != SCOPE_CACHE || unit->cache == set->cache);
}

static struct unit *unit_of(const struct sampler *s, const struct group_set *set) {
    for (size_t i = 0; i < s->n_uncore; i++)
        if (unit_has_site(&s->uncore[i], set))
            return &s->uncore[i];
    return NULL;
}

static int reserve_unit(struct sampler *s, const struct group_set *set) {
    struct unit *unit = unit_of(s, set);
    if (unit)
        return account_reserve(&unit->account, s->columns.n);

    struct unit *uncore = reallocarray(s->uncore, s->n_uncore + 1, sizeof(*uncore));
    if (!uncore)
        return -ENOMEM;
    s->uncore = uncore;
    uncore[s->n_uncore] =
        (struct unit){set->scope, set->socket, set->cache, .settled_ns = kernel_now(s->kernel)};
    int r = account_reserve(&uncore[s->n_uncore].account, s->columns.n);
    s->n_uncore += r >= 0;
    return r;
}

static int open_instance(struct sampler *s, struct station *station, const struct group_set *set,
                         struct refusal *refusal) {
    station->cpu = cpuset_next(&set->cpus, 0);
    station->shared_faults = s->shared_faults[0];
    int r = reserve_unit(s, set) ?: account_reserve(&station->place.account, s->columns.n);
    if (r >= 0)
        r = station_open(station, s->kernel, set, refusal);
    if (r < 0)
        return r;
    station_follow(station, s->plan, set, &s->columns);
    station_start(station);
    return 0;
}

static bool is_open_anywhere(const struct sampler *s, size_t signal) {
    for (size_t i = 0; i < s->n_unit_stations; i++)
        if (s->unit_stations[i].set->formulas[signal].group >= 0)
            return true;
    return false;
}

/* sysfs lists an instance if any socket has it, and the kernel refuses it on the others as it would
 * a bad event. So it is taken for absent only if its signals have opened somewhere else. */
static int open_instances(struct sampler *s, const struct group_set **failed,
                          struct refusal *refusal) {
    const struct group_set *absent[PLAN_MAX_SIGNALS] = {0};
    int absent_error = 0;
    for (const struct group_set *u = s->plan->uncore; u < s->plan->uncore + s->plan->n_uncore;
         u++) {
        struct station *station = &s->unit_stations[s->n_unit_stations];
        int r = open_instance(s, station, *failed = u, refusal);
        s->n_unit_stations += r >= 0;
        if (r >= 0)
            continue;
        free(TAKE_PTR(station->place.account));
        if ((r != -EINVAL && r != -ENOENT) || !counters_are_absent(s->kernel, u, station->cpu))
            return r;
        absent_error = r;
        for (size_t i = 0; i < s->plan->n_signals; i++)
            absent[i] = u->formulas[i].group >= 0 ? u : absent[i];
    }
    for (size_t i = 0; i < s->plan->n_signals; i++)
        if (absent[i] && !is_open_anywhere(s, i)) {
            const struct formula *formula = &(*failed = absent[i])->formulas[i];
            *refusal = (struct refusal){(size_t)formula->group, formula->terms[0].event};
            return absent_error;
        }
    return 0;
}

int units_open(struct sampler *s, const struct group_set **failed, struct refusal *refusal) {
    if (s->plan->n_uncore == 0)
        return 0;
    s->unit_stations = calloc(s->plan->n_uncore, sizeof(*s->unit_stations));
    if (!s->unit_stations)
        return -ENOMEM;
    int r = open_instances(s, failed, refusal);
    if (r < 0)
        units_close(s);
    return r;
}

void units_close(struct sampler *s) {
    for (size_t i = 0; i < s->n_unit_stations; i++) {
        station_close(&s->unit_stations[i]);
        free(s->unit_stations[i].place.account);
    }
    free(TAKE_PTR(s->unit_stations));
    s->n_unit_stations = 0;
}

void units_collect(struct sampler *s) {
    for (size_t i = 0; i < s->n_unit_stations; i++) {
        struct station *station = &s->unit_stations[i];
        place_begin_period(&station->place);
        station_read(station);
        station_book(station, &s->ledger);
        health_judge(s->plan, station);
        s->needs_plan |= station->is_broken;
    }
}

struct unit_sum unit_sum(const struct sampler *s, const struct unit *unit, size_t signal) {
    struct unit_sum sum = {0};
    for (size_t i = 0; i < s->n_unit_stations; i++) {
        const struct station *station = &s->unit_stations[i];
        if (!unit_has_site(unit, station->set))
            continue;
        for (size_t l = 0; l < station->place.n_lanes; l++) {
            const struct lane *lane = &station->place.lanes[l];
            if (station->recipes[l].signal != signal)
                continue;
            sum.n_instances++;
            sum.lead = station->set->groups[station->recipes[l].formula->group].lead;
            sum.count += lane->estimated.count;
            sum.counted_ns += lane->estimated.counted_ns;
            sum.span_ns += (double)station->span_ns;
            sum.is_measured = station->place.account->cells[lane->column].measured &&
                              (sum.is_measured || sum.n_instances == 1);
            sum.fault = MAX(sum.fault, health_fault(station, signal));
        }
    }
    return sum;
}

static void add_to_total(struct cell *cell, const struct unit_sum *sum) {
    double span_ns = sum->span_ns / (double)sum->n_instances;
    cell->total += sum->count;
    cell->counted_ns += sum->counted_ns / (double)sum->n_instances;
    if (sum->is_measured && span_ns > 0)
        window_note_rate(&cell->windows[0], sum->count / span_ns, span_ns);
}

/* Returns the time that the total has been brought forward by. While a signal is not counted on
 * every instance it has no series, and its total goes on at its latest rate, as a CPU's does. */
static double settle_signal(struct sampler *s, struct unit *unit, size_t signal,
                            double elapsed_ns) {
    enum signal_status planned = s->plan->core_types[0].formulas[signal].status;
    size_t column = s->columns.of_signal[0][signal];
    struct unit_sum sum = unit_sum(s, unit, signal);
    bool is_open = sum.n_instances > 0;
    if (column >= unit->account->n_cells ||
        (!is_open && planned != STATUS_PAUSED && planned != STATUS_STARVED))
        return 0;

    struct cell *cell = &unit->account->cells[column];
    double span_ns = is_open ? sum.span_ns / (double)sum.n_instances : elapsed_ns;
    if (is_open && !fault_descriptions[sum.fault].withdraws)
        add_to_total(cell, &sum);
    else
        cell->total += cell_rate(cell, false) * span_ns;
    if (is_open) {
        cell->withdrawn = sum.fault != FAULT_NONE || (cell->withdrawn && !sum.is_measured);
        cell->measured |= sum.is_measured;
    }
    return span_ns;
}

void units_settle(struct sampler *s) {
    uint64_t now = kernel_now(s->kernel);
    for (struct unit *unit = s->uncore; unit < s->uncore + s->n_uncore; unit++) {
        double span_ns = 0, elapsed_ns = (double)(now - TAKE(unit->settled_ns, now));
        for (size_t signal = 0; signal < s->plan->n_signals; signal++) {
            if (s->plan->signals[signal].scope != unit->scope)
                continue;
            double ns = settle_signal(s, unit, signal, elapsed_ns);
            span_ns = span_ns > 0 ? span_ns : ns;
        }
        unit->enabled_ns += span_ns;
    }
}
