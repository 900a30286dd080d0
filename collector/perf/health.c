#include "collector/perf/health.h"

#include "collector/perf/cross_check.h"
#include "collector/perf/kvm.h"
#include "collector/perf/proc_stat.h"

/* The kernel hands counters round every few milliseconds, so sharing never looks like this. */
#define STARVED_AFTER_NS (80 * NS_PER_MS)
#define STARVED_BELOW 100 /* one part in so many of the enabled time */

/* The slowest real core does a thousand times this; broken virtual PMUs report a few thousand. */
#define LEAST_PLAUSIBLE_PER_S 1e5
#define BUSY_ENOUGH_NS (50 * NS_PER_MS)

static void note_rest(struct station *station, const struct cpu_times *times) {
    uint64_t rest = times->rest_ns + 1; /* 0 stands for no reading */
    uint64_t before = TAKE(station->rest_ns, rest);
    if (before)
        station->busy_ns = (int64_t)station->span_ns - (int64_t)(rest - before);
}

static void note_first_rest(struct station *station, const struct cpu_times *times) {
    if (!station->rest_ns)
        note_rest(station, times);
}

void health_start_busy_time(struct sampler *s) {
    proc_stat_read(s, note_first_rest);
}

void health_read_busy_time(struct sampler *s) {
    STATION_FOREACH (station, s)
        station->busy_ns = 0;
    if (proc_stat_read(s, note_rest) < 0)
        STATION_FOREACH (station, s)
            station->rest_ns = 0;
}

bool health_group_is_starved(const struct station *station, size_t group) {
    return station->health[group].waited_ns >= STARVED_AFTER_NS;
}

static void judge_starvation(struct station *station) {
    for (size_t g = 0; g < station->set->n_groups; g++) {
        const struct group_times *t = &station->times[g];
        if (t->running_ns > t->enabled_ns / STARVED_BELOW)
            station->health[g] = (struct group_health){.has_run = true};
        else
            station->health[g].waited_ns += t->enabled_ns;
    }
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        const struct recipe *recipe = &station->recipes[i];
        size_t g = (size_t)recipe->formula->group;
        if (health_group_is_starved(station, g))
            station->starved |= 1ULL << recipe->signal;
        else if (station->health[g].has_run)
            station->starved &= ~(1ULL << recipe->signal);
    }
}

/* Takes no counter of its own: the witness is instructions, or cycles if there are none or the
 * hypervisor filters them. */
static struct observation find_witness(const struct plan *plan, const struct station *station) {
    size_t signal = plan_find_signal(plan, SIGNAL_INSTRUCTIONS);
    bool has_instructions = signal != PLAN_NO_SIGNAL && station->set->formulas[signal].group >= 0 &&
                            station->shared_faults[signal] == FAULT_NONE;
    return station_seen(station, plan, has_instructions ? SIGNAL_INSTRUCTIONS : SIGNAL_CYCLES);
}

static void judge_plausibility(const struct plan *plan, struct station *station) {
    struct observation witness = find_witness(plan, station);
    double span = (double)station->span_ns, busy = MIN((double)station->busy_ns, span);
    if (witness.counted_ns <= span / 4 || station->is_broken || station->has_hidden_guest)
        return;
    double count = witness.count * span / witness.counted_ns;
    if (busy >= BUSY_ENOUGH_NS && busy >= span / 5)
        station->is_implausible = count < LEAST_PLAUSIBLE_PER_S * busy / NS_PER_S;
    else if (count >= LEAST_PLAUSIBLE_PER_S * MAX(span, BUSY_ENOUGH_NS) / NS_PER_S)
        station->is_implausible = false;
}

/* An event in small units, such as energy's, is judged by what it comes to. */
static void judge_size(struct station *station) {
    for (size_t g = 0; g < station->set->n_groups; g++)
        station->health[g].is_too_high = false;
    for (const struct recipe *r = station->recipes; r < station->recipes + station->place.n_lanes;
         r++)
        for (size_t t = 0; t < r->formula->n_terms; t++) {
            double count = (double)station->values[r->time_word + 1 + r->formula->terms[t].event];
            station->health[r->formula->group].is_too_high |=
                count_is_too_high(count * MIN(r->formula->terms[t].factor, 1), station->span_ns);
        }
}

enum signal_fault health_fault(const struct station *station, size_t signal) {
    const struct formula *formula = &station->set->formulas[signal];
    if (station->starved >> signal & 1)
        return FAULT_STARVED;
    if (!station->set->groups[formula->group].hardware)
        return FAULT_NONE;
    if (station->is_implausible)
        return FAULT_BARELY_COUNTS;
    if (station->health[formula->group].is_too_high)
        return FAULT_TOO_HIGH;
    if (station->is_misplaced && formula->may_be_misplaced)
        return FAULT_MISPLACED;
    if (station->has_hidden_guest)
        return FAULT_GUEST_HAS_PMU;
    if (station->was_crowded && formula->may_be_misplaced)
        return FAULT_CROWDED_BY_FALLBACK;
    return station->shared_faults[signal];
}

enum signal_status health_of_signal(const struct station *station, size_t signal) {
    return fault_descriptions[health_fault(station, signal)].status;
}

/* The fallback has a copy of each group for each cgroup, which the kernel runs beside the CPU's.
 * The CPU's events stay on the counters that this has left them on, until they are opened again. */
static void judge_crowding(struct sampler *s) {
    STATION_FOREACH (station, s) {
        if (s->mode != CGROUP_MODE_PERF)
            station->is_broken |= station->was_crowded;
        for (size_t i = 0; s->mode == CGROUP_MODE_PERF && i < station->place.n_lanes; i++)
            station->was_crowded |= station->recipes[i].formula->may_be_misplaced;
    }
}

void health_judge_shared(struct sampler *s) {
    kvm_note_period(s);
    confirm_note_period(s);
    confirm_judge(s);
    judge_crowding(s);
}

void health_judge(const struct plan *plan, struct station *station) {
    _Static_assert(PLAN_MAX_SIGNALS <= 64, "`starved` has a bit for each signal");
    judge_starvation(station);
    judge_plausibility(plan, station);
    judge_size(station);
    cross_check(plan, station);
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        enum signal_fault fault = health_fault(station, station->recipes[i].signal);
        station->place.lanes[i].withdrawn = fault_descriptions[fault].withdraws;
        station->place.lanes[i].hides_guest = fault == FAULT_GUEST_HAS_PMU;
    }
}
