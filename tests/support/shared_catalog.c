/* Parsing the catalog would take most of a simulation's time, so a program's runs share one. The
 * linker sends the product's calls here; see mk/unit.mk. */
#include "collector/perf/catalog/catalog.h"

int __real_catalog_load(struct catalog **ret, struct problem *problem);
int __wrap_catalog_load(struct catalog **ret, struct problem *problem);
int __wrap_catalog_open(struct catalog **ret, struct problem *problem);
void __real_catalog_free(struct catalog *catalog);
void __wrap_catalog_free(struct catalog *catalog);

static struct catalog *shared;

int __wrap_catalog_load(struct catalog **ret, struct problem *problem) {
    int r = shared ? 0 : __real_catalog_load(&shared, problem);
    if (r >= 0)
        *ret = shared;
    return r;
}

int __wrap_catalog_open(struct catalog **ret, struct problem *problem) {
    return __wrap_catalog_load(ret, problem);
}

void __wrap_catalog_free(struct catalog *catalog) {
    if (catalog != shared)
        __real_catalog_free(catalog);
}
