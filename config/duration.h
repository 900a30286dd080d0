/* Durations as Prometheus spells them: "0", or whole numbers of y, w, d, h, m, s and ms, in that
 * order, as in "1h30m". */
#pragma once

#include "config/yaml_node.h"

/* -EINVAL for bad syntax, -ERANGE past the 292 years that fit in an int64_t. */
int duration_parse(const char *text, uint64_t *ret_ns);

/* Reads the scalar `node`. The bounds are durations too, so that an error can quote them. */
int duration_read(const struct yml_node *node, const char *min, const char *max, uint64_t *ret_ns,
                  struct problem *problem);
