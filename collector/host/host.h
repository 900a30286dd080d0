/* What this machine is: its online CPUs, where they sit, and its PMUs. */
#pragma once

#include "base/cpuset.h"
#include "base/problem.h"
#include "base/text.h"
#include "collector/host/pmu.h"
#include "config/config.h"

#define HOST_MAX_CORE_TYPES 4
#define SYSFS_CPUS "%s/devices/system/cpu"

/* What sysfs does not tell is -1. */
struct host_cpu {
    int core; /* no other core of the socket has this number */
    int socket, numa_node;
    int l3_cache; /* the id of its level 3 cache */
    int die;      /* 0 where the kernel tells no dies apart */
};

/* The CPUs behind one core PMU, or those that have none. */
struct host_core_type {
    char id[64];                /* "GenuineIntel-6-55-4" or a MIDR; empty if unknown or mixed */
    const struct host_pmu *pmu; /* NULL if there is none */
    struct cpuset cpus;         /* those online */
    bool is_mixed;              /* their MIDRs name different core types */
};

struct host {
    struct cpuset online;
    struct cpuset nohz_full; /* fixed at boot */
    unsigned n_possible;     /* one more than the highest possible CPU */
    struct host_cpu *cpus;   /* n_possible of them; meaningful for those online */

    struct host_pmu *pmus; /* in the natural order of their names */
    size_t n_pmus;
    struct host_core_type core_types[HOST_MAX_CORE_TYPES]; /* each online CPU is in one */
    size_t n_core_types;

    bool smt;          /* the firmware has split each core's counters between its threads */
    bool smt_in_use;   /* and the kernel runs them */
    bool nmi_watchdog; /* it holds a counter on every CPU */
    bool under_hypervisor;
    bool imagined; /* described by host_imagine(), not found */
};

int host_discover(struct kernel *kernel, struct host **ret, struct problem *problem);
void host_free(struct host *host);
DEFINE_CLEANUP(struct host *, host_free)

/* The first step of host_discover(): fills in the fields from `online` to `cpus`. */
int host_read_topology(struct kernel *kernel, struct host *host);

/* A machine with the CPU `id`, to plan for without having it: one CPU for each of the named core
 * PMUs, with SMT and the NMI watchdog on, as on most servers. */
int host_imagine(const char *id, const char *const *pmus, size_t n_pmus, struct host **ret);

/* Whether the daemon is to leave this CPU alone, and the set of all such CPUs: those in
 * cpus.exclude, and the nohz_full ones, which were set aside so that nothing interrupts them. */
bool host_excludes(const struct host *host, const struct config *config, int cpu);
void host_find_excluded(const struct host *host, const struct config *config, struct cpuset *ret);

/* Appends a sentence on what becomes of the nohz_full CPUs. False if there is nothing to say. */
bool host_describe_nohz_full(const struct host *host, const struct config *config,
                             struct buffer *b);

static inline bool host_core_is_arm(const struct host_core_type *type) {
    return starts_with(type->id, "0x") || (type->pmu && starts_with(type->pmu->name, "armv"));
}

static inline bool host_core_is_intel(const struct host_core_type *type) {
    return starts_with(type->id, "GenuineIntel-");
}

/* The value in the first "key : value" line of a procfs file's `text`, running to the end of the
 * text; NULL if there is no such line. */
const char *host_find_field(const char *text, const char *key);

/* Opens and closes a software counter on `cpu`, to test whether this process may count there. */
int host_try_counter(struct kernel *kernel, int cpu);

/* Says why perf_event_open gave `error` (-EACCES, -EPERM or -ENOSYS) and what to do about it:
 * a missing capability, perf_event_paranoid or a seccomp filter. Returns `error`. */
int host_explain_denial(struct kernel *kernel, int error, struct problem *problem);

/* The same for an `error` from loading the scheduler hook. The text begins with the errno's. */
int host_explain_bpf_refusal(struct kernel *kernel, int error, struct problem *problem);
