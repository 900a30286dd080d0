/* The ratios of config/ratios.yaml, which explains the fields. */
#pragma once

#include <stddef.h>

#include "base/problem.h"
#include "config/signals.h"

#define RATIOS_MAX 64

enum together {
    TOGETHER_NO,
    TOGETHER_PREFERRED,
    TOGETHER_ESSENTIAL,
};

/* scale * numerator / other; or, if `other_is_rest`, scale * numerator / (numerator + other). */
struct ratio {
    const char *name;
    enum signal_id numerator, other;
    bool other_is_rest;
    bool is_share; /* to be shown as a percentage */
    unsigned scale;
    enum together together;
    const char *top_title, *page_title; /* NULL for no column */
    unsigned top_rank;
    unsigned minimal_rank; /* 0 if it is not offered */
};

struct ratios {
    struct ratio items[RATIOS_MAX]; /* in the file's order */
    size_t n;
    struct yml_node *tree; /* holds the strings */
};

/* Reads the copy of the file that is in the binary. */
int ratios_load(struct ratios **ret, struct problem *problem);
int ratios_parse(const char *text, struct ratios **ret, struct problem *problem);
void ratios_free(struct ratios *ratios);
DEFINE_CLEANUP(struct ratios *, ratios_free)

/* Each fills `ret` with the ratios that ask for that use, lowest rank first, and counts them. */
size_t ratios_for_top(const struct ratios *ratios, const struct ratio *ret[RATIOS_MAX]);
size_t ratios_for_minimal(const struct ratios *ratios, const struct ratio *ret[RATIOS_MAX]);
