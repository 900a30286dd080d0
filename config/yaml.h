/* A YAML file as a read-only tree, with aliases and merge keys resolved, and getters whose
 * complaints read "file:line: key: what is wrong".
 *
 * A NULL node stands for a key that is absent or has no value. Every getter accepts one, leaves
 * its output alone and succeeds, so a caller sets the default first and then asks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/problem.h"

enum {
    YML_MAX_FILE_BYTES = 256 * 1024,
    YML_MAX_DEPTH = 16,
    YML_MAX_KEYS = 1024, /* in one mapping */
    YML_MAX_ANCHORS = 256,
    /* These two count each use of an alias in full. */
    YML_MAX_NODES = 20000,
    YML_MAX_TEXT_BYTES = 1024 * 1024,
};

enum yml_kind {
    YML_EMPTY, /* nothing, ~ or null */
    YML_SCALAR,
    YML_LIST,
    YML_MAPPING,
};

struct yml_node {
    enum yml_kind kind;
    unsigned line; /* from 1; of the key, for a member of a mapping */
    char *key;     /* for a member of a mapping */
    char *text;    /* for a scalar: UTF-8 without NULs */
    struct yml_node **children;
    size_t n_children;
    struct yml_node *parent;
    char *file; /* for the root */
};

/* Both give the root, which is YML_EMPTY for an empty file. A repeated key is an error. */
int yml_load(const char *path, struct yml_node **ret, struct problem *problem);
int yml_parse(const char *name, const char *text, size_t size, struct yml_node **ret,
              struct problem *problem);

void yml_free(struct yml_node *root);
DEFINE_CLEANUP(struct yml_node *, yml_free)

/* Describes a fault at `node`, which is not NULL, and returns -EINVAL. */
int yml_fail(const struct yml_node *node, struct problem *problem, const char *format, ...)
    PRINTF_LIKE(3);

/* Checks that `node` is a mapping, or empty, and has no key outside the NULL-terminated `keys`.
 * With `keys` NULL, any key will do. */
int yml_mapping(const struct yml_node *node, const char *const *keys, struct problem *problem);

/* The value of `key`; NULL if it is absent or empty, or if `node` is no mapping. */
const struct yml_node *yml_get(const struct yml_node *node, const char *key);

/* A list's items. A scalar or a mapping counts as a list of one. An empty item is NULL. */
size_t yml_count(const struct yml_node *node);
const struct yml_node *yml_item(const struct yml_node *node, size_t index);

/* The text belongs to the tree. */
int yml_string(const struct yml_node *node, const char **ret, struct problem *problem);

/* Frees *ret and puts a copy of the text there. */
int yml_strdup(const struct yml_node *node, char **ret, struct problem *problem);

/* true, yes and on; false, no and off; in any case. */
int yml_bool(const struct yml_node *node, bool *ret, struct problem *problem);

/* A decimal number from `min` to `max`. */
int yml_unsigned(const struct yml_node *node, unsigned min, unsigned max, unsigned *ret,
                 struct problem *problem);

/* The index of the value in the NULL-terminated `names`, ignoring case. */
int yml_choice(const struct yml_node *node, const char *const *names, unsigned *ret,
               struct problem *problem);
