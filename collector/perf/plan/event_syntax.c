#include "collector/perf/plan/event_syntax.h"

#include <ctype.h>

#include "base/cpuset.h"
#include "base/text.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* Names become paths in sysfs, so none starts with a dot. */
static bool is_made_of(const char *text, const char *characters) {
    return *text && *text != '.' && strspn(text, characters) == strlen(text);
}

/* As in perf, a leading zero does not mean octal. Returns the end, or NULL. */
static const char *parse_number(const char *text, uint64_t *ret) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *ret = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno ? NULL : end;
}

static int parse_term(char *text, struct event_terms *terms, struct problem *problem) {
    const char *name = trim(strsep(&text, "="));
    const char *value = text ? trim(text) : NULL;
    if (value && strcmp(name, "name") == 0) /* perf's label for its output */
        return 0;
    if (terms->n == EVENT_MAX_TERMS)
        return problem_set(problem, -EINVAL, "more than %d terms", EVENT_MAX_TERMS);
    struct event_term *term = &terms->at[terms->n];
    if (!is_made_of(name, WORD) || strlen(name) >= sizeof(term->name))
        return problem_set(problem, -EINVAL,
                           "\"%s\" is not the name of a term or an event; write terms as in "
                           "cpu/event=0x3c,umask=0/",
                           name);
    for (size_t i = 0; i < terms->n; i++)
        if (strcmp(terms->at[i].name, name) == 0)
            return problem_set(problem, -EINVAL, "the term %s is given twice", name);

    *term = (struct event_term){.kind = TERM_BARE, .value = 1};
    snprintf(term->name, sizeof(term->name), "%s", name);
    terms->n++;
    if (!value)
        return 0;
    term->kind = strcmp(value, "?") == 0 ? TERM_BLANK : TERM_NUMBER;
    const char *end = term->kind == TERM_BLANK ? "" : parse_number(value, &term->value);
    if (!end || *end)
        return problem_set(problem, -EINVAL,
                           "%s=%s: the value must be a number of at most 64 bits, in decimal or "
                           "after 0x",
                           name, value);
    return 0;
}

static int copy_text(const char *text, char copy[EVENT_MAX_TEXT + 1], struct problem *problem) {
    if (strlen(text) > EVENT_MAX_TEXT)
        return problem_set(problem, -EINVAL, "longer than %d characters", EVENT_MAX_TEXT);
    memcpy(copy, text, strlen(text) + 1);
    return 0;
}

int event_terms_parse(const char *text, struct event_terms *ret, struct problem *problem) {
    char copy[EVENT_MAX_TEXT + 1] = "";
    struct event_terms terms = {0};
    int r = copy_text(text, copy, problem);
    for (char *rest = copy; r >= 0 && rest;)
        r = parse_term(strsep(&rest, ","), &terms, problem);
    if (r < 0)
        return r;
    if (terms.n == 0)
        return problem_set(problem, -EINVAL, "no term says what to count");
    *ret = terms;
    return 0;
}

int event_modifiers_parse(const char *text, struct event_modifiers *ret, struct problem *problem) {
    bool user = false, kernel = false;
    uint64_t mask = 0;
    for (const char *p = text; *p;) {
        if (starts_with(p, "c=") || starts_with(p, "cmask=")) {
            p = parse_number(strchr(p, '=') + 1, &mask);
            if (!p || mask > UINT8_MAX)
                return problem_set(problem, -EINVAL, "the counter mask must be from 0 to 255");
            continue;
        }
        if (!strchr("uk:", *p))
            return problem_set(problem, -EINVAL,
                               "unknown modifier in \"%s\"; there are u (user mode only), k "
                               "(kernel mode only) and c=N (counter mask)",
                               text);
        user |= *p == 'u';
        kernel |= *p == 'k';
        p++;
    }
    *ret = (struct event_modifiers){kernel && !user, user && !kernel, (unsigned)mask};
    return 0;
}

static int parse_pmu_form(char *text, struct event_spec *spec, struct problem *problem) {
    const char *pmu = trim(strsep(&text, "/"));
    const char *inside = trim(strsep(&text, "/"));
    if (!text)
        return problem_set(problem, -EINVAL, "the closing slash is missing: write %s/%s/", pmu,
                           inside);
    if (!is_made_of(pmu, WORD "*?[]!") || strlen(pmu) >= sizeof(spec->pmu))
        return problem_set(problem, -EINVAL, "\"%s\" is not a PMU's name or a pattern for one",
                           pmu);
    if (strchr(text, '/'))
        return problem_set(problem, -EINVAL, "too many slashes; a signal takes one event");

    struct event_terms terms = {0};
    int r = event_terms_parse(inside, &terms, problem);
    if (r < 0)
        return r;
    for (size_t i = 0; i < terms.n; i++)
        if (terms.at[i].kind == TERM_BLANK)
            return problem_set(problem, -EINVAL, "%s=? needs a number in place of the ?",
                               terms.at[i].name);
    spec->form = EVENT_TERMS;
    snprintf(spec->pmu, sizeof(spec->pmu), "%s", pmu);
    snprintf(spec->text, sizeof(spec->text), "%s", inside);
    return event_modifiers_parse(trim(text), &spec->modifiers, problem);
}

static int parse_name(char *text, struct event_spec *spec, struct problem *problem) {
    if (!is_made_of(text, WORD ":="))
        return problem_set(problem, -EINVAL,
                           "expected one event: pmu/terms/ as in cpu/event=0x3c/, a libpfm4 name "
                           "or a PAPI preset");
    if (text[strcspn(text, ":=")] == '=')
        return problem_set(problem, -EINVAL, "terms need their PMU, as in cpu/%s/", text);
    spec->form = strncasecmp(text, "PAPI_", 5) == 0 ? EVENT_PRESET : EVENT_NAMED;
    if (spec->form == EVENT_NAMED)
        return copy_text(text, spec->text, problem);
    size_t length = strcspn(text, ":");
    for (size_t i = 0; i < length; i++)
        spec->text[i] = (char)toupper((unsigned char)text[i]);
    return event_modifiers_parse(text + length, &spec->modifiers, problem);
}

int event_spec_parse(const char *text, struct event_spec *ret, struct problem *problem) {
    char copy[EVENT_MAX_TEXT + 1] = "";
    struct event_spec spec = {0};
    int r = copy_text(text, copy, problem);
    if (r >= 0)
        r = strchr(copy, '/') ? parse_pmu_form(copy, &spec, problem)
                              : parse_name(trim(copy), &spec, problem);
    if (r >= 0)
        *ret = spec;
    return r;
}

int event_format_apply(const char *format, uint64_t value, uint64_t config[EVENT_CONFIG_WORDS]) {
    static const char *const words[EVENT_CONFIG_WORDS] = {"config:", "config1:", "config2:"};
    size_t word = 0;
    while (word < EVENT_CONFIG_WORDS && strncmp(format, words[word], strlen(words[word])) != 0)
        word++;
    /* Bits are listed as CPUs are. */
    struct cpuset bits;
    if (word == EVENT_CONFIG_WORDS || cpuset_parse(format + strlen(words[word]), &bits) < 0 ||
        cpuset_next(&bits, 64) >= 0)
        return -EINVAL;

    uint64_t result = config[word];
    CPUSET_FOREACH (bit, &bits) {
        result = (result & ~(1ULL << bit)) | (value & 1) << bit;
        value >>= 1;
    }
    if (value)
        return -ERANGE;
    config[word] = result;
    return 0;
}
