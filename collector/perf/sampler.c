/* The sampler's life and schedule. */
#include "collector/perf/sampler.h"

#include <errno.h>
#include <string.h>

#include "collector/perf/attribution.h"
#include "collector/perf/replan.h"
#include "collector/perf/rotation.h"
#include "collector/perf/status.h"
#include "collector/perf/units.h"

/* However long the interval, readiness, hotplug and the hook's maps do not wait for it. */
#define FIRST_SAMPLE_NS NS_PER_S
#define LONGEST_PERIOD_NS (2 * NS_PER_S)

static void schedule_from(struct sampler *s, uint64_t now) {
    s->next_sample_ns = now + MIN(s->config->interval_ns, FIRST_SAMPLE_NS);
    s->next_collection_ns = s->next_sample_ns;
}

int sampler_new(struct kernel *kernel, const struct config *config, struct sampler **ret,
                struct problem *problem) {
    _cleanup_(sampler_freep) struct sampler *s = calloc(1, sizeof(*s));
    if (!s)
        return problem_set(problem, -ENOMEM, "out of memory");
    s->kernel = kernel;
    s->config = config;
    s->mode = CGROUP_MODE_OFF;
    s->random = kernel_now(kernel);

    int r = catalog_load(&s->catalog, problem);
    if (r >= 0)
        r = replan(s, problem);
    if (r >= 0)
        r = status_check_permitted(s, problem);
    if (r < 0)
        return r;
    attribution_start(s);
    status_report(s);
    schedule_from(s, kernel_now(kernel));
    *ret = TAKE_PTR(s);
    return 0;
}

void sampler_free(struct sampler *s) {
    if (!s)
        return;
    attribution_done(s);
    cgroup_tree_free(s->tree);
    cgroup_tree_free(s->other_tree);
    for (size_t cpu = 0; cpu < s->n_stations; cpu++)
        if (s->stations[cpu]) {
            station_close(s->stations[cpu]);
            free(s->stations[cpu]->place.account);
            free(s->stations[cpu]);
        }
    free(s->stations);
    units_close(s);
    for (size_t i = 0; i < s->n_uncore; i++)
        free(s->uncore[i].account);
    free(s->uncore);
    free(s->snapshot_memory);
    unread_done(&s->unread);
    ledger_done(&s->ledger);
    columns_done(&s->columns);
    plan_free(s->plan);
    host_free(s->host);
    catalog_free(s->catalog);
    free(s);
}

uint64_t sampler_deadline(const struct sampler *s) {
    uint64_t rotation = rotation_deadline(s);
    return MIN(s->next_collection_ns, rotation);
}

/* A failure leaves `needs_plan` set, so the next period tries again. */
static void replan_or_log(struct sampler *s) {
    struct problem problem;
    if (replan(s, &problem) < 0)
        log_limited(&s->log_limit, LOG_WARNING, "%s; trying again", problem.text);
    attribution_start(s);
}

static void end_period(struct sampler *s) {
    sampler_collect(s);
    if (replan_is_due(s, kernel_now(s->kernel)))
        replan_or_log(s);
    attribution_retry(s, false);
    status_report(s);
}

void sampler_sample(struct sampler *s) {
    s->health.timestamp_seconds = (double)s->kernel->ops->realtime_ns(s->kernel) / NS_PER_S;
    s->health.samples++;
    end_period(s);
}

bool sampler_run(struct sampler *s) {
    uint64_t now = kernel_now(s->kernel), interval = s->config->interval_ns;
    bool is_sample = now >= s->next_sample_ns;
    if (is_sample) {
        /* Deadlines stay on one grid, however late this call is. */
        uint64_t missed = (now - s->next_sample_ns) / interval;
        s->health.samples_missed += missed;
        s->next_sample_ns += (missed + 1) * interval;
        sampler_sample(s);
    } else if (now >= s->next_collection_ns) {
        end_period(s);
    }
    if (now >= s->next_collection_ns) {
        uint64_t left = s->next_sample_ns - now;
        s->next_collection_ns = now + left / howmany(left, LONGEST_PERIOD_NS);
    }
    rotation_run(s, kernel_now(s->kernel));
    s->health.sampling_seconds += (double)(kernel_now(s->kernel) - now) / NS_PER_S;
    return is_sample;
}

void sampler_pause(struct sampler *s, bool paused) {
    if (TAKE(s->limits.paused, paused) == paused)
        return;
    replan_or_log(s);
    status_report(s);
}

static void clear_column(struct account *account, size_t column) {
    if (account && column < account->n_cells)
        account->cells[column] = (struct cell){0};
}

static void clear_column_in_tree(struct cgroup_tree *tree, size_t column) {
    for (size_t i = 0; tree && i < cgroup_tree_size(tree); i++)
        clear_column(cgroup_tree_at(tree, i)->totals, column);
}

static void drop_unused_columns(struct sampler *s) {
    for (size_t column; columns_release(&s->columns, &column);) {
        for (size_t cpu = 0; cpu < s->n_stations; cpu++)
            if (s->stations[cpu])
                clear_column(s->stations[cpu]->place.account, column);
        for (size_t i = 0; i < s->n_uncore; i++)
            clear_column(s->uncore[i].account, column);
        clear_column_in_tree(s->tree, column);
        clear_column_in_tree(s->other_tree, column);
    }
}

static bool has_same_signals(const struct config *a, const struct config *b) {
    if (memcmp(a->signals, b->signals, sizeof(a->signals)) != 0 || a->minimal != b->minimal ||
        a->n_custom != b->n_custom || (a->minimal && a->max_counters != b->max_counters))
        return false;
    for (size_t i = 0; i < a->n_custom; i++)
        if (strcmp(a->custom[i].name, b->custom[i].name) != 0 ||
            strcmp(a->custom[i].event, b->custom[i].event) != 0)
            return false;
    return true;
}

static int move_to(struct sampler *s, const struct config *config, struct problem *problem) {
    /* What has been learnt goes by the signals' places in the plan. */
    if (!has_same_signals(s->config, config)) {
        s->limits = (struct plan_limits){.paused = s->limits.paused};
        memset(s->reported, 0, sizeof(s->reported));
        for (size_t cpu = 0; cpu < s->n_stations; cpu++)
            if (s->stations[cpu])
                s->stations[cpu]->starved = 0;
    }
    s->config = config;
    int r = replan(s, problem);
    return r < 0 ? r : status_check_permitted(s, problem);
}

static void move_back(struct sampler *s, const struct config *config) {
    if (move_to(s, config, NULL) < 0)
        s->needs_plan = true;
}

int sampler_reconfigure(struct sampler *s, const struct config *config, struct problem *problem) {
    const struct config *old = s->config;
    int r = move_to(s, config, problem);
    if (r < 0) {
        move_back(s, old);
    } else {
        if (s->tree)
            cgroup_tree_configure(s->tree, &config->cgroups);
        if (s->other_tree)
            cgroup_tree_configure(s->other_tree, &config->cgroups);
        if (config->cgroups.mode != old->cgroups.mode ||
            config->cgroups.overhead_budget != old->cgroups.overhead_budget)
            attribution_stop(s);
        if (config->interval_ns != old->interval_ns)
            schedule_from(s, kernel_now(s->kernel));
        drop_unused_columns(s);
        attribution_retry(s, true);
    }
    attribution_start(s);
    status_report(s);
    return r;
}
