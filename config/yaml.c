/* Builds the tree from libyaml's events, so that each limit applies before the memory is spent. */
#include "config/yaml.h"

#include <fcntl.h>
#include <yaml.h>

#include "base/file.h"
#include "base/text.h"
#include "config/yaml_hints.h"

struct anchor {
    char *name;
    const struct yml_node *node;
};

struct yml_parser {
    yaml_parser_t libyaml;
    yaml_event_t event;
    const char *name, *text;
    size_t size;
    struct problem *problem;
    size_t n_nodes, text_bytes;
    struct anchor anchors[YML_MAX_ANCHORS];
    size_t n_anchors;
};

static void yml_parser_done(struct yml_parser *p) {
    yaml_event_delete(&p->event);
    yaml_parser_delete(&p->libyaml);
    for (size_t i = 0; i < p->n_anchors; i++)
        free(p->anchors[i].name);
}

static int fail_syntax(const struct yml_parser *p) {
    const yaml_parser_t *libyaml = &p->libyaml;
    if (libyaml->error == YAML_MEMORY_ERROR || !libyaml->problem)
        return -ENOMEM;
    size_t line = libyaml->problem_mark.line + 1;
    if (libyaml->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < MIN(libyaml->problem_offset, p->size); i++)
            line += p->text[i] == '\n';
        return problem_set(p->problem, -EINVAL, "%s:%zu: %s; save the file as UTF-8 text", p->name,
                           line, libyaml->problem);
    }
    const char *hint = yml_hint_for_line(p->text, p->size, line);
    if (hint)
        return problem_set(p->problem, -EINVAL, "%s:%zu: %s (%s)", p->name, line, hint,
                           libyaml->problem);
    if (libyaml->context)
        return problem_set(p->problem, -EINVAL, "%s:%zu: %s %s that starts on line %zu", p->name,
                           line, libyaml->problem, libyaml->context,
                           libyaml->context_mark.line + 1);
    return problem_set(p->problem, -EINVAL,
                       "%s:%zu: %s; check the indentation, and quote a value that has a colon",
                       p->name, line, libyaml->problem);
}

static int advance(struct yml_parser *p) {
    yaml_event_delete(&p->event);
    return yaml_parser_parse(&p->libyaml, &p->event) ? 0 : fail_syntax(p);
}

static unsigned current_line(const struct yml_parser *p) {
    return (unsigned)p->event.start_mark.line + 1;
}

static int copy_text(struct yml_parser *p, const struct yml_node *at, const char *text,
                     char **ret) {
    if (!text)
        return 0;
    p->text_bytes += strlen(text);
    if (p->text_bytes > YML_MAX_TEXT_BYTES)
        return yml_fail(at, p->problem, "aliases expand to more than %d KiB of text",
                        YML_MAX_TEXT_BYTES / 1024);
    return (*ret = strdup(text)) ? 0 : -ENOMEM;
}

/* Appends an empty child, which `parent` owns. */
static int add_child(struct yml_parser *p, struct yml_node *parent, const char *key,
                     unsigned line) {
    unsigned depth = 1;
    for (const struct yml_node *up = parent->parent; up; up = up->parent)
        depth++;
    if (depth > YML_MAX_DEPTH)
        return yml_fail(parent, p->problem, "nested more than %d deep", YML_MAX_DEPTH);
    if (++p->n_nodes > YML_MAX_NODES)
        return yml_fail(parent, p->problem, "more than %d values, with aliases expanded",
                        YML_MAX_NODES);
    size_t n = parent->n_children;
    if (key && n == YML_MAX_KEYS)
        return yml_fail(parent, p->problem, "more than %d keys", YML_MAX_KEYS);
    if (powerof2(n)) {
        struct yml_node **grown = reallocarray(parent->children, MAX(2 * n, 1), sizeof(void *));
        if (!grown)
            return -ENOMEM;
        parent->children = grown;
    }
    struct yml_node *child = calloc(1, sizeof(*child));
    if (!child)
        return -ENOMEM;
    *child = (struct yml_node){.line = line, .parent = parent};
    parent->children[parent->n_children++] = child;
    return copy_text(p, parent, key, &child->key);
}

static struct yml_node *last_child(const struct yml_node *node) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes yml_fail() to succeed */
    return node->children[node->n_children - 1];
}

static struct yml_node *find_member(const struct yml_node *mapping, const char *key) {
    for (size_t i = 0; i < mapping->n_children; i++)
        if (strcmp(mapping->children[i]->key, key) == 0)
            return mapping->children[i];
    return NULL;
}

static int copy_value(struct yml_parser *p, struct yml_node *to, const struct yml_node *from);

static int copy_child(struct yml_parser *p, struct yml_node *parent, const struct yml_node *child) {
    int r = add_child(p, parent, child->key, child->line);
    return r < 0 ? r : copy_value(p, last_child(parent), child);
}

static int copy_value(struct yml_parser *p, struct yml_node *to, const struct yml_node *from) {
    to->kind = from->kind;
    int r = copy_text(p, to, from->text, &to->text);
    for (size_t i = 0; r == 0 && i < from->n_children; i++)
        r = copy_child(p, to, from->children[i]);
    return r;
}

static int read_alias(struct yml_parser *p, struct yml_node *node) {
    const char *name = (const char *)p->event.data.alias.anchor;
    for (size_t i = p->n_anchors; i-- > 0;) {
        if (strcmp(p->anchors[i].name, name) != 0)
            continue;
        for (const struct yml_node *up = node; up; up = up->parent)
            if (up == p->anchors[i].node)
                return yml_fail(node, p->problem, "the alias *%.80s contains itself", name);
        return copy_value(p, node, p->anchors[i].node);
    }
    return yml_fail(node, p->problem, "*%.80s names no anchor; if it is text, quote it", name);
}

static int read_properties(struct yml_parser *p, const struct yml_node *node,
                           const yaml_char_t *anchor, const yaml_char_t *tag) {
    if (tag && !starts_with((const char *)tag, "tag:yaml.org,2002:"))
        return yml_fail(node, p->problem, "unknown tag %.80s; if it is text, quote it", tag);
    if (!anchor)
        return 0;
    if (p->n_anchors == YML_MAX_ANCHORS)
        return yml_fail(node, p->problem, "more than %d anchors", YML_MAX_ANCHORS);
    struct anchor *a = &p->anchors[p->n_anchors++];
    a->node = node;
    return copy_text(p, node, (const char *)anchor, &a->name);
}

static int check_scalar(const struct yml_parser *p) {
    const char *text = (const char *)p->event.data.scalar.value, *error = NULL;
    if (strlen(text) != p->event.data.scalar.length)
        error = "text cannot contain a NUL";
    else if (p->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        error = yml_hint_for_plain(text);
    if (error)
        return problem_set(p->problem, -EINVAL, "%s:%u: %.80s: %s", p->name, current_line(p), text,
                           error);
    return 0;
}

static bool is_null(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.tag)
        return strcmp((const char *)event->data.scalar.tag, YAML_NULL_TAG) == 0;
    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

static int read_scalar(struct yml_parser *p, struct yml_node *node) {
    int r = check_scalar(p);
    if (r < 0 || is_null(&p->event))
        return r;
    node->kind = YML_SCALAR;
    return copy_text(p, node, (const char *)p->event.data.scalar.value, &node->text);
}

static int read_value(struct yml_parser *p, struct yml_node *node);

static int read_item(struct yml_parser *p, struct yml_node *list) {
    int r = add_child(p, list, NULL, current_line(p));
    return r < 0 ? r : read_value(p, last_child(list));
}

static int read_member(struct yml_parser *p, struct yml_node *mapping) {
    if (p->event.type != YAML_SCALAR_EVENT)
        return problem_set(p->problem, -EINVAL,
                           "%s:%u: a key must be plain text; is this a template to be filled in?",
                           p->name, current_line(p));
    const char *key = (const char *)p->event.data.scalar.value;
    const struct yml_node *earlier = find_member(mapping, key);
    int r = check_scalar(p);
    if (r == 0)
        r = add_child(p, mapping, key, current_line(p));
    if (r < 0)
        return r;
    if (earlier)
        return yml_fail(last_child(mapping), p->problem, "repeated key, first given on line %u",
                        earlier->line);
    r = advance(p);
    return r < 0 ? r : read_value(p, last_child(mapping));
}

/* Copies in what the key << offers and the mapping lacks. The key stays until the whole file is
 * read, because an anchor may point into its value. */
static int merge(struct yml_parser *p, struct yml_node *mapping) {
    const struct yml_node *merged = find_member(mapping, "<<");
    int r = 0;
    for (size_t i = 0; r == 0 && i < yml_count(merged); i++) {
        const struct yml_node *other = yml_item(merged, i);
        if (!other || other->kind != YML_MAPPING)
            return yml_fail(merged, p->problem, "only mappings can be merged");
        for (size_t k = 0; r == 0 && k < other->n_children; k++)
            if (!find_member(mapping, other->children[k]->key))
                r = copy_child(p, mapping, other->children[k]);
    }
    return r;
}

static void drop_merge_keys(struct yml_node *node) {
    size_t kept = 0;
    for (size_t i = 0; i < node->n_children; i++) {
        struct yml_node *child = node->children[i];
        if (child->key && strcmp(child->key, "<<") == 0) {
            yml_free(child);
            continue;
        }
        drop_merge_keys(child);
        node->children[kept++] = child;
    }
    node->n_children = kept;
}

static int read_children(struct yml_parser *p, struct yml_node *node, enum yml_kind kind) {
    yaml_event_type_t end = kind == YML_LIST ? YAML_SEQUENCE_END_EVENT : YAML_MAPPING_END_EVENT;
    node->kind = kind;
    int r;
    while ((r = advance(p)) == 0 && p->event.type != end) {
        r = kind == YML_LIST ? read_item(p, node) : read_member(p, node);
        if (r < 0)
            return r;
    }
    return r < 0 || kind == YML_LIST ? r : merge(p, node);
}

/* Reads the value that starts at the current event, and stops at its last. */
static int read_value(struct yml_parser *p, struct yml_node *node) {
    const yaml_event_t *e = &p->event;
    int r;
    switch (e->type) {
    case YAML_SCALAR_EVENT:
        r = read_properties(p, node, e->data.scalar.anchor, e->data.scalar.tag);
        return r < 0 ? r : read_scalar(p, node);
    case YAML_SEQUENCE_START_EVENT:
        r = read_properties(p, node, e->data.sequence_start.anchor, e->data.sequence_start.tag);
        return r < 0 ? r : read_children(p, node, YML_LIST);
    case YAML_MAPPING_START_EVENT:
        r = read_properties(p, node, e->data.mapping_start.anchor, e->data.mapping_start.tag);
        return r < 0 ? r : read_children(p, node, YML_MAPPING);
    case YAML_ALIAS_EVENT:
        return read_alias(p, node);
    default:
        return yml_fail(node, p->problem, "expected a value");
    }
}

/* Empty documents, as a stray "---" makes, are skipped. */
static int read_stream(struct yml_parser *p, struct yml_node *root) {
    int r;
    while ((r = advance(p)) == 0 && p->event.type != YAML_STREAM_END_EVENT) {
        if (p->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        r = advance(p);
        if (r < 0)
            break;
        if (p->event.type == YAML_SCALAR_EVENT && is_null(&p->event))
            continue;
        if (root->kind != YML_EMPTY)
            return problem_set(p->problem, -EINVAL,
                               "%s:%u: a second YAML document; remove the \"---\" above it",
                               p->name, current_line(p));
        root->line = current_line(p);
        r = read_value(p, root);
        if (r < 0)
            break;
    }
    return r;
}

static int fail_too_large(const char *name, struct problem *problem) {
    return problem_set(problem, -EFBIG, "%s: larger than the limit of %d KiB", name,
                       YML_MAX_FILE_BYTES / 1024);
}

int yml_parse(const char *name, const char *text, size_t size, struct yml_node **ret,
              struct problem *problem) {
    if (size > YML_MAX_FILE_BYTES)
        return fail_too_large(name, problem);
    _cleanup_(yml_parser_done) struct yml_parser p = {
        .name = name, .text = text ? text : "", .size = size, .problem = problem};
    _cleanup_(yml_freep) struct yml_node *root = calloc(1, sizeof(*root));
    int r = -ENOMEM;
    if (root && (root->file = strdup(name)) && yaml_parser_initialize(&p.libyaml)) {
        root->line = 1;
        yaml_parser_set_input_string(&p.libyaml, (const unsigned char *)p.text, size);
        r = read_stream(&p, root);
    }
    if (r < 0)
        return r == -ENOMEM ? problem_set(problem, r, "%s: out of memory", name) : r;
    drop_merge_keys(root);
    *ret = TAKE_PTR(root);
    return 0;
}

int yml_load(const char *path, struct yml_node **ret, struct problem *problem) {
    _cleanup_free_ char *text = NULL;
    _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    ssize_t size = fd < 0 ? -errno : file_read_fd(fd, YML_MAX_FILE_BYTES, &text);
    if (size == -EFBIG)
        return fail_too_large(path, problem);
    if (size < 0)
        return problem_set(problem, (int)size, "%s: %s", path, strerror((int)-size));
    return yml_parse(path, text, (size_t)size, ret, problem);
}
