/* The simulated silicon, as data/ describes it. It shares no data with the catalog, so that each
 * checks the other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "config/signals.h"

#define FIXED_COUNTER(n) (1U << (16 + (n)))
#define GENERAL_COUNTERS 0xffffU
#define MEANING_MAX_TERMS 10
#define MAX_CORE_TYPES 3 /* of a hybrid */

enum vendor {
    INTEL,
    AMD,
    ARM,
};

/* Whose work an event counts. */
enum domain {
    DOMAIN_CPU,
    DOMAIN_CACHE,
    DOMAIN_NODE,
    DOMAIN_SOCKET,
};

struct term {
    enum signal_id signal;
    double weight;
};

/* What an encoding counts: a weighted sum of true signals. */
struct meaning {
    struct term terms[MEANING_MAX_TERMS];
    enum domain domain;
    uint32_t counters; /* those on which the vendor says that it counts */
};

/* In this file's arrays, the element after the last is zero. */
struct native_event {
    const char *name;
    uint64_t config;
    struct meaning meaning;
    bool umasks_combine; /* it is one bit of a unit mask, and counts beside any others */
};

/* Linux confines events with a code in this range, and this unit mask, to `counters`. */
struct constraint {
    uint8_t first_code, last_code;
    uint8_t umask, umask_bits; /* only these bits of the unit mask are compared */
    uint32_t counters;
};

struct uncore_event {
    const char *name, *terms; /* in the PMU's events folder, with a scale of 64 bytes; or NULL */
    uint64_t config;
    struct term term; /* for all instances together */
};

enum in_6_1 {
    SAME_IN_6_1,
    NO_EVENTS_IN_6_1, /* it has no events folder there */
    ABSENT_IN_6_1,
};

struct uncore_model {
    const char *name;
    unsigned instances; /* 0 for one, without a number */
    bool per_socket;    /* each socket has instances of its own */
    enum domain domain;
    unsigned counters;
    const char *format; /* "name=config:0-7 ..." */
    const struct uncore_event *events;
    enum in_6_1 in_6_1;
};

/* A signal that a core cannot tell from a sum of others. */
struct equality {
    enum signal_id signal;
    struct meaning sum;
};

/* README.md explains these, as `traits`. */
enum model_trait {
    HAS_SMT,
    SHARES_SLOTS,
    SMT_ERRATUM,
    WIDE_UMASK,
    NO_L3,
    ONE_SOCKET,
    TWO_NODES,
    ONLY_IN_HYBRID,
    UNKNOWN_TO_6_1,
    MODEL_TRAIT_COUNT,
};

struct model {
    const char *name;
    enum vendor vendor;
    unsigned family, number, stepping; /* on Arm: the implementer, the part and the revision */
    unsigned counters_smt, counters_no_smt, fixed_counters;
    unsigned width;         /* pipeline slots in a cycle */
    const char *linux_name; /* in caps/pmu_name; NULL but on Intel */
    const char *format;
    bool traits[MODEL_TRAIT_COUNT];
    /* Those of a machine of this model: its own, then the others of a hybrid. */
    const struct model *core_types[MAX_CORE_TYPES];
    unsigned n_core_types;
    const struct native_event *events;
    const struct constraint *constraints;
    const struct uncore_model *uncore;
    const struct equality *equalities;
};

static inline double meaning_count(const struct meaning *m, const double work[SIGNAL_COUNT]) {
    double count = 0;
    for (const struct term *t = m->terms; t < m->terms + MEANING_MAX_TERMS && t->weight; t++)
        count += t->weight * work[t->signal];
    return count;
}

/* The part of some traffic that one of `n` instances or channels carries. The parts differ, so that
 * one read twice cannot stand in for another. */
static inline double unequal_share(unsigned index, unsigned n) {
    return (n + index) / (n * n + n * (n - 1.0) / 2);
}

/* NULL if there is none. A model lives as long as the program. */
const struct model *model_find(const char *name);

/* An encoding that the simulator does not know counts something else, as on real silicon. */
struct meaning silicon_decode(const struct model *model, uint64_t config, uint64_t config1);
struct meaning silicon_decode_uncore(const struct uncore_model *model, unsigned instance,
                                     unsigned n_instances, uint64_t config);

/* What an event counts on a counter that the vendor forbids. Nobody has published that, so it is
 * nothing on some counters and something unrelated on the others. */
struct meaning silicon_misplaced(uint64_t config, uint32_t counter);

/* The encoding of a PERF_TYPE_HARDWARE event; false if there is none. */
bool silicon_generic(const struct model *model, uint64_t generic, uint64_t *ret);

/* Makes equal the signals that this core cannot tell apart. */
void silicon_idealise(const struct model *model, unsigned sockets, double rates[SIGNAL_COUNT]);
