#include "config/ratios.h"

#include "config/yaml.h"

#define MAX_NUMBER 1000000000 /* for a scale or a rank */

static int read_signal(const struct yml_node *node, enum signal_scope scope, enum signal_id *ret,
                       struct problem *problem) {
    int id = node->text ? signal_find(node->text) : -ENOENT;
    if (id < 0 || signal_definitions[id].scope != scope)
        return yml_fail(node, problem, "expected a built-in signal of the scope %s",
                        scope_names[scope]);
    *ret = id;
    return 0;
}

static int read_signals(const struct yml_node *node, struct ratio *ratio, struct problem *problem) {
    const struct yml_node *numerator = yml_get(node, "numerator");
    const struct yml_node *denominator = yml_get(node, "denominator");
    const struct yml_node *rest = yml_get(node, "rest");
    if (!numerator || !denominator == !rest)
        return yml_fail(node, problem, "needs a numerator, and either a denominator or a rest");
    ratio->other_is_rest = rest;
    unsigned scope = SCOPE_CPU;
    return yml_choice(yml_get(node, "scope"), scope_names, &scope, problem)
               ?: read_signal(numerator, scope, &ratio->numerator, problem)
               ?: read_signal(rest ?: denominator, scope, &ratio->other, problem);
}

static int read_stand_in(const struct yml_node *node, struct ratio *ratio,
                         struct problem *problem) {
    enum signal_id id = 0;
    int r = node ? read_signal(node, signal_definitions[ratio->numerator].scope, &id, problem) : 0;
    ratio->stands_in_for = node ? signal_definitions[id].name : NULL;
    return r;
}

static int read_mark(const struct yml_node *node, struct ratio *ratio, struct problem *problem) {
    char *end = NULL;
    if (!node)
        return 0;
    ratio->min_rise = node->text ? strtod(node->text, &end) : 0;
    if (!end || *end || !(ratio->min_rise > 0 && ratio->min_rise < MAX_NUMBER))
        return yml_fail(node, problem, "expected a number above 0");
    return ratio->top_title ? 0 : yml_fail(node, problem, "needs a column in top");
}

static int read_ratio(const struct yml_node *node, struct ratio *ratio, struct problem *problem) {
    static const char *const keys[] = {"title",    "help",    "numerator", "denominator",   "rest",
                                       "scope",    "scale",   "rules",     "top",           "page",
                                       "together", "minimal", "mark",      "stands_in_for", NULL};
    static const char *const top_keys[] = {"title", "rank", NULL};
    static const char *const together_names[] = {"no", "preferred", "essential", NULL};
    const struct yml_node *top = yml_get(node, "top");
    unsigned together = TOGETHER_NO, *ranks = ratio->ranks;
    *ratio = (struct ratio){node->key, node->key, .scale = 1,
                            .ranks[RANKING_TOP] = top ? MAX_NUMBER : 0};
    if (yml_mapping(node, keys, problem) < 0 || yml_mapping(top, top_keys, problem) < 0 ||
        yml_string(yml_get(node, "title"), &ratio->title, problem) < 0 ||
        yml_unsigned(yml_get(node, "scale"), 1, MAX_NUMBER, &ratio->scale, problem) < 0 ||
        yml_string(yml_get(top, "title"), &ratio->top_title, problem) < 0 ||
        yml_unsigned(yml_get(top, "rank"), 1, MAX_NUMBER, &ranks[RANKING_TOP], problem) < 0 ||
        yml_string(yml_get(node, "page"), &ratio->page_title, problem) < 0 ||
        yml_choice(yml_get(node, "together"), together_names, &together, problem) < 0 ||
        yml_unsigned(yml_get(node, "minimal"), 1, MAX_NUMBER, &ranks[RANKING_MINIMAL], problem) < 0)
        return -EINVAL;
    /* Scripts split the titles of `top --once` on white space. */
    if (top && (!ratio->top_title || strpbrk(ratio->top_title, " \t\n")))
        return yml_fail(top, problem, "needs a title of one word");
    ratio->together = together;
    ratio->is_share = strcmp(strrchr(ratio->name, '_') ?: "", "_share") == 0;
    return read_signals(node, ratio, problem)
               ?: read_stand_in(yml_get(node, "stands_in_for"), ratio, problem)
               ?: read_mark(yml_get(node, "mark"), ratio, problem);
}

int ratios_parse(const char *text, struct ratios **ret, struct problem *problem) {
    _cleanup_(ratios_freep) struct ratios *ratios = calloc(1, sizeof(*ratios));
    if (!ratios)
        return problem_set(problem, -ENOMEM, "out of memory");
    int r = yml_parse("config/ratios.yaml", text, strlen(text), &ratios->tree, problem);
    if (r >= 0)
        r = yml_mapping(ratios->tree, NULL, problem);
    if (r >= 0 && ratios->tree->n_children > RATIOS_MAX)
        r = yml_fail(ratios->tree, problem, "has more than %d ratios", RATIOS_MAX);
    for (; r >= 0 && ratios->n < ratios->tree->n_children; ratios->n++)
        r = read_ratio(ratios->tree->children[ratios->n], &ratios->items[ratios->n], problem);
    if (r >= 0)
        *ret = TAKE_PTR(ratios);
    return r;
}

int ratios_load(struct ratios **ret, struct problem *problem) {
    static const char embedded[] =
#include "ratios.inc"
        ;
    return ratios_parse(embedded, ret, problem);
}

void ratios_free(struct ratios *ratios) {
    if (ratios)
        yml_free(ratios->tree);
    free(ratios);
}

size_t ratios_ranked(const struct ratios *ratios, enum ranking ranking,
                     const struct ratio *ret[RATIOS_MAX]) {
    size_t n = 0;
    for (const struct ratio *ratio = ratios->items; ratio < ratios->items + ratios->n; ratio++) {
        if (ratio->ranks[ranking] == 0)
            continue;
        size_t at = n++;
        for (; at > 0 && ret[at - 1]->ranks[ranking] > ratio->ranks[ranking]; at--)
            ret[at] = ret[at - 1];
        ret[at] = ratio;
    }
    return n;
}
