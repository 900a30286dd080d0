#include "collector/perf/plan/event_terms.h"

#include <ctype.h>

#include "base/cpuset.h"
#include "base/text.h"

/* From the list of terms in perf's parse-events.l. */
#define IGNORED_TERMS                                                                              \
    "name metric-id period freq time call-graph stack-size max-stack nr inherit no-inherit "       \
    "overwrite no-overwrite branch_type aux-output aux-sample-size"

bool event_name_is_made_of(const char *text, const char *characters) {
    return *text != '.' && consists_of(text, characters);
}

const char *event_number_parse(const char *text, uint64_t *ret) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *ret = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno ? NULL : end;
}

const struct event_term *event_terms_find(const struct event_terms *terms, const char *name) {
    for (size_t i = 0; i < terms->n; i++)
        if (strcmp(terms->at[i].name, name) == 0)
            return &terms->at[i];
    return NULL;
}

int event_terms_set(struct event_terms *terms, const struct event_term *term,
                    struct problem *problem) {
    const struct event_term *old = event_terms_find(terms, term->name);
    if (!old && terms->n == EVENT_MAX_TERMS)
        return problem_set(problem, -EINVAL, "more than %d terms", EVENT_MAX_TERMS);
    terms->at[old ? (size_t)(old - terms->at) : terms->n++] = *term;
    return 0;
}

static int parse_value(const char *text, struct event_term *term, struct problem *problem) {
    term->kind = strcmp(text, "?") == 0 ? TERM_BLANK : TERM_NUMBER;
    const char *end = term->kind == TERM_BLANK ? "" : event_number_parse(text, &term->value);
    if (!end || *end)
        return problem_set(problem, -EINVAL,
                           "%s=%s: the value must be a number of at most 64 bits, in decimal or "
                           "after 0x",
                           term->name, text);
    return 0;
}

static int parse_term(char *text, struct event_terms *terms, struct problem *problem) {
    const char *name = text_trim(strsep(&text, "="));
    if (!event_name_is_made_of(name, EVENT_WORD) || strlen(name) > EVENT_MAX_NAME)
        return problem_set(problem, -EINVAL,
                           "\"%s\" is not the name of a term or an event; write terms as in "
                           "cpu/event=0x3c,umask=0/",
                           name);
    if (text_is_among(name, IGNORED_TERMS))
        return 0;
    if (event_terms_find(terms, name))
        return problem_set(problem, -EINVAL, "the term %s is given twice", name);
    struct event_term term = {.kind = TERM_BARE, .value = 1};
    snprintf(term.name, sizeof(term.name), "%s", name);
    int r = text ? parse_value(text_trim(text), &term, problem) : 0;
    return r < 0 ? r : event_terms_set(terms, &term, problem);
}

int event_terms_parse(const char *text, struct event_terms *ret, struct problem *problem) {
    char copy[EVENT_MAX_TEXT + 1];
    if (snprintf(copy, sizeof(copy), "%s", text) > EVENT_MAX_TEXT)
        return problem_set(problem, -EINVAL, "longer than %d characters", EVENT_MAX_TEXT);
    struct event_terms terms = {0};
    for (char *rest = copy; rest;) {
        int r = parse_term(strsep(&rest, ","), &terms, problem);
        if (r < 0)
            return r;
    }
    *ret = terms;
    return 0;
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
