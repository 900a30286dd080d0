/* The cgroup hierarchy, and the truth about each path in it. */
#include "tests/sim/cgroups.h"

#include <inttypes.h>

#include "tests/sim/cgroup_stats.h"
#include "tests/sim/internal.h"

static struct cgroup *cgroup_new(struct sim *sim, const char *path, struct cgroup *parent) {
    _cleanup_free_ char *folder = sim_format("%s%s", sim->cgroup_mount, path);
    struct node *node = node_make(sim, folder);
    if (!parent)
        node->inode = 1;
    struct cgroup *cgroup = cgroup_stats_alloc();
    *cgroup = (struct cgroup){node->inode, sim_format("%s", path), parent, sim->cgroups};
    sim->cgroups = node->cgroup = cgroup;

    bool v1 = sim->machine.cgroups == SIM_CGROUP_V1;
    const char *files[] = {"cgroup.procs", v1 ? "tasks" : "cgroup.controllers",
                           v1 ? (parent ? NULL : "release_agent")
                              : (parent ? "cgroup.events" : NULL),
                           v1 ? NULL : "cpu.stat"};
    for (size_t i = 0; i < ARRAY_SIZE(files) && files[i]; i++) {
        _cleanup_free_ char *file = sim_format("%s/%s", folder, files[i]);
        sim_write_file(sim, file, "");
    }
    cgroup_stats_start(sim, cgroup, folder);
    inotify_report(sim, node, true);
    return cgroup;
}

void cgroups_mount(struct sim *sim) {
    static const char *const mounts[] = {
        [SIM_CGROUP_V2] = "/sys/fs/cgroup",
        [SIM_CGROUP_V1] = "/sys/fs/cgroup/perf_event",
        [SIM_CGROUP_NONE] = "/not-mounted",
    };
    sim->cgroup_mount = mounts[sim->machine.cgroups];
    sim->root_cgroup = cgroup_new(sim, "/", NULL);
}

struct cgroup *cgroups_get(struct sim *sim, const char *path) {
    _cleanup_free_ char *folder = sim_format("%s%s", sim->cgroup_mount, path);
    const struct node *node = node_find(sim, folder);
    if (node)
        return node->cgroup;
    if (path[0] != '/')
        sim_abort("the cgroup path %s does not start with a slash", path);
    _cleanup_free_ char *parent = sim_format("%.*s", (int)(strrchr(path, '/') - path), path);
    return cgroup_new(sim, path, cgroups_get(sim, parent));
}

static bool is_within(const struct cgroup *cgroup, const struct cgroup *top) {
    while (cgroup && cgroup != top)
        cgroup = cgroup->parent;
    return cgroup;
}

/* As in the kernel's cgroup-v2.rst, it includes descendants, and keeps the time of removed ones. */
static char *format_cpu_stat(struct sim *sim, const struct cgroup *top) {
    cpus_catch_up(sim);
    uint64_t ns = top->ns[0] + top->ns[1];
    for (const struct cgroup *c = sim->cgroups; c != top; c = c->next)
        ns += is_within(c, top) ? c->ns[0] + c->ns[1] : 0;
    return sim_format("usage_usec %" PRIu64 "\nuser_usec %" PRIu64 "\nsystem_usec 0\n", ns / 1000,
                      ns / 1000);
}

static unsigned find_task(const struct sim *sim, const struct cgroup *cgroup, bool or_below) {
    for (const struct cpu *cpu = sim->cpus; cpu < sim->cpus + sim->n_cpus; cpu++)
        for (const struct sim_task *task = cpu->tasks; task; task = task->next)
            if (or_below ? is_within(task->cgroup, cgroup) : task->cgroup == cgroup)
                return task->pid;
    return 0;
}

void cgroups_update_file(struct sim *sim, struct node *file) {
    const struct cgroup *cgroup = file->parent->cgroup;
    char *text = NULL;
    if (!cgroup)
        return;
    if (strcmp(file->name, "cpu.stat") == 0)
        text = format_cpu_stat(sim, cgroup);
    else if (strcmp(file->name, "cgroup.events") == 0)
        text = sim_format("populated %d\nfrozen 0\n", find_task(sim, cgroup, true) != 0);
    else if (strcmp(file->name, "cgroup.procs") == 0) /* the first process only; none for 0 */
        text = sim_format("%.0u", find_task(sim, cgroup, false));
    if (!text)
        return;
    free(file->text);
    file->text = text;
}

void cgroups_free(struct sim *sim) {
    while (sim->cgroups) {
        struct cgroup *cgroup = sim->cgroups;
        sim->cgroups = cgroup->next;
        free(cgroup->path);
        free(cgroup);
    }
}

uint64_t sim_cgroup_create(struct sim *sim, const char *path) {
    return cgroups_get(sim, path)->id;
}

void sim_cgroup_remove(struct sim *sim, const char *path) {
    _cleanup_free_ char *folder = sim_format("%s%s", sim->cgroup_mount, path);
    sim_remove_file(sim, folder);
}

/* The sum over every life of `path`. */
static struct cgroup lives_of(struct sim *sim, const char *path, int core_type) {
    cpus_catch_up(sim);
    struct cgroup sum = {0};
    for (const struct cgroup *c = sim->cgroups; c; c = c->next) {
        if (strcmp(c->path, path) != 0)
            continue;
        sum.watched += c->watched;
        for (int type = 0; type < MAX_CORE_TYPES; type++) {
            if (core_type != SIM_ALL && core_type != type)
                continue;
            sum.ns[0] += c->ns[type];
            for (int signal = 0; signal < SIGNAL_COUNT; signal++)
                sum.truth[0][signal] += c->truth[type][signal];
        }
    }
    return sum;
}

double sim_true_cgroup(struct sim *sim, const char *path, int core_type, enum signal_id signal) {
    return lives_of(sim, path, core_type).truth[0][signal];
}

double sim_true_cgroup_seconds(struct sim *sim, const char *path, int core_type) {
    return (double)lives_of(sim, path, core_type).ns[0] / NS_PER_S;
}

void sim_watch_event(struct sim *sim, uint64_t config) {
    sim->watched_config = config;
}

double sim_wall_time_estimate(struct sim *sim, const char *path, int cpu) {
    double seen = lives_of(sim, path, SIM_ALL).watched;
    return seen * (double)(sim->now - sim->start_ns) / (double)sim->cpus[cpu].watched_ns;
}
