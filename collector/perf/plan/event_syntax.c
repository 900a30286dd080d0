#include "collector/perf/plan/event_syntax.h"

#include <ctype.h>

#include "base/text.h"

bool event_names_core_pmu(const char *name) {
    return text_is_among(name, "cpu cpu_core cpu_atom cpu_lowpower") || starts_with(name, "armv");
}

/* perf's label for its output may hold commas and slashes, if it is in quotes. */
static void blank_quoted_label(char *text) {
    char *label = strstr(text, "name='");
    char *end = label ? strchr(label + strlen("name='"), '\'') : NULL;
    for (char *c = end; end && *--c != '\'';)
        *c = '_';
}

static int parse_terms(const char *text, struct event_spec *spec, struct problem *problem) {
    int r = event_terms_parse(text, &spec->terms, problem);
    if (r < 0)
        return r;
    if (spec->terms.n == 0 && event_names_core_pmu(spec->pmu))
        return problem_set(problem, -EINVAL, "no term says what to count");
    for (size_t i = 0; i < spec->terms.n; i++)
        if (spec->terms.at[i].kind == TERM_BLANK)
            return problem_set(problem, -EINVAL, "%s=? needs a number in place of the ?",
                               spec->terms.at[i].name);
    snprintf(spec->text, sizeof(spec->text), "%s", text);
    return 0;
}

static int parse_pmu_form(char *text, struct event_spec *spec, struct problem *problem) {
    const char *pmu = text_trim(strsep(&text, "/"));
    const char *inside = text_trim(strsep(&text, "/"));
    if (!text)
        return problem_set(problem, -EINVAL, "the closing slash is missing: write %s/%s/", pmu,
                           inside);
    if (!event_name_is_made_of(pmu, EVENT_WORD "*?[]!") || strlen(pmu) >= sizeof(spec->pmu))
        return problem_set(problem, -EINVAL, "\"%s\" is not a PMU's name or a pattern for one",
                           pmu);
    if (strchr(text, '/'))
        return problem_set(problem, -EINVAL, "too many slashes; a signal takes one event");
    spec->form = EVENT_TERMS;
    snprintf(spec->pmu, sizeof(spec->pmu), "%s", pmu);
    int r = parse_terms(inside, spec, problem);
    if (r >= 0)
        r = event_modifiers_parse(text_trim(text), &spec->modifiers, problem);
    if (r >= 0 && spec->modifiers.has_lone_e)
        return problem_set(problem, -EINVAL,
                           "e after the slash is perf's \"exclusive\", and memstall takes no PMU "
                           "for itself; for an edge, add the term edge=1");
    return r;
}

static int parse_name(char *text, struct event_spec *spec, struct problem *problem) {
    if (!event_name_is_made_of(text, EVENT_WORD ":="))
        return problem_set(problem, -EINVAL,
                           "expected one event: pmu/terms/ as in cpu/event=0x3c/, an event's name "
                           "or a PAPI preset");
    if (text[strcspn(text, ":=")] == '=')
        return problem_set(problem, -EINVAL, "terms need their PMU, as in cpu/%s/", text);
    spec->form = strncasecmp(text, "PAPI_", 5) == 0 ? EVENT_PRESET : EVENT_NAMED;
    if (spec->form == EVENT_NAMED) {
        snprintf(spec->text, sizeof(spec->text), "%s", text);
        return 0;
    }
    size_t length = strcspn(text, ":");
    for (size_t i = 0; i < length; i++)
        spec->text[i] = (char)toupper((unsigned char)text[i]);
    return event_modifiers_parse(text + length, &spec->modifiers, problem);
}

int event_spec_parse(const char *text, struct event_spec *ret, struct problem *problem) {
    char copy[EVENT_MAX_TEXT + 1];
    if (snprintf(copy, sizeof(copy), "%s", text) > EVENT_MAX_TEXT)
        return problem_set(problem, -EINVAL, "longer than %d characters", EVENT_MAX_TEXT);
    blank_quoted_label(copy);
    struct event_spec spec = {0};
    int r = strchr(copy, '/') ? parse_pmu_form(copy, &spec, problem)
                              : parse_name(text_trim(copy), &spec, problem);
    if (r < 0)
        return -EINVAL;
    *ret = spec;
    return 0;
}
