/* Memory for the hundreds of small objects that live exactly as long as the catalog. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zero is an empty arena. */
struct arena {
    struct arena_block *blocks;
    bool failed; /* set by the first allocation that fails */
};

/* A zeroed array, or NULL. */
void *arena_calloc(struct arena *arena, size_t n, size_t size);

/* NULL gives NULL. A failure gives "", so that callers can check `failed` once at the end. */
const char *arena_strdup(struct arena *arena, const char *text);

void arena_done(struct arena *arena);
