#include "collector/perf/plan/encode.h"

#include <ctype.h>
#include <math.h>

struct encoder {
    struct kernel *kernel;
    const struct host_pmu *pmu;
    struct problem *problem;
    uint64_t config[EVENT_CONFIG_WORDS];
    double scale;
};

static int read_format(const struct encoder *e, const char *name, char **ret) {
    if (strcmp(name, "config") == 0 || strcmp(name, "config1") == 0 || strcmp(name, "config2") == 0)
        return asprintf(ret, "%s:0-63", name) < 0 ? (*ret = NULL, -ENOMEM) : 0;
    return host_pmu_read(e->kernel, e->pmu, "format", name, ret);
}

static int apply_term(struct encoder *e, const struct event_term *term) {
    _cleanup_free_ char *format = NULL;
    int r = read_format(e, term->name, &format);
    if (r == -ENOENT && term->value == 0 && strcmp(term->name, "any") == 0)
        return 0; /* libpfm4's tools print t=0, also for a PMU that lacks it */
    if (r == -ENOENT)
        return problem_set(
            e->problem, -EINVAL,
            term->kind == TERM_BARE
                ? "the PMU %s has no event \"%s\"; `memstall events --native` lists "
                  "its events, and event_tables adds the vendor's"
                : "the PMU %s has no term \"%s\"; its format folder in sysfs lists them",
            e->pmu->name, term->name);
    if (r < 0)
        return r;
    r = event_format_apply(format, term->value, e->config);
    if (r == -ERANGE)
        return problem_set(e->problem, -EINVAL, "%s=0x%llx does not fit %s's field (%s)",
                           term->name, (unsigned long long)term->value, e->pmu->name, format);
    if (r < 0)
        return problem_set(e->problem, r, "%s's term %s is in %s, which memstall cannot set",
                           e->pmu->name, term->name, format);
    return 0;
}

/* Leaves *ret NULL if the event has no such file. */
static int read_attribute(const struct encoder *e, const char *event, const char *suffix,
                          char **ret) {
    char name[EVENT_MAX_NAME + sizeof(".snapshot")];
    snprintf(name, sizeof(name), "%s%s", event, suffix);
    int r = host_pmu_read(e->kernel, e->pmu, "events", name, ret);
    return r == -ENOENT ? 0 : r;
}

static double bytes_in(const char *unit) {
    static const struct {
        const char *unit;
        double bytes;
    } units[] = {{"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"MB", 1e6}};
    for (size_t i = 0; unit && i < ARRAY_SIZE(units); i++)
        if (strcmp(unit, units[i].unit) == 0)
            return units[i].bytes;
    return 1;
}

static int apply_scale(struct encoder *e, const char *event) {
    _cleanup_free_ char *scale = NULL;
    _cleanup_free_ char *unit = NULL;
    _cleanup_free_ char *snapshot = NULL;
    int r = read_attribute(e, event, ".scale", &scale);
    if (r >= 0)
        r = read_attribute(e, event, ".unit", &unit);
    if (r >= 0)
        r = read_attribute(e, event, ".snapshot", &snapshot);
    if (r < 0)
        return r;
    if (snapshot && strcmp(snapshot, "0") != 0)
        return problem_set(e->problem, -EINVAL, "%s/%s/ is a level, not a count that only rises",
                           e->pmu->name, event);
    e->scale = (scale ? strtod(scale, NULL) : 1) * bytes_in(unit);
    if (!isfinite(e->scale) || e->scale <= 0)
        return problem_set(e->problem, -EINVAL, "%s/%s/ has the unusable scale \"%s\"",
                           e->pmu->name, event, scale ?: "");
    return 0;
}

/* Leaves *ret NULL if the PMU has no event of the term's name, which it may put in lower case. */
static int read_event(const struct encoder *e, struct event_term *term, char **ret) {
    if (strchr(term->name, '.')) /* such a file is an event's scale or unit */
        return 0;
    int r = read_attribute(e, term->name, "", ret);
    if (r < 0 || *ret)
        return r;
    for (char *c = term->name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return read_attribute(e, term->name, "", ret);
}

/* Returns 1 if `term` names one of the PMU's events, whose terms it has then applied. */
static int apply_named_event(struct encoder *e, struct event_term *term,
                             const struct event_terms *given) {
    _cleanup_free_ char *text = NULL;
    int r = read_event(e, term, &text);
    if (r < 0 || !text)
        return r;

    struct event_terms own = {0};
    r = event_terms_parse(text, &own, e->problem);
    for (size_t i = 0; r >= 0 && i < own.n; i++)
        if (own.at[i].kind != TERM_BLANK)
            r = apply_term(e, &own.at[i]);
        else if (!event_terms_find(given, own.at[i].name))
            r = problem_set(e->problem, -EINVAL, "%s/%s/ needs a value for the term %s",
                            e->pmu->name, term->name, own.at[i].name);
    if (r >= 0)
        r = apply_scale(e, term->name);
    return r < 0 ? r : 1;
}

/* A named event goes first and whole config words next, so that the other terms amend them. */
static int apply_terms(struct encoder *e, struct event_terms *terms) {
    const struct event_term *named = NULL;
    for (struct event_term *t = terms->at; t < terms->at + terms->n; t++) {
        int r = t->kind == TERM_BARE ? apply_named_event(e, t, terms) : 0;
        if (r < 0)
            return r;
        if (r > 0 && named)
            return problem_set(e->problem, -EINVAL, "%s and %s are two events; a signal takes one",
                               named->name, t->name);
        named = r > 0 ? t : named;
    }
    for (int whole = 1; whole >= 0; whole--)
        for (const struct event_term *t = terms->at; t < terms->at + terms->n; t++) {
            bool applies = t != named && (strncmp(t->name, "config", 6) == 0) == whole;
            int r = applies ? apply_term(e, t) : 0;
            if (r < 0)
                return r;
        }
    return 0;
}

static void store_config(const struct encoder *e, struct plan_event *event) {
    event->config = e->config[0];
    event->config1 = e->config[1];
    event->config2 = e->config[2];
}

int encode_terms(struct kernel *kernel, const struct host_pmu *pmu, const char *terms,
                 struct plan_event *event, double *scale, struct problem *problem) {
    struct encoder e = {kernel, pmu, problem, .scale = 1};
    struct event_terms parsed;
    int r = event_terms_parse(terms, &parsed, problem);
    if (r >= 0 && parsed.n == 0)
        return problem_set(problem, -EINVAL, "no term says what to count");
    if (r >= 0)
        r = apply_terms(&e, &parsed);
    if (r < 0)
        return r;
    event->type = pmu->type;
    store_config(&e, event);
    *scale = e.scale;
    return 0;
}

int encode_amend(struct kernel *kernel, const struct host_pmu *pmu, const struct event_terms *terms,
                 struct plan_event *event, struct problem *problem) {
    struct encoder e = {kernel, pmu, problem, {event->config, event->config1, event->config2}};
    for (size_t i = 0; i < terms->n; i++) {
        int r = apply_term(&e, &terms->at[i]);
        if (r < 0)
            return r;
    }
    store_config(&e, event);
    return 0;
}

int encode_lists_event(struct kernel *kernel, const struct host_pmu *pmu, const char *name) {
    struct event_term term = {0};
    snprintf(term.name, sizeof(term.name), "%s", name);
    _cleanup_free_ char *text = NULL;
    int r = read_event(&(struct encoder){kernel, pmu}, &term, &text);
    return r < 0 ? r : text != NULL;
}

int encode_has_format(struct kernel *kernel, const struct host_pmu *pmu, const char *name) {
    _cleanup_free_ char *format = NULL;
    int r = read_format(&(struct encoder){kernel, pmu}, name, &format);
    return r == -ENOENT ? 0 : r < 0 ? r : 1;
}
