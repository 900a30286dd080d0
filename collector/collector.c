#include "collector/collector.h"

#include "collector/source.h"

#define FIRST_SAMPLE_NS NS_PER_S

struct collector {
    struct kernel *kernel;
    const struct config *config;
    struct cgroup_view *cgroups;
    uint64_t next_sample_ns;
    uint64_t samples, samples_missed;
    double sample_timestamp_seconds, busy_seconds;
    void *sources[]; /* what each of source_list has created */
};

static void restart_schedule(struct collector *c) {
    c->next_sample_ns = kernel_now(c->kernel) + MIN(c->config->interval_ns, FIRST_SAMPLE_NS);
}

static int configure_sources(struct collector *c, const struct config *config,
                             struct problem *problem) {
    int r = 0;
    for (size_t i = 0; r >= 0 && i < n_sources; i++)
        r = source_list[i]->configure(c->sources[i], config, problem);
    if (r < 0)
        return r;
    c->config = config;
    cgroup_view_configure(c->cgroups, &config->cgroups);
    return 0;
}

static void start_sources(struct collector *c) {
    for (size_t i = 0; i < n_sources; i++)
        if (source_list[i]->start)
            source_list[i]->start(c->sources[i]);
}

static struct collector *create(struct kernel *kernel) {
    _cleanup_(collector_freep) struct collector *c =
        calloc(1, sizeof(*c) + n_sources * sizeof(void *));
    if (!c || !(c->cgroups = cgroup_view_new(kernel)))
        return NULL;
    c->kernel = kernel;
    for (size_t i = 0; i < n_sources; i++)
        if (!(c->sources[i] = source_list[i]->create(kernel, c->cgroups)))
            return NULL;
    return TAKE_PTR(c);
}

int collector_new(struct kernel *kernel, const struct config *config, struct collector **ret,
                  struct problem *problem) {
    _cleanup_(collector_freep) struct collector *c = create(kernel);
    if (!c)
        return problem_set(problem, -ENOMEM, "out of memory");
    int r = configure_sources(c, config, problem);
    if (r < 0)
        return r;
    start_sources(c);
    restart_schedule(c);
    *ret = TAKE_PTR(c);
    return 0;
}

void collector_free(struct collector *c) {
    if (!c)
        return;
    for (size_t i = 0; i < n_sources && c->sources[i]; i++)
        source_list[i]->free(c->sources[i]);
    cgroup_view_free(c->cgroups);
    free(c);
}

int collector_reconfigure(struct collector *c, const struct config *config,
                          struct problem *problem) {
    uint64_t interval_ns = c->config->interval_ns;
    int r = configure_sources(c, config, problem);
    /* A source that cannot move back at once keeps trying by itself. */
    for (size_t i = 0; r < 0 && i < n_sources; i++)
        source_list[i]->configure(c->sources[i], c->config, NULL);
    if (c->config->interval_ns != interval_ns)
        restart_schedule(c);
    start_sources(c);
    return r;
}

uint64_t collector_deadline(const struct collector *c) {
    uint64_t earliest = c->next_sample_ns;
    for (size_t i = 0; i < n_sources; i++) {
        uint64_t deadline = source_list[i]->deadline(c->sources[i]);
        earliest = MIN(earliest, deadline);
    }
    return earliest;
}

static void run_sources(struct collector *c, uint64_t now_ns, bool is_sample) {
    if (is_sample) {
        c->sample_timestamp_seconds = (double)c->kernel->ops->realtime_ns(c->kernel) / NS_PER_S;
        c->samples++;
    }
    struct tick tick = {now_ns, is_sample, c->next_sample_ns, c->next_sample_ns};
    for (size_t i = 0; i < n_sources; i++) {
        source_list[i]->run(c->sources[i], &tick);
        uint64_t deadline = source_list[i]->deadline(c->sources[i]);
        tick.yield_ns = MIN(tick.yield_ns, deadline);
    }
    c->busy_seconds += (double)(kernel_now(c->kernel) - now_ns) / NS_PER_S;
}

bool collector_run(struct collector *c) {
    uint64_t now_ns = kernel_now(c->kernel), interval_ns = c->config->interval_ns;
    bool is_sample = now_ns >= c->next_sample_ns;
    if (is_sample) {
        /* Samples stay on one grid, however late this call is. */
        uint64_t missed = (now_ns - c->next_sample_ns) / interval_ns;
        c->samples_missed += missed;
        c->next_sample_ns += (missed + 1) * interval_ns;
    }
    run_sources(c, now_ns, is_sample);
    return is_sample;
}

void collector_sample(struct collector *c) {
    run_sources(c, kernel_now(c->kernel), true);
}

void collector_pause(struct collector *c, bool paused) {
    for (size_t i = 0; i < n_sources; i++)
        if (source_list[i]->pause)
            source_list[i]->pause(c->sources[i], paused);
}

static void emit_schedule(const struct collector *c, struct metrics *table) {
    metrics_add_value(table, "memstall_samples_total", METRIC_COUNTER, c->samples,
                      "Samples taken.");
    metrics_add_value(table, "memstall_samples_missed_total", METRIC_COUNTER, c->samples_missed,
                      "Samples skipped because the sampler ran late.");
    metrics_add_value(table, "memstall_sample_interval_seconds", METRIC_GAUGE,
                      (double)c->config->interval_ns / NS_PER_S,
                      "Time between samples, as configured.");
    metrics_add_value(table, "memstall_last_sample_timestamp_seconds", METRIC_GAUGE,
                      c->sample_timestamp_seconds, "Unix time of the sample being served.");
    metrics_add_value(table, "memstall_sampling_seconds_total", METRIC_COUNTER, c->busy_seconds,
                      "Time spent sampling and rotating groups.");
}

int collector_emit(const struct collector *c, struct metrics *table) {
    metrics_clear(table);
    for (size_t i = 0; i < n_sources; i++)
        source_list[i]->emit(c->sources[i], table);
    emit_schedule(c, table);
    for (size_t i = 0; i < n_sources; i++)
        if (source_list[i]->emit_health)
            source_list[i]->emit_health(c->sources[i], table);
    return metrics_error(table);
}
