/* The status of each signal on each core type, in the metric table: memstall_signal_info, _up and
 * _status, and the texts that only the status page and `doctor` show. */
#pragma once

#include "collector/metrics/table.h"
#include "config/signals.h"

enum signal_status {
    STATUS_COUNTING,
    STATUS_UNSUPPORTED,
    STATUS_NO_PMU,
    STATUS_DENIED,
    STATUS_STARVED,
    STATUS_IMPLAUSIBLE,
    STATUS_PAUSED,
    STATUS_UNCONFIRMED,
    STATUS_COUNT,
};

enum fidelity {
    FIDELITY_UNSUPPORTED,
    FIDELITY_DIRECT,
    FIDELITY_APPROXIMATE,
    FIDELITY_COUNT,
};

const char *signal_status_name(enum signal_status status);
const char *fidelity_name(enum fidelity fidelity);

/* Strings are never NULL. */
struct signal_report {
    const char *signal; /* "l3_misses", "custom_minor_faults" */
    const char *microarch;
    enum signal_status status;
    enum fidelity fidelity;
    const char *event; /* "A + B"; empty if nothing backs it */
    const char *group; /* the signal that leads its group; empty if nothing backs it */

    /* These are not exported, and so are empty in a table that was made from a scrape. */
    const char *help;
    const char *reason; /* why it is not counting, with the remedy */
    const char *note;   /* from the catalog: what exactly the event counts */
    const char *caveat; /* what the plan could not do for it, such as share a group */
    enum signal_scope scope;
    bool awaits_work; /* it has not counted yet, and more work would tell if it is filtered */
};

/* Adds a report for every signal on the first core type, then on the next. A socket's or a cache's
 * signal has the same report on each. */
void signal_reports_add(struct metrics *m, const struct signal_report *reports, size_t n);

size_t signal_report_count(const struct metrics *m);
struct signal_report signal_report_at(const struct metrics *m, size_t index);

/* An empty `microarch` stands for the first core type. */
bool signal_report_find(const struct metrics *m, const char *signal, const char *microarch,
                        struct signal_report *ret);

/* The block of memstall_signal_info, with a row for each report. It is quicker to read. */
struct metric_block signal_reports_info(const struct metrics *m);
