#include "collector/perf/attribution/unread.h"

/* An entry that has unread runs, or a sample of them. A copy of it follows the predictions. */
struct record {
    struct unread_cpu *sums;
    size_t delta_offset;
    enum hook_kind kind;
    struct prediction predictions[]; /* for each of the CPU's open signals */
};

struct unread {
    const struct setup *setup;
    const struct hook_params *params;
    const struct deltas *deltas;
    struct buffer records;
};

struct unread *unread_new(const struct setup *setup, const struct hook_params *params,
                          const struct deltas *deltas) {
    struct unread *u = malloc(sizeof(*u));
    if (u)
        *u = (struct unread){setup, params, deltas};
    return u;
}

void unread_free(struct unread *u) {
    if (u)
        buffer_done(&u->records);
    free(u);
}

static size_t record_size(const struct unread *u, const struct delta *delta) {
    return sizeof(struct record) + delta->cpu->n_signals * sizeof(struct prediction) +
           HOOK_ENTRY_SIZE(u->params->n_values);
}

static struct hook_entry *entry_of(struct record *record, const struct delta *delta) {
    return (void *)(record->predictions + delta->cpu->n_signals);
}

void unread_begin_cpu(struct unread_cpu *sums, const struct cpu_counters *cpu,
                      unsigned plan_number) {
    /* Under another plan, the same position may be another signal's. */
    double kept = sums->plan_number == plan_number ? PAST_KEPT : 0;
    sums->plan_number = plan_number;
    for (size_t i = 0; i < cpu->n_signals; i++) {
        struct observation past = sums->signals[i].read_overhead;
        sums->signals[i] = (struct unread_sums){
            .read_overhead = {decay(past.count, kept), decay(past.counted_ns, kept)}};
    }
}

void unread_end_cpu(struct unread_cpu *sums, const struct cpu_counters *cpu) {
    struct observation all[PLAN_MAX_SIGNALS];
    cpu_counters_observe(cpu, cpu->reading.values, all);
    for (size_t i = 0; i < cpu->n_signals; i++) {
        const struct group_times *times = &cpu->reading.times[cpu->signals[i].formula->group];
        all[i].counted_ns = (double)times->running_ns;
        sums->signals[i].running_share = group_running_share(times);
        if (cpu->busy_ns > 0)
            sums->signals[i].busy_rate =
                observed_rate(&all[i]) * (double)cpu->period_ns / (double)cpu->busy_ns;
    }
}

void unread_add_reserved(struct unread_cpu *sums, const struct cpu_counters *cpu,
                         enum hook_kind kind, const struct hook_entry *entry) {
    struct observation seen[PLAN_MAX_SIGNALS];
    cpu_counters_observe(cpu, entry->values, seen);
    for (size_t i = 0; i < cpu->n_signals; i++) {
        struct unread_sums *s = &sums->signals[i];
        struct observation *sum = kind == HOOK_UNREAD ? &s->pool : &s->read_overhead;
        sum->count += seen[i].count;
        sum->counted_ns += seen[i].counted_ns;
    }
}

void unread_add_delta(struct unread *u, struct unread_cpu *sums, enum hook_kind kind,
                      const struct hook_entry *entry, const struct delta *delta) {
    if (entry->n_unread == 0 && kind != HOOK_SAMPLED)
        return;
    struct record *record = buffer_add_zeros(&u->records, record_size(u, delta));
    if (!record)
        return;
    *record = (struct record){sums, deltas_offset(u->deltas, delta), kind};
    memcpy(entry_of(record, delta), entry, HOOK_ENTRY_SIZE(u->params->n_values));
}

/* The tasks' own count of a signal; negative if the kernel keeps none. It only sets the shares,
 * since it differs a little from the event: it includes the pages that mlock() maps. */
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

/* An entry's times in the slices of one rotating group or, for NO_GROUP, in all. */
static void slice_times(const struct unread *u, const struct hook_entry *entry, size_t group,
                        double ret[HOOK_SLICE_TIMES]) {
    const __u64 *values = entry->values + u->params->slice_index;
    size_t n_groups = (u->params->n_values - u->params->slice_index) / HOOK_SLICE_TIMES;
    size_t first = group == NO_GROUP ? 0 : group, end = group == NO_GROUP ? n_groups : group + 1;
    for (size_t i = 0; i < HOOK_SLICE_TIMES; i++) {
        __u64 ns = 0;
        for (size_t g = first; g < end; g++)
            ns += values[HOOK_SLICE_TIMES * g + i];
        ret[i] = (double)ns;
    }
}

static struct unread_runs runs_of(const struct unread *u, struct record *record,
                                  struct delta *delta, size_t i) {
    const struct cpu_signal *signal = &delta->cpu->signals[i];
    const struct hook_entry *entry = entry_of(record, delta);
    size_t group = (size_t)signal->formula->group;
    int id = u->setup->plan->signals[signal->in_plan].id;
    double ns[HOOK_SLICE_TIMES];
    slice_times(u, entry, delta->cpu->set->groups[group].rotates ? group : NO_GROUP, ns);

    struct unread_runs runs = {
        .seen = &delta->observations[i],
        .total = &delta_rates(delta)->at[signal->in_totals],
        .sums = &record->sums->signals[i],
        .is_long = delta->is_long || delta->unread_ns > (double)HOOK_LONG_RUN_NS * entry->n_unread,
        .n_unread = entry->n_unread,
        .unread_ns = ns[HOOK_UNREAD_BUSY_NS] + ns[HOOK_UNREAD_IDLE_NS],
        .reading_ns = ns[HOOK_READING_NS],
        .size = {ns[HOOK_UNREAD_BUSY_NS], ns[HOOK_UNREAD_IDLE_NS]},
        .unread = tasks_count(&entry->unread, id),
        .read = tasks_count(&entry->activity, id),
    };
    runs.goes_by_time = runs.read.count < 0;
    runs.is_idle = runs.goes_by_time && record->kind == HOOK_IDLE;
    if (runs.goes_by_time)
        return runs;
    runs.size[false] = runs.unread.count + runs.unread.unknown_ns * runs.sums->busy_rate;
    runs.size[true] = 0;
    if (!HOOK_IS_READ_AT_END(record->kind)) {
        runs.read.count -= runs.unread.count;
        runs.read.unknown_ns -= runs.unread.unknown_ns;
    }
    return runs;
}

/* Each step needs sums that the one before has made over all of a CPU's entries. */
enum step {
    PREDICT,
    SPLIT_LONG_RUNS,
    CORRECT,
    TAKE_SHARES,
    N_STEPS,
};

static void step_signal(const struct unread *u, struct record *record, struct delta *delta,
                        size_t i, enum step step) {
    struct unread_sums *sums = &record->sums->signals[i];
    if (step == CORRECT) {
        shares_correct(sums, &record->predictions[i]);
    } else if (step == TAKE_SHARES) {
        shares_take(sums, &record->predictions[i], &delta->observations[i]);
    } else {
        struct unread_runs runs = runs_of(u, record, delta, i);
        if (step == SPLIT_LONG_RUNS)
            shares_split_long_runs(&runs);
        else if (HOOK_IS_READ_AT_END(record->kind))
            shares_note_long_runs(&runs);
        else
            record->predictions[i] = shares_predict(&runs);
    }
}

static void step_record(const struct unread *u, struct record *record, struct delta *delta,
                        enum step step) {
    bool is_read_at_end = HOOK_IS_READ_AT_END(record->kind);
    if (step != PREDICT && is_read_at_end != (step == SPLIT_LONG_RUNS))
        return;
    if (step == PREDICT && !is_read_at_end) {
        double ns[HOOK_SLICE_TIMES];
        slice_times(u, entry_of(record, delta), NO_GROUP, ns);
        delta->unread_ns = ns[HOOK_UNREAD_BUSY_NS] + ns[HOOK_UNREAD_IDLE_NS];
    }
    for (size_t i = 0; i < delta->cpu->n_signals; i++)
        if (!delta->cpu->signals[i].is_withdrawn)
            step_signal(u, record, delta, i, step);
}

void unread_share_out(struct unread *u) {
    for (enum step step = 0; step < N_STEPS; step++)
        for (size_t at = 0; at < u->records.size;) {
            struct record *record = (void *)(u->records.data + at);
            struct delta *delta = deltas_at(u->deltas, record->delta_offset);
            step_record(u, record, delta, step);
            at += record_size(u, delta);
        }
    u->records.size = 0;
}
