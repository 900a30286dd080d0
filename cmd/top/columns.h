/* Which columns of numbers a table has: those that the host has figures for. */
#pragma once

#include "cmd/top/scrape.h"
#include "collector/metrics/rates.h"

#define COLUMNS_MAX_FIXED 32 /* that columns.c lists */
#define COLUMNS_MAX (COLUMNS_MAX_FIXED + RATIOS_MAX + SCRAPE_MAX_SIGNALS)

enum column_order {
    ORDER_FOR_SCRIPTS, /* the same on every host, and newer columns come last */
    ORDER_FOR_SCREEN,  /* the most telling first, since a narrow terminal shows only a few */
};

/* It borrows text from the ratios, and points into itself. */
struct column_list {
    struct measure items[COLUMNS_MAX];
    size_t n;
    /* Each signal that no other column uses gets a rate. */
    struct {
        char signal[SCRAPE_NAME_SIZE], title[SCRAPE_NAME_SIZE + 2];
    } others[SCRAPE_MAX_SIGNALS];
};

/* `details` are the scrape's. */
void columns_choose(struct column_list *list, const struct metrics *scrape,
                    const struct details *details, const struct ratios *ratios, enum level level,
                    enum column_order order);

/* Whether `word`, as given to --sort, means `title`: l3_mpki, cpu, CPU% or faults. */
bool column_title_matches(const char *title, const char *word);

/* Whether `word` means a column that takes two readings of the cgroups' files. */
bool column_takes_two_readings(const char *word);
