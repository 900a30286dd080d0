/* Typed access to one of the catalog's YAML files.
 *
 * The first failure sticks: it is described with file and line, and every later call does nothing
 * and returns something harmless. So callers read freely and check `error` once. A NULL node is an
 * absent key, and reads as an empty collection or as the given fallback. */
#pragma once

#include <yaml.h>

#include "collector/perf/catalog/internal.h"

struct reader {
    struct catalog *catalog;
    const char *name;
    struct problem *problem;
    yaml_document_t document;
    int error;
};

/* Returns the root node. reader_done() is needed whatever happens. */
yaml_node_t *reader_open(struct reader *r, struct catalog *catalog, const struct catalog_file *file,
                         struct problem *problem);
void reader_done(struct reader *r);

void reader_fail(struct reader *r, const yaml_node_t *node, const char *format, ...) PRINTF_LIKE(3);
void *reader_allocate(struct reader *r, size_t size);

/* The number of items of a list, or of pairs of a mapping; a failure if `node` is not a `type`. */
size_t reader_count(struct reader *r, const yaml_node_t *node, yaml_node_type_t type);
yaml_node_t *reader_item(struct reader *r, const yaml_node_t *list, size_t index);
/* Returns the value. *key lasts until reader_done(). A repeated key is a failure. */
yaml_node_t *reader_pair(struct reader *r, const yaml_node_t *mapping, size_t index,
                         const char **key);

/* Fails if `mapping` has a key that is not among the NULL-terminated `keys`. */
void reader_allow(struct reader *r, const yaml_node_t *mapping, const char *const *keys);
yaml_node_t *reader_optional(struct reader *r, const yaml_node_t *mapping, const char *key);
yaml_node_t *reader_required(struct reader *r, const yaml_node_t *mapping, const char *key);

/* Never NULL; lasts until reader_done(). */
const char *reader_text(struct reader *r, const yaml_node_t *node);
/* A copy that lasts as long as the catalog. */
const char *reader_keep(struct reader *r, const char *text);
const char *reader_string(struct reader *r, const yaml_node_t *node, const char *fallback);
/* "true" or "false"; false if absent. */
bool reader_flag(struct reader *r, const yaml_node_t *node);
/* Decimal, or hexadecimal after 0x. */
uint64_t reader_number(struct reader *r, const yaml_node_t *node, uint64_t max, uint64_t fallback);
