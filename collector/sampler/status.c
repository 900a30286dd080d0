#include "collector/sampler/status.h"

#include <errno.h>
#include <string.h>

#include "collector/sampler/health.h"
#include "collector/sampler/units.h"

static const char *reason_for(enum signal_status status) {
    if (status == STATUS_STARVED)
        return "another program, or the hypervisor, holds the counters on at least one CPU; "
               "counting resumes by itself when one is free";
    return "the PMU counts next to nothing on a busy CPU, as broken virtual PMUs do; check the "
           "hypervisor's PMU support";
}

struct snapshot_source status_of(const struct sampler *s, size_t core_type, size_t signal) {
    const struct plan_site *site = &s->plan->core_types[core_type];
    const struct plan_source *planned = &site->sources[signal];
    enum signal_status found = STATUS_COUNTING;
    size_t lead = SIZE_MAX;

    if (planned->group >= 0) {
        lead = site->groups[planned->group].lead;
        STATION_FOREACH (station, s)
            if (station->core_type == core_type && found == STATUS_COUNTING)
                found = health_of_signal(station, signal);
    }
    for (size_t i = 0; i < s->n_units; i++) {
        if (s->units[i].scope != s->plan->signals[signal].scope)
            continue;
        struct unit_sum sum = unit_sum(s, &s->units[i], signal);
        lead = sum.n_instances ? sum.lead : lead;
        found = MAX(found, sum.status);
    }
    return (struct snapshot_source){
        .status = found == STATUS_COUNTING ? planned->status : found,
        .reason = found == STATUS_COUNTING ? planned->reason : reason_for(found),
        .fidelity = planned->fidelity,
        .event = planned->event,
        .note = planned->note,
        .group = lead == SIZE_MAX ? "" : s->plan->signals[lead].name,
        .leads_group = lead == signal,
    };
}

static void report_type(struct sampler *s, size_t type) {
    struct snapshot_source sources[PLAN_MAX_SIGNALS];
    uint8_t *reported = s->reported[type];
    for (size_t i = 0; i < s->plan->n_signals; i++)
        sources[i] = status_of(s, type, i);

    for (size_t first = 0; first < s->plan->n_signals; first++) {
        const struct snapshot_source *source = &sources[first];
        if (source->status == reported[first])
            continue;
        _cleanup_(buffer_done) struct buffer names = {0};
        for (size_t i = first; i < s->plan->n_signals; i++)
            if (sources[i].status != reported[i] && sources[i].status == source->status &&
                strcmp(sources[i].reason, source->reason) == 0) {
                reported[i] = (uint8_t)source->status;
                buffer_printf(&names, "%s%s", i == first ? "" : ", ", s->plan->signals[i].name);
            }
        const char *microarch = s->plan->core_types[type].microarch;
        const char *list = names.failed ? "some signals" : names.data;
        bool is_expected = source->status == STATUS_UNSUPPORTED || source->status == STATUS_PAUSED;
        if (source->status == STATUS_COUNTING)
            log_info("%s: counting %s again", microarch, list);
        else
            log_at(is_expected ? LOG_INFO : LOG_WARNING, "%s: not counting %s (%s): %s", microarch,
                   list, signal_status_name(source->status), source->reason);
    }
}

void status_report(struct sampler *s) {
    for (size_t type = 0; type < s->plan->n_core_types; type++)
        report_type(s, type);
}

int status_check_permitted(const struct sampler *s, struct problem *problem) {
    int denial = 0;
    bool has_cpus = false;
    for (size_t t = 0; t < s->plan->n_core_types; t++) {
        const struct plan_site *site = &s->plan->core_types[t];
        has_cpus |= cpuset_count(&site->cpus) > 0;
        for (size_t i = 0; i < s->plan->n_signals; i++) {
            int error = s->limits.refused[t][i];
            if (site->sources[i].status == STATUS_COUNTING && cpuset_count(&site->cpus) > 0)
                return 0;
            if (error == EACCES || error == EPERM || error == ENOSYS)
                denial = -error;
        }
    }
    if (!has_cpus)
        return problem_set(problem, -EINVAL,
                           "cpus.exclude leaves no online CPU to count on; shorten that list");
    return denial ? host_explain_denial(s->kernel, denial, problem) : 0;
}
