#include "collector/perf/catalog/reader.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

#include "base/text.h"

static void fail_allocation(struct reader *r) {
    r->error = problem_set(r->problem, -ENOMEM, "out of memory while loading the catalog");
}

static void fail_at(struct reader *r, size_t line, const char *cause) {
    r->error =
        problem_set(r->problem, -EINVAL, "catalog file %s.yaml:%zu: %s", r->name, line + 1, cause);
}

yaml_node_t *reader_open(struct reader *r, struct catalog *catalog, const struct catalog_file *file,
                         struct problem *problem) {
    yaml_parser_t parser;

    *r = (struct reader){.catalog = catalog, .name = file->name, .problem = problem};
    if (!yaml_parser_initialize(&parser)) {
        fail_allocation(r);
        return NULL;
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)file->text, strlen(file->text));
    if (yaml_parser_load(&parser, &r->document)) {
        if (!yaml_document_get_root_node(&r->document))
            fail_at(r, 0, "the file is empty");
    } else if (parser.problem) {
        fail_at(r, parser.problem_mark.line, parser.problem);
    } else {
        fail_allocation(r);
    }
    yaml_parser_delete(&parser);
    return r->error ? NULL : yaml_document_get_root_node(&r->document);
}

void reader_done(struct reader *r) {
    yaml_document_delete(&r->document);
}

void reader_fail(struct reader *r, const yaml_node_t *node, const char *format, ...) {
    char cause[256];
    va_list arguments;

    if (r->error)
        return;
    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    fail_at(r, node ? node->start_mark.line : 0, cause);
}

void *reader_allocate(struct reader *r, size_t size) {
    void *memory = r->error ? NULL : catalog_allocate(r->catalog, size);

    if (!memory && !r->error)
        fail_allocation(r);
    return memory;
}

static bool expect(struct reader *r, const yaml_node_t *node, yaml_node_type_t type) {
    static const char *const names[] = {[YAML_SCALAR_NODE] = "a single value",
                                        [YAML_SEQUENCE_NODE] = "a list",
                                        [YAML_MAPPING_NODE] = "keys and values"};

    if (node && node->type != type)
        reader_fail(r, node, "expected %s", names[type]);
    return node && !r->error;
}

size_t reader_count(struct reader *r, const yaml_node_t *node, yaml_node_type_t type) {
    if (!expect(r, node, type))
        return 0;
    if (type == YAML_SEQUENCE_NODE)
        return node->data.sequence.items.top - node->data.sequence.items.start;
    return node->data.mapping.pairs.top - node->data.mapping.pairs.start;
}

yaml_node_t *reader_item(struct reader *r, const yaml_node_t *list, size_t index) {
    return yaml_document_get_node(&r->document, list->data.sequence.items.start[index]);
}

static yaml_node_t *key_at(struct reader *r, const yaml_node_t *mapping, size_t index) {
    return yaml_document_get_node(&r->document, mapping->data.mapping.pairs.start[index].key);
}

static yaml_node_t *value_at(struct reader *r, const yaml_node_t *mapping, size_t index) {
    return yaml_document_get_node(&r->document, mapping->data.mapping.pairs.start[index].value);
}

yaml_node_t *reader_pair(struct reader *r, const yaml_node_t *mapping, size_t index,
                         const char **key) {
    *key = reader_text(r, key_at(r, mapping, index));
    if (reader_optional(r, mapping, *key) != value_at(r, mapping, index))
        reader_fail(r, key_at(r, mapping, index), "'%s' is given twice", *key);
    return value_at(r, mapping, index);
}

void reader_allow(struct reader *r, const yaml_node_t *mapping, const char *const *keys) {
    for (size_t i = 0; i < reader_count(r, mapping, YAML_MAPPING_NODE); i++) {
        const char *key;
        size_t n = 0;

        reader_pair(r, mapping, i, &key);
        while (keys[n] && strcmp(keys[n], key) != 0)
            n++;
        if (!keys[n])
            reader_fail(r, key_at(r, mapping, i), "unknown key '%s'; the nearest is '%s'", key,
                        text_nearest(key, keys, n));
    }
}

yaml_node_t *reader_optional(struct reader *r, const yaml_node_t *mapping, const char *key) {
    for (size_t i = 0; i < reader_count(r, mapping, YAML_MAPPING_NODE); i++)
        if (strcmp(reader_text(r, key_at(r, mapping, i)), key) == 0)
            return value_at(r, mapping, i);
    return NULL;
}

yaml_node_t *reader_required(struct reader *r, const yaml_node_t *mapping, const char *key) {
    yaml_node_t *value = reader_optional(r, mapping, key);

    if (!value)
        reader_fail(r, mapping, "'%s' is missing", key);
    return value;
}

const char *reader_text(struct reader *r, const yaml_node_t *node) {
    return expect(r, node, YAML_SCALAR_NODE) ? (const char *)node->data.scalar.value : "";
}

const char *reader_keep(struct reader *r, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = reader_allocate(r, size);

    return copy ? memcpy(copy, text, size) : "";
}

const char *reader_string(struct reader *r, const yaml_node_t *node, const char *fallback) {
    return node ? reader_keep(r, reader_text(r, node)) : fallback;
}

bool reader_flag(struct reader *r, const yaml_node_t *node) {
    bool value = strcmp(reader_text(r, node), "true") == 0;

    if (node && !value && strcmp(reader_text(r, node), "false") != 0)
        reader_fail(r, node, "expected true or false");
    return value;
}

uint64_t reader_number(struct reader *r, const yaml_node_t *node, uint64_t max, uint64_t fallback) {
    const char *text = reader_text(r, node);
    char *end;

    if (!node)
        return fallback;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && value <= max)
        return value;
    reader_fail(r, node, "'%s' is not a number from 0 to %" PRIu64, text, max);
    return fallback;
}
