/* Which series hold the limited slots. They go to the first that run; when none is free, a much
 * busier candidate evicts the least busy series. A candidate that is left waiting is hidden. */
#pragma once

#include "collector/cgroups/series.h"

struct slots;

/* NULL without memory. Release it with free(). */
struct slots *slots_new(struct series_set *set, size_t max_count, uint64_t now_ns);

/* Call this whenever series may have begun to linger or been freed, before admitting any more. */
void slots_begin(struct slots *slots, uint64_t now_ns);

/* Changes max_count, and makes that the number of slots. Evicts nothing: call slots_limit(). */
void slots_configure(struct slots *slots, size_t max_count);

/* Sets the number of slots, up to max_count. The least busy series that are too many are evicted.
 */
void slots_limit(struct slots *slots, size_t count);

size_t slots_count(const struct slots *slots);
bool slots_are_full(const struct slots *slots);

/* Exports a candidate if a slot is free or it can evict a series. Returns whether it did. */
bool slots_admit(struct slots *slots, struct series *candidate);

/* Records the work of a candidate that was not admitted, and gives the total of such work. */
void slots_hide(struct slots *slots, struct series *candidate, uint64_t cpu_ns);
double slots_hidden_seconds(const struct slots *slots);

/* Warns, now and then, that work is being hidden. */
void slots_report(struct slots *slots);
