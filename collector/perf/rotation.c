#include "collector/perf/rotation.h"

#include "base/random.h"

#define SHORTEST_SLICE_NS 1e7
#define LONGEST_BUSY_SLICE_NS 4e7
#define IDLE_SLICE_NS 1e9  /* a rotation interrupts its CPU three times */
#define JITTER 0.4         /* so that no periodic workload stays in step with a group */
#define SAMPLER_SHARE 0.05 /* of one CPU, for rotating all the others */

#define LOAD_WINDOW_NS (900 * (int64_t)NS_PER_MS)
#define IDLE_BELOW 40 /* one part in so many; /proc/stat resolves one in a hundred */

size_t rotation_group_count(const struct group_set *set) {
    size_t n = 0;
    for (size_t g = 0; g < set->n_groups; g++)
        n += set->groups[g].rotates;
    return n;
}

uint64_t rotation_deadline(const struct sampler *s) {
    uint64_t deadline = UINT64_MAX;
    STATION_FOREACH (station, s)
        if (station->active_group != NO_GROUP && !station->is_broken)
            deadline = MIN(deadline, station->rotate_ns);
    return deadline;
}

void rotation_note_load(struct station *station) {
    station->load_span_ns += (int64_t)station->span_ns;
    station->load_busy_ns += station->busy_ns;
    if (station->load_span_ns < LOAD_WINDOW_NS && station->load_busy_ns < LOAD_WINDOW_NS / 20)
        return;
    bool was_idle = station->is_idle;
    station->is_idle = station->load_busy_ns < station->load_span_ns / IDLE_BELOW;
    station->load_span_ns = station->load_busy_ns = 0;
    if (was_idle && !station->is_idle)
        station->rotate_ns = MIN(station->rotate_ns, station->read_ns);
}

/* Every group should get two turns in a sample, if the budget allows. */
static double slice_ns(const struct sampler *s, const struct station *station, double all_cost_ns) {
    size_t n_rotating = rotation_group_count(station->set);
    double slice = (double)s->config->interval_ns / (2.0 * (double)MAX(n_rotating, 1));
    slice = MIN(MAX(slice, SHORTEST_SLICE_NS), LONGEST_BUSY_SLICE_NS);
    if (station->is_idle)
        slice = IDLE_SLICE_NS;

    double budget = s->config->cgroups.overhead_budget * ROTATION_BUDGET_SHARE;
    if (budget > 0) {
        slice = MAX(slice, (double)station->rotation_cost_ns / budget);
        slice = MAX(slice, all_cost_ns / SAMPLER_SHARE);
    }
    return slice;
}

static int rotate(struct sampler *s, struct station *station) {
    const struct group_set *set = station->set;
    size_t next = station->active_group;
    do
        next = (next + 1) % set->n_groups;
    while (!set->groups[next].rotates);

    int r = counters_enable(station->counters, set, station->active_group, false);
    if (r >= 0)
        r = counters_enable(station->counters, set, next, true);
    station->active_group = next;
    if (r >= 0 && s->mode == CGROUP_MODE_BPF)
        r = s->kernel->ops->hook_command(s->kernel, station->cpu, HOOK_ROTATE, next);
    return r;
}

/* The cost is wall time, so a rotation during which the sampler was preempted looks dear. The
 * estimate falls quickly and rises slowly, which follows the cheap end of what is seen. */
static void note_cost(struct station *station, uint64_t cost_ns) {
    uint64_t mean = station->rotation_cost_ns;
    station->rotation_cost_ns =
        cost_ns < mean ? (mean + cost_ns) / 2 : MIN(cost_ns, mean + mean / 4 + 10 * NS_PER_US);
}

void rotation_run(struct sampler *s, uint64_t now) {
    double all_cost_ns = 0, jitter = 1 + JITTER * (2 * random_unit(&s->random) - 1);
    STATION_FOREACH (station, s)
        all_cost_ns += station->is_idle ? 0 : (double)station->rotation_cost_ns;

    STATION_FOREACH (station, s) {
        if (station->active_group == NO_GROUP || station->is_broken)
            continue;
        /* Taking those that are nearly due too makes one wake-up serve many CPUs. */
        double slice = slice_ns(s, station, all_cost_ns);
        if (station->rotate_ns > now + (uint64_t)(slice / 4))
            continue;
        if (station->rotate_ns != 0) { /* else its first slice has only just begun */
            uint64_t before = kernel_now(s->kernel);
            station->is_broken = rotate(s, station) < 0;
            note_cost(station, kernel_now(s->kernel) - before);
        }
        station->rotate_ns = now + (uint64_t)(slice * jitter);
    }
}
