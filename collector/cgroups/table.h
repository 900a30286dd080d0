/* Containers whose links live inside their members, so that adding one cannot fail. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The struct that holds `link` as `member`; NULL for NULL. */
#define OWNER(link, type, member) ((type *)link_owner(link, offsetof(type, member)))

static inline void *link_owner(void *link, size_t offset) {
    return link ? (char *)link - offset : NULL;
}

/* A hash table. Several members may have one key. */
struct table_link {
    struct table_link *next, **from; /* `from` is NULL outside a table */
    uint64_t key;
};

struct table {
    struct table_link **buckets;
    unsigned bits;
    size_t size;
};

int table_init(struct table *table);
void table_done(struct table *table);
void table_add(struct table *table, struct table_link *link, uint64_t key);
/* Does nothing to a link that is in no table. */
void table_remove(struct table *table, struct table_link *link);
struct table_link *table_find(const struct table *table, uint64_t key);
struct table_link *table_find_next(const struct table_link *link);

/* A list in order of arrival. Zero is a valid empty one. */
struct queue_link {
    struct queue_link *next, *previous;
};

struct queue {
    struct queue_link *first, *last;
    size_t size;
};

void queue_append(struct queue *queue, struct queue_link *link);
void queue_remove(struct queue *queue, struct queue_link *link);
