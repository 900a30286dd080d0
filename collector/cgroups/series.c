#include "collector/cgroups/series.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"

#define MIN_CAPACITY 64

struct series *series_new(const struct cgroup_labels *labels) {
    struct cgroup_labels copy = *labels;
    const char **values[] = {&copy.cgroup,    &copy.workload, &copy.namespace,    &copy.pod,
                             &copy.container, &copy.unit,     &copy.container_id, &copy.uid};
    size_t size = 0;
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        size += strlen(*values[i]) + 1;
    struct series *series = calloc(1, sizeof(*series) + size);
    if (!series)
        return NULL;
    char *at = series->text;
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        at = stpcpy(at, TAKE(*values[i], at)) + 1;
    series->public.labels = copy;

    /* Nothing tells which nameless cgroup succeeds which, so they all count as one workload. */
    bool nameless = strcmp(copy.workload, copy.cgroup) == 0;
    series->workload_key = hash_string(HASH_START, nameless ? "" : copy.workload);
    return series;
}

void series_free(struct series *series) {
    if (!series)
        return;
    free(series->public.totals);
    free((char *)series->public.path);
    free(series->names);
    free(series->replacement);
    free(series);
}

int series_set_init(struct series_set *set) {
    *set = (struct series_set){0};
    return table_init(&set->by_path) < 0 ? -ENOMEM : table_init(&set->reserved);
}

static void free_dropped(struct series_set *set) {
    while (set->dropped.first) {
        struct series *series = OWNER(set->dropped.first, struct series, lingering);
        queue_remove(&set->dropped, &series->lingering);
        series_free(series);
    }
}

void series_set_done(struct series_set *set) {
    free_dropped(set);
    for (size_t i = 0; i < set->size; i++)
        series_free(set->all[i]);
    free(set->all);
    table_done(&set->by_path);
    table_done(&set->reserved);
}

size_t series_set_live(const struct series_set *set) {
    return set->size - set->lingering.size - (set->size > 0);
}

size_t series_set_slots(const struct series_set *set) {
    return series_set_live(set) + set->reserved.size;
}

static int set_capacity(struct series_set *set, size_t capacity) {
    struct series **all = reallocarray(set->all, capacity, sizeof(struct series *));
    if (!all)
        return -ENOMEM;
    set->all = all;
    set->capacity = capacity;
    return 0;
}

int series_set_add(struct series_set *set, struct series *series) {
    if (set->size == set->capacity && set_capacity(set, MAX(2 * set->size, MIN_CAPACITY)) < 0)
        return -ENOMEM;
    series_set_mark_hidden(set, series, false);
    series->state = SERIES_LIVE;
    series->index = set->size;
    set->all[set->size++] = series;
    table_add(&set->by_path, &series->by_path, hash_string(HASH_START, series->public.path));
    return 0;
}

void series_set_release_slot(struct series_set *set, struct series *series) {
    table_remove(&set->reserved, &series->by_workload);
}

static void stop_lingering(struct series_set *set, struct series *series) {
    queue_remove(&set->lingering, &series->lingering);
    series_set_release_slot(set, series);
}

void series_set_remove(struct series_set *set, struct series *series) {
    if (series->state == SERIES_LINGERING)
        stop_lingering(set, series);
    series->state = SERIES_CANDIDATE;
    table_remove(&set->by_path, &series->by_path);
    set->all[series->index] = set->all[--set->size];
    set->all[series->index]->index = series->index;
    if (series->holders == 0)
        queue_append(&set->dropped, &series->lingering);
}

void series_set_mark_hidden(struct series_set *set, struct series *series, bool is_hidden) {
    set->n_hidden += (size_t)is_hidden - series->is_hidden;
    series->is_hidden = is_hidden;
}

void series_set_relabel(struct series_set *set, struct series *series, struct series *from) {
    free(series->replacement);
    series->replacement = from;
    series->public.labels = from->public.labels;
    series->workload_key = from->workload_key;
    if (series->by_workload.from) {
        series_set_release_slot(set, series);
        table_add(&set->reserved, &series->by_workload, series->workload_key);
    }
}

void series_set_retire(struct series_set *set, struct series *series, uint64_t now_ns,
                       bool keep_slot) {
    if (series->state == SERIES_LINGERING)
        stop_lingering(set, series);
    series->state = SERIES_LINGERING;
    series->retired_ns = now_ns;
    queue_append(&set->lingering, &series->lingering);
    if (keep_slot)
        table_add(&set->reserved, &series->by_workload, series->workload_key);
}

struct series *series_set_find(const struct series_set *set, const char *path) {
    struct table_link *link = table_find(&set->by_path, hash_string(HASH_START, path));
    while (link && strcmp(OWNER(link, struct series, by_path)->public.path, path) != 0)
        link = table_find_next(link);
    return OWNER(link, struct series, by_path);
}

struct series *series_set_predecessor(const struct series_set *set, const struct series *series) {
    return OWNER(table_find(&set->reserved, series->workload_key), struct series, by_workload);
}

void series_set_revive(struct series_set *set, struct series *series) {
    stop_lingering(set, series);
    series->state = SERIES_LIVE;
}

void series_set_expire(struct series_set *set, uint64_t now_ns, uint64_t linger_ns) {
    while (set->lingering.first) {
        struct series *series = OWNER(set->lingering.first, struct series, lingering);
        if (series->holders > 0 || now_ns - series->retired_ns < linger_ns)
            break;
        series_set_remove(set, series);
    }
    free_dropped(set);
    if (set->capacity > MIN_CAPACITY && set->size < set->capacity / 4)
        set_capacity(set, MAX(2 * set->size, MIN_CAPACITY));
}
