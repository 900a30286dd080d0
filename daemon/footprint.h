/* What the sampler's process uses, measured cheaply enough for every sample. */
#pragma once

#include "collector/snapshot/snapshot.h"

struct footprint {
    int statm; /* kept open: opening costs several times as much as reading */
    double start_time_seconds;
    uint64_t open_fds, max_fds;
    uint64_t recount_ns; /* when those two are next looked up; zero it to force that */
};

int footprint_init(struct footprint *footprint);
void footprint_done(struct footprint *footprint);

/* Fills all of `ret` but last_reload_successful. */
void footprint_measure(struct footprint *footprint, uint64_t now_ns, struct snapshot_process *ret);
