#include "collector/cgroups/series.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"

#define MIN_CAPACITY 64

TAILQ_HEAD(series_list, series);

struct series_set {
    struct series **all;
    size_t size, capacity, n_lingering, n_hidden;
    struct hash_table by_path;
    struct hash_table reserved; /* lingering series that still hold a slot, by workload */
    struct series_list lingering;
    struct series_list dropped; /* a user may still point at these, until the next expiry */
};

struct series *series_new(const char *path) {
    struct series *series = calloc(1, sizeof(*series) + strlen(path) + 1);
    if (!series)
        return NULL;
    series->public.path = memcpy(series->path, path, strlen(path) + 1);
    return series_ref(series);
}

static void series_free(struct series *series) {
    free(series->public.totals);
    free(series->names);
    free(series->label_text);
    free(series);
}

struct series *series_ref(struct series *series) {
    series->n_references++;
    return series;
}

void series_unref(struct series *series) {
    if (series && --series->n_references == 0 && series->state == SERIES_CANDIDATE)
        series_free(series);
}

struct series_set *series_set_new(void) {
    struct series_set *set = calloc(1, sizeof(*set));
    if (!set)
        return NULL;
    TAILQ_INIT(&set->lingering);
    TAILQ_INIT(&set->dropped);
    return set;
}

static void free_dropped(struct series_set *set) {
    for (struct series *series; (series = TAILQ_FIRST(&set->dropped));) {
        TAILQ_REMOVE(&set->dropped, series, by_age);
        series_free(series);
    }
}

void series_set_free(struct series_set *set) {
    if (!set)
        return;
    free_dropped(set);
    for (size_t i = 0; i < set->size; i++)
        series_free(set->all[i]);
    free(set->all);
    hash_table_done(&set->by_path);
    hash_table_done(&set->reserved);
    free(set);
}

struct series_counts series_set_count(const struct series_set *set) {
    size_t live = set->size - set->n_lingering - (set->size > 0), reserved = set->reserved.size;
    return (struct series_counts){set->size,       live,         set->n_lingering, reserved,
                                  live + reserved, set->n_hidden};
}

struct series *series_set_at(const struct series_set *set, size_t index) {
    return set->all[index];
}

static int compare_ranks(const void *a, const void *b) {
    double x = cpu_usage_rank(&(*(struct series *const *)a)->usage);
    double y = cpu_usage_rank(&(*(struct series *const *)b)->usage);
    return (x < y) - (x > y);
}

void series_set_sort_busiest_first(struct series_set *set, uint64_t now_ns) {
    for (size_t i = 1; i < set->size; i++)
        cpu_usage_add(&set->all[i]->usage, now_ns, 0);
    qsort(set->all + 1, set->size - 1, sizeof(struct series *), compare_ranks);
    for (size_t i = 1; i < set->size; i++)
        set->all[i]->index = i;
}

struct series *series_set_first_lingering(const struct series_set *set) {
    return TAILQ_FIRST(&set->lingering);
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
    hash_table_add(&set->by_path, &series->by_path, hash_string(HASH_START, series->path));
    return 0;
}

void series_set_release_slot(struct series_set *set, struct series *series) {
    hash_table_remove(&set->reserved, &series->by_workload);
}

static void stop_lingering(struct series_set *set, struct series *series) {
    TAILQ_REMOVE(&set->lingering, series, by_age);
    set->n_lingering--;
    series_set_release_slot(set, series);
}

void series_set_remove(struct series_set *set, struct series *series) {
    if (series->state == SERIES_LINGERING)
        stop_lingering(set, series);
    series->state = SERIES_CANDIDATE;
    hash_table_remove(&set->by_path, &series->by_path);
    set->all[series->index] = set->all[--set->size];
    set->all[series->index]->index = series->index;
    if (series->n_references == 0)
        TAILQ_INSERT_TAIL(&set->dropped, series, by_age);
}

void series_set_mark_hidden(struct series_set *set, struct series *series, bool is_hidden) {
    set->n_hidden += (size_t)is_hidden - series->is_hidden;
    series->is_hidden = is_hidden;
}

int series_set_label(struct series_set *set, struct series *series,
                     const struct cgroup_labels *labels) {
    struct cgroup_labels copy = *labels;
    const char **values[] = {&copy.cgroup,    &copy.workload, &copy.namespace,    &copy.pod,
                             &copy.container, &copy.unit,     &copy.container_id, &copy.uid};
    size_t size = 0;
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        size += strlen(*values[i]) + 1;
    char *text = malloc(size), *at = text;
    if (!text)
        return -ENOMEM;
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
        size_t length = strlen(*values[i]) + 1;
        *values[i] = memcpy(at, *values[i], length);
        at += length;
    }
    free(series->label_text);
    series->label_text = text;
    series->public.labels = copy;

    /* Nothing tells which nameless cgroup succeeds which, so they all count as one workload. */
    bool nameless = strcmp(copy.workload, copy.cgroup) == 0;
    series->workload_key = hash_string(HASH_START, nameless ? "" : copy.workload);
    if (series->by_workload.from) {
        series_set_release_slot(set, series);
        hash_table_add(&set->reserved, &series->by_workload, series->workload_key);
    }
    return 0;
}

void series_set_linger(struct series_set *set, struct series *series, uint64_t now_ns,
                       bool keep_slot) {
    if (series->state == SERIES_LINGERING)
        stop_lingering(set, series);
    series->state = SERIES_LINGERING;
    series->lingers_since_ns = now_ns;
    TAILQ_INSERT_TAIL(&set->lingering, series, by_age);
    set->n_lingering++;
    if (keep_slot)
        hash_table_add(&set->reserved, &series->by_workload, series->workload_key);
}

struct series *series_set_find(const struct series_set *set, const char *path) {
    struct hash_link *link = hash_table_find(&set->by_path, hash_string(HASH_START, path));
    while (link && strcmp(CONTAINER_OF(link, struct series, by_path)->path, path) != 0)
        link = hash_table_find_next(link);
    return CONTAINER_OF(link, struct series, by_path);
}

struct series *series_set_predecessor(const struct series_set *set, const struct series *series) {
    return CONTAINER_OF(hash_table_find(&set->reserved, series->workload_key), struct series,
                        by_workload);
}

void series_set_resume(struct series_set *set, struct series *series) {
    stop_lingering(set, series);
    series->state = SERIES_LIVE;
}

void series_set_expire(struct series_set *set, uint64_t now_ns, uint64_t linger_ns) {
    for (struct series *series; (series = TAILQ_FIRST(&set->lingering));) {
        if (series->n_references > 0 || now_ns - series->lingers_since_ns < linger_ns)
            break;
        series_set_remove(set, series);
    }
    free_dropped(set);
    if (set->capacity > MIN_CAPACITY && set->size < set->capacity / 4)
        set_capacity(set, MAX(2 * set->size, MIN_CAPACITY));
}
