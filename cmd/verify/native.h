/* The runner for this machine, as its two files see it. */
#pragma once

#include "cmd/verify/runner.h"

#define TOUCH_BATCH_PAGES 1024

struct native {
    struct runner runner;
    struct job job;
    size_t page_size;
    char *memory;
    size_t size;
    void *cursors[JOB_MAX_CHAINS];
    bool is_realtime;
};

int native_move_to(int cpu);

/* Does the operations of the prepared job once. */
int native_execute(struct native *n);
