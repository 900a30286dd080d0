#include "collector/metrics/details.h"

#include "base/hash_table.h"
#include "collector/metrics/baseline.h"
#include "collector/metrics/key.h"

/* As in the alert MemstallWorkloadThrashing. */
#define THRASHING_REFAULTS 100 /* a second */
#define THRASHING_PRESSURE 0.1 /* of the time that is left after waiting for a CPU */
#define THRASHING_MIN_TIME_LEFT 0.5
/* Where the kernel reports no pressure: this many, and all its memory read back in this time. */
#define THRASHING_REFAULTS_ALONE 1000
#define THRASHING_TURNOVER_S 300
#define PAGE_BYTES 4096

/* For a cgroup and a microarch. A digest's microarch is empty. */
struct details_entry {
    struct hash_link link;
    struct details_entry *next;
    double digest[DIGEST_COUNT];
    struct neighbourhood neighbourhood;
};

static const struct details_entry absent = {.digest = {[0 ... DIGEST_COUNT - 1] = NAN},
                                            .neighbourhood = {NAN, NAN}};

struct details {
    struct hash_table by_key;
    struct details_entry *first;
};

static struct details_entry *find(const struct details *details, uint64_t key) {
    return CONTAINER_OF(hash_table_find(&details->by_key, key), struct details_entry, link);
}

const struct neighbourhood *details_neighbourhood(const struct details *details, uint64_t key) {
    return &(find(details, key) ?: &absent)->neighbourhood;
}

struct cgroup_details details_find(const struct details *details, struct label_set labels,
                                   uint64_t key) {
    if (!details || !details->first)
        return (struct cgroup_details){absent.digest, &absent.neighbourhood};
    const struct details_entry *whole =
        find(details, key_add(key_of(label_set_get(labels, "cgroup")), ""));
    return (struct cgroup_details){(whole ?: &absent)->digest, details_neighbourhood(details, key)};
}

static struct details_entry *add(struct details *details, uint64_t key) {
    struct details_entry *entry = malloc(sizeof(*entry));
    if (!entry)
        return NULL;
    *entry = absent;
    entry->next = TAKE(details->first, entry);
    hash_table_add(&details->by_key, &entry->link, key);
    return entry;
}

/* Keeps the largest shares, in order. */
static void add_neighbour(struct neighbourhood *all, struct cache_neighbour next) {
    for (struct cache_neighbour *place = all->neighbours;
         next.name && place < all->neighbours + MAX_NEIGHBOURS; place++)
        if (!place->name || place->share < next.share)
            next = TAKE(*place, next);
}

/* Where a block has the families that are read here. Each is negative if it lacks it. */
struct detail_columns {
    int digest[DIGEST_COUNT], fills, share;
};

static bool find_columns(const struct metric_block *block, bool is_for_shares,
                         struct detail_columns *ret) {
    ret->fills = block_find_column(block, NEIGHBOUR_FILLS_FAMILY, NULL);
    ret->share = is_for_shares ? block_find_column(block, NEIGHBOUR_SHARE_FAMILY, NULL) : -ENOENT;
    int last = ret->fills;
    for (size_t i = 0; i < DIGEST_COUNT; i++) {
        ret->digest[i] = block_find_column(block, digest_families[i].name, NULL);
        last = MAX(last, ret->digest[i]);
    }
    return (is_for_shares ? ret->share : last) >= 0;
}

/* Like a scrape, it passes over values that are negative or not finite. */
static bool read_value(const struct metric_block *block, size_t row, int column, double *ret) {
    double value = block_value(block, row, column);
    if (!isfinite(value) || value < 0)
        return false;
    *ret = value;
    return true;
}

static void read_row(struct details_entry *entry, const struct metric_block *block, size_t row,
                     const struct detail_columns *columns) {
    double share;
    for (size_t i = 0; i < DIGEST_COUNT; i++)
        read_value(block, row, columns->digest[i], &entry->digest[i]);
    read_value(block, row, columns->fills, &entry->neighbourhood.fills_total);
    if (read_value(block, row, columns->share, &share))
        add_neighbour(&entry->neighbourhood,
                      (struct cache_neighbour){block_label(block, row, "neighbour"), share});
}

static bool read_block(struct details *details, const struct metric_block *block,
                       bool is_for_shares) {
    struct detail_columns columns;
    if (block->n_rows == 0 || !find_columns(block, is_for_shares, &columns))
        return true;
    for (size_t row = 0; row < block->n_rows; row++) {
        uint64_t key = baseline_row_key(block_labels(block, row), LEVEL_CGROUP);
        struct details_entry *entry = find(details, key) ?: add(details, key);
        if (!entry)
            return false;
        read_row(entry, block, row, &columns);
    }
    return true;
}

static bool read_table(struct details *details, const struct metrics *m, bool is_for_shares) {
    for (size_t i = 0; i < metrics_block_count(m); i++) {
        struct metric_block block = metrics_block(m, i);
        if (!read_block(details, &block, is_for_shares))
            return false;
    }
    return true;
}

bool details_add_neighbours(struct details *details, const struct metrics *m) {
    return read_table(details, m, true);
}

void neighbourhood_put(struct buffer *out, const struct neighbourhood *all, bool as_word) {
    for (size_t i = 0; i < MAX_NEIGHBOURS && all->neighbours[i].name; i++)
        buffer_printf(out, as_word ? "%s%s:%.0f%%" : "%s%s %.0f%%",
                      i == 0    ? ""
                      : as_word ? ","
                                : ", ",
                      all->neighbours[i].name, 100 * all->neighbours[i].share);
}

static void take_rates(struct details *details, const struct details *earlier, double seconds) {
    for (struct details_entry *entry = details->first; entry; entry = entry->next) {
        const struct details_entry *then = find(earlier, entry->link.key) ?: &absent;
        entry->neighbourhood.fills_rate =
            counter_increase(entry->neighbourhood.fills_total, then->neighbourhood.fills_total) /
            seconds;
    }
}

struct details *details_new(const struct metrics *m, const struct details *earlier,
                            double seconds) {
    _cleanup_(details_freep) struct details *details = calloc(1, sizeof(*details));
    if (!details || !read_table(details, m, false))
        return NULL;
    if (earlier && seconds > 0)
        take_rates(details, earlier, seconds);
    return TAKE_PTR(details);
}

void details_free(struct details *details) {
    if (!details)
        return;
    while (details->first)
        free(TAKE(details->first, details->first->next));
    hash_table_done(&details->by_key);
    free(details);
}

struct measure_parts details_measure(struct cgroup_details cgroup, const struct measure *measure) {
    const double *digest = cgroup.digest;
    switch (measure->kind) {
    case MEASURE_REFAULTS:
        return (struct measure_parts){digest[DIGEST_REFAULTS], 1};
    case MEASURE_NEIGHBOUR_FILLS:
        return (struct measure_parts){cgroup.neighbourhood->fills_rate, 1};
    case MEASURE_HUGE_PAGES:
        return (struct measure_parts){digest[DIGEST_ANON_HUGE], digest[DIGEST_ANON]};
    case MEASURE_OTHER_NODES:
        return (struct measure_parts){digest[DIGEST_ALL_NODES] - digest[DIGEST_MAIN_NODE],
                                      digest[DIGEST_ALL_NODES]};
    default:
        return (struct measure_parts){digest[measure->field], 1};
    }
}

bool details_have(const struct details *details, const struct measure *measure) {
    for (const struct details_entry *entry = details->first; entry; entry = entry->next) {
        struct measure_parts parts =
            details_measure((struct cgroup_details){entry->digest, &entry->neighbourhood}, measure);
        if (isfinite(parts.numerator / parts.denominator))
            return true;
    }
    return false;
}

size_t details_count_read(const struct details *details, bool twice) {
    size_t n = 0;
    for (const struct details_entry *entry = details->first; entry; entry = entry->next)
        n += twice ? entry->digest[DIGEST_PERIOD] > 0 : entry->digest[DIGEST_PERIOD] == 0;
    return n;
}

/* Reading a file back counts mostly as I/O pressure, and swapping as memory pressure. */
bool cgroup_is_thrashing(struct cgroup_details cgroup) {
    const double *digest = cgroup.digest;
    double refaults = digest[DIGEST_REFAULTS];
    double pressure = fmax(digest[DIGEST_MEMORY_PRESSURE], digest[DIGEST_IO_PRESSURE]);
    double time_left = fmax(1 - fmax(digest[DIGEST_CPU_PRESSURE], 0), THRASHING_MIN_TIME_LEFT);
    if (!isnan(pressure))
        return refaults >= THRASHING_REFAULTS && pressure >= THRASHING_PRESSURE * time_left;
    return refaults >= THRASHING_REFAULTS_ALONE && refaults * PAGE_BYTES * THRASHING_TURNOVER_S >=
                                                       digest[DIGEST_ANON] + digest[DIGEST_FILE];
}
