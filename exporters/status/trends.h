/* What the status page plots, gathered from metric tables. */
#pragma once

#include "exporters/status/history.h"

/* Each kind's subjects, by their name and detail. */
enum trend_kind {
    TRENDS_WORKLOADS, /* workload, microarch */
    TRENDS_SOCKETS,   /* socket, "" */
    TRENDS_CACHES,    /* socket, cache */
    TRENDS_SIGNALS,   /* signal, microarch */
    TRENDS_COUNT,
};

struct trends;

int trends_new(struct trends **ret);
void trends_free(struct trends *trends);

/* While nobody looks at the page, only a few samples are worth recording. */
bool trends_are_due(const struct trends *trends);

/* Adds a point, unless the last one is too recent. Keeps no pointer into `m`. */
int trends_record(struct trends *trends, const struct metrics *m);

const struct history *trends_history(const struct trends *trends, enum trend_kind kind);
