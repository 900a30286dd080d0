/* A CPU as people name it. */
#pragma once

#include "collector/host/host.h"
#include "collector/perf/catalog/catalog.h"

/* A machine with the CPU `name`: an x86 identity, a MIDR, a microarchitecture or a product.
 * -EDOM if it is none of these. */
int cpu_name_imagine(const struct catalog *catalog, const char *name, struct host **ret,
                     struct problem *problem);
