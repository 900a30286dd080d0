#include "tests/sim/cgroup_stats.h"

#include <math.h>

#include "base/hash.h"
#include "base/random.h"
#include "tests/sim/internal.h"

#define HUGE_PAGE_BYTES (2.0 * (1 << 20))

enum {
    CPU,
    MEMORY,
    IO,
    REFAULTS,
    N_COUNTERS
};

static const char *const files[] = {[CPU] = "cpu.pressure",
                                    [MEMORY] = "memory.pressure",
                                    [IO] = "io.pressure",
                                    "memory.stat",
                                    "memory.numa_stat"};

struct cgroup_stats {
    struct cgroup cgroup;
    struct sim_memory own;
    double counters[N_COUNTERS]; /* up to `since_ns` */
    uint64_t since_ns;
    bool is_set, has_had_children;
};

static struct cgroup_stats *stats_of(struct cgroup *cgroup) {
    return (struct cgroup_stats *)cgroup;
}

struct cgroup *cgroup_stats_alloc(void) {
    return sim_alloc(sizeof(struct cgroup_stats));
}

static struct sim_memory *catch_up(struct sim *sim, struct cgroup_stats *s) {
    const double rates[N_COUNTERS] = {s->own.cpu_pressure, s->own.memory_pressure,
                                      s->own.io_pressure, s->own.refaults};
    for (size_t i = 0; i < N_COUNTERS; i++)
        s->counters[i] += rates[i] * (double)(sim->now - s->since_ns) / NS_PER_S;
    s->since_ns = sim->now;
    return &s->own;
}

struct sim_memory *sim_cgroup_memory(struct sim *sim, const char *path) {
    struct cgroup_stats *s = stats_of(cgroups_get(sim, path));
    s->is_set = true;
    return catch_up(sim, s);
}

void sim_cgroup_thrash(struct sim *sim, const char *path) {
    struct sim_memory *m = sim_cgroup_memory(sim, path);
    m->refaults = 40000;
    m->io_pressure = 0.6;
    m->memory_pressure = 0.08;
}

static struct sim_memory healthy(const char *path) {
    uint64_t seed = hash_string(HASH_START, path);
    double anon = 20 + floor(1000 * random_unit(&seed));
    struct sim_memory m = {.anon_bytes = anon * HUGE_PAGE_BYTES};
    m.anon_huge_bytes = floor(anon * 0.9 * random_unit(&seed)) * HUGE_PAGE_BYTES;
    m.file_bytes = floor(500 * random_unit(&seed)) * HUGE_PAGE_BYTES;
    m.remote_share = 0.4 * random_unit(&seed);
    m.cpu_pressure = 0.03 * random_unit(&seed);
    m.io_pressure = 0.01 * random_unit(&seed);
    return m;
}

void cgroup_stats_start(struct sim *sim, struct cgroup *cgroup, const char *folder) {
    struct cgroup_stats *parent = stats_of(cgroup->parent);
    stats_of(cgroup)->since_ns = sim->now;
    stats_of(cgroup)->own = healthy(cgroup->path);
    if (parent && !parent->is_set)
        *catch_up(sim, parent) = (struct sim_memory){0};
    if (parent)
        parent->has_had_children = true;
    for (size_t i = 0; i < ARRAY_SIZE(files) && sim->machine.cgroups == SIM_CGROUP_V2; i++) {
        _cleanup_free_ char *file = sim_format("%s/%s", folder, files[i]);
        sim_write_file(sim, file, "");
    }
}

void cgroup_stats_end(struct sim *sim, struct cgroup *cgroup) {
    *catch_up(sim, stats_of(cgroup)) = (struct sim_memory){0};
}

struct stats_sum {
    double counters[N_COUNTERS];
    double anon, anon_huge, file, remote_anon, remote_file;
};

static void add_own(struct sim *sim, struct cgroup *cgroup, struct stats_sum *sum) {
    const struct sim_memory *m = catch_up(sim, stats_of(cgroup));
    for (size_t i = 0; i < N_COUNTERS; i++)
        sum->counters[i] += stats_of(cgroup)->counters[i];
    sum->anon += m->anon_bytes;
    sum->anon_huge += m->anon_huge_bytes;
    sum->file += m->file_bytes;
    sum->remote_anon += m->anon_bytes * m->remote_share;
    sum->remote_file += m->file_bytes * m->remote_share;
}

/* As in the kernel's cgroup-v2.rst, the files include descendants, and counters keep removed ones'
 * part. Unlike the kernel's pressure, waits that overlap are simply added. */
static struct stats_sum sum_within(struct sim *sim, struct cgroup *top) {
    struct stats_sum sum = {0};
    add_own(sim, top, &sum);
    for (struct cgroup *c = sim->cgroups; stats_of(top)->has_had_children && c != top; c = c->next)
        for (const struct cgroup *above = c->parent; above; above = above->parent)
            if (above == top)
                add_own(sim, c, &sum);
    return sum;
}

/* psi_show() in kernel/sched/psi.c. memstall does not use the averages. */
static char *format_pressure(double seconds) {
    return sim_format("some avg10=0.00 avg60=0.00 avg300=0.00 total=%.0f\n"
                      "full avg10=0.00 avg60=0.00 avg300=0.00 total=%.0f\n",
                      seconds * 1e6, seconds * 1e6 / 2);
}

/* Some of memory_stats[] in mm/memcontrol.c, in its order. */
static char *format_stat(const struct stats_sum *sum) {
    return sim_format("anon %.0f\nfile %.0f\nkernel 0\nfile_mapped 0\nanon_thp %.0f\nfile_thp 0\n"
                      "inactive_anon %.0f\nworkingset_refault_anon 0\n"
                      "workingset_refault_file %.0f\nworkingset_activate_file 0\n",
                      sum->anon, sum->file, sum->anon_huge, sum->anon, sum->counters[REFAULTS]);
}

static void put_nodes(struct buffer *b, const char *key, double bytes, double remote, int n_nodes) {
    double each = n_nodes > 1 ? floor(remote / (n_nodes - 1)) : 0;
    buffer_printf(b, "%s N0=%.0f", key, bytes - each * (n_nodes - 1));
    for (int node = 1; node < n_nodes; node++)
        buffer_printf(b, " N%d=%.0f", node, each);
    buffer_puts(b, "\n");
}

/* memory_numa_stat_show() in mm/memcontrol.c. */
static char *format_numa_stat(const struct sim *sim, const struct stats_sum *sum) {
    struct buffer b = {0};
    int n_nodes = 1;
    for (int cpu = 0; cpu < sim->n_cpus; cpu++)
        n_nodes = MAX(n_nodes, sim->cpus[cpu].place.node + 1);
    put_nodes(&b, "anon", sum->anon, sum->remote_anon, n_nodes);
    put_nodes(&b, "file", sum->file, sum->remote_file, n_nodes);
    return buffer_take(&b);
}

char *cgroup_stats_format(struct sim *sim, const struct node *file) {
    size_t i = 0;
    while (i < ARRAY_SIZE(files) && strcmp(file->name, files[i]) != 0)
        i++;
    if (i == ARRAY_SIZE(files) || !file->parent->cgroup || *file->text)
        return NULL;
    struct stats_sum sum = sum_within(sim, file->parent->cgroup);
    if (i <= IO)
        return format_pressure(sum.counters[i]);
    return strcmp(file->name, "memory.stat") == 0 ? format_stat(&sum) : format_numa_stat(sim, &sum);
}
