/* Choosing how counts are charged to cgroups, and starting and stopping stations accordingly. */
#pragma once

#include "collector/perf/state.h"

/* Brings the mode in line with the configuration and the plan, and starts every open station.
 * What the host refuses is logged, and leaves a lesser mode in use. */
void attribution_start(struct sampler *s);

/* Moves from a lesser mode to the configured one, if that works now. Unless `at_once`, it tries
 * only now and then. */
void attribution_retry(struct sampler *s, bool at_once);

/* Closes the retiring stations. What they counted after the last sampler_collect() is lost. */
void attribution_retire(struct sampler *s);

/* Stops every station after a last reading, and has the next start choose the mode afresh. */
void attribution_stop(struct sampler *s);

void attribution_done(struct sampler *s);

/* Catches up with the cgroup tree, before a period's work is entered. */
void attribution_refresh(struct sampler *s);
void attribution_read_hidden(struct sampler *s);

/* The series' account, ready for the ledger; that of "/" if memory has run out. */
struct account *attribution_account(struct sampler *s, struct cgroup_series *series);

/* Makes the account of "/", if there is one, long enough for the columns. */
int attribution_reserve_root(struct sampler *s);
