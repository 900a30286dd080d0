/* Which series hold the limited slots. They go to the first that run; when none is free, the least
 * busy series gives way to a much busier candidate. A candidate that is left waiting is hidden. */
#pragma once

#include "collector/cgroups/series.h"

struct slots {
    struct series_set *set;
    size_t count;     /* max_count, or fewer if descriptors are short */
    size_t max_count; /* as configured */
    uint64_t now_ns;
    double hidden_seconds; /* a running total */

    /* The least busy series over the short term, and over both terms; found when first needed. */
    struct series *least_busy[2];
    unsigned n_evictions; /* at this `now_ns` */
    uint64_t next_warning_ns;
    bool has_news; /* work has been hidden since the last warning */
};

/* Call this whenever series may have been retired or freed, before admitting any more. */
void slots_begin(struct slots *slots, uint64_t now_ns);

/* Sets the limits. The least busy series give up the slots that there are too many of. */
void slots_limit(struct slots *slots, size_t count, size_t max_count);

bool slots_are_full(const struct slots *slots);

/* Exports a candidate if a slot is free or can be won. Returns whether it did. */
bool slots_admit(struct slots *slots, struct series *candidate);

/* Notes work of a candidate that was not admitted. */
void slots_hide(struct slots *slots, struct series *candidate, uint64_t cpu_ns);

/* Warns, now and then, that work is being hidden. */
void slots_report(struct slots *slots);
