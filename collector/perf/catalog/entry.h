/* The events behind one signal or preset on one core type. */
#pragma once

#include "collector/metrics/signal_reports.h"
#include "collector/perf/catalog/arena.h"
#include "config/yaml_node.h"

#define CATALOG_MAX_TERMS 4
#define CATALOG_MAX_COUNTERS 32
#define CATALOG_MAX_CHANNELS 16

/* What a host must have for an entry to hold there. */
enum catalog_condition {
    ON_ANY_HOST,
    WITH_ONE_SOCKET,
    WITH_SEVERAL_SOCKETS,
    WITH_L3_CACHE,
    WITHOUT_L3_CACHE,
};

struct catalog_event {
    const char *name; /* the vendor's */
    double factor;    /* the signal is the sum of its events times their factors */

    /* An event of the core's PMU. */
    uint64_t config, config1;
    uint32_t counters; /* a mask of the general counters that can take it; all ones for any */
    int fixed_counter; /* one that also can, or -1 */

    /* An event of another PMU, in perf's syntax: "event=0x4,umask=0xff", or a name from the PMU's
     * events folder, whose scale and unit then apply before `factor`. NULL for the core's PMU. */
    const char *terms;
    /* The scale that sysfs gives for `terms`. It and `config` are shown if the PMU is absent. */
    double scale;
};

struct catalog_entry {
    enum fidelity fidelity;
    const char *note; /* what it counts exactly, or why nothing does */
    struct catalog_event events[CATALOG_MAX_TERMS];
    size_t n_events;

    /* Uncore signals only. */
    const char *pmu;    /* "uncore_imc" also matches uncore_imc_N; NULL for northbridge events,
                           which are opened on the core's PMU, on one CPU of each node */
    const char *module; /* the kernel module that provides `pmu` */
    unsigned pmu_counters;
    /* If there are any, the events are counted once for each memory channel, with these codes. */
    const uint16_t *channels;
    size_t n_channels;

    enum catalog_condition only_with;
    const char *only_on; /* a glob over CPU identities, or NULL */
    /* To try if the host fails those two, or lacks `pmu` or one of the events. */
    const struct catalog_entry *otherwise;

    bool is_sum; /* it has the events of the two signals in `addends` */
    int addends[2];
};

/* `entry` comes in zeroed, or as inherited from another core type. A node with `fidelity` replaces
 * it, and one without amends it. */
int catalog_entry_read(struct arena *arena, const struct yml_node *node, enum signal_scope scope,
                       struct catalog_entry *entry, struct problem *problem);

/* The same for each signal that `mapping`, which may be NULL, has as a key. */
int catalog_entries_read(struct arena *arena, const struct yml_node *mapping,
                         struct catalog_entry entries[SIGNAL_COUNT], struct problem *problem);

/* Two yml_read_fn: from "60" or "0x3c" to a uint64_t, and from "2" or "0-3" to a uint32_t mask. */
int catalog_parse_number(const struct yml_node *node, void *number, struct problem *problem);
int catalog_parse_counters(const struct yml_node *node, void *mask, struct problem *problem);

/* The id of the hardware signal `name`, or an error at `node`. */
int catalog_find_signal(const struct yml_node *node, const char *name, struct problem *problem);
