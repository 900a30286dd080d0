#include "cmd/top/columns.h"

#include <ctype.h>

#define PERCENT .is_percentage = true

enum {
    CPU_TIME,
    COVERAGE,
};

/* An empty title ends each list. */
static const struct measure basics[] = {
    {"CPU%", MEASURE_CPU_TIME, PERCENT},
    {"COVER%", MEASURE_COVERAGE, PERCENT},
    {0},
};

static const struct measure uncore_rates[] = {
    {"READ_BYTES/S", MEASURE_RATE, "dram_read_bytes"},
    {"WRITE_BYTES/S", MEASURE_RATE, "dram_write_bytes"},
    {"LOOKUPS/S", MEASURE_RATE, "shared_l3_accesses"},
    {"MISSES/S", MEASURE_RATE, "shared_l3_misses"},
    {0},
};

static const struct measure activity[] = {
    {"CYCLES/S", MEASURE_RATE, "cycles"},
    {"FAULTS/S", MEASURE_RATE, "page_faults"},
    {"SWITCHES/S", MEASURE_RATE, "context_switches"},
    {0},
};

static const struct measure major_faults[] = {
    {"MAJOR_FAULTS/S", MEASURE_RATE, "major_page_faults"},
    {0},
};

static const struct measure migrations[] = {
    {"MIGRATIONS/S", MEASURE_RATE, "migrations"},
    {0},
};

static const struct measure pressure[] = {
    {"CPU_PSI%", MEASURE_PRESSURE, PERCENT, .field = DIGEST_CPU_PRESSURE},
    {"MEM_PSI%", MEASURE_PRESSURE, PERCENT, .field = DIGEST_MEMORY_PRESSURE},
    {"IO_PSI%", MEASURE_PRESSURE, PERCENT, .field = DIGEST_IO_PRESSURE},
    {"REFAULTS/S", MEASURE_REFAULTS},
    {0},
};

static const struct measure placement[] = {
    {"HUGE%", MEASURE_HUGE_PAGES, PERCENT},
    {"OTHER_NODES%", MEASURE_OTHER_NODES, PERCENT},
    {0},
};

static const struct measure traffic[] = {
    {"DRAM_BYTES/S", MEASURE_RATE, "dram_bytes"},
    {"L2_FILLS/S", MEASURE_RATE, "l2_fills"},
    {"NEIGHBOUR_FILLS/S", MEASURE_NEIGHBOUR_FILLS},
    {0},
};

_Static_assert((sizeof(basics) + sizeof(uncore_rates) + sizeof(activity) + sizeof(major_faults) +
                sizeof(migrations) + sizeof(pressure) + sizeof(placement) + sizeof(traffic)) <=
                   COLUMNS_MAX_FIXED * sizeof(struct measure),
               "");

struct chooser {
    struct column_list *list;
    enum level level;
    struct metric_block block;
    const struct details *details;
    struct measure ratios[RATIOS_MAX + 1]; /* by rank */
};

static bool has_signal(const struct chooser *c, const char *signal) {
    int column = level_total_column(&c->block, c->level, signal);
    for (size_t row = 0; column >= 0 && row < c->block.n_rows; row++)
        if (!isnan(block_value(&c->block, row, column)))
            return true;
    return false;
}

static bool host_has(const struct chooser *c, const struct measure *m) {
    if (measure_is_detail(m))
        return c->level == LEVEL_CGROUP && details_have(c->details, m);
    return (m->kind != MEASURE_CPU_TIME || c->level == LEVEL_CGROUP) &&
           (!m->signal || has_signal(c, m->signal)) && (!m->other || has_signal(c, m->other));
}

static bool is_listed(const struct chooser *c, const struct measure *m) {
    for (size_t i = 0; i < c->list->n; i++)
        if (strcmp(c->list->items[i].title, m->title) == 0)
            return true;
    return false;
}

static void add(struct chooser *c, const struct measure *m) {
    if (!is_listed(c, m) && host_has(c, m))
        c->list->items[c->list->n++] = *m;
}

static void add_all(struct chooser *c, const struct measure *measures) {
    for (const struct measure *m = measures; m->title; m++)
        add(c, m);
}

static bool uses_signal(const struct measure *m, const char *signal) {
    return (m->signal && strcmp(m->signal, signal) == 0) ||
           (m->other && strcmp(m->other, signal) == 0);
}

static bool has_titled_column(const struct chooser *c, const char *signal) {
    for (size_t i = 0; i < c->list->n; i++)
        if (uses_signal(&c->list->items[i], signal))
            return true;
    for (const struct measure *m = traffic; m->title; m++)
        if (uses_signal(m, signal))
            return true;
    return false;
}

/* A level's signals are the columns that come before its time. */
static void add_other_signals(struct chooser *c) {
    for (int i = 0; i < level_seconds_column(&c->block, c->level); i++) {
        char *signal = c->list->others[i].signal, *title = c->list->others[i].title;
        size_t length = 0;
        const char *stem =
            level_family_stem(c->level, block_column(&c->block, i).family.name, &length);
        snprintf(signal, sizeof(c->list->others[i].signal), "%.*s", (int)length, stem ?: "");
        snprintf(title, sizeof(c->list->others[i].title), "%.*s/s", (int)length, stem ?: "");
        for (char *letter = title; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        if (!has_titled_column(c, signal))
            add(c, &(struct measure){title, MEASURE_RATE, signal});
    }
}

static void add_for_scripts(struct chooser *c) {
    const struct measure *first[] = {basics,   uncore_rates, c->ratios,
                                     activity, major_faults, migrations};
    for (size_t i = 0; i < ARRAY_SIZE(first); i++)
        add_all(c, first[i]);
    add_other_signals(c);
    add_all(c, pressure);
    add_all(c, placement);
    add_all(c, traffic);
}

static void add_ratios_and_stand_ins(struct chooser *c) {
    for (const struct measure *ratio = c->ratios; ratio->title; ratio++) {
        add(c, ratio);
        for (const struct measure *other = c->ratios; other->title; other++)
            if (measure_stands_in_for(other, ratio) && !is_listed(c, ratio))
                add(c, other);
    }
}

/* Coverage leads only where there is a PMU, whose groups rotate. */
static void add_for_screen(struct chooser *c) {
    add(c, &basics[CPU_TIME]);
    if (has_signal(c, "cycles") || level_definitions[c->level].scope != SCOPE_CPU)
        add(c, &basics[COVERAGE]);
    add_all(c, uncore_rates);
    add_ratios_and_stand_ins(c);
    const struct measure *rest[] = {pressure, major_faults, placement, traffic,
                                    activity, migrations,   basics};
    for (size_t i = 0; i < ARRAY_SIZE(rest); i++)
        add_all(c, rest[i]);
    add_other_signals(c);
}

void columns_choose(struct column_list *list, const struct metrics *scrape,
                    const struct details *details, const struct ratios *ratios, enum level level,
                    enum column_order order) {
    struct chooser c = {list, level, level_block(scrape, level), details};
    const struct ratio *ranked[RATIOS_MAX];
    for (size_t i = 0, n = ratios_ranked(ratios, RANKING_TOP, ranked); i < n; i++)
        c.ratios[i] = measure_of_ratio(ranked[i], ranked[i]->top_title);
    list->n = 0;
    if (order == ORDER_FOR_SCRIPTS)
        add_for_scripts(&c);
    else
        add_for_screen(&c);
}

bool column_title_matches(const char *title, const char *word) {
    size_t stem = strcspn(title, "%/");
    return strcasecmp(title, word) == 0 ||
           (strlen(word) == stem && strncasecmp(title, word, stem) == 0);
}

bool column_takes_two_readings(const char *word) {
    for (const struct measure *m = pressure; m->title; m++)
        if (column_title_matches(m->title, word))
            return true;
    return false;
}
