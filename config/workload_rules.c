/* The user's own rules for naming workloads: `cgroups.workloads`. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "config/sections.h"

enum {
    MAX_RULES = 64,
    MAX_LENGTH = 256,    /* of a pattern or a name */
    MAX_EXPANDED = 1024, /* characters in a pattern, with its repetitions written out */
};

/* regcomp() writes repetitions out, and takes exponential time over parts that can match nothing,
 * so a short pattern can stall a reload or exhaust memory. This is an upper bound on its work. */
struct cost {
    size_t size;
    bool can_be_empty;
};

struct scan {
    const char *at;
    const char *fault;
};

static struct cost scan_alternatives(struct scan *s);

static void skip_bracket(struct scan *s) {
    s->at += *s->at == '^';
    s->at += *s->at == ']';
    while (*s->at && *s->at != ']') {
        const char *end = NULL;
        if (s->at[0] == '[' && s->at[1] && strchr(":.=", s->at[1]))
            end = strstr(s->at + 2, (const char[]){s->at[1], ']', '\0'});
        if (s->at[0] == '\\' && s->at[1] && strchr("dws", s->at[1]))
            s->fault = "a backslash means itself in brackets; write 0-9 or [:alnum:] there";
        s->at = end ? end + 2 : s->at + 1;
    }
    s->at += *s->at == ']';
}

static struct cost scan_atom(struct scan *s) {
    char c = *s->at++;
    if (c == '(') {
        if (*s->at == '?')
            s->fault = "POSIX patterns have no (?...) groups; use plain parentheses";
        struct cost inner = scan_alternatives(s);
        s->at += *s->at == ')';
        return (struct cost){inner.size + 1, inner.can_be_empty};
    }
    if (c == '[')
        skip_bracket(s);
    if (c == '\\' && *s->at) {
        char escaped = *s->at++;
        if ((isalnum((unsigned char)escaped) && !strchr("wWsS", escaped)) ||
            strchr("<>`'", escaped))
            s->fault = "POSIX patterns have no such escape; write [0-9] for \\d and \\\\ for \\";
    }
    return (struct cost){1, c == '^' || c == '$'};
}

static struct cost scan_repeated(struct scan *s) {
    struct cost cost = scan_atom(s);
    char c = *s->at;
    if (!c || !strchr("*+?{", c))
        return cost;
    size_t least = c == '+', most = c == '+' ? 2 : 1;
    s->at++;
    if (c == '{') {
        char *end;
        least = strtoul(s->at, &end, 10);
        most = *end == ',' ? strtoul(end + 1, &end, 10) : least;
        most = MAX(MIN(most, MAX_EXPANDED), MIN(least, MAX_EXPANDED)) + 1;
        if (*end != '}')
            s->fault = "a count is written {3} or {1,3}";
        s->at = end + (*end == '}');
    }
    if (*s->at && strchr("*+?{", *s->at))
        s->fault = "POSIX patterns have no lazy or doubled repetition, such as *?";
    else if (cost.can_be_empty && c != '?')
        s->fault = "it repeats a part that can match nothing";
    return (struct cost){MIN(cost.size * most, MAX_EXPANDED + 1), cost.can_be_empty || least == 0};
}

static struct cost scan_alternatives(struct scan *s) {
    struct cost total = {0};
    for (bool empty = true;;) {
        if (!*s->at || *s->at == '|' || *s->at == ')') {
            total.can_be_empty |= empty;
            if (*s->at != '|')
                return total;
            s->at++;
            empty = true;
            continue;
        }
        struct cost part = scan_repeated(s);
        total.size += part.size;
        empty &= part.can_be_empty;
    }
}

static const char *fault_in_pattern(const char *pattern) {
    struct scan s = {.at = pattern};
    struct cost cost = scan_alternatives(&s);
    if (*s.at)
        return "a ) has no (";
    if (cost.size > MAX_EXPANDED)
        return "its repetitions come to more than 1024 characters";
    return s.fault;
}

static int compile(const struct yml_node *node, regex_t *ret, struct problem *problem) {
    char reason[128];
    const char *fault = fault_in_pattern(node->text);
    if (!fault) {
        int code = regcomp(ret, node->text, REG_EXTENDED);
        if (code == 0 || code == REG_ESPACE)
            return code == 0 ? 0 : -ENOMEM;
        regerror(code, ret, reason, sizeof(reason));
        fault = reason;
    }
    return yml_fail(node, problem, "cannot use the regular expression \"%s\": %s", node->text,
                    fault);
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

static int read_rule(const struct yml_node *node, struct cgroup_config *cgroups,
                     struct problem *problem) {
    struct workload_rule *rule = &cgroups->workloads[cgroups->n_workloads];
    int r = yml_mapping(node, (const char *const[]){"match", "name", NULL}, problem);
    if (r == 0)
        r = check_field(node, "match", problem);
    if (r == 0)
        r = check_field(node, "name", problem);
    if (r == 0)
        r = compile(yml_get(node, "match"), &rule->match, problem);
    if (r < 0)
        return r;
    cgroups->n_workloads++;
    r = check_references(yml_get(node, "name"), rule->match.re_nsub, problem);
    return r < 0 ? r : yml_strdup(yml_get(node, "name"), &rule->name, problem);
}

int config_read_workloads(const struct yml_node *list, struct cgroup_config *cgroups,
                          struct problem *problem) {
    size_t count = yml_count(list);
    if (count > MAX_RULES)
        return yml_fail(list, problem, "more than %d rules", MAX_RULES);
    if (count && !(cgroups->workloads = calloc(count, sizeof(*cgroups->workloads))))
        return -ENOMEM;
    int r = 0;
    for (size_t i = 0; r == 0 && i < count; i++)
        if (yml_item(list, i))
            r = read_rule(yml_item(list, i), cgroups, problem);
    return r;
}
