/* Reading the YAML files in data/. A mistake in one aborts the program, and nothing is freed. */
#pragma once

#include "config/yaml_node.h"
#include "tests/sim/models.h"

/* The tree of data/NAME.yaml. */
const struct yml_node *data_file(const char *name);

/* Reads a mapping, as yml_read() does. */
void data_read(const struct yml_node *node, const struct yml_field *fields);

/* The index of the word at `node` in the NULL-terminated `names`; 0 for a NULL node. */
unsigned data_choice(const struct yml_node *node, const char *const *names);

/* From "0.8 dtlb_misses" or "l3_accesses -1 l3_misses". `width` stands for the word "width". */
struct meaning data_meaning(const struct yml_node *node, unsigned width);

/* Gives `model` the events, constraints and uncore PMUs that are listed for it or its `kinds`. */
void data_attach_tables(struct model *model, const struct yml_node *kinds);
