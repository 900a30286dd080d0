/* From an event's JSON fields to perf's terms, as a pure function. The fields' meanings are those
 * of Linux's tools/perf/pmu-events/jevents.py and of the README of Intel's perfmon. */
#pragma once

#include <jansson.h>

#include "config/event_tables/table_types.h"

/* The strings of an event that are not in its JSON. */
struct event_text {
    char pmu[64], terms[256], obstacle[160];
};

/* False if `fields` are no event of `cpu`, but a metric, say, or another core type's event. On a
 * hybrid, one that names no PMU counts only if its file `is_for_one_core_type`. The strings of
 * `ret` are in `fields` or `text`. */
bool event_fields_read(const json_t *fields, const struct table_cpu *cpu, bool is_for_one_core_type,
                       struct event_text *text, struct table_event *ret);
