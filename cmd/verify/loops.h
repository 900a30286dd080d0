/* The inner loops of the workloads: code whose effect on the hardware is known. */
#pragma once

#include "cmd/verify/runner.h"

/* The operation of JOB_LOOP, `n` times; `n` is at least 1. */
void loop_counted(uint64_t n);

/* Links the nodes of `size` bytes into one ring, in an order that no prefetcher can follow, and
 * spaces the `cursors` evenly round it. */
void loop_link(char *memory, size_t size, void **cursors, unsigned chains);
/* Makes `n` loads from the ring in all, and leaves the cursors where they got to. With one chain
 * it touches no other memory. */
void loop_chase(void **cursors, unsigned chains, uint64_t n);

/* `memory` reads as zeros. */
void loop_sweep(const char *memory, size_t pages, size_t page_size, uint64_t n);

/* Writes a function that jumps through every page once, and starts at `memory`. */
void loop_write_jumps(char *memory, size_t pages, size_t page_size);

/* Loads the first byte of each line, and gives their sum. */
uint64_t loop_read(const char *memory, size_t size);
void loop_copy(char *to, const char *from, size_t size);
