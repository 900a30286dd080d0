/* A scrape lists one family after another, but a level's block is written row by row. So the
 * levels' series are first gathered in a tree of rows. Other families are copied as they come. */
#include "cmd/top/scrape.h"

#include <math.h>
#include <search.h>

#include "cmd/top/series_line.h"
#include "collector/metrics/details.h"
#include "collector/metrics/levels.h"

static const struct metric_family copied[] = {
    {"memstall_signal_info", METRIC_INFO, ""},
    {"memstall_signal_status", METRIC_GAUGE, ""},
    {"memstall_cgroup_mode", METRIC_GAUGE, ""},
    {"memstall_cgroups_hidden", METRIC_GAUGE, ""},
    {"memstall_cgroups_hidden_cpu_seconds_total", METRIC_COUNTER, ""},
    {"memstall_samples_total", METRIC_COUNTER, ""},
    {"memstall_sample_interval_seconds", METRIC_GAUGE, ""},
    {"memstall_last_sample_timestamp_seconds", METRIC_GAUGE, ""},
    {"process_start_time_seconds", METRIC_GAUGE, ""},
};

/* Two of those have a series for each signal on each core type, and the rest have one. */
#define MAX_COPIED (2 * (size_t)SCRAPE_MAX_SIGNALS * SCRAPE_MAX_CORE_TYPES + ARRAY_SIZE(copied))

/* These and the digest's families are copied too, but have series for each cgroup. */
static const struct metric_family neighbour_families[] = {
    {NEIGHBOUR_FILLS_FAMILY, METRIC_COUNTER, ""},
    {NEIGHBOUR_SHARE_FAMILY, METRIC_GAUGE, ""},
};

#define MAX_DETAILS ((size_t)SCRAPE_MAX_ROWS * (DIGEST_COUNT + 1 + MAX_NEIGHBOURS))

/* Named like signals' counts, but not counted at each sample, or not a signal. */
static const char *const ignored[] = {
    "memstall_cgroup_pressure_seconds_total",
    "memstall_cgroup_refaults_total",
    "memstall_cpu_attribution_seconds_total",
};

/* Here and below, strings point into the scrape's text. */
struct scraped_row {
    const char *name; /* the cgroup, CPU, socket or cache */
    const char *socket, *microarch, *workload, *pod;
    double seconds;
    struct count counts[SCRAPE_MAX_SIGNALS];
};

struct scrape_parser {
    struct metrics *m;
    const struct metric_family *last_copied;
    struct level_signal signals[SCRAPE_MAX_SIGNALS];
    const char *microarchs[SCRAPE_MAX_CORE_TYPES];
    void *rows[LEVEL_COUNT]; /* for tsearch() */
    size_t n_copied, n_details, n_signals, n_microarchs, n_rows;
    enum level level; /* that is being written */
};

static void scrape_parser_done(struct scrape_parser *p) {
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        tdestroy(p->rows[level], free);
    metrics_free(p->m);
}

/* Returns the signal's index. */
static int add_signal(struct scrape_parser *p, const char *name) {
    for (size_t i = 0; i < p->n_signals; i++)
        if (strcmp(p->signals[i].name, name) == 0)
            return (int)i;
    if (p->n_signals == SCRAPE_MAX_SIGNALS || strlen(name) >= SCRAPE_NAME_SIZE)
        return -E2BIG;
    p->signals[p->n_signals] = (struct level_signal){name, ""};
    return (int)p->n_signals++;
}

/* The evaluator's work grows with the core types, so they are limited. */
static int add_microarch(struct scrape_parser *p, const char *name) {
    for (size_t i = 0; i < p->n_microarchs; i++)
        if (strcmp(p->microarchs[i], name) == 0)
            return 0;
    if (p->n_microarchs == SCRAPE_MAX_CORE_TYPES)
        return -E2BIG;
    p->microarchs[p->n_microarchs++] = name;
    return 0;
}

static int compare_rows(const void *a, const void *b) {
    const struct scraped_row *x = a, *y = b;
    return strcmp(x->name, y->name) ?: strcmp(x->socket, y->socket) ?: strcmp(x->microarch, y->microarch);
}

/* Gives the row that the series belongs to, which may be a new one. */
static int add_row(struct scrape_parser *p, enum level level, const struct series_line *line,
                   struct scraped_row **ret) {
    struct scraped_row key;
    key.name = series_line_label(line, level_definitions[level].name);
    key.socket = series_line_label(line, "socket");
    key.microarch = series_line_label(line, "microarch");
    struct scraped_row **found = tfind(&key, &p->rows[level], compare_rows);
    if (found) {
        *ret = *found;
        return 0;
    }
    if (p->n_rows++ == SCRAPE_MAX_ROWS || (*key.microarch && add_microarch(p, key.microarch) < 0))
        return -E2BIG;
    key.workload = series_line_label(line, "workload");
    key.pod = series_line_label(line, "pod");
    key.seconds = NAN;
    for (size_t i = 0; i < SCRAPE_MAX_SIGNALS; i++)
        key.counts[i] = (struct count){NAN, NAN};
    _cleanup_free_ struct scraped_row *row = malloc(sizeof(*row));
    if (!row || !tsearch(memcpy(row, &key, sizeof(key)), &p->rows[level], compare_rows))
        return -ENOMEM;
    *ret = TAKE_PTR(row);
    return 0;
}

/* `what` is the part of the family's name between the level and _total. */
static int add_counter(struct scrape_parser *p, enum level level, const char *what,
                       const struct series_line *line) {
    struct scraped_row *row;
    int r = add_row(p, level, line, &row);
    if (r < 0)
        return r;
    if (strcmp(what, level == LEVEL_CGROUP ? "cpu_seconds" : "enabled_seconds") == 0) {
        row->seconds = line->value;
        return 0;
    }
    bool is_group = strcmp(what, "counted_seconds") == 0;
    int signal = add_signal(p, is_group ? series_line_label(line, "group") : what);
    if (signal < 0)
        return signal;
    p->signals[signal].leads_group |= is_group;
    *(is_group ? &row->counts[signal].counted_seconds : &row->counts[signal].total) = line->value;
    return 0;
}

static void copy_series(struct scrape_parser *p, const struct metric_family *family,
                        const struct label *labels, double value) {
    if (family != p->last_copied)
        metrics_begin_family(p->m, family);
    p->last_copied = family;
    metrics_add_series(p->m, labels, value);
}

/* A status or a mode whose value is 0 does not hold, and is left out. */
static int copy_report(struct scrape_parser *p, const struct metric_family *family,
                       const struct series_line *line) {
    if (line->value == 0 &&
        (*series_line_label(line, "status") || *series_line_label(line, "mode")))
        return 0;
    if (p->n_copied++ >= MAX_COPIED)
        return -E2BIG;
    copy_series(p, family, line->labels, line->value);
    return 0;
}

/* Each change of family begins a block, and readers' work grows with the blocks. */
static int copy_detail(struct scrape_parser *p, const struct metric_family *family,
                       const struct series_line *line) {
    if (p->n_details++ >= MAX_DETAILS || (family != p->last_copied && p->n_copied++ >= MAX_COPIED))
        return -E2BIG;
    copy_series(p, family,
                LABELS({"cgroup", series_line_label(line, "cgroup")},
                       {"microarch", series_line_label(line, "microarch")},
                       {"neighbour", series_line_label(line, "neighbour")}),
                line->value);
    return 0;
}

static const struct metric_family *find_family(const struct metric_family *families, size_t n,
                                               const char *name) {
    for (size_t i = 0; i < n; i++)
        if (strcmp(families[i].name, name) == 0)
            return &families[i];
    return NULL;
}

static bool is_ignored(const struct series_line *line) {
    for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
        if (strcmp(line->name, ignored[i]) == 0)
            return true;
    return !isfinite(line->value);
}

static int add_series(struct scrape_parser *p, const struct series_line *line) {
    if (is_ignored(line))
        return 0;
    const struct metric_family *family =
        find_family(neighbour_families, ARRAY_SIZE(neighbour_families), line->name)
            ?: find_family(digest_families, DIGEST_COUNT, line->name);
    if (family)
        return copy_detail(p, family, line);
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        size_t length;
        const char *what = level_family_stem(level, line->name, &length);
        if (what) {
            line->name[what - line->name + length] = '\0';
            return add_counter(p, level, what, line);
        }
    }
    family = find_family(copied, ARRAY_SIZE(copied), line->name);
    return family ? copy_report(p, family, line) : 0;
}

static void write_row(const void *node, VISIT visit, void *parser) {
    const struct scraped_row *row = *(const struct scraped_row *const *)node;
    const struct scrape_parser *p = parser;
    if (visit != postorder && visit != leaf)
        return;
    metrics_add_row(p->m, LABELS({level_definitions[p->level].name, row->name},
                                 {"socket", p->level == LEVEL_CACHE ? row->socket : NULL},
                                 {"microarch", row->microarch}, {"workload", row->workload},
                                 {"pod", row->pod}));
    level_set_row(p->m, p->signals, p->n_signals, row->seconds, row->counts);
}

int scrape_parse(char *text, struct metrics **ret, struct problem *problem) {
    _cleanup_(scrape_parser_done) struct scrape_parser p = {metrics_new()};
    int r = p.m ? 0 : -ENOMEM;
    while (r == 0 && *text) {
        struct series_line series;
        char *line = strsep(&text, "\n");
        if (!text) /* the last line was cut short */
            r = -EBADMSG;
        else if (*line && *line != '#')
            r = series_line_parse(line, &series) ?: add_series(&p, &series);
    }
    for (p.level = 0; r == 0 && p.level < LEVEL_COUNT; p.level++) {
        level_begin(p.m, p.level, p.signals, p.n_signals);
        twalk_r(p.rows[p.level], write_row, &p);
        r = metrics_error(p.m);
    }
    if (r == -ENOMEM)
        return problem_set(problem, r, "out of memory");
    if (r == -E2BIG)
        return problem_set(problem, r, "the reply has more than %d rows or %d signals",
                           SCRAPE_MAX_ROWS, SCRAPE_MAX_SIGNALS);
    if (r < 0 || !(metrics_value(p.m, "memstall_samples_total") > 0))
        return problem_set(problem, -EBADMSG, "the reply is not memstall's metrics; check --url");
    *ret = TAKE_PTR(p.m);
    return 0;
}

bool scrape_has_cgroup_mode(const struct metrics *scrape, const char *mode) {
    return strcmp(metrics_label(scrape, "memstall_cgroup_mode", "mode"), mode) == 0;
}
