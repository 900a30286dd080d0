/* Gives the counts of turns that the hook did not read to the cgroups that had those turns. A CPU's
 * sum is never changed: only its division is estimated.
 *
 * A turn's extent is its time or, for the signals that the kernel also keeps for each task, that
 * task's own count. Each cgroup's share of a CPU's unread counts is in proportion to
 *
 *     extent of its unread turns * its count per unit of extent in the turns that were sampled
 *
 * on that CPU in that period. Earlier periods only break ties, or one burst would draw a
 * neighbour's counts to its cgroup for long afterwards.
 *
 * The reading at the end of a long turn also takes in the few unread turns before it. What those
 * should have counted goes back to the unread counts first. */
#pragma once

#include "collector/perf/station.h"

/* The tallies of a period that have a part in this. Zero is valid. */
struct unread {
    const struct hook_params *params;
    const struct plan *plan;
    char *entries;
    size_t size, capacity;
};

void unread_done(struct unread *unread);

/* Both pointers must last until unread_share_out(). */
void unread_begin_period(struct unread *unread, const struct hook_params *params,
                         const struct plan *plan);
void unread_begin_station(struct station *station);

/* For HOOK_UNREAD and HOOK_READ_OVERHEAD, which are no cgroup's work. */
void unread_add_spare(struct station *station, enum hook_kind kind, const struct hook_entry *tally);

/* For any other tally, whose work is at `position` in the ledger. Without the memory to note it,
 * its unread time is left to be estimated like any other that was not observed. */
void unread_add_work(struct unread *unread, struct station *station, enum hook_kind kind,
                     const struct hook_entry *tally, size_t position);

/* Once the station has all its tallies. */
void unread_end_station(struct station *station);

/* Adds each work's share to its observations, in the lanes that are not withdrawn. */
void unread_share_out(struct unread *unread, const struct ledger *ledger);
