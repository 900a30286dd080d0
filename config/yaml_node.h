/* A YAML file as a read-only tree, and getters whose errors read "file:line: key: what is wrong".
 *
 * A NULL node stands for a key that is absent or has no value. Every getter accepts one, leaves
 * its output alone and succeeds, so a caller sets the default first and then asks. */
#pragma once

#include "base/problem.h"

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

void yml_free(struct yml_node *root);
DEFINE_CLEANUP(struct yml_node *, yml_free)

/* Describes an error at `node`, which is not NULL, and returns -EINVAL. */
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
/* The same, but an empty item is a node too, at which an error can point. */
const struct yml_node *yml_at(const struct yml_node *node, size_t index);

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

typedef int (*yml_read_fn)(const struct yml_node *node, void *to, struct problem *problem);

#define YML_REQUIRED .is_required = true
#define YML_EACH .is_list = true

/* A key of a mapping, and at most one way to take its value, which applies only if it has one. */
struct yml_field {
    const char *key;
    bool is_required;
    bool is_list; /* each item that is not empty is taken in that way */
    const struct yml_node **node;
    const char **text; /* as yml_string() */
    bool *flag;        /* as yml_bool() */
    unsigned *number;  /* as yml_unsigned(), with these bounds: */
    unsigned min, max;
    yml_read_fn read;  /* for any value */
    yml_read_fn parse; /* for a scalar only, so node->text is set */
    void *to;          /* for those two */
};

/* Checks the keys of the mapping `node`, and reads its values in the order of `fields`, which end
 * with {0}. If a field is required, `node` is not NULL. */
int yml_read(const struct yml_node *node, const struct yml_field *fields, struct problem *problem);
