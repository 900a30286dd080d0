/* The ratios of config/ratios.yaml, which explains the fields. */
#pragma once

#include "base/problem.h"
#include "config/signals.h"

#define RATIOS_MAX 64

enum together {
    TOGETHER_NO,
    TOGETHER_PREFERRED,
    TOGETHER_ESSENTIAL,
};

enum ranking {
    RANKING_TOP,     /* the columns of `memstall top` */
    RANKING_MINIMAL, /* the ratios that the profile `minimal` tries to fit */
    RANKING_COUNT,
};

/* scale * numerator / other; or, if `other_is_rest`, scale * numerator / (numerator + other). */
struct ratio {
    const char *name, *title;
    enum signal_id numerator, other;
    bool other_is_rest;
    bool is_share; /* to be shown as a percentage */
    unsigned scale;
    enum together together;
    const char *top_title, *page_title; /* NULL for no column */
    const char *stands_in_for;          /* a signal's name, or NULL */
    double min_rise;                    /* that is marked; 0 if none is */
    unsigned ranks[RANKING_COUNT];      /* 0 to be left out */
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

/* Lists the ratios of `ranking`, lowest rank first and then in the file's order, and counts them.
 */
size_t ratios_ranked(const struct ratios *ratios, enum ranking ranking,
                     const struct ratio *ret[RATIOS_MAX]);
