/* The figures that `top` and the status page have a column for. */
#pragma once

#include "collector/metrics/digest.h"
#include "config/ratios.h"

enum measure_kind {
    MEASURE_CPU_TIME,  /* the CPUs that a cgroup used */
    MEASURE_COVERAGE,  /* of the group of `signal`; without one, of the least counted group */
    MEASURE_RATE,      /* `signal` a second */
    MEASURE_HOST_RATE, /* the same, but NaN where a row that is new would make the sum too low */
    MEASURE_RATIO,     /* scale * signal / other */
    MEASURE_SHARE,     /* scale * signal / (signal + other) */

    /* The rest come from a cgroup's details. */
    MEASURE_PRESSURE,        /* the digest's `field`; for several cgroups, the highest */
    MEASURE_REFAULTS,        /* a second */
    MEASURE_NEIGHBOUR_FILLS, /* a second; for several cgroups, the highest */
    MEASURE_HUGE_PAGES,      /* the share of anonymous memory that is in them */
    MEASURE_OTHER_NODES,     /* the share of memory outside the NUMA node that has the most */
};

struct measure {
    const char *title; /* NULL for one that has no column */
    enum measure_kind kind;
    const char *signal, *other;
    double scale;
    bool is_percentage; /* the figure is multiplied by 100 */
    enum digest_field field;
    const struct ratio *ratio; /* that it was made of, or NULL */
    const char *stands_in_for; /* a signal, on hosts that lack it */
};

/* A measure before its division. Either part is NaN where it was not measured. */
struct measure_parts {
    double numerator, denominator;
};

struct measure measure_of_ratio(const struct ratio *ratio, const char *title);

static inline bool measure_is_detail(const struct measure *measure) {
    return measure->kind >= MEASURE_PRESSURE;
}

static inline bool measure_is_ratio(const struct measure *measure) {
    return measure->kind == MEASURE_RATIO || measure->kind == MEASURE_SHARE;
}

/* Whether it is a number of events or bytes a second. */
static inline bool measure_is_rate(const struct measure *measure) {
    return measure->kind == MEASURE_RATE || measure->kind == MEASURE_HOST_RATE ||
           measure->kind == MEASURE_REFAULTS || measure->kind == MEASURE_NEIGHBOUR_FILLS;
}

/* Whether `stand_in` takes the place of `measure` on a host that lacks that. */
bool measure_stands_in_for(const struct measure *stand_in, const struct measure *measure);

#define QUANTITY_SIZE 32

/* Three figures, an SI prefix if it needs one, and `unit`: 0.25, 10.6 G or 981 MB/s. */
const char *quantity_format(char text[QUANTITY_SIZE], double value, const char *unit);
/* The same, valid until the end of the enclosing scope. */
#define QUANTITY(value, unit) quantity_format((char[QUANTITY_SIZE]){0}, value, unit)
