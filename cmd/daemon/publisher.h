/* Sends samples and the web configuration to the server, without ever blocking. `channel` is the
 * sampler's end of the socket pair, and -EAGAIN means that the server is behind. */
#pragma once

#include "base/problem.h"
#include "collector/metrics/table.h"

/* Holds shared memory that is reused from sample to sample, also for a new server. */
struct publisher;

struct publisher *publisher_new(void); /* NULL without memory */
void publisher_free(struct publisher *publisher);

/* The sample is served until the next one, but for no longer than three intervals and 5 s. */
int publisher_send_sample(struct publisher *publisher, int channel, const struct metrics *sample,
                          uint64_t interval_ns);

/* Reads the web configuration and the files that it names, and sends them if they differ from what
 * `fingerprint` stands for. Start that at zero for each server. Cheap enough for every second. */
int publisher_send_web_config(int channel, const char *path, uint64_t *fingerprint,
                              struct problem *problem);
