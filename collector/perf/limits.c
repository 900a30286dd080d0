#include "collector/perf/limits.h"

#include "base/log.h"
#include "collector/perf/health/health.h"
#include "collector/perf/probe.h"

/* Trying whole groups again costs a sample or two if they still do not run. */
#define FIRST_JOIN_WAIT_NS (60 * NS_PER_S)
#define LAST_JOIN_WAIT_NS (24ULL * 3600 * NS_PER_S)

struct limits {
    struct plan_limits plan;
    bool guests_are_refused;   /* the kernel opens core events only with exclude_guest */
    bool single_event_starved; /* so splitting did not help */
    uint64_t join_ns, join_wait_ns;
};

struct limits *limits_new(void) {
    return calloc(1, sizeof(struct limits));
}

enum plan_guests limits_guests(const struct limits *l, const struct setup *setup) {
    int r = l->guests_are_refused ? GUESTS_HIDDEN : probe_guests(setup->kernel, setup->host);
    return r < 0 ? l->plan.guests : (enum plan_guests)r;
}

const struct plan_limits *limits_for_plan(struct limits *l, const struct setup *setup,
                                          bool paused) {
    l->plan.guests = limits_guests(l, setup);
    l->plan.paused = paused;
    return &l->plan;
}

void limits_forget_signals(struct limits *l) {
    memset(l->plan.core_types, 0, sizeof(l->plan.core_types));
    memset(l->plan.refused, 0, sizeof(l->plan.refused));
}

int limits_refusal(const struct limits *l, size_t core_type, size_t signal) {
    return l->plan.refused[core_type][signal];
}

static bool uses_counters(const struct group_set *set) {
    for (size_t g = 0; g < set->n_groups; g++)
        if (set->groups[g].hardware)
            return true;
    return false;
}

bool limits_probe_pmus(struct limits *l, const struct setup *setup, const struct plan *plan) {
    bool has_changed = false;
    for (size_t t = 0; t < plan->n_core_types; t++) {
        const struct group_set *set = &plan->core_types[t];
        struct plan_pmu_size *size = &l->plan.sizes[t];
        int cpu = cpuset_next(&set->cpus, 0);
        if (size->general_counters || cpu < 0 || !uses_counters(set))
            continue;
        *size = probe_pmu_size(setup->kernel, &setup->host->core_types[t], cpu);
        if (size->general_counters == 0)
            continue;
        log_debug("%s has %u general counters, and %s fixed one for cycles", set->pmu,
                  size->general_counters, size->lacks_fixed ? "no" : "a");
        has_changed = true;
    }
    return has_changed;
}

/* Returns whether the flag was not set before. */
static bool set_flag(bool *flag) {
    bool is_new = !*flag;
    *flag = true;
    return is_new;
}

/* False if the planner has been asked for smaller groups before, and so has none to offer. */
static bool split(struct plan_core_limits *limits, const struct plan *plan,
                  const struct plan_group *group) {
    int lead = plan->signals[group->lead].id;
    unsigned smaller = (unsigned)group->n_events - 1;
    if (!group->hardware || smaller == 0)
        return false;
    if (lead == SIGNAL_CYCLES || lead == SIGNAL_INSTRUCTIONS)
        return set_flag(&limits->split_base);
    if (limits->max_group_events && limits->max_group_events <= smaller)
        return false;
    limits->max_group_events = smaller;
    return true;
}

static bool uses_event(const struct formula *formula, const struct open_failure *failure) {
    for (size_t t = 0; formula->group == (int)failure->group && t < formula->n_terms; t++)
        if (formula->terms[t].event == failure->event)
            return true;
    return false;
}

static bool is_about_the_event(int error) {
    static const int errors[] = {ENOENT, EOPNOTSUPP, EINVAL, ENODEV, ENOSPC,  ENXIO,
                                 EACCES, EPERM,      ENOSYS, EBUSY,  ENODATA, E2BIG};
    for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
        if (error == -errors[i])
            return true;
    return false;
}

bool limits_note_failure(struct limits *l, const struct setup *setup, size_t core_type,
                         const struct group_set *set, const struct open_failure *failure,
                         int error) {
    if (!is_about_the_event(error))
        return false;
    if (failure->opens_without_guests)
        return set_flag(&l->guests_are_refused);
    if (failure->opens_alone && set->scope == SCOPE_CPU &&
        split(&l->plan.core_types[core_type], setup->plan, &set->groups[failure->group]))
        return true;
    bool has_changed = false;
    for (size_t i = 0; i < setup->plan->n_signals; i++)
        if (uses_event(&set->formulas[i], failure)) {
            has_changed |= !l->plan.refused[core_type][i];
            l->plan.refused[core_type][i] = -error;
        }
    return has_changed;
}

/* Undoes every split, and tries busy events again: what held the counters may have gone. */
static bool join(struct plan_limits *limits) {
    bool has_changed = false;
    for (size_t t = 0; t < PLAN_MAX_CORE_TYPES; t++) {
        has_changed |= limits->core_types[t].max_group_events || limits->core_types[t].split_base;
        limits->core_types[t] = (struct plan_core_limits){0};
        for (size_t i = 0; i < PLAN_MAX_SIGNALS; i++)
            if (limits->refused[t][i] == EBUSY) {
                limits->refused[t][i] = 0;
                has_changed = true;
            }
    }
    return has_changed;
}

/* The wait grows fourfold with each try, until one finds nothing left to undo. */
static bool join_if_due(struct limits *l, uint64_t now_ns) {
    /* Where even single events starved, somebody held every counter, and has now let go. */
    if (l->single_event_starved) {
        l->single_event_starved = false;
        return join(&l->plan);
    }
    if (now_ns < l->join_ns)
        return false;
    bool has_changed = join(&l->plan);
    uint64_t longer_ns = 4 * MAX(l->join_wait_ns, FIRST_JOIN_WAIT_NS);
    l->join_wait_ns = has_changed ? MIN(longer_ns, LAST_JOIN_WAIT_NS) : 0;
    l->join_ns = 0;
    return has_changed;
}

static bool has_starved_signal(const struct cpu_counters *cpu) {
    for (size_t i = 0; i < cpu->n_signals; i++)
        if (health_fault(cpu, cpu->signals[i].in_plan) == FAULT_STARVED)
            return true;
    return false;
}

bool limits_note_starvation(struct limits *l, const struct setup *setup) {
    /* Smaller groups cost coverage on every CPU of the type, so a starved minority does without. */
    int majority[PLAN_MAX_CORE_TYPES] = {0};
    COUNTING_CPU_FOREACH (cpu, setup)
        majority[cpu->core_type] += has_starved_signal(cpu) ? 1 : -1;

    bool has_split = false, is_starved = false;
    COUNTING_CPU_FOREACH (cpu, setup) {
        if (majority[cpu->core_type] <= 0)
            continue;
        is_starved = true;
        for (size_t g = 0; g < cpu->set->n_groups; g++) {
            const struct plan_group *group = &cpu->set->groups[g];
            if (!health_group_is_starved(cpu, g))
                continue;
            has_split |= split(&l->plan.core_types[cpu->core_type], setup->plan, group);
            l->single_event_starved |= group->n_events == 1;
        }
    }
    uint64_t now_ns = kernel_now(setup->kernel);
    if (!is_starved && l->join_ns)
        return join_if_due(l, now_ns);
    l->join_ns = now_ns + MAX(l->join_wait_ns, FIRST_JOIN_WAIT_NS);
    return has_split;
}
