#include "exporters/prometheus/scrape.h"

#include <errno.h>

#include "exporters/prometheus/exposition.h"

struct renderer {
    const struct snapshot *snapshot;
    struct exposition out;
    struct buffer labels;     /* of the series being written */
    struct buffer row_labels; /* of every row of the level being written, built once */
};

/* A CPU, cgroup, socket or cache. */
struct row {
    size_t labels_start, labels_size;
    const struct snapshot_source *formulas;
    const struct snapshot_value *values;
    double seconds;
};

/* The families that are alike for every kind of row. */
struct level {
    const char *prefix;
    enum signal_scope scope;
    const char *seconds_name, *seconds_help;
    /* Fills `row` and appends its labels; false if the snapshot's row `i` is another level's. */
    bool (*describe)(const struct snapshot *s, size_t i, struct row *row, struct buffer *labels);
};

static void add_if_set(struct buffer *labels, const char *name, const char *value) {
    if (*value)
        label_add(labels, name, value);
}

static void add_if_known(struct buffer *labels, const char *name, int number) {
    if (number >= 0)
        label_add_int(labels, name, number);
}

static bool describe_cpu(const struct snapshot *s, size_t i, struct row *row,
                         struct buffer *labels) {
    const struct snapshot_cpu *cpu = &s->cpus[i];
    const struct snapshot_core_type *type = &s->core_types[cpu->core_type];
    *row = (struct row){.formulas = type->formulas, .values = cpu->values, cpu->enabled_seconds};
    label_add_int(labels, "cpu", cpu->cpu);
    label_add(labels, "microarch", type->microarch);
    return true;
}

static void add_cgroup_labels(struct buffer *labels, const struct cgroup_labels *names) {
    label_add(labels, "cgroup", names->cgroup);
    label_add(labels, "workload", names->workload);
    add_if_set(labels, "namespace", names->namespace);
    add_if_set(labels, "pod", names->pod);
    add_if_set(labels, "container", names->container);
}

static bool describe_cgroup(const struct snapshot *s, size_t i, struct row *row,
                            struct buffer *labels) {
    const struct snapshot_cgroup *cgroup = &s->cgroups[i];
    const struct snapshot_core_type *type = &s->core_types[cgroup->core_type];
    *row = (struct row){.formulas = type->formulas, .values = cgroup->values, cgroup->cpu_seconds};
    add_cgroup_labels(labels, &cgroup->labels);
    label_add(labels, "microarch", type->microarch);
    return true;
}

static bool describe_unit(const struct snapshot *s, const struct snapshot_unit *unit,
                          struct row *row, struct buffer *labels) {
    const struct snapshot_source *formulas = s->core_types[0].formulas;
    *row = (struct row){.formulas = formulas, .values = unit->values, unit->enabled_seconds};
    add_if_known(labels, "socket", unit->socket);
    if (unit->scope == SCOPE_CACHE)
        label_add_int(labels, "cache", unit->cache);
    return true;
}

static bool describe_socket(const struct snapshot *s, size_t i, struct row *row,
                            struct buffer *labels) {
    return s->uncore[i].scope == SCOPE_SOCKET && describe_unit(s, &s->uncore[i], row, labels);
}

static bool describe_cache(const struct snapshot *s, size_t i, struct row *row,
                           struct buffer *labels) {
    return s->uncore[i].scope == SCOPE_CACHE && describe_unit(s, &s->uncore[i], row, labels);
}

#define ENABLED "enabled_seconds", "Time covered by samples."

static const struct level cpus = {"memstall_cpu_", SCOPE_CPU, ENABLED, describe_cpu};
static const struct level sockets = {"memstall_socket_", SCOPE_SOCKET, ENABLED, describe_socket};
static const struct level caches = {"memstall_cache_", SCOPE_CACHE, ENABLED, describe_cache};
static const struct level cgroups = {"memstall_cgroup_", SCOPE_CPU, "cpu_seconds",
                                     "Time on a CPU, never idle time.", describe_cgroup};

/* Writes a series with the labels gathered so far, and forgets them. */
static void emit(struct renderer *r, double value) {
    exposition_series(&r->out, r->labels.data, TAKE(r->labels.size, 0), value);
}

static void emit_row(struct renderer *r, const struct row *row, double value) {
    exposition_series(&r->out, r->row_labels.data + row->labels_start, row->labels_size, value);
}

static void emit_counted(struct renderer *r, const struct level *level, const struct row *row) {
    for (size_t i = 0; i < r->snapshot->n_signals; i++) {
        if (!row->formulas[i].leads_group || r->snapshot->signals[i].scope != level->scope)
            continue;
        buffer_append(&r->labels, r->row_labels.data + row->labels_start, row->labels_size);
        label_add(&r->labels, "group", row->formulas[i].group);
        emit(r, row->values[i].counted_seconds);
    }
}

static void emit_rows(struct renderer *r, const struct level *level, const struct row *rows,
                      size_t n) {
    for (size_t k = 0; k < r->snapshot->n_signals; k++) {
        const struct snapshot_signal *signal = &r->snapshot->signals[k];
        if (signal->scope != level->scope)
            continue;
        exposition_family(&r->out, level->prefix, signal->name, METRIC_COUNTER, signal->help);
        for (size_t i = 0; i < n; i++)
            emit_row(r, &rows[i], rows[i].values[k].total);
    }
    exposition_family(&r->out, level->prefix, level->seconds_name, METRIC_COUNTER,
                      level->seconds_help);
    for (size_t i = 0; i < n; i++)
        emit_row(r, &rows[i], rows[i].seconds);
    exposition_family(&r->out, level->prefix, "counted_seconds", METRIC_COUNTER,
                      "Time in which the group of signals really counted.");
    for (size_t i = 0; i < n; i++)
        emit_counted(r, level, &rows[i]);
}

static void emit_level(struct renderer *r, const struct level *level, size_t candidates) {
    _cleanup_free_ struct row *rows = calloc(candidates + 1, sizeof(*rows));
    size_t n = 0;
    r->row_labels.size = 0;
    for (size_t i = 0; rows && i < candidates; i++) {
        size_t start = r->row_labels.size;
        if (!level->describe(r->snapshot, i, &rows[n], &r->row_labels))
            continue;
        rows[n].labels_start = start;
        rows[n++].labels_size = r->row_labels.size - start;
    }
    if (rows && !r->row_labels.failed)
        emit_rows(r, level, rows, n);
    else
        r->out.text.failed = true;
}

static void emit_cpu_details(struct renderer *r) {
    const struct snapshot *s = r->snapshot;
    struct row unused;
    exposition_family(&r->out, cpus.prefix, "attribution_seconds", METRIC_COUNTER,
                      "Time that this CPU spent charging counts to cgroups.");
    for (size_t i = 0; i < s->n_cpus; i++) {
        describe_cpu(s, i, &unused, &r->labels);
        emit(r, s->cpus[i].attribution_seconds);
    }
    exposition_family(&r->out, "memstall_", "cpu", METRIC_INFO, "Where each CPU is.");
    for (size_t i = 0; i < s->n_cpus; i++) {
        describe_cpu(s, i, &unused, &r->labels);
        add_if_known(&r->labels, "core", s->cpus[i].core);
        add_if_known(&r->labels, "socket", s->cpus[i].socket);
        add_if_known(&r->labels, "numa_node", s->cpus[i].numa_node);
        emit(r, 1);
    }
}

static void emit_cgroup_details(struct renderer *r) {
    const struct snapshot *s = r->snapshot;
    exposition_family(&r->out, "memstall_", "cgroup", METRIC_INFO, "What each cgroup is.");
    for (size_t i = 0; i < s->n_cgroups; i++) {
        const struct cgroup_labels *names = &s->cgroups[i].labels;
        if (i > 0 && strcmp(names->cgroup, s->cgroups[i - 1].labels.cgroup) == 0)
            continue;
        add_cgroup_labels(&r->labels, names);
        add_if_set(&r->labels, "unit", names->unit);
        add_if_set(&r->labels, "container_id", names->container_id);
        add_if_set(&r->labels, "uid", names->uid);
        emit(r, 1);
    }
    exposition_family(&r->out, cgroups.prefix, "mode", METRIC_GAUGE,
                      "1 for the way in which counts are charged to cgroups.");
    label_add(&r->labels, "mode", s->cgroup_mode);
    emit(r, 1);
}

static double source_info(const struct snapshot_source *source, struct buffer *labels) {
    label_add(labels, "event", source->event);
    label_add(labels, "group", source->group);
    label_add(labels, "fidelity", fidelity_name(source->fidelity));
    return 1;
}

static double source_up(const struct snapshot_source *source, struct buffer *labels) {
    (void)labels;
    return source->status == STATUS_COUNTING;
}

static double source_status(const struct snapshot_source *source, struct buffer *labels) {
    label_add(labels, "status", signal_status_name(source->status));
    return 1;
}

static void emit_sources(struct renderer *r) {
    static const struct {
        const char *name;
        enum metric_type type;
        const char *help;
        double (*describe)(const struct snapshot_source *source, struct buffer *labels);
    } families[] = {
        {"signal", METRIC_INFO, "The events behind each signal.", source_info},
        {"signal_up", METRIC_GAUGE, "1 if the signal is being counted, else 0.", source_up},
        {"signal_status", METRIC_GAUGE, "1 for the signal's current status.", source_status},
    };
    const struct snapshot *s = r->snapshot;
    for (size_t f = 0; f < ARRAY_SIZE(families); f++) {
        exposition_family(&r->out, "memstall_", families[f].name, families[f].type,
                          families[f].help);
        for (size_t t = 0; t < s->n_core_types; t++)
            for (size_t i = 0; i < s->n_signals; i++) {
                label_add(&r->labels, "signal", s->signals[i].name);
                label_add(&r->labels, "microarch", s->core_types[t].microarch);
                emit(r, families[f].describe(&s->core_types[t].formulas[i], &r->labels));
            }
    }
}

static void emit_health(struct renderer *r) {
    const struct snapshot_health *h = &r->snapshot->health;
    const struct snapshot_process *p = &r->snapshot->process;
    const struct {
        const char *name;
        enum metric_type type;
        double value;
        const char *help;
    } families[] = {
        {"memstall_samples", METRIC_COUNTER, h->samples, "Samples taken."},
        {"memstall_samples_missed", METRIC_COUNTER, h->samples_missed,
         "Samples skipped because the sampler ran late."},
        {"memstall_sample_interval_seconds", METRIC_GAUGE, h->interval_seconds,
         "Time between samples, as configured."},
        {"memstall_last_sample_timestamp_seconds", METRIC_GAUGE, h->timestamp_seconds,
         "Unix time of the sample being served."},
        {"memstall_sampling_seconds", METRIC_COUNTER, h->sampling_seconds,
         "Time spent sampling and rotating groups."},
        {"memstall_attribution_seconds", METRIC_COUNTER, h->attribution_seconds,
         "Time that all CPUs spent charging counts to cgroups."},
        {"memstall_attribution_overflow_seconds", METRIC_COUNTER, h->overflow_seconds,
         "CPU time whose cgroup could not be recorded because the BPF map was full."},
        {"memstall_cgroups_folded", METRIC_GAUGE, h->cgroups_folded,
         "Live cgroups whose work is counted in an ancestor."},
        {"memstall_cgroups_hidden", METRIC_GAUGE, h->cgroups_hidden,
         "Cgroups that have run and qualify for a series, but found no room for one."},
        {"memstall_cgroups_hidden_cpu_seconds", METRIC_COUNTER, h->hidden_seconds,
         "CPU time of the cgroups that found no room for a series."},
        {"memstall_cgroup_view_partial", METRIC_GAUGE, h->cgroup_view_is_partial,
         "1 if only a part of the host's cgroup tree is visible."},
        {"memstall_config_last_reload_successful", METRIC_GAUGE, p->last_reload_successful,
         "0 if the last reload failed and the earlier configuration is still in use."},
        {"memstall_log_lines_dropped", METRIC_COUNTER, p->log_lines_dropped,
         "Log lines that standard error did not take."},
        {"process_cpu_seconds", METRIC_COUNTER, p->cpu_seconds,
         "CPU time of the sampler and the server."},
        {"process_resident_memory_bytes", METRIC_GAUGE, p->resident_bytes,
         "Resident memory of the sampler and the server."},
        {"process_virtual_memory_bytes", METRIC_GAUGE, p->virtual_bytes,
         "Virtual memory of the sampler and the server."},
        {"process_open_fds", METRIC_GAUGE, p->open_fds,
         "Open descriptors of the sampler and the server."},
        {"process_max_fds", METRIC_GAUGE, p->max_fds, "Limit on a process's open descriptors."},
        {"process_start_time_seconds", METRIC_GAUGE, p->start_time_seconds,
         "Unix time at which the daemon started."},
    };
    for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
        exposition_family(&r->out, "", families[i].name, families[i].type, families[i].help);
        emit(r, families[i].value);
    }
    exposition_family(&r->out, "memstall_", "build", METRIC_INFO, "The daemon's version.");
    label_add(&r->labels, "version", MEMSTALL_VERSION);
    emit(r, 1);
}

static void renderer_done(struct renderer *r) {
    gzip_free(r->out.gzip);
    exposition_done(&r->out);
    buffer_done(&r->labels);
    buffer_done(&r->row_labels);
}

int metrics_render(const struct snapshot *snapshot, enum format format, bool compress,
                   struct buffer *out) {
    _cleanup_(renderer_done) struct renderer r = {.snapshot = snapshot, .out.format = format};
    if (!compress)
        r.out.text = TAKE(*out, (struct buffer){0});
    else if (gzip_new(out, &r.out.gzip) < 0)
        return -ENOMEM;

    emit_level(&r, &cpus, snapshot->n_cpus);
    emit_cpu_details(&r);
    emit_level(&r, &cgroups, snapshot->n_cgroups);
    emit_cgroup_details(&r);
    emit_level(&r, &sockets, snapshot->n_uncore);
    emit_level(&r, &caches, snapshot->n_uncore);
    emit_sources(&r);
    emit_health(&r);

    if (exposition_finish(&r.out) < 0 || r.labels.failed)
        return -ENOMEM;
    if (!compress)
        *out = TAKE(r.out.text, (struct buffer){0});
    return out->failed ? -ENOMEM : 0;
}
