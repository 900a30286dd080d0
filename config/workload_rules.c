#include "config/workload_rules.h"

#include <ctype.h>

enum {
    MAX_LENGTH = 256,    /* of a pattern or a name */
    MAX_EXPANDED = 1024, /* characters in a pattern, with its repetitions written out */
};

/* The end of the character, escape, count or bracket expression at `at`. */
static const char *skip_token(const char *at) {
    if (*at == '{') {
        at += 1 + strspn(at + 1, "0123456789,");
        return at + (*at == '}');
    }
    if (*at != '[')
        return at + (*at == '\\' && at[1] ? 2 : 1);
    at += at[1] == '^' ? 2 : 1;
    for (at += *at == ']'; *at && *at != ']'; at++) {
        bool is_class = at[0] == '[' && at[1] && strchr(":.=", at[1]);
        const char *end = is_class ? strstr(at + 2, (const char[]){at[1], ']', '\0'}) : NULL;
        at = end ? end + 1 : at;
    }
    return at + (*at == ']');
}

/* regcomp() accepts these, but not with the meaning that they have in Perl. */
static const char *perl_syntax_error(const char *token, const char *next) {
    if (token[0] == '\\' && token[1] && !strchr("wWsS", token[1]) &&
        (isalnum((unsigned char)token[1]) || strchr("<>`'", token[1])))
        return "POSIX patterns have no such escape; write [0-9] for \\d and \\\\ for \\";
    for (const char *c = token; *token == '[' && c + 1 < next; c++)
        if (c[0] == '\\' && strchr("dws", c[1]))
            return "a backslash means itself in brackets; write 0-9 or [:alnum:] there";
    if (*token == '(' && *next == '?')
        return "POSIX patterns have no (?...) groups; use plain parentheses";
    if (strchr("*+?{", *token) && *next && strchr("*+?{", *next))
        return "POSIX patterns have no lazy or doubled repetition, such as *?";
    return *token == '{' && next[-1] != '}' ? "a count is written {3} or {1,3}" : NULL;
}

/* The most extra copies that regcomp() makes of the part that the operator at `token` repeats. */
static size_t extra_copies(const char *token) {
    if (*token != '{')
        return *token == '+';
    char *end;
    size_t least = strtoul(token + 1, &end, 10);
    size_t most = *end == ',' ? strtoul(end + 1, NULL, 10) : least;
    return MIN(MAX(least, most), MAX_EXPANDED);
}

static bool can_match_nothing(const char *start, const char *end) {
    char part[MAX_LENGTH + 1];
    regex_t regex;
    snprintf(part, sizeof(part), "%.*s", (int)(end - start), start);
    if (regcomp(&regex, part, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&regex, "", 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

/* Bounds the work of regcomp(), which writes repetitions out, and takes exponential time over a
 * repeated group that can match nothing: (a?|b?){25,} would stall a reload. */
static const char *pattern_error(const char *pattern) {
    struct pattern_part {
        const char *start;
        size_t size_before;
    } groups[MAX_LENGTH], last = {pattern, 0};
    size_t depth = 0, size = 0;
    for (const char *token = pattern; *token; token = skip_token(token)) {
        const char *error = perl_syntax_error(token, skip_token(token));
        if (error)
            return error;
        if (*token == ')' && depth == 0)
            return "a ) has no (";
        if (*token == '(')
            groups[depth++] = (struct pattern_part){token, size++};
        else if (*token == ')')
            last = groups[--depth];
        else if (strchr("*+{", *token) && *last.start == '(' &&
                 can_match_nothing(last.start, token))
            return "it repeats a part that can match nothing";
        else if (strchr("*+?{", *token))
            size += (size - last.size_before) * extra_copies(token);
        else if (*token != '|')
            last = (struct pattern_part){token, size++};
        if (size > MAX_EXPANDED)
            return "its repetitions come to more than 1024 characters";
    }
    return NULL;
}

static int compile(const struct yml_node *node, regex_t *ret, struct problem *problem) {
    char reason[128];
    const char *error = pattern_error(node->text);
    if (!error) {
        int code = regcomp(ret, node->text, REG_EXTENDED);
        if (code == 0 || code == REG_ESPACE)
            return code == 0 ? 0 : -ENOMEM;
        regerror(code, ret, reason, sizeof(reason));
        error = reason;
    }
    return yml_fail(node, problem, "cannot use the regular expression \"%s\": %s", node->text,
                    error);
}

static int check_references(const struct yml_node *name, size_t n_groups, struct problem *problem) {
    for (const char *at = name->text; (at = strchr(at, '$')); at++) {
        if (at[1] < '1' || at[1] > '9')
            return yml_fail(name, problem, "a $ must be followed by a group's number, 1 to 9");
        if ((size_t)(at[1] - '0') > n_groups)
            return yml_fail(name, problem, "there is no $%c: match has %zu in parentheses", at[1],
                            n_groups);
    }
    return 0;
}

static int check_field(const struct yml_node *rule, const char *key, struct problem *problem) {
    const char *text = "";
    int r = yml_string(yml_get(rule, key), &text, problem);
    if (r == 0 && !*text)
        return yml_fail(rule, problem, "a rule needs a %s", key);
    if (r == 0 && strlen(text) > MAX_LENGTH)
        return yml_fail(yml_get(rule, key), problem, "longer than %d bytes", MAX_LENGTH);
    return r;
}

int workload_rule_read(const struct yml_node *node, struct workload_rule *rule,
                       struct problem *problem) {
    int r = yml_mapping(node, (const char *const[]){"match", "name", NULL}, problem);
    if (r == 0)
        r = check_field(node, "match", problem);
    if (r == 0)
        r = check_field(node, "name", problem);
    if (r == 0)
        r = compile(yml_get(node, "match"), &rule->match, problem);
    if (r < 0)
        return r;
    rule->name = yml_get(node, "name")->text;
    r = check_references(yml_get(node, "name"), rule->match.re_nsub, problem);
    if (r < 0)
        regfree(&rule->match);
    return r;
}
