/* The records that make up a plan, and the limits within which it is made. */
#pragma once

#include "collector/host/host.h"
#include "collector/metrics/signal_reports.h"
#include "collector/perf/catalog/catalog.h"
#include "config/config.h"

#define PLAN_MAX_SIGNALS (SIGNAL_COUNT + CONFIG_MAX_CUSTOM_SIGNALS)
#define PLAN_MAX_EVENTS 64 /* in a group set */
#define PLAN_MAX_GROUPS 48 /* in a group set */
#define PLAN_MAX_GROUP_EVENTS (4 + CONFIG_MAX_CUSTOM_SIGNALS)
#define PLAN_MAX_CORE_TYPES HOST_MAX_CORE_TYPES
#define PLAN_NO_SIGNAL SIZE_MAX

/* Why a group set with `has_generic_driver` may count wrongly, and the remedy. */
#define PLAN_GENERIC_DRIVER_WARNING                                                                \
    "this kernel does not know this CPU, and beside another program's events may put ours on "     \
    "counters that cannot count them; use a newer kernel"

struct plan_event {
    char name[96];
    uint32_t type; /* these six go into perf_event_attr */
    uint64_t config, config1, config2;
    bool exclude_user, exclude_kernel;
    uint32_t counters; /* the general counters that an event table allows it; 0 if none says */
};

/* Whether hardware events count while a CPU runs one of this host's virtual machines. */
enum plan_guests {
    GUESTS_COUNTED,
    GUESTS_ABSENT, /* KVM is not loaded: exclude_guest loses nothing, and lets any VM start later */
    GUESTS_HIDDEN, /* KVM's mediated PMU requires exclude_guest */
};

/* A perf event group, with its events in the order in which they must be opened. Unused bytes are
 * zero, so groups compare with memcmp. */
struct plan_group {
    size_t lead;   /* the first signal that it counts, and whose name it takes */
    bool hardware; /* it takes counters that other programs may want */
    bool rotates;  /* it is one of two or more groups of its set that share the counters in time */
    bool exclude_guest;
    size_t n_events;
    struct plan_event events[PLAN_MAX_GROUP_EVENTS];
};

/* How a group set counts one signal: a sum of events, all of one group, times their factors. */
struct formula {
    enum signal_status status; /* STATUS_COUNTING if it is planned */
    enum fidelity fidelity;
    char reason[384]; /* why it is not planned, with the remedy */
    char caveat[320]; /* what the plan could not do for it, such as share a group; or empty */
    const char *note; /* never NULL; lives as long as the catalog */
    char event[256];  /* "A + B", for people */
    int group;        /* -1 if this group set does not count it */
    /* Beside another program's events, Linux may give it a counter that cannot count it. */
    bool may_be_misplaced;
    size_t n_terms;
    struct {
        size_t event;  /* in the group */
        double factor; /* below zero for an event that is subtracted */
    } terms[CATALOG_MAX_TERMS];
};

/* Some groups, and the CPUs on each of which they are all opened. */
struct group_set {
    enum signal_scope scope;
    char pmu[64];
    char microarch[32];      /* SCOPE_CPU */
    enum plan_guests guests; /* SCOPE_CPU */
    bool has_generic_driver; /* SCOPE_CPU: the catalog knows this CPU, and the kernel does not */
    int socket, cache;       /* the other scopes; `cache` only for SCOPE_CACHE */
    struct cpuset cpus;      /* online and not excluded; exactly one outside SCOPE_CPU */
    struct plan_group *groups;
    size_t n_groups;
    struct formula *formulas; /* one for each of the plan's signals */
};

static inline size_t rotating_group_count(const struct group_set *set) {
    size_t n = 0;
    for (size_t g = 0; g < set->n_groups; g++)
        n += set->groups[g].rotates;
    return n;
}

struct plan_signal {
    char name[CONFIG_MAX_NAME + sizeof("custom_")];
    char *help; /* the plan's own copy */
    enum signal_scope scope;
    int id; /* a signal_id, or -1 for a custom signal */
};

struct plan {
    /* The configured signals, built-in ones first. Any signal of a core's PMU brings in cycles and
     * instructions, as a group that never rotates: the other counts are checked against them. */
    struct plan_signal signals[PLAN_MAX_SIGNALS];
    size_t n_signals;

    /* One for each core type, with distinct microarchs. Their formulas also give the status,
     * events and note of the uncore signals, with a `group` of -1. */
    struct group_set *core_types;
    size_t n_core_types;

    /* One for each instance of an uncore PMU, each CPU of its cpumask and, where the catalog lists
     * them, each memory channel. Nothing rotates there. */
    struct group_set *uncore;
    size_t n_uncore;
};

struct plan_pmu_size {
    unsigned general_counters; /* 0 for as many as the catalog says */
    bool lacks_fixed;
};

/* What the kernel has refused so far, which the next plan must avoid. Zero is no restriction. */
struct plan_limits {
    struct plan_core_limits {
        /* The most events in a hardware group; a signal that has more keeps them together.
         * The group of cycles and instructions is split only if `split_base` is set. */
        unsigned max_group_events;
        bool split_base;
    } core_types[PLAN_MAX_CORE_TYPES];

    /* Signals with an event that cannot be opened even alone, and the errno that it gave.
     * Uncore signals are under core type 0. */
    int refused[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS];

    struct plan_pmu_size sizes[PLAN_MAX_CORE_TYPES];
    enum plan_guests guests;
    bool paused; /* plan nothing that is `hardware`; those signals get STATUS_PAUSED */
};

/* Whether they count the same, whatever their names. */
static inline bool plan_event_same(const struct plan_event *a, const struct plan_event *b) {
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->exclude_user == b->exclude_user &&
           a->exclude_kernel == b->exclude_kernel;
}

/* The index of a built-in signal, or PLAN_NO_SIGNAL. */
static inline size_t plan_find_signal(const struct plan *plan, enum signal_id id) {
    for (size_t i = 0; i < plan->n_signals; i++)
        if (plan->signals[i].id == (int)id)
            return i;
    return PLAN_NO_SIGNAL;
}
