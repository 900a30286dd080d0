/* The YAML reader: a file or a text becomes a tree, with aliases and merge keys resolved. */
#pragma once

#include "config/yaml_node.h"

enum {
    YML_MAX_FILE_BYTES = 256 * 1024,
    YML_MAX_DEPTH = 16,
    YML_MAX_KEYS = 1024, /* in one mapping */
    YML_MAX_ANCHORS = 256,
    /* These two count each use of an alias in full. */
    YML_MAX_NODES = 20000,
    YML_MAX_TEXT_BYTES = 1024 * 1024,
};

/* Both give the root, which is YML_EMPTY for an empty file. A repeated key is an error. */
int yml_load(const char *path, struct yml_node **ret, struct problem *problem);
int yml_parse(const char *name, const char *text, size_t size, struct yml_node **ret,
              struct problem *problem);
