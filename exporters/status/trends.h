/* What the status page plots, gathered from snapshots. */
#pragma once

#include "exporters/status/history.h"

enum subject {
    SUBJECT_WORKLOADS,
    SUBJECT_SOCKETS,
    SUBJECT_CACHES,
    SUBJECT_SIGNALS, /* each over the whole host: its rate, then its coverage */
    SUBJECT_COUNT,
};

struct trends {
    struct history histories[SUBJECT_COUNT];
    uint64_t due_us;
};

int trends_new(struct trends **ret);
void trends_free(struct trends *trends);

/* While nobody looks at the page, few snapshots are worth decoding for it. */
bool trends_are_due(const struct trends *trends);

/* Adds a point, unless the last one is too recent. */
int trends_record(struct trends *trends, const struct snapshot *snapshot);

/* The room that unit_name() needs. */
#define UNIT_NAME_SIZE 48

/* The name of a socket's or cache's trend. */
const char *unit_name(const struct snapshot_unit *unit, char name[UNIT_NAME_SIZE]);
