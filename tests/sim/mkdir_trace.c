/* The queue that collector/kernel/bpf/mkdir.bpf.c fills. As the kernel's does under BPF_EXIST
 * (kernel/bpf/queue_stack_maps.c), a full one drops its oldest record. */
#include <errno.h>
#include <stdio.h>

#include "tests/sim/cgroups.h"
#include "tests/sim/internal.h"

struct sim_trace {
    struct mkdir_trace trace;
    struct sim *sim;
    const struct cgroup *newest; /* of those that have been queued, or predate the trace */
    const struct cgroup *queue[MKDIR_QUEUE_LENGTH]; /* newest first */
    size_t n_queued;
};

static int trace_next(struct mkdir_trace *trace, struct mkdir_record *ret) {
    struct sim_trace *t = (struct sim_trace *)trace;
    if (t->n_queued == 0) {
        const struct cgroup *c = t->sim->cgroups;
        for (; c != t->newest && t->n_queued < MKDIR_QUEUE_LENGTH; c = c->next)
            t->queue[t->n_queued++] = c;
        t->newest = t->sim->cgroups;
    }
    if (t->n_queued == 0)
        return -ENOENT;
    const struct cgroup *made = t->queue[--t->n_queued];
    *ret = (struct mkdir_record){made->id, made->parent->id};
    snprintf(ret->name, sizeof(ret->name), "%s", strrchr(made->path, '/') + 1);
    return 0;
}

static void trace_free(struct mkdir_trace *trace) {
    free(trace);
}

int sim_trace_mkdirs(struct kernel *k, enum hierarchy_kind hierarchy, struct mkdir_trace **ret) {
    struct sim *sim = sim_of(k);
    if ((hierarchy == HIERARCHY_V2) == (sim->machine.cgroups == SIM_CGROUP_V1))
        sim_abort("a trace of a hierarchy that the machine lacks");
    if (sim->faults.bpf_error)
        return sim->faults.bpf_error;
    struct sim_trace *t = malloc(sizeof(*t));
    if (!t)
        return -ENOMEM;
    *t = (struct sim_trace){{trace_next, trace_free}, sim, sim->cgroups};
    *ret = &t->trace;
    return 0;
}
