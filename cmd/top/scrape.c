/* A scrape lists one family after another, but a level's block is written row by row. So the
 * levels' series are first gathered in a tree of rows. Other families are copied as they come. */
#include "cmd/top/scrape.h"

#include <ctype.h>
#include <math.h>
#include <search.h>

#include "collector/metrics/levels.h"

static const struct metric_family copied[] = {
    {"memstall_signal_info", METRIC_INFO, ""},
    {"memstall_signal_status", METRIC_GAUGE, ""},
    {"memstall_cgroup_mode", METRIC_GAUGE, ""},
    {"memstall_cgroups_hidden", METRIC_GAUGE, ""},
    {"memstall_cgroups_hidden_cpu_seconds_total", METRIC_COUNTER, ""},
    {"memstall_samples_total", METRIC_COUNTER, ""},
    {"memstall_sample_interval_seconds", METRIC_GAUGE, ""},
    {"process_start_time_seconds", METRIC_GAUGE, ""},
};

/* Two of those have a series for each signal on each core type, and the rest have one. */
#define MAX_COPIED (2 * (size_t)SCRAPE_MAX_SIGNALS * SCRAPE_MAX_CORE_TYPES + ARRAY_SIZE(copied))
#define MAX_LABELS 32

/* Here and below, strings point into the scrape's text. */
struct series_line {
    char *name;
    struct label labels[MAX_LABELS + 1]; /* unescaped; an empty one ends them */
    double value;
};

struct scraped_row {
    const char *name; /* the cgroup, CPU, socket or cache */
    const char *socket, *microarch, *workload;
    double seconds;
    struct count counts[SCRAPE_MAX_SIGNALS];
};

struct scrape_parser {
    struct metrics *m;
    const struct metric_family *last_copied;
    struct level_signal signals[SCRAPE_MAX_SIGNALS];
    const char *microarchs[SCRAPE_MAX_CORE_TYPES];
    void *rows[LEVEL_COUNT]; /* for tsearch() */
    size_t n_copied, n_signals, n_microarchs, n_rows;
    enum level level; /* that is being written */
};

static void scrape_parser_done(struct scrape_parser *p) {
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        tdestroy(p->rows[level], free);
    metrics_free(p->m);
}

static char *skip_name(char *at) {
    while (isalnum((unsigned char)*at) || *at == '_' || *at == ':')
        at++;
    return at;
}

/* Returns what follows the closing quote, or NULL. */
static char *unescape(char *at) {
    char *out = at;
    for (; *at != '"'; at++) {
        char c = *at;
        if (c == '\\')
            c = *++at == 'n' ? '\n' : *at;
        if (!c)
            return NULL;
        *out++ = c;
    }
    *out = '\0';
    return at + 1;
}

/* Returns what follows the closing brace, or NULL. */
static char *parse_labels(char *at, struct series_line *line) {
    for (size_t n = 0; at && *at != '}'; n++) {
        char *end = skip_name(at);
        if (end == at || end[0] != '=' || end[1] != '"' || n == MAX_LABELS)
            return NULL;
        *end = '\0';
        line->labels[n] = (struct label){at, end + 2};
        at = unescape(end + 2);
        if (at && *at == ',')
            at++;
    }
    return at ? at + 1 : NULL;
}

/* Cuts `text` up in place. */
static int parse_line(char *text, struct series_line *line) {
    *line = (struct series_line){text};
    char *name_end = skip_name(text), *end;
    char *value = *name_end == '{' ? parse_labels(name_end + 1, line) : name_end;
    if (name_end == text || !value || *value != ' ')
        return -EBADMSG;
    line->value = strtod(value, &end);
    if (end == value || (*end && *end != ' '))
        return -EBADMSG;
    *name_end = '\0';
    return 0;
}

/* Empty if there is no such label. */
static const char *line_label(const struct series_line *line, const char *name) {
    for (const struct label *label = line->labels; label->name; label++)
        if (strcmp(label->name, name) == 0)
            return label->value;
    return "";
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
    key.name = line_label(line, level_definitions[level].name);
    key.socket = line_label(line, "socket");
    key.microarch = line_label(line, "microarch");
    struct scraped_row **found = tfind(&key, &p->rows[level], compare_rows);
    if (found) {
        *ret = *found;
        return 0;
    }
    if (p->n_rows++ == SCRAPE_MAX_ROWS || (*key.microarch && add_microarch(p, key.microarch) < 0))
        return -E2BIG;
    key.workload = line_label(line, "workload");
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
    if (r < 0 || strcmp(what, "attribution_seconds") == 0)
        return r;
    if (strcmp(what, level == LEVEL_CGROUP ? "cpu_seconds" : "enabled_seconds") == 0) {
        row->seconds = line->value;
        return 0;
    }
    bool is_group = strcmp(what, "counted_seconds") == 0;
    int signal = add_signal(p, is_group ? line_label(line, "group") : what);
    if (signal < 0)
        return signal;
    p->signals[signal].leads_group |= is_group;
    *(is_group ? &row->counts[signal].counted_seconds : &row->counts[signal].total) = line->value;
    return 0;
}

/* A status or a mode whose value is 0 does not hold, and is left out. */
static int copy_series(struct scrape_parser *p, const struct metric_family *family,
                       const struct series_line *line) {
    if (line->value == 0 && (*line_label(line, "status") || *line_label(line, "mode")))
        return 0;
    if (p->n_copied++ == MAX_COPIED)
        return -E2BIG;
    if (family != p->last_copied)
        metrics_begin_family(p->m, family);
    p->last_copied = family;
    metrics_add_series(p->m, line->labels, line->value);
    return 0;
}

static int add_series(struct scrape_parser *p, const struct series_line *line) {
    if (!isfinite(line->value))
        return 0;
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        size_t length;
        const char *what = level_family_stem(level, line->name, &length);
        if (what) {
            line->name[what - line->name + length] = '\0';
            return add_counter(p, level, what, line);
        }
    }
    for (size_t i = 0; i < ARRAY_SIZE(copied); i++)
        if (strcmp(line->name, copied[i].name) == 0)
            return copy_series(p, &copied[i], line);
    return 0;
}

static void write_row(const void *node, VISIT visit, void *parser) {
    const struct scraped_row *row = *(const struct scraped_row *const *)node;
    const struct scrape_parser *p = parser;
    if (visit != postorder && visit != leaf)
        return;
    metrics_add_row(p->m, LABELS({level_definitions[p->level].name, row->name},
                                 {"socket", p->level == LEVEL_CACHE ? row->socket : NULL},
                                 {"microarch", row->microarch}, {"workload", row->workload}));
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
            r = parse_line(line, &series) ?: add_series(&p, &series);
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
