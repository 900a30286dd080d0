/* A hypervisor can filter an event: it opens and runs, and counts nothing. So in a virtual machine,
 * a hardware signal is published only once each of its events has counted on some CPU. */
#pragma once

#include "collector/perf/plan/plan.h"

#define CONFIRM_MAX_EVENTS 256

/* What has been seen of one event. It goes by the encoding, and so outlasts plans and reloads. */
struct event_record {
    char pmu[HOST_PMU_NAME_SIZE];
    uint64_t encoding[5];
    uint64_t used_period;    /* the last in which a plan had it */
    uint64_t counted_period; /* the last in which it counted; 0 for none */
    double silent_work;      /* instructions in its turns since then */
};

struct event_records {
    uint64_t period;
    size_t n;
    struct event_record at[CONFIRM_MAX_EVENTS];
};

struct sampler;

/* Notes which events have counted in the period that has just been read. */
void confirm_note_period(struct sampler *s);

/* Fills in the sampler's `shared_faults` for the plan in use. */
void confirm_judge(struct sampler *s);

/* Whether more work would tell if a built-in signal is filtered. */
bool confirm_is_undecided(const struct sampler *s);
