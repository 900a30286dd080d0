/* The newest sample that the server has received, decoded only when somebody looks at it. */
#pragma once

#include "collector/metrics/table.h"
#include "exporters/channel.h"

enum sample_state {
    SAMPLE_NONE,
    SAMPLE_FRESH,
    SAMPLE_STALE,
};

/* A scrape is these tables, in this order. */
enum {
    SAMPLER_TABLE,
    SERVER_TABLE,
    SAMPLE_TABLES,
};

struct latest_sample;

struct latest_sample *latest_sample_new(void); /* NULL without memory */
void latest_sample_free(struct latest_sample *latest);

/* Takes `message` over. An empty one leaves no sample. */
void latest_sample_replace(struct latest_sample *latest, struct message *message);
enum sample_state latest_sample_state(const struct latest_sample *latest);

/* The tables are valid until the sample is replaced. */
int latest_sample_decode(struct latest_sample *latest, const struct metrics *ret[SAMPLE_TABLES]);

/* Adds to `table` what stays true of a stale sample: when it was taken, the interval and the
 * version. */
int latest_sample_describe(struct latest_sample *latest, struct metrics *table);
