#include "collector/perf/health/filtered.h"

/* Instructions without one count, on all CPUs together, after which an event is taken as filtered.
 * One that has counted before gets longer: only a move to another host can have changed that. */
#define FILTERED_AFTER 1e9
#define FILTERED_ANEW_AFTER 1e11
#define MOST_INSTRUCTIONS_PER_NS 100.0

#define MAX_RECORDS 256

struct event_record {
    char pmu[HOST_PMU_NAME_SIZE];
    uint64_t encoding[5];
    uint64_t used_period;       /* the last in which a plan had it */
    uint64_t counted_period;    /* the last in which it counted; 0 for none */
    double silent_instructions; /* in its slices since then */
};

struct event_history {
    uint64_t period;
    size_t n;
    struct event_record at[MAX_RECORDS];
};

struct event_history *event_history_new(void) {
    return calloc(1, sizeof(struct event_history));
}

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
static struct event_record *record_of(struct event_history *history, const struct group_set *set,
                                      const struct plan_event *event) {
    struct event_record wanted = describe(set, event), *oldest = history->at, *r;
    for (r = history->at; r < history->at + history->n; r++) {
        if (memcmp(r->encoding, wanted.encoding, sizeof(r->encoding)) == 0 &&
            strcmp(r->pmu, wanted.pmu) == 0)
            break;
        oldest = r->used_period < oldest->used_period ? r : oldest;
    }
    if (r == history->at + history->n) {
        r = history->n < MAX_RECORDS ? &history->at[history->n++] : oldest;
        *r = wanted;
    }
    r->used_period = history->period;
    return r;
}

/* Cycles stand in if instructions are filtered too. */
static double instructions_per_ns(const struct plan *plan, const struct cpu_counters *cpu) {
    struct observation instructions = cpu_counters_observed(cpu, plan, SIGNAL_INSTRUCTIONS);
    struct observation cycles = cpu_counters_observed(cpu, plan, SIGNAL_CYCLES);
    double rate = observed_rate(instructions.count > 0 ? &instructions : &cycles);
    return MIN(rate, MOST_INSTRUCTIONS_PER_NS);
}

static void note_counts(struct event_history *history, const struct cpu_counters *cpu,
                        double instruction_rate) {
    const struct group_set *set = cpu->set;
    for (size_t g = 0; g < set->n_groups; g++) {
        const __u64 *values = cpu->reading.values + group_first_value(set, g);
        for (size_t e = 0; set->groups[g].hardware && e < set->groups[g].n_events; e++) {
            struct event_record *record = record_of(history, set, &set->groups[g].events[e]);
            if (values[1 + e] > 0) {
                record->counted_period = history->period;
                record->silent_instructions = 0;
            } else if (record->counted_period != history->period) {
                record->silent_instructions += instruction_rate * (double)values[0];
            }
        }
    }
}

void event_history_add_period(struct event_history *history, const struct setup *setup,
                              const struct cpu_counters *uncore, size_t n_uncore) {
    if (!may_be_filtered(setup->host))
        return;
    double host_rate = 0;
    history->period++;
    COUNTING_CPU_FOREACH (cpu, setup) {
        double rate = instructions_per_ns(setup->plan, cpu);
        note_counts(history, cpu, rate);
        host_rate += rate;
    }
    for (size_t i = 0; i < n_uncore; i++)
        note_counts(history, &uncore[i], host_rate / (double)n_uncore);
}

static enum signal_fault fault_of_event(const struct event_record *record, bool can_be_zero) {
    if (record->counted_period > 0)
        return !can_be_zero && record->silent_instructions > FILTERED_ANEW_AFTER ? FAULT_FELL_SILENT
                                                                                 : FAULT_NONE;
    if (record->silent_instructions <= FILTERED_AFTER)
        return FAULT_NOT_YET_COUNTED;
    return can_be_zero ? FAULT_NEVER_COUNTED : FAULT_FILTERED;
}

static void find_faults_of_set(struct event_history *history, const struct plan *plan,
                               const struct group_set *set, enum signal_fault *faults) {
    for (size_t i = 0; i < plan->n_signals; i++) {
        const struct formula *formula = &set->formulas[i];
        if (formula->group < 0 || !set->groups[formula->group].hardware)
            continue;
        int id = plan->signals[i].id;
        for (size_t t = 0; t < formula->n_terms; t++) {
            const struct plan_event *e =
                &set->groups[formula->group].events[formula->terms[t].event];
            /* What is subtracted is the remote part of a whole, and can truly be zero. */
            if (formula->terms[t].factor < 0)
                continue;
            enum signal_fault fault =
                fault_of_event(record_of(history, set, e), id < 0 || local_twin(id) >= 0);
            faults[i] = MAX(faults[i], fault);
        }
    }
}

/* A signal that has not counted takes its twin's verdict, as does one whose twin has stopped. */
static void follow_twin(const struct plan *plan, const struct group_set *set, size_t signal,
                        enum signal_fault *faults) {
    int twin_id = local_twin(plan->signals[signal].id);
    size_t twin = twin_id < 0 ? PLAN_NO_SIGNAL : plan_find_signal(plan, (enum signal_id)twin_id);
    if (twin == PLAN_NO_SIGNAL || set->formulas[twin].status != STATUS_COUNTING)
        return;
    if (faults[signal] != FAULT_NONE || faults[twin] == FAULT_FELL_SILENT)
        faults[signal] = faults[twin];
}

void event_history_find_faults(struct event_history *history, const struct setup *setup,
                               enum signal_fault ret[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS]) {
    const struct plan *plan = setup->plan;
    memset(ret, 0, PLAN_MAX_CORE_TYPES * sizeof(*ret));
    if (!may_be_filtered(setup->host))
        return;
    for (size_t i = 0; i < plan->n_uncore; i++)
        find_faults_of_set(history, plan, &plan->uncore[i], ret[0]);
    for (size_t t = 0; t < plan->n_core_types; t++) {
        find_faults_of_set(history, plan, &plan->core_types[t], ret[t]);
        for (size_t i = 0; i < plan->n_signals; i++)
            follow_twin(plan, &plan->core_types[t], i, ret[t]);
    }
}
