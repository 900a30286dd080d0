/* The PMUs that sysfs lists. Their formats and events are read only when asked for. */
#pragma once

#include "base/cpuset.h"
#include "collector/kernel/kernel.h"

#define HOST_PMU_NAME_SIZE 64

enum pmu_kind {
    PMU_CORE,    /* the counters of one core type */
    PMU_PER_CPU, /* counts on every CPU without taking those: software, msr, tracepoint */
    PMU_SHARED,  /* an uncore PMU: serves several CPUs, and is read through one of its cpumask */
};

struct host_pmu {
    char name[HOST_PMU_NAME_SIZE];
    uint32_t type; /* for perf_event_attr */
    enum pmu_kind kind;
    struct cpuset cpus; /* from its `cpus` or `cpumask` file; every online CPU without either */
    /* On an imagined host, what stands in for the format folder: name, value, ..., NULL. */
    const char *const *formats;
};

int host_pmus_discover(struct kernel *kernel, const struct cpuset *online, struct host_pmu **ret,
                       size_t *ret_n);

/* The PMU's name less its instance number: "uncore_imc" for uncore_imc_3. */
void host_pmu_family(const char *name, char family[HOST_PMU_NAME_SIZE]);

/* Whether `pattern` names `pmu` as perf would take it: by its name, by its name less the instance
 * number or the "uncore_" prefix, or by a glob. */
bool host_pmu_matches(const struct host_pmu *pmu, const char *pattern);

/* The text of a file in the PMU's "format" or "events" folder. -ENOENT if there is none. */
int host_pmu_read(struct kernel *kernel, const struct host_pmu *pmu, const char *folder,
                  const char *name, char **ret);

/* Calls `fn` with each named event and its terms. A negative return stops it and is the result. */
typedef int (*host_pmu_event_fn)(void *context, const char *name, const char *terms);
int host_pmu_list_events(struct kernel *kernel, const struct host_pmu *pmu, host_pmu_event_fn fn,
                         void *context);
