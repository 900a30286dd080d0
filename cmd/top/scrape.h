/* One scrape of a daemon, regrouped into a row for each cgroup, CPU, socket and cache. */
#pragma once

#include "base/problem.h"
#include "collector/metrics/levels.h"

enum {
    SCRAPE_MAX_SIGNALS = 64,
    SCRAPE_MAX_CORE_TYPES = 8,
    SCRAPE_MAX_ROWS = 250000,
    SCRAPE_NAME_SIZE = 64,
};

/* Running totals; NaN where there is no series. Texts may hold any bytes. */
struct scrape_row {
    enum level level;
    const char *id; /* the cgroup's path, the CPU, the socket, or socket/cache */
    const char *microarch, *workload;
    double seconds;                     /* on a CPU for a cgroup; otherwise, covered by samples */
    double totals[SCRAPE_MAX_SIGNALS];  /* by signal */
    double counted[SCRAPE_MAX_SIGNALS]; /* seconds, by the signal that a group is named after */
    char text[];
};

struct scrape_core_type {
    char microarch[SCRAPE_NAME_SIZE];
    int groups[SCRAPE_MAX_SIGNALS];        /* for each signal, its group's; -1 for none */
    char statuses[SCRAPE_MAX_SIGNALS][16]; /* empty for a signal that is not configured */
};

struct scrape {
    double start_time, samples, interval_seconds;
    double cgroups_hidden, hidden_seconds;
    char cgroup_mode[16];
    char signals[SCRAPE_MAX_SIGNALS][SCRAPE_NAME_SIZE];
    struct scrape_core_type core_types[SCRAPE_MAX_CORE_TYPES];
    struct scrape_row **rows;
    size_t n_signals, n_core_types, n_rows;
    void *index;
};

/* Cuts `text` up, and keeps nothing of it. Any text is safe. */
int scrape_parse(char *text, struct scrape **ret, struct problem *problem);
void scrape_free(struct scrape *scrape);
DEFINE_CLEANUP(struct scrape *, scrape_free)

/* Indexes differ from one scrape to the next. -ENOENT if it has no such signal. */
int scrape_signal(const struct scrape *scrape, const char *name);

/* The row for the same thing as `like`, which may be another scrape's; or NULL. */
const struct scrape_row *scrape_find(const struct scrape *scrape, const struct scrape_row *like);

/* The index into `row->counted` for `signal`; negative if it is not known. */
int scrape_group(const struct scrape *scrape, const struct scrape_row *row, int signal);
