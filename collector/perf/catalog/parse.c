/* From YAML files to a catalog. */
#include <errno.h>

#include "collector/perf/catalog/entry.h"
#include "collector/perf/catalog/presets.h"

struct loader {
    struct catalog *catalog;
    const struct catalog_file *files; /* one for each record */
    struct problem *problem;
};

static void read_selectors(struct reader *r, const yaml_node_t *cpus,
                           struct catalog_record *record) {
    const char *pmu;
    size_t n = 0;

    for (size_t i = 0; i < reader_count(r, cpus, YAML_MAPPING_NODE); i++)
        n += reader_count(r, reader_pair(r, cpus, i, &pmu), YAML_SEQUENCE_NODE);
    if (n == 0)
        reader_fail(r, cpus, "'cpus' selects nothing");
    record->selectors = reader_allocate(r, n * sizeof(*record->selectors));

    for (size_t i = 0; i < reader_count(r, cpus, YAML_MAPPING_NODE); i++) {
        const yaml_node_t *globs = reader_pair(r, cpus, i, &pmu);

        pmu = reader_keep(r, pmu);
        if (i == 0)
            record->core.pmu = pmu;
        for (size_t j = 0; j < reader_count(r, globs, YAML_SEQUENCE_NODE); j++)
            record->selectors[record->n_selectors++] =
                (struct catalog_selector){pmu, reader_string(r, reader_item(r, globs, j), "")};
    }
}

static void read_header(struct reader *r, const yaml_node_t *root, struct catalog_core *core) {
    const yaml_node_t *watchdog = reader_optional(r, root, "watchdog_fixed_counter");

    core->title = reader_string(r, reader_required(r, root, "title"), "");
    core->example_id = reader_string(r, reader_required(r, root, "example_id"), "");
    core->libpfm_pmu = reader_string(r, reader_optional(r, root, "libpfm_pmu"), NULL);
    core->general_counters_smt =
        reader_number(r, reader_required(r, root, "general_counters_smt"), CATALOG_MAX_COUNTERS, 0);
    core->general_counters_no_smt = reader_number(
        r, reader_required(r, root, "general_counters_no_smt"), CATALOG_MAX_COUNTERS, 0);
    core->smt_halves_counters = reader_flag(r, reader_optional(r, root, "smt_halves_counters"));
    core->watchdog_fixed_counter =
        watchdog ? (int)reader_number(r, watchdog, CATALOG_MAX_COUNTERS - 1, 0) : -1;
}

static void read_signals(struct reader *r, const yaml_node_t *signals,
                         const struct catalog_record *base, struct catalog_core *core) {
    if (base)
        memcpy(core->entries, base->core.entries, sizeof(core->entries));
    for (size_t i = 0; i < reader_count(r, signals, YAML_MAPPING_NODE); i++) {
        const char *name;
        const yaml_node_t *node = reader_pair(r, signals, i, &name);
        int id = entry_read_signal(r, node, name);

        if (id >= 0)
            entry_read(r, node, signal_definitions[id].scope, &core->entries[id]);
    }
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (catalog_covers(id) && !core->entries[id].note)
            reader_fail(r, signals, "signal '%s' has no entry", signal_definitions[id].name);
}

static int load_core(struct loader *loader, size_t index, size_t depth);

/* The record of the core that `node` names, which may not be loaded yet; NULL without a node. */
static struct catalog_record *find_record(const struct loader *loader, struct reader *r,
                                          const yaml_node_t *node) {
    for (size_t i = 0; node && i < loader->catalog->n_records; i++)
        if (strcmp(loader->files[i].name, reader_text(r, node)) == 0)
            return &loader->catalog->records[i];
    if (node)
        reader_fail(r, node, "there is no core named '%s'", reader_text(r, node));
    return NULL;
}

/* Loads the core that `node` names, if there is one. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static const struct catalog_record *load_base(struct loader *loader, struct reader *r,
                                              const yaml_node_t *node, size_t depth) {
    if (node && depth >= loader->catalog->n_records)
        reader_fail(r, node, "'based_on' goes round in a circle");
    const struct catalog_record *base = find_record(loader, r, node);
    if (base && !r->error)
        r->error = load_core(loader, (size_t)(base - loader->catalog->records), depth + 1);
    return r->error ? NULL : base;
}

static void read_successor(const struct loader *loader, struct reader *r, const yaml_node_t *node,
                           struct catalog_core *core) {
    const struct catalog_record *successor = find_record(loader, r, node);
    const struct catalog_core *later = successor ? &successor->core : NULL;

    while (later && later != core)
        later = later->successor;
    if (later)
        reader_fail(r, node, "'successor' goes round in a circle");
    else if (successor)
        core->successor = &successor->core;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static int load_core(struct loader *loader, size_t index, size_t depth) {
    static const char *const keys[] = {"title",
                                       "based_on",
                                       "cpus",
                                       "example_id",
                                       "libpfm_pmu",
                                       "general_counters_smt",
                                       "general_counters_no_smt",
                                       "smt_halves_counters",
                                       "watchdog_fixed_counter",
                                       "linux_constraints",
                                       "successor",
                                       "signals",
                                       "presets",
                                       NULL};
    struct catalog_record *record = &loader->catalog->records[index];

    if (record->core.microarch)
        return 0;

    _cleanup_(reader_done) struct reader reader;
    struct reader *r = &reader;
    const yaml_node_t *root =
        reader_open(r, loader->catalog, &loader->files[index], loader->problem);
    reader_allow(r, root, keys);
    const struct catalog_record *base =
        load_base(loader, r, reader_optional(r, root, "based_on"), depth);

    read_header(r, root, &record->core);
    constraints_read(r, reader_optional(r, root, "linux_constraints"), base ? &base->core : NULL,
                     &record->core);
    read_successor(loader, r, reader_optional(r, root, "successor"), &record->core);
    read_selectors(r, reader_required(r, root, "cpus"), record);
    read_signals(r, reader_optional(r, root, "signals"), base, &record->core);
    presets_read_core(r, reader_optional(r, root, "presets"), base, record);
    record->core.microarch = loader->files[index].name;
    return r->error;
}

/* Runs once every core is read, so that "any counter" is inherited as just that. */
static int fit_counters(struct catalog_record *record, struct problem *problem) {
    const char *unfit = NULL;

    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (!entry_fit(&record->core.entries[id], &record->core))
            unfit = signal_definitions[id].name;
    for (size_t i = 0; i < record->n_presets; i++)
        if (!entry_fit(record->presets[i].entry, &record->core))
            unfit = record->presets[i].name;
    if (unfit)
        return problem_set(problem, -EINVAL,
                           "catalog file %s.yaml: '%s' needs a counter that the core lacks",
                           record->core.microarch, unfit);
    return 0;
}

int catalog_parse(const struct catalog_file *cores, size_t n_cores,
                  const struct catalog_file *presets, struct catalog **ret,
                  struct problem *problem) {
    _cleanup_(catalog_freep) struct catalog *catalog = calloc(1, sizeof(*catalog));
    struct loader loader = {catalog, cores, problem};

    if (catalog)
        catalog->records = catalog_allocate(catalog, n_cores * sizeof(*catalog->records));
    if (!catalog || !catalog->records)
        return problem_set(problem, -ENOMEM, "out of memory while loading the catalog");
    catalog->n_records = n_cores;

    int r = presets_load(catalog, presets, problem);
    for (size_t i = 0; i < n_cores && r >= 0; i++)
        r = load_core(&loader, i, 0);
    for (size_t i = 0; i < n_cores && r >= 0; i++)
        r = fit_counters(&catalog->records[i], problem);
    if (r < 0)
        return r;
    *ret = TAKE_PTR(catalog);
    return 0;
}
