#include "collector/perf/attribution.h"

#include <errno.h>
#include <string.h>

#include "collector/perf/fallback.h"
#include "collector/perf/health.h"
#include "collector/perf/hook_books.h"

/* After a mode has been refused, the wait until the next try doubles from the first to the last. */
#define FIRST_RETRY_WAIT_NS (5 * NS_PER_S)
#define LAST_RETRY_WAIT_NS (600 * NS_PER_S)

/* A path that had a series in the hierarchy that was followed before goes on from its totals. */
static void take_over_account(struct sampler *s, struct cgroup_series *series) {
    struct cgroup_series *earlier = cgroup_tree_find(s->other_tree, series);
    if (earlier)
        series->totals = TAKE_PTR(earlier->totals);
}

static int reserve(struct sampler *s, struct cgroup_series *series) {
    if (!series->totals && s->other_tree)
        take_over_account(s, series);
    struct account *account = series->totals;
    int r = account_reserve(&account, s->columns.n);
    series->totals = account;
    return r;
}

int attribution_reserve_root(struct sampler *s) {
    return s->tree ? reserve(s, cgroup_tree_root(s->tree)) : 0;
}

struct account *attribution_account(struct sampler *s, struct cgroup_series *series) {
    return reserve(s, series) < 0 ? cgroup_tree_root(s->tree)->totals : series->totals;
}

void attribution_refresh(struct sampler *s) {
    int r = s->mode == CGROUP_MODE_OFF ? 0 : cgroup_tree_refresh(s->tree);
    if (r < 0)
        log_limited(&s->log_limit, LOG_WARNING, "cannot follow the cgroups under %s: %s",
                    s->hierarchy.mount, strerror(-r));
}

void attribution_read_hidden(struct sampler *s) {
    s->health.hidden_seconds = s->freed_hidden_seconds + cgroup_tree_hidden_seconds(s->tree) +
                               (s->other_tree ? cgroup_tree_hidden_seconds(s->other_tree) : 0);
}

static bool follows(const struct cgroup_tree *tree, const struct cgroup_hierarchy *hierarchy) {
    return tree && strcmp(cgroup_tree_mount(tree), hierarchy->mount) == 0;
}

/* On a hybrid host the two modes may follow different hierarchies, and so each has a tree. */
static int use_tree(struct sampler *s, const struct cgroup_hierarchy *hierarchy) {
    if (follows(s->tree, hierarchy))
        return attribution_reserve_root(s);
    struct cgroup_tree *tree = NULL;
    if (follows(s->other_tree, hierarchy)) {
        tree = TAKE_PTR(s->other_tree);
    } else {
        int r = cgroup_tree_new(s->kernel, hierarchy, &s->config->cgroups, &tree);
        if (r < 0)
            return r;
        if (hierarchy->partial)
            log_warning("the view of cgroups is partial: only this container's own are visible. "
                        "Mount the host's cgroup tree, or use its cgroup namespace");
    }
    if (s->other_tree)
        s->freed_hidden_seconds += cgroup_tree_hidden_seconds(s->other_tree);
    cgroup_tree_free(s->other_tree);
    s->other_tree = s->tree;
    s->tree = tree;
    if (s->other_tree)
        cgroup_tree_set_mode(s->other_tree, CGROUP_TREE_OFF);
    return attribution_reserve_root(s);
}

static enum cgroup_hierarchy_use hierarchy_use(enum cgroup_mode mode) {
    return mode == CGROUP_MODE_PERF ? CGROUP_FOR_PERF_EVENTS : CGROUP_FOR_WORKLOADS;
}

static int load_hook(struct sampler *s, struct problem *problem) {
    struct problem cause;
    int r = hook_books_load(s);
    if (r >= 0)
        return 0;
    host_explain_bpf_refusal(s->kernel, r, &cause);
    return problem_set(problem, r, "BPF was refused: %s", cause.text);
}

static int try_mode(struct sampler *s, enum cgroup_mode mode, struct problem *problem) {
    int r = cgroup_hierarchy_find(s->kernel, hierarchy_use(mode), &s->hierarchy, problem);
    if (r < 0)
        return r;
    if (mode == CGROUP_MODE_BPF)
        r = load_hook(s, problem);
    else if (fallback_new(s) < 0)
        r = problem_set(problem, -ENOMEM, "out of memory");
    if (r < 0)
        return r;
    s->mode = mode;
    r = use_tree(s, &s->hierarchy);
    if (r < 0) {
        attribution_done(s);
        return problem_set(problem, r, "cannot read %s: %s", s->hierarchy.mount, strerror(-r));
    }
    return 0;
}

static enum cgroup_mode best_mode(const struct sampler *s) {
    return s->config->cgroups.mode == CGROUP_MODE_AUTO ? CGROUP_MODE_BPF : s->config->cgroups.mode;
}

static void put_off_retry(struct sampler *s) {
    s->retry_wait_ns = MIN(MAX(2 * s->retry_wait_ns, FIRST_RETRY_WAIT_NS), LAST_RETRY_WAIT_NS);
    s->retry_ns = kernel_now(s->kernel) + s->retry_wait_ns;
}

/* `problem` says why the best mode cannot be had. */
static void use_lesser_mode(struct sampler *s, const struct problem *problem) {
    put_off_retry(s);
    if (s->config->cgroups.mode == CGROUP_MODE_AUTO && try_mode(s, CGROUP_MODE_PERF, NULL) >= 0)
        log_warning("counting cgroups with the kernel's cgroup events, which cost more. %s",
                    problem->text);
    else
        log_warning("counting per CPU only, not per cgroup: %s", problem->text);
}

static void choose_mode(struct sampler *s) {
    struct problem problem;
    s->mode_is_chosen = true;
    if (best_mode(s) != CGROUP_MODE_OFF && try_mode(s, best_mode(s), &problem) < 0)
        use_lesser_mode(s, &problem);
}

/* Finds out without disturbing the mode in use. */
static bool best_mode_works(struct sampler *s) {
    struct cgroup_hierarchy in_use = s->hierarchy;
    bool works =
        cgroup_hierarchy_find(s->kernel, hierarchy_use(best_mode(s)), &s->hierarchy, NULL) >= 0;
    if (works && best_mode(s) == CGROUP_MODE_BPF) {
        works = hook_books_load(s) >= 0;
        s->kernel->ops->hook_unload(s->kernel);
    }
    s->hierarchy = in_use;
    return works;
}

void attribution_retry(struct sampler *s, bool at_once) {
    if (!s->mode_is_chosen || s->mode == best_mode(s) ||
        (!at_once && kernel_now(s->kernel) < s->retry_ns))
        return;
    if (!best_mode_works(s)) {
        put_off_retry(s);
        return;
    }
    attribution_stop(s);
    attribution_start(s);
    if (s->mode == best_mode(s))
        log_info("counting cgroups in the configured mode again");
}

/* A CPU that has just gone offline is left to the next plan. */
static int start_in_hook(struct sampler *s, struct station *station, struct problem *problem) {
    int r = hook_books_start(s, station);
    if (r < 0 && r != -ENXIO)
        r = hook_books_start(s, station);
    if (r < 0 && r != -ENXIO)
        return problem_set(problem, r, "cannot start the BPF hook on CPU %d: %s", station->cpu,
                           strerror(-r));
    station->is_broken |= r < 0;
    s->needs_plan |= r < 0;
    return 0;
}

static int start_stations(struct sampler *s, struct problem *problem) {
    for (size_t cpu = 0; cpu < s->n_stations; cpu++) {
        struct station *station = s->stations[cpu];
        if (!station || !station->set || station->is_started)
            continue;
        if (s->mode != CGROUP_MODE_BPF)
            station_start(station);
        else if (start_in_hook(s, station, problem) < 0)
            return -EIO;
    }
    return 0;
}

void attribution_start(struct sampler *s) {
    struct problem problem;
    if (s->mode == CGROUP_MODE_BPF && !hook_books_fits(s))
        attribution_stop(s);
    if (!s->mode_is_chosen)
        choose_mode(s);
    if (start_stations(s, &problem) < 0) {
        attribution_stop(s);
        s->mode_is_chosen = true;
        use_lesser_mode(s, &problem);
        start_stations(s, NULL);
    }
    if (s->mode == best_mode(s))
        s->retry_wait_ns = 0;

    if (s->tree)
        cgroup_tree_set_mode(s->tree, s->mode == CGROUP_MODE_BPF    ? CGROUP_TREE_ALL
                                      : s->mode == CGROUP_MODE_PERF ? CGROUP_TREE_LEAVES
                                                                    : CGROUP_TREE_OFF);
    if (s->mode != CGROUP_MODE_BPF)
        health_start_busy_time(s);
    if (s->fallback)
        fallback_open(s);
}

static void stop_station(struct sampler *s, struct station *station) {
    if (s->mode == CGROUP_MODE_BPF)
        hook_books_forget(s, station);
    if (s->fallback)
        fallback_forget(s, station);
    station->is_started = station->is_retiring = false;
}

void attribution_retire(struct sampler *s) {
    for (size_t cpu = 0; cpu < s->n_stations; cpu++) {
        struct station *station = s->stations[cpu];
        if (!station || !station->is_retiring)
            continue;
        /* The hook's maps keep an event open for some milliseconds after it has left them. Enabled,
         * it would hold its counter that long against the events that replace it. */
        for (size_t g = 0; s->mode == CGROUP_MODE_BPF && g < station->set->n_groups; g++)
            counters_enable(station->counters, station->set, g, false);
        stop_station(s, station);
        station_close(station);
    }
}

void attribution_stop(struct sampler *s) {
    STATION_FOREACH (station, s)
        station->is_retiring = true;
    if (s->mode_is_chosen)
        sampler_collect(s);
    STATION_FOREACH (station, s)
        stop_station(s, station);
    attribution_done(s);
    s->mode_is_chosen = false;
}

void attribution_done(struct sampler *s) {
    if (s->mode == CGROUP_MODE_BPF)
        s->kernel->ops->hook_unload(s->kernel);
    fallback_free(TAKE_PTR(s->fallback));
    s->mode = CGROUP_MODE_OFF;
}
