/* The list of sources. */
#include "collector/source.h"

/* clang-format off */
#define SOURCES(X) \
    X(perf_source) \
    X(cgroupfs_source) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct source_ops name;
#define ADDRESS(name) &(name),

SOURCES(DECLARE)
const struct source_ops *const source_list[] = {SOURCES(ADDRESS)};
const size_t n_sources = ARRAY_SIZE(source_list);
