/* The exported series, at most one for a path, and the limited slots that they hold. Slots go to
 * the first cgroups that run. When none is free, a much busier candidate evicts the least busy
 * series, and any other candidate is hidden. When its cgroup goes, a series lingers, and keeps its
 * slot for a successor of the same workload. */
#pragma once

#include "collector/cgroups/series.h"

struct series_set;

/* A set with only the root's series; NULL without memory. */
struct series_set *series_set_new(size_t max_count, uint64_t now_ns);
void series_set_free(struct series_set *set);

struct series_counts {
    size_t all;  /* exported, with the root's */
    size_t live; /* without the root's */
    size_t lingering;
    size_t reserved; /* lingering ones that hold a slot */
    size_t hidden;
    size_t slots; /* held or not */
    double hidden_seconds;
};

struct series_counts series_set_count(const struct series_set *set);
/* Changes whenever a series becomes live or ceases to be. Never 0. */
uint64_t series_set_version(const struct series_set *set);
bool series_set_is_full(const struct series_set *set);

/* The first is always the root's. */
struct series *series_set_at(const struct series_set *set, size_t index);

/* The exported series of a path, or NULL. */
struct series *series_set_find(const struct series_set *set, const char *path);

/* The series that has lingered longest, or NULL. `by_age` leads to the others. */
struct series *series_set_first_lingering(const struct series_set *set);

/* Changes max_count, and makes that the number of slots. Call series_set_limit() to evict. */
void series_set_configure(struct series_set *set, size_t max_count);

/* Call one of these two after series may have begun to linger or been freed, before admitting more.
 * The first also warns, now and then, that work is being hidden. The second sets the number of
 * slots, up to max_count, and evicts the least busy series that no longer fit. */
void series_set_begin_period(struct series_set *set, uint64_t now_ns);
void series_set_limit(struct series_set *set, uint64_t now_ns, size_t n_slots);

/* Exports a candidate if a slot is free or it can evict a series. Returns whether it did. */
bool series_set_admit(struct series_set *set, struct series *candidate);

/* Records the work of a candidate that was not admitted. */
void series_set_hide(struct series_set *set, struct series *candidate, uint64_t cpu_ns);
void series_set_mark_hidden(struct series_set *set, struct series *series, bool is_hidden);

/* Makes an exported series a candidate again. It keeps its totals, so they never fall. */
void series_set_remove(struct series_set *set, struct series *series);

/* Makes a live series linger. One that lingers already begins its time again, and can keep a slot
 * only if it has one. */
void series_set_linger(struct series_set *set, struct series *series, uint64_t now_ns,
                       bool keep_slot);

/* Makes a lingering series live again. It is exported already, so this needs no free slot. */
void series_set_resume(struct series_set *set, struct series *series);

/* Call this after labelling a lingering series, since its slot is reserved by workload. */
void series_set_update_reservation(struct series_set *set, struct series *series);

/* Frees the series that were removed without a reference, or have lingered for long enough. */
void series_set_expire(struct series_set *set, uint64_t now_ns, uint64_t linger_ns);
