/* A station is one site of the plan on one CPU: its counters, and what is known of their health. */
#pragma once

#include "collector/perf/columns.h"
#include "collector/perf/counters.h"
#include "collector/perf/faults.h"
#include "collector/perf/ledger.h"

/* How to get a lane's observation out of a tally's words. */
struct recipe {
    size_t signal; /* in the plan */
    const struct formula *formula;
    size_t time_word;
};

struct group_health {
    uint64_t waited_ns; /* enabled without running, since it last ran */
    bool has_run;       /* since it was opened */
    bool is_too_high;   /* in the latest period */
};

struct station {
    int cpu;
    size_t core_type;
    const struct group_set *set; /* NULL while it is closed */
    struct counters *counters;
    bool is_started;
    bool is_retiring; /* the next reading is its last */
    bool is_broken;   /* it must be reopened, as after its CPU has been offline */

    struct place place;
    struct recipe recipes[PLAN_MAX_SIGNALS]; /* one for each lane */

    /* The latest period. */
    uint64_t read_ns; /* when it ended */
    uint64_t span_ns;
    int64_t busy_ns; /* from /proc/stat it is off by up to a tick either way, which evens out */
    struct group_times times[HOOK_MAX_GROUPS];
    __u64 values[MAX_WORDS]; /* all that it counted, whoever did the work */

    /* health.c */
    struct group_health health[HOOK_MAX_GROUPS];
    uint64_t starved; /* a bit for each signal of the plan; it outlasts a split */
    bool is_implausible;
    bool was_crowded;             /* since it was opened, the fallback may have moved its events */
    uint64_t rest_ns;             /* /proc/stat's idle, iowait and steal at the last reading */
    const uint8_t *shared_faults; /* the sampler's for its kind: a signal_fault for each signal */

    /* cross_check.c */
    bool is_misplaced;
    unsigned misplaced_periods;

    /* kvm.c */
    bool has_hidden_guest; /* it has lately run a virtual machine whose work is not counted */
    uint64_t guest_ns, guest_until_ns;

    /* rotation.c */
    size_t active_group; /* the rotating group that is enabled; NO_GROUP if none rotate */
    uint64_t rotate_ns;
    uint64_t rotation_cost_ns;
    int64_t load_span_ns, load_busy_ns;
    bool is_idle;

    /* hook_books.c: the hook's running sums at the last reading. */
    struct group_times hook_times[HOOK_MAX_GROUPS];
    uint64_t hook_spent_ns;

    double enabled_ns, attribution_ns;
};

#define NO_GROUP SIZE_MAX

/* Opens the site's groups and enables all that do not rotate, and one that does. */
int station_open(struct station *station, struct kernel *kernel, const struct group_set *set,
                 struct refusal *refusal);
void station_close(struct station *station);

/* Points an open station at a new plan's site, which has the same groups, and at its columns. */
void station_follow(struct station *station, const struct plan *plan, const struct group_set *set,
                    const struct columns *columns);

/* Turns a tally's words into one observation for each lane. */
void station_observe(const struct station *station, const __u64 *values, struct observation *ret);

/* What the latest period saw of a built-in signal; zeros if the station does not count it. */
struct observation station_seen(const struct station *station, const struct plan *plan,
                                enum signal_id id);

/* Without the hook: starts from now, or reads the period since the last call. */
void station_start(struct station *station);
void station_read(struct station *station);

/* Enters the period that was read in the ledger. NULL if there is none. */
struct work *station_book(struct station *station, struct ledger *ledger);

/* Whether the steady groups' clocks ran for much less than `span_ns`: the CPU has been offline. */
bool station_has_stalled(const struct station *station, uint64_t span_ns);
