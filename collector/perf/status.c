#include "collector/perf/status.h"

#include "base/buffer.h"
#include "base/log.h"

/* Sets *lead, the signal that leads its group, if a socket or cache counts the signal. */
static enum signal_fault worst_fault(const struct setup *setup, const struct uncore *uncore,
                                     size_t core_type, size_t signal, size_t *lead) {
    enum signal_fault worst = FAULT_NONE;
    if (setup->plan->core_types[core_type].formulas[signal].group >= 0)
        COUNTING_CPU_FOREACH (cpu, setup)
            if (cpu->core_type == core_type)
                worst = MAX(worst, health_fault(cpu, signal));
    const struct uncore_domain *domains;
    for (size_t i = 0; i < uncore_domains(uncore, &domains); i++) {
        if (domains[i].scope != setup->plan->signals[signal].scope)
            continue;
        struct uncore_sum sum = uncore_sum(uncore, &domains[i], signal);
        *lead = sum.n_pmus ? sum.lead : *lead;
        worst = MAX(worst, sum.fault);
    }
    return worst;
}

struct signal_report status_of(const struct setup *setup, const struct uncore *uncore,
                               size_t core_type, size_t signal) {
    const struct plan_signal *signals = setup->plan->signals;
    const struct group_set *set = &setup->plan->core_types[core_type];
    const struct formula *planned = &set->formulas[signal];
    size_t lead = planned->group >= 0 ? set->groups[planned->group].lead : PLAN_NO_SIGNAL;
    enum signal_fault fault = worst_fault(setup, uncore, core_type, signal, &lead);
    return (struct signal_report){
        .signal = signals[signal].name,
        .microarch = set->microarch,
        .status = fault == FAULT_NONE ? planned->status : fault_descriptions[fault].status,
        .fidelity = planned->fidelity,
        .event = planned->event,
        .group = lead == PLAN_NO_SIGNAL ? "" : signals[lead].name,
        .help = signals[signal].help,
        .reason = fault == FAULT_NONE ? planned->reason : fault_descriptions[fault].reason,
        .note = planned->note,
        .caveat = planned->caveat,
        .scope = signals[signal].scope,
        .awaits_work = fault == FAULT_NOT_YET_COUNTED && signals[signal].id >= 0,
    };
}

static void log_line(const struct signal_report *report, const struct buffer *names) {
    const char *list = names->failed ? "some signals" : names->data;
    bool is_expected = report->status == STATUS_UNSUPPORTED || report->status == STATUS_PAUSED ||
                       report->status == STATUS_UNCONFIRMED;
    if (report->status == STATUS_COUNTING)
        log_info("%s: counting %s again", report->microarch, list);
    else
        log_at(is_expected ? LOG_INFO : LOG_WARNING, "%s: not counting %s (%s): %s",
               report->microarch, list, signal_status_name(report->status), report->reason);
}

static void log_changes(enum signal_status *logged, const struct signal_report *reports, size_t n) {
    for (size_t first = 0; first < n; first++) {
        const struct signal_report *report = &reports[first];
        if (report->status == logged[first])
            continue;
        _cleanup_(buffer_done) struct buffer names = {0};
        for (size_t i = first; i < n; i++)
            if (reports[i].status != logged[i] && reports[i].status == report->status &&
                strcmp(reports[i].reason, report->reason) == 0) {
                logged[i] = report->status;
                buffer_printf(&names, "%s%s", i == first ? "" : ", ", reports[i].signal);
            }
        log_line(report, &names);
    }
}

void status_log_changes(struct status_log *log, const struct setup *setup,
                        const struct uncore *uncore) {
    const struct plan *plan = setup->plan;
    for (size_t t = 0; t < plan->n_core_types; t++) {
        if (plan->core_types[t].has_generic_driver && !log->has_warned_of_driver) {
            log_warning("%s: " PLAN_GENERIC_DRIVER_WARNING, plan->core_types[t].microarch);
            log->has_warned_of_driver = true;
        }
        struct signal_report reports[PLAN_MAX_SIGNALS];
        for (size_t i = 0; i < plan->n_signals; i++) {
            reports[i] = status_of(setup, uncore, t, i);
            /* In a virtual machine every signal starts so, which is no news. */
            if (reports[i].reason == fault_descriptions[FAULT_NOT_YET_COUNTED].reason)
                reports[i].status = log->logged[t][i];
        }
        log_changes(log->logged[t], reports, plan->n_signals);
    }
}

void status_log_forget_signals(struct status_log *log) {
    memset(log->logged, 0, sizeof(log->logged));
}
