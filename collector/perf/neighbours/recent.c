#include "collector/perf/neighbours/recent.h"

void recent_init(struct recent *recent) {
    *recent = (struct recent){0};
    TAILQ_INIT(&recent->by_age);
}

void recent_done(struct recent *recent) {
    recent_forget(recent, UINT64_MAX);
    hash_table_done(&recent->by_key);
}

void *recent_find(const struct recent *recent, uint64_t key) {
    return CONTAINER_OF(hash_table_find(&recent->by_key, key), struct recent_link, by_key);
}

void *recent_use(struct recent *recent, uint64_t key, size_t size, uint64_t now_ns) {
    struct recent_link *link = recent_find(recent, key);
    if (link && link->used_ns == now_ns)
        return link;
    if (link)
        TAILQ_REMOVE(&recent->by_age, link, by_age);
    else if ((link = calloc(1, size)))
        hash_table_add(&recent->by_key, &link->by_key, key);
    else
        return NULL;
    link->used_ns = now_ns;
    TAILQ_INSERT_TAIL(&recent->by_age, link, by_age);
    return link;
}

void recent_forget(struct recent *recent, uint64_t unused_since_ns) {
    struct recent_link *link = TAILQ_FIRST(&recent->by_age);
    for (struct recent_link *next; link && link->used_ns < unused_since_ns; link = next) {
        next = TAILQ_NEXT(link, by_age);
        TAILQ_REMOVE(&recent->by_age, link, by_age);
        hash_table_remove(&recent->by_key, &link->by_key);
        free(link);
    }
}
