#include "collector/collector.h"

#include <errno.h>

#include "collector/perf/sampler.h"

#define SAMPLER(collector) ((struct sampler *)(collector))

int collector_new(struct kernel *kernel, const struct config *config, struct collector **ret,
                  struct problem *problem) {
    return sampler_new(kernel, config, (struct sampler **)ret, problem);
}

void collector_free(struct collector *c) {
    sampler_free(SAMPLER(c));
}

uint64_t collector_deadline(const struct collector *c) {
    return sampler_deadline(SAMPLER(c));
}

bool collector_run(struct collector *c) {
    return sampler_run(SAMPLER(c));
}

void collector_sample(struct collector *c) {
    sampler_sample(SAMPLER(c));
}

int collector_emit(const struct collector *c, struct metrics *table) {
    const struct snapshot *snapshot = sampler_snapshot(SAMPLER(c));
    metrics_clear(table);
    if (!snapshot)
        return -ENOMEM;
    snapshot_emit(snapshot, table);
    return metrics_error(table);
}

int collector_reconfigure(struct collector *c, const struct config *config,
                          struct problem *problem) {
    return sampler_reconfigure(SAMPLER(c), config, problem);
}

void collector_pause(struct collector *c, bool paused) {
    sampler_pause(SAMPLER(c), paused);
}
