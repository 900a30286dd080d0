/* From perf's terms to the numbers of perf_event_attr, by a PMU's files in sysfs. */
#pragma once

#include "collector/perf/plan/event_terms.h"
#include "collector/perf/plan/plan_types.h"

/* Fills the type and config words of `event`. *scale turns its counts into the unit that sysfs
 * gives, or into bytes if that is a multiple of bytes. -EINVAL, described in `problem`, if the PMU
 * has no such term or event or a value does not fit; any other error is a failure to read. */
int encode_terms(struct kernel *kernel, const struct host_pmu *pmu, const char *terms,
                 struct plan_event *event, double *scale, struct problem *problem);

/* Replaces the fields of an encoded event that `terms` name. It fails in the same ways. */
int encode_amend(struct kernel *kernel, const struct host_pmu *pmu, const struct event_terms *terms,
                 struct plan_event *event, struct problem *problem);

/* 1 if the PMU has an event, or a term, of this name in sysfs; else 0, or a failure to read. */
int encode_lists_event(struct kernel *kernel, const struct host_pmu *pmu, const char *name);
int encode_has_format(struct kernel *kernel, const struct host_pmu *pmu, const char *name);
