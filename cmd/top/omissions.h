/* What a table lacks, and why. The texts are not escaped. */
#pragma once

#include "base/buffer.h"
#include "cmd/top/table.h"

/* The signals that are configured but not counted, by status; nothing if there are none. `out` is
 * empty. */
void omissions_put_signals(const struct metrics *scrape, struct buffer *out);

/* The cgroups that have no row in `view` because the daemon has no room for them; nothing if there
 * are none. */
void omissions_put_cgroups(const struct metrics *scrape, enum view view, struct buffer *out);

/* Why `view` has no rows. */
const char *omissions_why_empty(const struct metrics *scrape, enum view view);

/* What a daemon that has just started does not have yet; "" if nothing. */
const char *omissions_awaited(const struct metrics *scrape, const struct table *table);
