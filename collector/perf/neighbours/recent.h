/* Records that are found by a hash, and are forgotten when nobody has used them for a while. */
#pragma once

#include <sys/queue.h>

#include "base/hash_table.h"
#include "base/macros.h"

/* The first member of each record. */
struct recent_link {
    struct hash_link by_key;
    TAILQ_ENTRY(recent_link) by_age;
    uint64_t used_ns;
};

/* It must not move after recent_init(). */
struct recent {
    struct hash_table by_key;
    TAILQ_HEAD(, recent_link) by_age;
};

void recent_init(struct recent *recent);
void recent_done(struct recent *recent);

/* NULL if there is none. */
void *recent_find(const struct recent *recent, uint64_t key);
/* Marks the record as used, or adds one of `size` that is all zeros. NULL without memory. */
void *recent_use(struct recent *recent, uint64_t key, size_t size, uint64_t now_ns);
void recent_forget(struct recent *recent, uint64_t unused_since_ns);
