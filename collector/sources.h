/* The list of sources. */
#pragma once

#include "collector/source.h"

/* In the order of their series in a scrape. */
extern const struct source_ops *const source_list[];
extern const size_t n_sources;
