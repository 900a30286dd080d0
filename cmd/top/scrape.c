#include "cmd/top/scrape.h"

#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "cmd/top/series.h"

static const struct {
    const char *prefix, *label;
} levels[LEVEL_COUNT] = {
    [LEVEL_CGROUP] = {"memstall_cgroup_", "cgroup"},
    [LEVEL_CPU] = {"memstall_cpu_", "cpu"},
    [LEVEL_SOCKET] = {"memstall_socket_", "socket"},
    [LEVEL_CACHE] = {"memstall_cache_", "cache"},
};

void scrape_free(struct scrape *scrape) {
    if (!scrape)
        return;
    tdestroy(scrape->index, free);
    free(scrape->rows);
    free(scrape);
}

int scrape_signal(const struct scrape *scrape, const char *name) {
    for (size_t i = 0; i < scrape->n_signals; i++)
        if (strcmp(scrape->signals[i], name) == 0)
            return (int)i;
    return -ENOENT;
}

static int add_signal(struct scrape *scrape, const char *name) {
    int known = scrape_signal(scrape, name);
    if (known >= 0)
        return known;
    if (scrape->n_signals == SCRAPE_MAX_SIGNALS || strlen(name) >= SCRAPE_NAME_SIZE)
        return -E2BIG;
    snprintf(scrape->signals[scrape->n_signals], SCRAPE_NAME_SIZE, "%s", name);
    return (int)scrape->n_signals++;
}

static int compare_rows(const void *a, const void *b) {
    const struct scrape_row *x = a, *y = b;
    int order = x->level != y->level ? (int)x->level - (int)y->level : strcmp(x->id, y->id);
    return order ? order : strcmp(x->microarch, y->microarch);
}

static struct scrape_row *find_row(const struct scrape *scrape, const struct scrape_row *like) {
    struct scrape_row **found = tfind(like, &scrape->index, compare_rows);
    return found ? *found : NULL;
}

const struct scrape_row *scrape_find(const struct scrape *scrape, const struct scrape_row *like) {
    return find_row(scrape, like);
}

static const char *keep_text(char **room, const char *text) {
    char *copy = *room;
    *room = stpcpy(copy, text) + 1;
    return copy;
}

static int add_row(struct scrape *scrape, const struct scrape_row *key, struct scrape_row **ret) {
    size_t n = scrape->n_rows;
    if (n == SCRAPE_MAX_ROWS)
        return -E2BIG;
    if (powerof2(n)) {
        struct scrape_row **grown = reallocarray(scrape->rows, MAX(2 * n, 1), sizeof(void *));
        if (!grown)
            return -ENOMEM;
        scrape->rows = grown;
    }
    _cleanup_free_ struct scrape_row *row =
        malloc(sizeof(*row) + strlen(key->id) + strlen(key->microarch) + strlen(key->workload) + 3);
    if (!row)
        return -ENOMEM;
    char *room = row->text;
    row->level = key->level;
    row->id = keep_text(&room, key->id);
    row->microarch = keep_text(&room, key->microarch);
    row->workload = keep_text(&room, key->workload);
    row->seconds = NAN;
    for (size_t i = 0; i < SCRAPE_MAX_SIGNALS; i++)
        row->totals[i] = row->counted[i] = NAN;
    if (!tsearch(row, &scrape->index, compare_rows))
        return -ENOMEM;
    *ret = scrape->rows[scrape->n_rows++] = TAKE_PTR(row);
    return 0;
}

/* `name` is what stands between the level's prefix and _total. */
static int take_counter(struct scrape *scrape, enum level level, const char *name,
                        const struct series_line *line) {
    char socket_and_cache[32];
    struct scrape_row key = {level, series_line_label(line, levels[level].label),
                             series_line_label(line, "microarch"),
                             series_line_label(line, "workload")};
    if (level == LEVEL_CACHE) {
        snprintf(socket_and_cache, sizeof(socket_and_cache), "%s/%s",
                 series_line_label(line, "socket"), key.id);
        key.id = socket_and_cache;
    }
    struct scrape_row *row = find_row(scrape, &key);
    int r = row ? 0 : add_row(scrape, &key, &row);
    if (r < 0)
        return r;
    if (strcmp(name, level == LEVEL_CGROUP ? "cpu_seconds" : "enabled_seconds") == 0) {
        row->seconds = line->value;
        return 0;
    }
    bool is_group = strcmp(name, "counted_seconds") == 0;
    int signal = add_signal(scrape, is_group ? series_line_label(line, "group") : name);
    if (signal >= 0)
        (is_group ? row->counted : row->totals)[signal] = line->value;
    return MIN(signal, 0);
}

static size_t find_core_type(const struct scrape *scrape, const char *microarch) {
    size_t i = 0;
    while (i < scrape->n_core_types && strcmp(scrape->core_types[i].microarch, microarch) != 0)
        i++;
    return i;
}

int scrape_group(const struct scrape *scrape, const struct scrape_row *row, int signal) {
    /* Sockets and caches have no microarch, and every core type describes their signals alike. */
    size_t type = *row->microarch ? find_core_type(scrape, row->microarch) : 0;
    return type < scrape->n_core_types ? scrape->core_types[type].groups[signal] : -1;
}

/* Takes the group of memstall_signal_info, or the status of memstall_signal_status. */
static int take_signal(struct scrape *scrape, const struct series_line *line) {
    const char *microarch = series_line_label(line, "microarch");
    const char *group = series_line_label(line, "group");
    const char *status = series_line_label(line, "status");
    int signal = add_signal(scrape, series_line_label(line, "signal"));
    size_t index = find_core_type(scrape, microarch);
    if (signal < 0 || index == SCRAPE_MAX_CORE_TYPES)
        return -E2BIG;
    struct scrape_core_type *type = &scrape->core_types[index];
    if (index == scrape->n_core_types) {
        scrape->n_core_types++;
        snprintf(type->microarch, sizeof(type->microarch), "%s", microarch);
        memset(type->groups, -1, sizeof(type->groups));
    }
    if (*group)
        type->groups[signal] = add_signal(scrape, group);
    if (*status)
        snprintf(type->statuses[signal], sizeof(type->statuses[signal]), "%s", status);
    return 0;
}

static int take_series(struct scrape *scrape, struct series_line *line) {
    char *name = line->name, *suffix = strrchr(name, '_');
    for (int level = 0; suffix && strcmp(suffix, "_total") == 0 && level < LEVEL_COUNT; level++) {
        size_t length = strlen(levels[level].prefix);
        if (strncmp(name, levels[level].prefix, length) == 0 && suffix > name + length) {
            *suffix = '\0';
            return take_counter(scrape, (enum level)level, name + length, line);
        }
    }
    if (strcmp(name, "memstall_samples_total") == 0)
        scrape->samples = line->value;
    else if (strcmp(name, "memstall_sample_interval_seconds") == 0)
        scrape->interval_seconds = line->value;
    else if (strcmp(name, "process_start_time_seconds") == 0)
        scrape->start_time = line->value;
    else if (strcmp(name, "memstall_cgroups_hidden") == 0)
        scrape->cgroups_hidden = line->value;
    else if (strcmp(name, "memstall_cgroups_hidden_cpu_seconds_total") == 0)
        scrape->hidden_seconds = line->value;
    else if (strcmp(name, "memstall_cgroup_mode") == 0 && line->value == 1)
        snprintf(scrape->cgroup_mode, sizeof(scrape->cgroup_mode), "%s",
                 series_line_label(line, "mode"));
    else if (strcmp(name, "memstall_signal_info") == 0 ||
             (strcmp(name, "memstall_signal_status") == 0 && line->value == 1))
        return take_signal(scrape, line);
    return 0;
}

int scrape_parse(char *text, struct scrape **ret, struct problem *problem) {
    _cleanup_(scrape_freep) struct scrape *scrape = calloc(1, sizeof(*scrape));
    struct series_line line;
    int r = scrape ? 0 : -ENOMEM;
    while (r == 0 && (r = series_line_next(&text, &line)) > 0)
        r = isfinite(line.value) ? take_series(scrape, &line) : 0;
    if (r == -ENOMEM)
        return problem_set(problem, r, "out of memory");
    if (r == -E2BIG)
        return problem_set(problem, r, "the reply has more than %d rows or %d signals",
                           SCRAPE_MAX_ROWS, SCRAPE_MAX_SIGNALS);
    if (r < 0 || scrape->samples <= 0)
        return problem_set(problem, -EBADMSG, "the reply is not memstall's metrics; check --url");
    *ret = TAKE_PTR(scrape);
    return 0;
}
