/* What the parts of the event tables' reader share: the CPU asked for, an event, and the limits. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

#define TABLES_MAX_ENTRIES 20000 /* files and folders that are looked at */
#define TABLES_MAX_DEPTH 4
#define TABLES_MAX_FILE_MIB 8
#define TABLES_MAX_TOTAL_MIB 64       /* that are read for one CPU */
#define TABLES_MAX_JSON_VALUES 400000 /* in a file; Jansson takes up to 300 bytes for each */
#define TABLES_MAX_EVENTS 50000       /* of one CPU */
#define TABLES_MAX_MAPFILE_KIB 256

/* One core type. Unused bytes are zero, so these compare with memcmp. */
struct table_cpu {
    char id[64];        /* "GenuineIntel-6-55-4" or a MIDR */
    char microarch[32]; /* the catalog's name for it, or empty */
    char pmu[64];       /* the PMU whose events it has, such as cpu or cpu_atom */
    bool is_hybrid;     /* the CPU has other core types, with other events */
};

static inline bool table_cpu_is_arm(const struct table_cpu *cpu) {
    return starts_with(cpu->id, "0x");
}

/* A hybrid's family is the name of one of its core types, less the -p, -e or -lp. */
static inline bool table_cpu_is_of_family(const struct table_cpu *cpu, struct span family) {
    const char *rest = cpu->microarch + MIN(family.size, strlen(cpu->microarch));
    return family.size > 0 && strncasecmp(cpu->microarch, family.data, family.size) == 0 &&
           (!*rest || text_is_among(rest, "-p -e -lp"));
}

/* No string is NULL. */
struct table_event {
    const char *name;
    const char *pmu;      /* an uncore PMU, as sysfs names it; empty for the core's */
    const char *terms;    /* "event=0xd1,umask=0x20" */
    const char *obstacle; /* why it cannot be counted, or empty */
    const char *description;
    uint32_t counters, counters_no_smt; /* masks of general counters; 0 if the table has none */
};
