#include "collector/perf/status.h"

#include <errno.h>
#include <string.h>

#include "collector/perf/health.h"
#include "collector/perf/units.h"

/* The worst that any station has found. *lead is set if a socket or cache counts the signal. */
static enum signal_fault worst_fault(const struct sampler *s, size_t core_type, size_t signal,
                                     size_t *lead) {
    enum signal_fault worst = FAULT_NONE;
    if (s->plan->core_types[core_type].formulas[signal].group >= 0)
        STATION_FOREACH (station, s)
            if (station->core_type == core_type)
                worst = MAX(worst, health_fault(station, signal));
    for (size_t i = 0; i < s->n_uncore; i++) {
        if (s->uncore[i].scope != s->plan->signals[signal].scope)
            continue;
        struct unit_sum sum = unit_sum(s, &s->uncore[i], signal);
        *lead = sum.n_instances ? sum.lead : *lead;
        worst = MAX(worst, sum.fault);
    }
    return worst;
}

struct snapshot_source status_of(const struct sampler *s, size_t core_type, size_t signal) {
    const struct group_set *set = &s->plan->core_types[core_type];
    const struct formula *planned = &set->formulas[signal];
    size_t lead = planned->group >= 0 ? set->groups[planned->group].lead : SIZE_MAX;
    enum signal_fault fault = worst_fault(s, core_type, signal, &lead);
    return (struct snapshot_source){
        .status = fault == FAULT_NONE ? planned->status : fault_descriptions[fault].status,
        .reason = fault == FAULT_NONE ? planned->reason : fault_descriptions[fault].reason,
        .fidelity = planned->fidelity,
        .event = planned->event,
        .note = planned->note,
        .group = lead == SIZE_MAX ? "" : s->plan->signals[lead].name,
        .leads_group = lead == signal,
        .caveat = planned->caveat,
        .awaits_work = s->plan->signals[signal].id >= 0 &&
                       s->shared_faults[core_type][signal] == FAULT_NOT_YET_COUNTED,
    };
}

static void report_type(struct sampler *s, size_t type) {
    struct snapshot_source formulas[PLAN_MAX_SIGNALS];
    uint8_t *reported = s->reported[type];
    for (size_t i = 0; i < s->plan->n_signals; i++) {
        formulas[i] = status_of(s, type, i);
        /* In a virtual machine every signal starts so, which is no news. */
        if (formulas[i].reason == fault_descriptions[FAULT_NOT_YET_COUNTED].reason)
            formulas[i].status = reported[i];
    }

    for (size_t first = 0; first < s->plan->n_signals; first++) {
        const struct snapshot_source *formula = &formulas[first];
        if (formula->status == reported[first])
            continue;
        _cleanup_(buffer_done) struct buffer names = {0};
        for (size_t i = first; i < s->plan->n_signals; i++)
            if (formulas[i].status != reported[i] && formulas[i].status == formula->status &&
                strcmp(formulas[i].reason, formula->reason) == 0) {
                reported[i] = (uint8_t)formula->status;
                buffer_printf(&names, "%s%s", i == first ? "" : ", ", s->plan->signals[i].name);
            }
        const char *microarch = s->plan->core_types[type].microarch;
        const char *list = names.failed ? "some signals" : names.data;
        bool is_expected = formula->status == STATUS_UNSUPPORTED ||
                           formula->status == STATUS_PAUSED ||
                           formula->status == STATUS_UNCONFIRMED;
        if (formula->status == STATUS_COUNTING)
            log_info("%s: counting %s again", microarch, list);
        else
            log_at(is_expected ? LOG_INFO : LOG_WARNING, "%s: not counting %s (%s): %s", microarch,
                   list, signal_status_name(formula->status), formula->reason);
    }
}

void status_report(struct sampler *s) {
    for (size_t type = 0; type < s->plan->n_core_types; type++) {
        const struct group_set *set = &s->plan->core_types[type];
        if (set->has_generic_driver && !TAKE(s->has_warned_of_driver, true))
            log_warning("%s: " PLAN_GENERIC_DRIVER_WARNING, set->microarch);
        report_type(s, type);
    }
}

int status_check_permitted(const struct sampler *s, struct problem *problem) {
    int denial = 0;
    bool has_cpus = false;
    for (size_t t = 0; t < s->plan->n_core_types; t++) {
        const struct group_set *set = &s->plan->core_types[t];
        has_cpus |= cpuset_count(&set->cpus) > 0;
        for (size_t i = 0; i < s->plan->n_signals; i++) {
            int error = s->limits.refused[t][i];
            if (set->formulas[i].status == STATUS_COUNTING && cpuset_count(&set->cpus) > 0)
                return 0;
            if (error == EACCES || error == EPERM || error == ENOSYS)
                denial = -error;
        }
    }
    if (!has_cpus)
        return problem_set(problem, -EINVAL,
                           "cpus.exclude leaves no online CPU to count on%s; shorten that list",
                           cpuset_count(&s->host->nohz_full) && !s->config->include_nohz_full
                               ? " but nohz_full ones"
                               : "");
    return denial ? host_explain_denial(s->kernel, denial, problem) : 0;
}
