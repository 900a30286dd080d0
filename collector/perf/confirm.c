#include "collector/perf/confirm.h"

#include <stdio.h>

#include "collector/perf/state.h"

/* Instructions without one count, on all CPUs together, after which an event is taken as filtered.
 * One that has counted before gets longer: only a move to another host can have changed that. */
#define FILTERED_AFTER 1e9
#define FILTERED_ANEW_AFTER 1e11
#define MOST_INSTRUCTIONS_PER_NS 100.0

/* These can truly be zero, as on one socket. Hypervisors filter them with their local twin. */
static const struct {
    enum signal_id remote, local;
} twins[] = {
    {SIGNAL_L3_REMOTE_DRAM_LOADS, SIGNAL_L3_LOCAL_DRAM_LOADS},
    {SIGNAL_L3_REMOTE_CACHE_LOADS, SIGNAL_L3_LOCAL_DRAM_LOADS},
    {SIGNAL_DRAM_REMOTE_REQUESTS, SIGNAL_DRAM_LOCAL_REQUESTS},
};

static int local_twin(int id) {
    for (size_t i = 0; i < ARRAY_SIZE(twins); i++)
        if ((int)twins[i].remote == id)
            return (int)twins[i].local;
    return -1;
}

/* On Arm, Linux does not say whether there is a hypervisor. */
static bool may_be_filtered(const struct host *host) {
    return host->under_hypervisor || host_core_is_arm(&host->core_types[0]);
}

/* The instances of a shared PMU have one record: a memory channel may be empty. */
static struct event_record describe(const struct group_set *set, const struct plan_event *e) {
    struct event_record record = {.encoding = {e->config, e->config1, e->config2,
                                               set->scope == SCOPE_CPU ? e->type : 0,
                                               2U * e->exclude_user + e->exclude_kernel}};
    if (set->scope == SCOPE_CPU)
        snprintf(record.pmu, sizeof(record.pmu), "%s", set->pmu);
    else
        host_pmu_family(set->pmu, record.pmu);
    return record;
}

/* With no room left, a new record replaces the one that has been out of use for longest. */
static struct event_record *record_of(struct event_records *records, const struct group_set *set,
                                      const struct plan_event *event) {
    struct event_record wanted = describe(set, event), *oldest = records->at, *r;
    for (r = records->at; r < records->at + records->n; r++) {
        if (memcmp(r->encoding, wanted.encoding, sizeof(r->encoding)) == 0 &&
            strcmp(r->pmu, wanted.pmu) == 0)
            break;
        oldest = r->used_period < oldest->used_period ? r : oldest;
    }
    if (r == records->at + records->n) {
        r = records->n < CONFIRM_MAX_EVENTS ? &records->at[records->n++] : oldest;
        *r = wanted;
    }
    r->used_period = records->period;
    return r;
}

/* Cycles stand in if instructions are filtered too. */
static double instructions_per_ns(const struct plan *plan, const struct station *station) {
    struct observation instructions = station_seen(station, plan, SIGNAL_INSTRUCTIONS);
    struct observation cycles = station_seen(station, plan, SIGNAL_CYCLES);
    double rate = observed_rate(instructions.count > 0 ? &instructions : &cycles);
    return MIN(rate, MOST_INSTRUCTIONS_PER_NS);
}

static void note_station(struct event_records *records, const struct station *station,
                         double work_per_ns) {
    const struct group_set *set = station->set;
    for (size_t g = 0; g < set->n_groups; g++) {
        const __u64 *values = station->values + group_set_time_index(set, g);
        for (size_t e = 0; set->groups[g].hardware && e < set->groups[g].n_events; e++) {
            struct event_record *record = record_of(records, set, &set->groups[g].events[e]);
            if (values[1 + e] > 0) {
                record->counted_period = records->period;
                record->silent_work = 0;
            } else if (record->counted_period != records->period) {
                record->silent_work += work_per_ns * (double)values[0];
            }
        }
    }
}

void confirm_note_period(struct sampler *s) {
    if (!may_be_filtered(s->host))
        return;
    double all_per_ns = 0;
    s->event_records.period++;
    STATION_FOREACH (station, s) {
        double per_ns = instructions_per_ns(s->plan, station);
        note_station(&s->event_records, station, per_ns);
        all_per_ns += per_ns;
    }
    for (size_t i = 0; i < s->n_unit_stations; i++)
        note_station(&s->event_records, &s->unit_stations[i],
                     all_per_ns / (double)s->n_unit_stations);
}

static enum signal_fault judge_event(const struct event_record *record, bool can_be_zero) {
    if (record->counted_period > 0)
        return !can_be_zero && record->silent_work > FILTERED_ANEW_AFTER ? FAULT_FELL_SILENT
                                                                         : FAULT_NONE;
    if (record->silent_work <= FILTERED_AFTER)
        return FAULT_NOT_YET_COUNTED;
    return can_be_zero ? FAULT_NEVER_COUNTED : FAULT_FILTERED;
}

static void judge_site(struct sampler *s, const struct group_set *set, uint8_t *faults) {
    for (size_t i = 0; i < s->plan->n_signals; i++) {
        const struct formula *formula = &set->formulas[i];
        if (formula->group < 0 || !set->groups[formula->group].hardware)
            continue;
        int id = s->plan->signals[i].id;
        for (size_t t = 0; t < formula->n_terms; t++) {
            const struct plan_event *e =
                &set->groups[formula->group].events[formula->terms[t].event];
            enum signal_fault fault =
                judge_event(record_of(&s->event_records, set, e), id < 0 || local_twin(id) >= 0);
            faults[i] = (uint8_t)MAX(faults[i], fault);
        }
    }
}

/* The twin speaks for a signal that has not counted, and for one that may have stopped with it. */
static void follow_twin(const struct plan *plan, const struct group_set *set, size_t signal,
                        uint8_t *faults) {
    int twin_id = local_twin(plan->signals[signal].id);
    size_t twin = twin_id < 0 ? PLAN_NO_SIGNAL : plan_find_signal(plan, (enum signal_id)twin_id);
    if (twin == PLAN_NO_SIGNAL || set->formulas[twin].status != STATUS_COUNTING)
        return;
    if (faults[signal] != FAULT_NONE || faults[twin] == FAULT_FELL_SILENT)
        faults[signal] = faults[twin];
}

void confirm_judge(struct sampler *s) {
    const struct plan *plan = s->plan;
    memset(s->shared_faults, 0, sizeof(s->shared_faults));
    if (!may_be_filtered(s->host))
        return;
    for (size_t i = 0; i < plan->n_uncore; i++)
        judge_site(s, &plan->uncore[i], s->shared_faults[0]);
    for (size_t t = 0; t < plan->n_core_types; t++) {
        judge_site(s, &plan->core_types[t], s->shared_faults[t]);
        for (size_t i = 0; i < plan->n_signals; i++)
            follow_twin(plan, &plan->core_types[t], i, s->shared_faults[t]);
    }
}

bool confirm_is_undecided(const struct sampler *s) {
    for (size_t t = 0; t < s->plan->n_core_types; t++)
        for (size_t i = 0; i < s->plan->n_signals; i++)
            if (s->plan->signals[i].id >= 0 && s->shared_faults[t][i] == FAULT_NOT_YET_COUNTED)
                return true;
    return false;
}
