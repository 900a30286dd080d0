#include "collector/perf/plan/descriptors.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define OTHER_DESCRIPTORS 48 /* the hook's, the event loop's, and files while they are read */

/* Each event is opened once on each CPU of its group set. */
static uint64_t count_open_events(const struct group_set *sets, size_t n_sets) {
    uint64_t n = 0;
    for (const struct group_set *set = sets; set < sets + n_sets; set++)
        for (size_t g = 0; g < set->n_groups; g++)
            n += set->groups[g].n_events * cpuset_count(&set->cpus);
    return n;
}

static uint64_t count_descriptors(const struct plan *plan) {
    return OTHER_DESCRIPTORS + count_open_events(plan->core_types, plan->n_core_types) +
           count_open_events(plan->uncore, plan->n_uncore);
}

int plan_reserve_descriptors(struct kernel *kernel, const struct plan *plan, uint64_t *spare,
                             struct problem *problem) {
    uint64_t needed = count_descriptors(plan), allowed;
    int r = kernel->ops->raise_descriptor_limit(kernel, &allowed);
    if (r < 0)
        return problem_set(problem, r, "cannot raise the descriptor limit: %s", strerror(-r));
    if (needed > allowed)
        return problem_set(problem, -EMFILE,
                           "too few file descriptors: %" PRIu64 " are needed and %" PRIu64
                           " allowed; raise the hard limit (LimitNOFILE=, ulimit -Hn), or count "
                           "fewer signals or CPUs",
                           needed, allowed);
    *spare = allowed - needed;
    return 0;
}
