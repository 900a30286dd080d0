#include "collector/perf/fallback.h"

#include "collector/perf/attribution.h"
#include "collector/perf/fallback_state.h"

#define SW_CGROUP_SWITCHES 11 /* headers before Linux 5.13 lack PERF_COUNT_SW_CGROUP_SWITCHES */

/* Adds to `crowd`, for each lane, the leaf's counts scaled to its time, and that time. */
static void collect_leaf(struct sampler *s, struct leaf *leaf, struct station *station,
                         struct observation *crowd) {
    struct reading reading;
    counters_read(leaf->on_cpu[station->cpu], station->set, &reading);
    leaf->is_broken |= reading.is_broken && !station->is_broken;
    /* A cgroup's events are enabled only while it runs, so this is its time on the CPU. */
    uint64_t ns = reading.times[0].enabled_ns;
    /* This time has no counts, so the ledger estimates them. */
    uint64_t missed_ns = TAKE(leaf->missed_ns, 0);
    if (ns + missed_ns == 0)
        return;
    struct cgroup_series *series = cgroup_tree_resolve(s->tree, leaf->id, NULL, 0, ns + missed_ns);
    struct account *account = attribution_account(s, series);
    if (account == cgroup_tree_root(s->tree)->totals)
        return;
    struct work *work = ledger_add(&s->ledger, &station->place);
    if (!work)
        return;
    work->kind = WORK_SEEN_TWICE;
    work->cgroup = account;
    work->ns = (double)(ns + missed_ns);
    reading_fit_to_span(&reading, station->set, ns);
    station_observe(station, reading.values, work->observations);
    leaf->period_ns += work->ns;
    const struct leaf_work entered = {leaf, ledger_position(&s->ledger, work), station->core_type};
    buffer_append(&s->fallback->works, &entered, sizeof(entered));
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        crowd[i].count += observed_rate(&work->observations[i]) * (double)ns;
        crowd[i].counted_ns += work->observations[i].counted_ns > 0 ? (double)ns : 0;
    }
}

/* The leaves' events compete with the CPU's own, which therefore lose time only while a leaf runs,
 * and see too much of idle. This weighs the lost time in, at the leaves' rate. */
static void correct_for_crowding(const struct station *station, const struct observation *crowd,
                                 struct observation *seen) {
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        const struct group_times *t = &station->times[station->recipes[i].formula->group];
        double lost_ns = MIN((double)t->enabled_ns - (double)t->running_ns, crowd[i].counted_ns);
        if (lost_ns > 0)
            seen[i].count = (seen[i].count + lost_ns * observed_rate(&crowd[i])) *
                            seen[i].counted_ns / (seen[i].counted_ns + lost_ns);
    }
}

void fallback_collect(struct sampler *s, struct station *station) {
    struct fallback *f = s->fallback;
    struct observation crowd[PLAN_MAX_SIGNALS] = {0};
    for (size_t i = 0; i < f->n_leaves; i++)
        if (f->leaves[i]->on_cpu[station->cpu])
            collect_leaf(s, f->leaves[i], station, crowd);
    struct work *work = station_book(station, &s->ledger);
    if (work)
        correct_for_crowding(station, crowd, work->observations);
}

/* The events' time runs from switch to switch. The scheduler also charges a task for waking an idle
 * CPU, and not for the time that a hypervisor takes. Its figure covers all CPUs, and on cgroup v1
 * it is that of another hierarchy's cgroup, which need not have the same tasks. */
static double cpu_share_of(struct sampler *s, struct leaf *leaf, bool counts_every_cpu) {
    int64_t before_ns = leaf->cpu_ns;
    leaf->cpu_ns = cgroup_tree_cpu_ns(s->tree, leaf->id);
    double share = (double)(leaf->cpu_ns - before_ns) / leaf->period_ns;
    bool is_known = counts_every_cpu && before_ns >= 0 && leaf->cpu_ns >= before_ns;
    return is_known && (!s->hierarchy.v1 || (share > 0.5 && share < 2)) ? share : 1;
}

void fallback_take_cpu_time(struct sampler *s) {
    struct fallback *f = s->fallback;
    size_t n_counted = 0;
    STATION_FOREACH (station, s)
        n_counted++;
    for (struct leaf **leaf = f->leaves; leaf < f->leaves + f->n_leaves; leaf++) {
        if ((*leaf)->period_ns > 0)
            (*leaf)->cpu_share =
                cpu_share_of(s, *leaf, n_counted == cpuset_count(&s->host->online));
        (*leaf)->period_ns = 0;
    }
    const struct leaf_work *works = (const void *)f->works.data;
    for (size_t i = 0; i < f->works.size / sizeof(*works); i++) {
        struct work *work = ledger_at(&s->ledger, works[i].position);
        work->cpu_offset_ns = work->ns * (works[i].leaf->cpu_share - 1);
        f->leaf_ns[works[i].core_type] += work->ns + work->cpu_offset_ns;
    }
    buffer_done(&f->works);
}

/* Adds `amount` to a sum that must not fall; what is negative is made up for later. */
static double repay(double *debt, double amount) {
    double net = amount - *debt;
    *debt = MAX(-net, 0);
    return MAX(net, 0);
}

static void settle_root(struct sampler *s, size_t type, struct account *root) {
    struct fallback *f = s->fallback;
    const struct place *any = NULL;
    struct observation rest[PLAN_MAX_SIGNALS] = {0};
    double busy_ns = 0, span_ns = 0;
    STATION_FOREACH (station, s) {
        if (station->core_type != type)
            continue;
        any = &station->place;
        busy_ns += (double)station->busy_ns;
        span_ns += (double)station->span_ns;
        for (size_t i = 0; i < any->n_lanes + any->n_closed_lanes; i++) {
            struct cell *cell = &root->cells[any->lanes[i].column];
            rest[i].count += any->lanes[i].estimated.count;
            rest[i].counted_ns += any->lanes[i].estimated.counted_ns;
            cell->withdrawn |= any->lanes[i].withdrawn;
            cell->measured |= any->account->cells[any->lanes[i].column].measured;
        }
    }
    if (!any || span_ns <= 0)
        return;
    double ns = repay(&f->time_debt[type], busy_ns - TAKE(f->leaf_ns[type], 0));
    root->cells[any->time_column].counted_ns += ns;
    for (size_t i = 0; i < any->n_lanes + any->n_closed_lanes; i++) {
        struct cell *cell = &root->cells[any->lanes[i].column];
        cell->total += repay(&f->debt[type][i], rest[i].count);
        cell->counted_ns += ns * rest[i].counted_ns / span_ns;
    }
}

void fallback_settle(struct sampler *s) {
    for (size_t type = 0; type < s->plan->n_core_types; type++)
        settle_root(s, type, cgroup_tree_root(s->tree)->totals);
    fallback_open_if_due(s);
    attribution_read_hidden(s);
}

static bool counts_switches(const struct plan_event *event) {
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES || event->config == SW_CGROUP_SWITCHES);
}

void fallback_describe(const struct group_set *set, size_t signal,
                       struct snapshot_source *formula) {
    const struct formula *planned = &set->formulas[signal];
    for (size_t t = 0; planned->group >= 0 && t < planned->n_terms; t++) {
        if (!counts_switches(&set->groups[planned->group].events[planned->terms[t].event]))
            continue;
        formula->fidelity = FIDELITY_APPROXIMATE;
        formula->note = "In cgroup mode perf, a cgroup's count is of switches away from its tasks, "
                        "not to them. The CPUs' counts are exact.";
    }
}
