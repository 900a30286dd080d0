#include "collector/perf/neighbours/shares.h"

#include <math.h>

#include "collector/perf/estimate.h"

#define MOST_NAMED 3
#define LEAST_NAMED 0.1
#define LEAST_FOLLOWED 0.04      /* of a period */
#define LEAST_FILLS 1e5          /* 6 MB: less has not displaced much of any L3 */
#define STALE_NS (60 * NS_PER_S) /* since the cgroup last ran */

/* Each new name is a new series in Prometheus, and a job with a unique name is a neighbour of every
 * cgroup in its cache. So after a first few, a cgroup gets one new name a minute. */
#define NAMES_AT_ONCE 6
#define NS_PER_NAME (60 * NS_PER_S)
#define LEAD_TO_REPLACE 1.25

static void age(struct shares *s, uint64_t now_ns) {
    double elapsed_ns = (double)(now_ns - s->updated_ns),
           kept = exp(-elapsed_ns / SHARES_MEMORY_NS);
    s->updated_ns = now_ns;
    s->fills = (float)decay(s->fills, kept);
    for (size_t i = 0; i < SHARES_FOLLOWED; i++)
        s->of[i].fills = (float)decay(s->of[i].fills, kept);
    s->new_names = (float)MAX(s->new_names - elapsed_ns / NS_PER_NAME, 0);
}

/* SHARES_FOLLOWED if it has none. */
static size_t place_of(const struct shares *s, uint64_t workload) {
    size_t i = 0;
    while (i < SHARES_FOLLOWED && s->of[i].workload != workload)
        i++;
    return i;
}

/* A place's standing is the greater of its shares of the recent past and of this period. The second
 * keeps a newcomer in until it has a past. */
static void admit(struct shares *s, double *standings, const struct contribution *part,
                  double standing) {
    size_t least = 0;
    for (size_t i = 1; i < SHARES_FOLLOWED; i++)
        if (standings[i] < standings[least])
            least = i;
    if (standing > LEAD_TO_REPLACE * standings[least]) {
        s->of[least] = (struct share){part->workload, (float)part->fills};
        standings[least] = standing;
    }
}

static void add_parts(struct shares *s, double fills, const struct contribution *parts, size_t n) {
    double standings[SHARES_FOLLOWED + 1] = {0};
    for (const struct contribution *part = parts; part < parts + n; part++) {
        size_t i = place_of(s, part->workload);
        standings[i] = part->fills / fills;
        if (i < SHARES_FOLLOWED)
            s->of[i].fills += (float)part->fills;
    }
    for (size_t i = 0; i < SHARES_FOLLOWED; i++)
        standings[i] = MAX(standings[i], s->of[i].fills / s->fills);
    for (const struct contribution *part = parts; part < parts + n; part++)
        if (part->fills >= LEAST_FOLLOWED * fills && place_of(s, part->workload) == SHARES_FOLLOWED)
            admit(s, standings, part, part->fills / fills);
}

static bool deserves_name(const struct shares *s, const struct share *share) {
    return s->fills >= LEAST_FILLS && share->fills / s->fills >= LEAST_NAMED;
}

/* Names the largest share that has no name, if there is room or it is well ahead of a named one. */
static bool name_another(struct shares *s) {
    struct share *largest = NULL, *least_named = NULL;
    size_t n_named = 0;
    for (struct share *share = s->of; share < s->of + SHARES_FOLLOWED; share++) {
        bool may_name = share->was_named || s->new_names + 1 <= NAMES_AT_ONCE;
        n_named += share->is_named;
        if (share->is_named && (!least_named || share->fills < least_named->fills))
            least_named = share;
        if (!share->is_named && may_name && (!largest || share->fills > largest->fills))
            largest = share;
    }
    if (!largest || !deserves_name(s, largest))
        return false;
    if (least_named && n_named == MOST_NAMED) {
        if (largest->fills < LEAD_TO_REPLACE * least_named->fills)
            return false;
        least_named->is_named = false;
    }
    s->new_names += largest->was_named ? 0 : 1;
    largest->is_named = largest->was_named = true;
    return true;
}

void shares_update(struct shares *s, uint64_t now_ns, double fills,
                   const struct contribution *parts, size_t n_parts) {
    age(s, now_ns);
    s->fills += (float)fills;
    if (fills >= 1)
        add_parts(s, fills, parts, n_parts);
    for (struct share *share = s->of; share < s->of + SHARES_FOLLOWED; share++)
        share->is_named &= deserves_name(s, share);
    while (name_another(s))
        ;
}

double shares_value(const struct shares *s, size_t place, uint64_t now_ns) {
    if (!s->of[place].is_named || now_ns - s->updated_ns > STALE_NS)
        return NAN;
    return MIN(s->of[place].fills / s->fills, 1);
}
