#include "tests/sim/workloads.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "tests/sim/internal.h"

#define BURST_NS NS_PER_MS
#define VARIATION 0.15

static const struct named {
    const char *name;             /* a unit or a container */
    const char *namespace, *stem; /* of a pod */
    const char *suffix;
    double busy; /* on each of its CPUs */
    struct sim_profile profile;
} named[WORKLOADS_NAMED] = {
    {"postgresql.service", .busy = 0.3, {0.85, 5.2, 1.3, 0.24, 9000}},
    {"app", "shop", "checkout", "-7d9f8b6c5d-x2k4q", 0.22, {1.35, 1.6, 0.45, 0.12, 4000}},
    {"nginx.service", .busy = 0.12, {1.1, 0.9, 0.3, 0.08, 1500}},
    {"redis", "shop", "cache", "-0", 0.15, {0.7, 7.5, 2.4, 0.31, 800}},
    {"executor", "data", "spark", "-5c8d7f9b4b-m7wzp", 0.35, {0.55, 11, 1.7, 0.46, 21000}},
    {"app", "shop", "checkout", "-7d9f8b6c5d-r8tvn", 0.2, {1.35, 1.6, 0.45, 0.12, 4000}},
    {"transcoder.service", .busy = 0.25, {2.6, 0.25, 0.05, 0.05, 600}},
    {"server", "search", "index", "-6b4c9d7f58-qn5lx", 0.18, {0.95, 3.8, 0.9, 0.19, 6500}},
    {"systemd-journald.service", .busy = 0.02, {1.0, 1.2, 0.6, 0.15, 12000}},
};

/* A container as containerd and the kubelet leave it, with the systemd cgroup driver. */
static void place_in_pod(struct sim *sim, const struct named *n, uint64_t seed,
                         struct workload *w) {
    char id[65];
    for (size_t i = 0; i < 4; i++)
        snprintf(id + 16 * i, 17, "%016" PRIx64, random_next(&seed));
    snprintf(w->path, sizeof(w->path),
             "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod%.8s_%.4s_%.4s_%.4s_"
             "%.12s.slice/cri-containerd-%s.scope",
             id + 32, id + 40, id + 44, id + 48, id + 52, id);
    snprintf(w->name, sizeof(w->name), "%s/%s/%s", n->namespace, n->stem, n->name);
    _cleanup_free_ char *link = sim_format("/var/log/containers/%s%s_%s_%s-%s.log", n->stem,
                                           n->suffix, n->namespace, n->name, id);
    sim_write_file(sim, link, "");
}

static void place_in_unit(const char *unit, struct workload *w) {
    snprintf(w->path, sizeof(w->path), "/system.slice/%s", unit);
    snprintf(w->name, sizeof(w->name), "%s", unit);
}

static void spawn(struct sim *sim, struct workload *w, int cpu, double busy) {
    w->tasks[w->n_tasks++] =
        sim_spawn(sim, &(struct sim_work){w->path, cpu, w->profile, BURST_NS, busy, VARIATION});
}

/* Each runs on about a third of the CPUs, so that no two CPUs look alike. */
static void start_named(struct sim *sim, size_t index, struct workload *w) {
    const struct named *n = &named[index];
    w->profile = n->profile;
    if (n->namespace)
        place_in_pod(sim, n, index, w);
    else
        place_in_unit(n->name, w);
    uint64_t seed = index;
    int cpus = sim_cpu_count(sim);
    for (int cpu = 0; cpu < cpus && w->n_tasks < ARRAY_SIZE(w->tasks); cpu++)
        if (random_unit(&seed) < 0.3 || cpu == (int)index % cpus)
            spawn(sim, w, cpu, n->busy);
}

static void start_numbered(struct sim *sim, size_t index, size_t n, struct workload *w) {
    uint64_t seed = index;
    double ipc = 0.6 + 1.6 * random_unit(&seed), mpki = 0.3 + 6 * random_unit(&seed);
    w->profile = (struct sim_profile){ipc, mpki, mpki / 4};
    _cleanup_free_ char *unit = sim_format("worker-%zu.service", index);
    place_in_unit(unit, w);
    int cpus = sim_cpu_count(sim);
    spawn(sim, w, (int)index % cpus, MIN(0.02, 0.3 * cpus / (double)n));
}

struct workload *workloads_start(struct sim *sim, size_t n) {
    struct workload *all = sim_alloc((n + 1) * sizeof(*all));
    for (size_t i = 0; i < n; i++) {
        if (i < WORKLOADS_NAMED)
            start_named(sim, i, &all[i]);
        else
            start_numbered(sim, i, n, &all[i]);
    }
    return all;
}

void workload_regress(struct sim *sim, struct workload *w, double factor) {
    w->profile.l3_mpki *= factor;
    w->profile.dtlb_mpki *= factor;
    w->profile.ipc /= cbrt(factor);
    for (size_t i = 0; i < w->n_tasks; i++)
        sim_task_set_profile(sim, w->tasks[i], &w->profile);
}
