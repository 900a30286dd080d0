/* A site's groups, open on one CPU: for all that runs there, or for one cgroup. */
#pragma once

#include "collector/kernel/kernel.h"
#include "collector/kernel/bpf/hook_abi.h"
#include "collector/perf/plan/plan.h"

/* A site's counts, in the layout of hook_entry.words. */
#define MAX_WORDS (HOOK_MAX_EVENTS + HOOK_MAX_GROUPS)

/* NTP may slew CLOCK_MONOTONIC by a tenth, and leaves perf's clock alone. So the two may differ by
 * one part in so many. */
#define CLOCKS_DIFFER_BY 8

struct group_times {
    uint64_t enabled_ns, running_ns;
};

/* How much of its enabled time the kernel gave the group; 1 if it was not enabled. */
static inline double group_running_share(const struct group_times *t) {
    return t->running_ns < t->enabled_ns ? (double)t->running_ns / (double)t->enabled_ns : 1;
}

/* What a set of counters did between two readings. */
struct reading {
    struct group_times times[HOOK_MAX_GROUPS];
    __u64 values[MAX_WORDS]; /* the times are left to reading_fit_to_span() */
    bool is_broken;          /* a read failed, or the kernel has dissolved a group */
};

struct counters {
    struct kernel *kernel;
    bool is_of_cgroup;
    size_t n_fds;
    int fds[HOOK_MAX_EVENTS]; /* group after group, each leader first */
    __u64 last_enabled_ns[HOOK_MAX_GROUPS];
    __u64 last_words[MAX_WORDS];
};

/* The event that could not be opened. */
struct refusal {
    size_t group, event;
    bool opens_alone; /* so its group is at fault */
    bool opens_without_guests;
};

size_t group_set_events_before(const struct group_set *set, size_t group);

static inline size_t group_set_events(const struct group_set *set) {
    return group_set_events_before(set, set->n_groups);
}

/* The word with a group's time; its counts follow. */
static inline size_t group_set_time_index(const struct group_set *set, size_t group) {
    return group_set_events_before(set, group) + group;
}

/* Opens every group, disabled. `cgroup_fd` is -1 for the whole CPU; `refusal` may be NULL. */
int counters_open(struct kernel *kernel, const struct group_set *set, int cpu, int cgroup_fd,
                  struct counters **ret, struct refusal *refusal);
void counters_free(struct counters *counters);
DEFINE_CLEANUP(struct counters *, counters_free)

/* Whether the kernel refuses each of the site's events as it does where the hardware is not there.
 */
bool counters_are_absent(struct kernel *kernel, const struct group_set *set, int cpu);

/* Whether no hardware could count so much in `ns`. */
bool count_is_too_high(double count, uint64_t ns);

/* `site` is the one that they were opened for, or one with the same groups. */
int counters_enable(struct counters *counters, const struct group_set *set, size_t group,
                    bool enable);

/* A cgroup's time is that of its first group. If it has none, what the others have counted since
 * that was read is left for the next reading. */
void counters_read(struct counters *counters, const struct group_set *set, struct reading *ret);

/* Fills in how much of `span_ns` each group counted, by the rule that the hook follows. */
void reading_fit_to_span(struct reading *reading, const struct group_set *set, uint64_t span_ns);
