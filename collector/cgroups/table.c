#include "collector/cgroups/table.h"

#include <errno.h>
#include <stdlib.h>

#define MIN_BITS 6

static struct table_link **bucket_of(const struct table *table, uint64_t key) {
    return &table->buckets[key * 0x9e3779b97f4a7c15ULL >> (64 - table->bits)];
}

static void insert(struct table *table, struct table_link *link) {
    link->from = bucket_of(table, link->key);
    link->next = *link->from;
    if (link->next)
        link->next->from = &link->next;
    *link->from = link;
}

/* Without memory the table keeps its buckets, and is only slower. */
static void resize(struct table *table, unsigned bits) {
    struct table old = *table;
    struct table_link **buckets = calloc(1UL << bits, sizeof(struct table_link *));
    if (!buckets)
        return;
    table->buckets = buckets;
    table->bits = bits;
    for (size_t i = 0; old.buckets && i < 1UL << old.bits; i++)
        for (struct table_link *link = old.buckets[i], *next; link; link = next) {
            next = link->next;
            insert(table, link);
        }
    free(old.buckets);
}

int table_init(struct table *table) {
    *table = (struct table){0};
    resize(table, MIN_BITS);
    return table->buckets ? 0 : -ENOMEM;
}

void table_done(struct table *table) {
    free(table->buckets);
    *table = (struct table){0};
}

void table_add(struct table *table, struct table_link *link, uint64_t key) {
    link->key = key;
    insert(table, link);
    if (++table->size > 1UL << table->bits)
        resize(table, table->bits + 1);
}

void table_remove(struct table *table, struct table_link *link) {
    if (!link->from)
        return;
    *link->from = link->next;
    if (link->next)
        link->next->from = link->from;
    link->from = NULL;
    if (--table->size < (1UL << table->bits) / 8 && table->bits > MIN_BITS)
        resize(table, table->bits - 1);
}

static struct table_link *first_with_key(struct table_link *link, uint64_t key) {
    while (link && link->key != key)
        link = link->next;
    return link;
}

struct table_link *table_find(const struct table *table, uint64_t key) {
    return first_with_key(*bucket_of(table, key), key);
}

struct table_link *table_find_next(const struct table_link *link) {
    return first_with_key(link->next, link->key);
}

void queue_append(struct queue *queue, struct queue_link *link) {
    *link = (struct queue_link){.previous = queue->last};
    *(queue->last ? &queue->last->next : &queue->first) = link;
    queue->last = link;
    queue->size++;
}

void queue_remove(struct queue *queue, struct queue_link *link) {
    *(link->previous ? &link->previous->next : &queue->first) = link->next;
    *(link->next ? &link->next->previous : &queue->last) = link->previous;
    queue->size--;
}
