#include "collector/snapshot/snapshot.h"

#include <math.h>
#include <string.h>

struct writer {
    const struct snapshot *s;
    struct metrics *m;
    struct level_signal signals[64];
    size_t indexes[64], n;
};

static void begin(struct writer *w, enum level level) {
    const struct snapshot *s = w->s;
    w->n = 0;
    for (size_t i = 0; i < s->n_signals && w->n < 64; i++) {
        if (s->signals[i].scope != level_definitions[level].scope)
            continue;
        bool leads = false;
        for (size_t t = 0; t < s->n_core_types; t++)
            leads |= s->core_types[t].formulas[i].leads_group;
        w->indexes[w->n] = i;
        w->signals[w->n++] = (struct level_signal){s->signals[i].name, s->signals[i].help, leads};
    }
    level_begin(w->m, level, w->signals, w->n);
}

static void set_row(struct writer *w, size_t type, double seconds,
                    const struct snapshot_value *values) {
    struct count counts[64];
    for (size_t k = 0; k < w->n; k++) {
        size_t i = w->indexes[k];
        bool leads = w->s->core_types[type].formulas[i].leads_group;
        counts[k] = (struct count){values[i].total, leads ? values[i].counted_seconds : NAN};
    }
    level_set_row(w->m, w->signals, w->n, seconds, counts);
}

static const char *if_set(const char *text) {
    return *text ? text : NULL;
}

#define CPU(c)                                                                                     \
    {"cpu", LABEL_NUMBER((c)->cpu)}, {                                                             \
        "microarch", s->core_types[(c)->core_type].microarch                                       \
    }
#define CGROUP(l)                                                                                  \
    {"cgroup", (l).cgroup}, {"workload", (l).workload}, {"namespace", if_set((l).namespace)},      \
        {"pod", if_set((l).pod)}, {                                                                \
        "container", if_set((l).container)                                                         \
    }

void snapshot_emit(const struct snapshot *s, struct metrics *m) {
    struct writer w = {s, m};
    const struct snapshot_cpu *c;
    begin(&w, LEVEL_CPU);
    for (c = s->cpus; c < s->cpus + s->n_cpus; c++) {
        metrics_add_row(m, LABELS(CPU(c)));
        set_row(&w, c->core_type, c->enabled_seconds, c->values);
    }
    metrics_begin_family(
        m, &(struct metric_family){"memstall_cpu_attribution_seconds_total", METRIC_COUNTER,
                                   "Time that this CPU spent charging counts to cgroups."});
    for (c = s->cpus; c < s->cpus + s->n_cpus; c++)
        metrics_add_series(m, LABELS(CPU(c)), c->attribution_seconds);
    metrics_begin_family(
        m, &(struct metric_family){"memstall_cpu_info", METRIC_INFO, "Where each CPU is."});
    for (c = s->cpus; c < s->cpus + s->n_cpus; c++)
        metrics_add_series(m,
                           LABELS(CPU(c), {"core", LABEL_NUMBER(c->core)},
                                  {"socket", LABEL_NUMBER(c->socket)},
                                  {"numa_node", LABEL_NUMBER(c->numa_node)}),
                           1);
    const struct snapshot_cgroup *g;
    begin(&w, LEVEL_CGROUP);
    for (g = s->cgroups; g < s->cgroups + s->n_cgroups; g++) {
        metrics_add_row(
            m, LABELS(CGROUP(g->labels), {"microarch", s->core_types[g->core_type].microarch}));
        set_row(&w, g->core_type, g->cpu_seconds, g->values);
    }
    metrics_begin_family(
        m, &(struct metric_family){"memstall_cgroup_info", METRIC_INFO, "What each cgroup is."});
    for (g = s->cgroups; g < s->cgroups + s->n_cgroups; g++)
        if (g == s->cgroups || strcmp(g->labels.cgroup, g[-1].labels.cgroup) != 0)
            metrics_add_series(m,
                               LABELS(CGROUP(g->labels), {"unit", if_set(g->labels.unit)},
                                      {"container_id", if_set(g->labels.container_id)},
                                      {"uid", if_set(g->labels.uid)}),
                               1);
    metrics_begin_family(
        m, &(struct metric_family){"memstall_cgroup_mode", METRIC_GAUGE,
                                   "1 for the way in which counts are charged to cgroups."});
    metrics_add_series(m, LABELS({"mode", s->cgroup_mode}), 1);
    for (enum level level = LEVEL_SOCKET; level <= LEVEL_CACHE; level++) {
        begin(&w, level);
        for (const struct snapshot_unit *u = s->uncore; u < s->uncore + s->n_uncore; u++) {
            if (u->scope != level_definitions[level].scope)
                continue;
            metrics_add_row(m,
                            LABELS({"socket", LABEL_NUMBER(u->socket)},
                                   {"cache", LABEL_NUMBER(level == LEVEL_CACHE ? u->cache : -1)}));
            set_row(&w, 0, u->enabled_seconds, u->values);
        }
    }
    struct signal_report reports[512];
    size_t n = 0;
    for (size_t t = 0; t < s->n_core_types; t++)
        for (size_t i = 0; i < s->n_signals && n < 512; i++) {
            const struct snapshot_source *f = &s->core_types[t].formulas[i];
            reports[n++] = (struct signal_report){s->signals[i].name,
                                                  s->core_types[t].microarch,
                                                  f->status,
                                                  f->fidelity,
                                                  f->event,
                                                  f->group,
                                                  s->signals[i].help,
                                                  f->reason,
                                                  f->note,
                                                  f->caveat ?: "",
                                                  s->signals[i].scope,
                                                  f->awaits_work};
        }
    signal_reports_add(m, reports, n);
    const struct snapshot_health *h = &s->health;
    metrics_add_value(m, "memstall_samples_total", METRIC_COUNTER, h->samples, "Samples taken.");
    metrics_add_value(m, "memstall_samples_missed_total", METRIC_COUNTER, h->samples_missed,
                      "Samples skipped because the sampler ran late.");
    metrics_add_value(m, "memstall_sample_interval_seconds", METRIC_GAUGE, h->interval_seconds,
                      "Time between samples, as configured.");
    metrics_add_value(m, "memstall_last_sample_timestamp_seconds", METRIC_GAUGE,
                      h->timestamp_seconds, "Unix time of the sample being served.");
    metrics_add_value(m, "memstall_sampling_seconds_total", METRIC_COUNTER, h->sampling_seconds,
                      "Time spent sampling and rotating groups.");
    metrics_add_value(m, "memstall_attribution_seconds_total", METRIC_COUNTER,
                      h->attribution_seconds,
                      "Time that all CPUs spent charging counts to cgroups.");
    metrics_add_value(m, "memstall_attribution_overflow_seconds_total", METRIC_COUNTER,
                      h->overflow_seconds,
                      "CPU time whose cgroup could not be recorded because the BPF map was full.");
    metrics_add_value(m, "memstall_cgroups_folded", METRIC_GAUGE, h->cgroups_folded,
                      "Live cgroups whose work is counted in an ancestor.");
    metrics_add_value(m, "memstall_cgroups_hidden", METRIC_GAUGE, h->cgroups_hidden,
                      "Cgroups that have run and qualify for a series, but found no room for one.");
    metrics_add_value(m, "memstall_cgroups_hidden_cpu_seconds_total", METRIC_COUNTER,
                      h->hidden_seconds,
                      "CPU time of the cgroups that found no room for a series.");
    metrics_add_value(m, "memstall_cgroup_view_partial", METRIC_GAUGE, h->cgroup_view_is_partial,
                      "1 if only a part of the host's cgroup tree is visible.");
}

void snapshot_emit_process(const struct snapshot *s, struct metrics *m) {
    const struct snapshot_process *p = &s->process;
    metrics_add_value(m, "memstall_config_last_reload_successful", METRIC_GAUGE,
                      p->last_reload_successful,
                      "0 if the last reload failed and the earlier configuration is still in use.");
    metrics_add_value(m, "memstall_log_lines_dropped_total", METRIC_COUNTER, p->log_lines_dropped,
                      "Log lines that standard error did not take.");
    metrics_add_value(m, "process_cpu_seconds_total", METRIC_COUNTER, p->cpu_seconds,
                      "CPU time of the sampler and the server.");
    metrics_add_value(m, "process_resident_memory_bytes", METRIC_GAUGE, p->resident_bytes,
                      "Resident memory of the sampler and the server.");
    metrics_add_value(m, "process_virtual_memory_bytes", METRIC_GAUGE, p->virtual_bytes,
                      "Virtual memory of the sampler and the server.");
    metrics_add_value(m, "process_open_fds", METRIC_GAUGE, p->open_fds,
                      "Open descriptors of the sampler and the server.");
    metrics_add_value(m, "process_max_fds", METRIC_GAUGE, p->max_fds,
                      "Limit on a process's open descriptors.");
    metrics_add_value(m, "process_start_time_seconds", METRIC_GAUGE, p->start_time_seconds,
                      "Unix time at which the daemon started.");
    metrics_begin_family(
        m, &(struct metric_family){"memstall_build_info", METRIC_INFO, "The daemon's version."});
    metrics_add_series(m, LABELS({"version", MEMSTALL_VERSION}), 1);
}
