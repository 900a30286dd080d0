#include "collector/perf/plan/event_modifiers.h"

#include <ctype.h>

#include "base/text.h"

enum meaning {
    MEANS_NOTHING, /* to a count */
    MEANS_USER,
    MEANS_KERNEL,
    MEANS_HYPERVISOR,
    MEANS_GUEST,
    MEANS_HOST,
    MEANS_NOT_IDLE,
    MEANS_PINNED,
    MEANS_NO_COUNT,
    MEANS_TERM,
    MEANING_COUNT,
};

/* perf's, as in perf-list(1). Several may be written together, and their case matters. */
static const char *const letters[MEANING_COUNT] = {
    [MEANS_NOTHING] = "pPSWb", [MEANS_USER] = "u",    [MEANS_KERNEL] = "k",
    [MEANS_HYPERVISOR] = "h",  [MEANS_GUEST] = "G",   [MEANS_HOST] = "H",
    [MEANS_NOT_IDLE] = "I",    [MEANS_PINNED] = "De", [MEANS_NO_COUNT] = "R",
};

/* libpfm4's and Intel's, in lower case. A value follows an = or, for a term, the word itself. */
static const struct modifier_word {
    const char *spellings;
    enum meaning meaning;
    const char *term;
    bool needs_value;
} words[] = {
    {"c cmask", MEANS_TERM, "cmask", true},
    {"umask", MEANS_TERM, "umask", true},
    {"ocr_msr_val offcore_rsp", MEANS_TERM, "offcore_rsp", true},
    {"e edge", MEANS_TERM, "edge"},
    {"i inv", MEANS_TERM, "inv"},
    {"t amt", MEANS_TERM, "any"},
    {"eq", MEANS_TERM, "eq"},
    {"u user", MEANS_USER},
    {"k sup", MEANS_KERNEL},
    {"h hv", MEANS_HYPERVISOR},
    {"mg g", MEANS_GUEST},
    {"mh", MEANS_HOST},
    {"excl pinned", MEANS_PINNED},
    {"retire_latency percore", MEANS_NO_COUNT},
    {"period freq precise hw_smpl", MEANS_NOTHING},
};

struct modifier_parser {
    bool is_named[MEANING_COUNT], is_on[MEANING_COUNT];
    bool has_wide_mask;
    struct event_modifiers result;
};

static void note(struct modifier_parser *p, const struct modifier_word *word, uint64_t value) {
    p->is_named[word->meaning] = true;
    p->is_on[word->meaning] |= value != 0;
    if (!word->term)
        return;
    struct event_term term = {.kind = TERM_NUMBER, .value = value};
    snprintf(term.name, sizeof(term.name), "%s", word->term);
    p->has_wide_mask |= strcmp(word->term, "cmask") == 0 && value > UINT8_MAX;
    (void)event_terms_set(&p->result.terms, &term, NULL); /* there are fewer words than places */
}

static const struct modifier_word *find_word(const char *text, size_t length) {
    char lower[32] = "";
    for (size_t i = 0; i < length && i < sizeof(lower) - 1; i++)
        lower[i] = (char)tolower((unsigned char)text[i]);
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        if (text_is_among(lower, words[i].spellings))
            return &words[i];
    return NULL;
}

/* These three return the end of what they took, or NULL. */
static const char *take_word_with_value(struct modifier_parser *p, const char *text) {
    size_t length = strcspn(text, DIGITS "=:");
    bool has_sign = text[length] == '=';
    bool is_unit_mask = strncasecmp(text, "u0x", 3) == 0; /* Intel's way to write it */
    const struct modifier_word *word =
        is_unit_mask ? find_word("umask", strlen("umask")) : find_word(text, length);
    uint64_t value;
    const char *end = word && (has_sign || word->term)
                          ? event_number_parse(text + length + has_sign, &value)
                          : NULL;
    if (end)
        note(p, word, value);
    return end;
}

static const char *take_letter(struct modifier_parser *p, const char *text) {
    for (enum meaning meaning = 0; meaning < MEANING_COUNT; meaning++)
        if (letters[meaning] && strchr(letters[meaning], *text)) {
            note(p, &(struct modifier_word){.meaning = meaning}, 1);
            return text + 1;
        }
    return NULL;
}

/* From one colon to the next. libpfm4 ignores case, but a capital that perf has is perf's. */
static const char *take_part(struct modifier_parser *p, const char *text) {
    size_t length = strcspn(text, ":");
    const struct modifier_word *word = find_word(text, length);
    if (word && !word->needs_value && !(length == 1 && strchr("IGH", *text))) {
        p->result.has_lone_e |= length == 1 && *text == 'e';
        note(p, word, 1);
        return text + length;
    }
    while (text && *text && *text != ':')
        text = take_word_with_value(p, text) ?: take_letter(p, text);
    return text;
}

static const char *find_obstacle(const struct modifier_parser *p) {
    const bool *named = p->is_named, *on = p->is_on;
    if (p->has_wide_mask)
        return "the counter mask must be from 0 to 255";
    if ((named[MEANS_GUEST] || named[MEANS_HOST]) && !(on[MEANS_GUEST] && on[MEANS_HOST]))
        return "memstall counts guests and their host alike; a virtual machine's counts are those "
               "of its cgroup";
    if (on[MEANS_NOT_IDLE])
        return "I means \"not idle\" to perf, which memstall cannot count; to invert, write i";
    if (on[MEANS_PINNED])
        return "memstall pins no event and takes no PMU for itself; for an edge, write :e=1";
    if (on[MEANS_NO_COUNT])
        return "this asks for a latency or a whole core's sum, not for one CPU's count";
    if ((named[MEANS_USER] || named[MEANS_KERNEL] || on[MEANS_HYPERVISOR]) && !on[MEANS_USER] &&
        !on[MEANS_KERNEL])
        return "it would count in neither user nor kernel mode";
    return NULL;
}

int event_modifiers_parse(const char *text, struct event_modifiers *ret, struct problem *problem) {
    struct modifier_parser p = {0};
    for (const char *rest = text; *rest; rest += *rest == ':')
        if (!(rest = take_part(&p, rest)))
            return problem_set(problem, -EINVAL,
                               "unknown modifier in \"%s\"; there are u (user mode only), k "
                               "(kernel mode only), c=N (counter mask), e=1 (edge) and i (invert)",
                               text);
    const char *obstacle = find_obstacle(&p);
    if (obstacle)
        return problem_set(problem, -EOPNOTSUPP, "cannot apply \"%s\": %s", text, obstacle);
    *ret = p.result;
    ret->exclude_user = p.is_on[MEANS_KERNEL] && !p.is_on[MEANS_USER];
    ret->exclude_kernel = p.is_on[MEANS_USER] && !p.is_on[MEANS_KERNEL];
    return 0;
}
