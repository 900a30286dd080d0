/* What `top` and the status page say about a workload or a cgroup, beside its figures. The texts
 * hold names as they are, so the caller must escape them. */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/marks.h"

/* In order of urgency. */
enum trouble {
    TROUBLE_NONE,
    TROUBLE_RISEN,
    TROUBLE_THRASHING,
    TROUBLE_COUNT,
};

extern const char *const trouble_symbols[TROUBLE_COUNT]; /* each one column wide, or empty */

/* It points into the rates that it came from. */
struct standing {
    enum trouble trouble;
    const struct rates_row *row;
    /* The cgroup whose pod and neighbours are shown: one of those that thrash most, or whose
     * ratios rose most, or else of the busiest. */
    const struct rates_member *focus;
    struct marked_ratios risen; /* the workload's, or if it has none, the focus's */
    bool is_only_in_focus;      /* its trouble is not the whole row's */
};

/* `row` is one cgroup, or a sum by `workload`. `marks` may be NULL. */
struct standing standing_of(const struct rates_row *row, const struct marks *marks);

/* The trouble that the figure of `measure` is evidence of, if any. */
enum trouble standing_blames(const struct standing *s, const struct measure *measure);

/* What its trouble is, to follow its name: "is thrashing: ...". `now` is the Unix time. `brief`
 * names ratios as top's columns do. */
void standing_put_trouble(struct buffer *out, const struct standing *s, double now, bool brief);

/* The focus's pod; "" if it has none. */
const char *standing_pod(const struct standing *s);
/* That pod, and how many others ran: "web-1 +2". */
void standing_put_pods(struct buffer *out, const struct standing *s);

bool standing_has_neighbours(const struct standing *s);
