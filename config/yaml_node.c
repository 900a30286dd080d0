#include "config/yaml_node.h"

#include <stdarg.h>

#include "base/text.h"

#define MAX_FIELDS 32

void yml_free(struct yml_node *root) {
    if (!root)
        return;
    for (size_t i = 0; i < root->n_children; i++)
        yml_free(root->children[i]);
    free(root->children);
    free(root->key);
    free(root->text);
    free(root->file);
    free(root);
}

static void append_key_path(struct buffer *b, const struct yml_node *node) {
    if (node->parent)
        append_key_path(b, node->parent);
    if (node->key)
        buffer_printf(b, "%s%.80s", b->size ? "." : "", node->key);
}

int yml_fail(const struct yml_node *node, struct problem *problem, const char *format, ...) {
    char what[sizeof(problem->text)];
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof(what), format, args);
    va_end(args);

    _cleanup_(buffer_done) struct buffer keys = {0};
    append_key_path(&keys, node);
    const struct yml_node *root = node;
    while (root->parent)
        root = root->parent;
    return problem_set(problem, -EINVAL, "%s:%u: %s%s%s", root->file, node->line,
                       keys.size ? keys.data : "", keys.size ? ": " : "", what);
}

static int fail_unknown(const struct yml_node *node, const char *complaint, const char *word,
                        const char *const *names, struct problem *problem) {
    _cleanup_(buffer_done) struct buffer all = {0};
    size_t n = 0;
    for (; names[n]; n++)
        buffer_printf(&all, "%s%s", n ? ", " : "", names[n]);
    if (n == 0)
        return yml_fail(node, problem, "%s", complaint);
    struct guess guess = text_guess(word, names, n);
    return yml_fail(node, problem, "%s; %s%s here: %s", complaint, guess.text,
                    guess.text[0] ? "Valid" : "valid", all.size ? all.data : "");
}

int yml_mapping(const struct yml_node *node, const char *const *keys, struct problem *problem) {
    if (!node || node->kind == YML_EMPTY)
        return 0;
    if (node->kind == YML_LIST)
        return yml_fail(node, problem, "expected \"key: value\" lines, not a list");
    if (node->kind == YML_SCALAR)
        return yml_fail(node, problem,
                        "expected \"key: value\" lines, with a space after the colon, "
                        "not \"%.80s\"",
                        node->text);
    for (size_t i = 0; keys && i < node->n_children; i++) {
        const struct yml_node *member = node->children[i];
        const char *const *key = keys;
        while (*key && strcmp(*key, member->key) != 0)
            key++;
        if (*key)
            continue;
        /* Between braces, what follows a comma in an unquoted value becomes a key of its own. */
        if (member->kind == YML_EMPTY && i > 0 && node->children[i - 1]->line == member->line)
            return yml_fail(member, problem, "unknown key; quote a value that has a comma");
        return fail_unknown(member, "unknown key", member->key, keys, problem);
    }
    return 0;
}

static const struct yml_node *unless_empty(const struct yml_node *node) {
    return node && node->kind != YML_EMPTY ? node : NULL;
}

const struct yml_node *yml_get(const struct yml_node *node, const char *key) {
    for (size_t i = 0; node && node->kind == YML_MAPPING && i < node->n_children; i++)
        if (strcmp(node->children[i]->key, key) == 0)
            return unless_empty(node->children[i]);
    return NULL;
}

size_t yml_count(const struct yml_node *node) {
    if (!unless_empty(node))
        return 0;
    return node->kind == YML_LIST ? node->n_children : 1;
}

const struct yml_node *yml_at(const struct yml_node *node, size_t index) {
    return node->kind == YML_LIST ? node->children[index] : node;
}

const struct yml_node *yml_item(const struct yml_node *node, size_t index) {
    return index < yml_count(node) ? unless_empty(yml_at(node, index)) : NULL;
}

int yml_string(const struct yml_node *node, const char **ret, struct problem *problem) {
    if (!unless_empty(node))
        return 0;
    if (node->kind != YML_SCALAR)
        return yml_fail(node, problem, "expected one value, not a %s; if it is text, quote it",
                        node->kind == YML_LIST ? "list" : "mapping");
    *ret = node->text;
    return 0;
}

int yml_strdup(const struct yml_node *node, char **ret, struct problem *problem) {
    const char *text = NULL;
    int r = yml_string(node, &text, problem);
    if (r < 0 || !text)
        return r;
    char *copy = strdup(text);
    if (!copy)
        return problem_set(problem, -ENOMEM, "out of memory");
    free(*ret);
    *ret = copy;
    return 0;
}

int yml_choice(const struct yml_node *node, const char *const *names, unsigned *ret,
               struct problem *problem) {
    const char *text = NULL;
    int r = yml_string(node, &text, problem);
    if (r < 0 || !text)
        return r;
    for (unsigned i = 0; names[i]; i++)
        if (strcasecmp(names[i], text) == 0) {
            *ret = i;
            return 0;
        }
    char complaint[112];
    snprintf(complaint, sizeof(complaint), "unknown value \"%.80s\"", text);
    return fail_unknown(node, complaint, text, names, problem);
}

int yml_bool(const struct yml_node *node, bool *ret, struct problem *problem) {
    static const char *const names[] = {"true", "false", "yes", "no", "on", "off", NULL};
    unsigned index = 0;
    int r = yml_choice(node, names, &index, problem);
    if (r == 0 && unless_empty(node))
        *ret = index % 2 == 0;
    return r;
}

int yml_unsigned(const struct yml_node *node, unsigned min, unsigned max, unsigned *ret,
                 struct problem *problem) {
    const char *text = NULL;
    int r = yml_string(node, &text, problem);
    if (r < 0 || !text)
        return r;
    unsigned long long value = strtoull(text, NULL, 10);
    if (!consists_of(text, DIGITS) || value < min || value > max)
        return yml_fail(node, problem, "\"%.80s\" is not a whole number from %u to %u", text, min,
                        max);
    *ret = (unsigned)value;
    return 0;
}

static int read_field(const struct yml_node *value, const struct yml_field *field,
                      struct problem *problem) {
    if (!value)
        return 0;
    if (field->text)
        return yml_string(value, field->text, problem);
    if (field->flag)
        return yml_bool(value, field->flag, problem);
    if (field->number)
        return yml_unsigned(value, field->min, field->max, field->number, problem);
    if (field->read)
        return field->read(value, field->to, problem);
    if (field->node)
        *field->node = value;
    if (!field->parse)
        return 0;
    const char *text;
    int r = yml_string(value, &text, problem);
    return r < 0 ? r : field->parse(value, field->to, problem);
}

int yml_read(const struct yml_node *node, const struct yml_field *fields, struct problem *problem) {
    const char *keys[MAX_FIELDS + 1] = {0};
    for (size_t i = 0; i < MAX_FIELDS && fields[i].key; i++)
        keys[i] = fields[i].key;
    int r = yml_mapping(node, keys, problem);
    for (const struct yml_field *field = fields; r >= 0 && field->key; field++) {
        const struct yml_node *value = yml_get(node, field->key);
        if (!value && field->is_required)
            return yml_fail(node, problem, "'%s' is missing", field->key);
        if (!field->is_list)
            r = read_field(value, field, problem);
        for (size_t i = 0; r >= 0 && field->is_list && i < yml_count(value); i++)
            r = read_field(yml_item(value, i), field, problem);
    }
    return r;
}
