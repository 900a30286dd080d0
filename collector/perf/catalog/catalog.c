#include "collector/perf/catalog/catalog.h"

#include <ctype.h>
#include <fnmatch.h>

#include "config/yaml.h"

struct catalog {
    struct catalog_core *cores;
    size_t n_cores;
    struct catalog_presets presets;
    struct arena arena; /* owns everything above */
    struct ratios *ratios;
};

static const struct catalog_file embedded_cores[] = {
#include "catalog_cores.inc"
};

static const struct catalog_file embedded_presets[] = {
#include "catalog_presets.inc"
};

static int parse_file(const struct catalog_file *file, struct yml_node **ret,
                      struct problem *problem) {
    char name[96];
    snprintf(name, sizeof(name), "catalog file %s.yaml", file->name);
    int r = yml_parse(name, file->text, strlen(file->text), ret, problem);
    return r >= 0 && (*ret)->kind == YML_EMPTY ? yml_fail(*ret, problem, "the file is empty") : r;
}

/* The core type that `node` names, which may not be read yet. A NULL node leaves *ret alone. */
static int find_named(const struct catalog *catalog, const struct yml_node *node,
                      const struct catalog_core **ret, struct problem *problem) {
    const char *name = NULL;
    int r = yml_string(node, &name, problem);
    if (r < 0 || !name)
        return r;
    *ret = catalog_by_name(catalog, name);
    return *ret ? 0 : yml_fail(node, problem, "there is no core named '%s'", name);
}

static int read_successor(const struct catalog *catalog, const struct yml_node *node,
                          struct catalog_core *core, struct problem *problem) {
    int r = find_named(catalog, node, &core->successor, problem);
    for (const struct catalog_core *later = core->successor; later; later = later->successor)
        if (later == core)
            return yml_fail(node, problem, "'successor' goes round in a circle");
    return r;
}

/* Reads one of `files`, after the one that it is based on. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static int load_core(struct catalog *catalog, const struct catalog_file *files, size_t index,
                     size_t depth, struct problem *problem) {
    struct catalog_core *core = &catalog->cores[index];
    if (core->title)
        return 0;
    _cleanup_(yml_freep) struct yml_node *root = NULL;
    const struct catalog_core *base = NULL;
    int r = parse_file(&files[index], &root, problem);
    if (r >= 0)
        r = find_named(catalog, yml_get(root, "based_on"), &base, problem);
    if (base && depth >= catalog->n_cores)
        return yml_fail(root, problem, "'based_on' goes round in a circle");
    if (base)
        r = load_core(catalog, files, (size_t)(base - catalog->cores), depth + 1, problem);
    if (r >= 0)
        r = catalog_core_read(&catalog->arena, root, base, &catalog->presets, core, problem);
    return r < 0 ? r : read_successor(catalog, yml_get(root, "successor"), core, problem);
}

static int add_signal_preset(struct arena *arena, const struct yml_node *member,
                             struct catalog_presets *all, struct problem *problem) {
    const char *signal = "";
    int r = yml_string(member, &signal, problem);
    int id = r < 0 ? r : catalog_find_signal(member, signal, problem);
    all->at[all->n++] = (struct catalog_preset){arena_strdup(arena, member->key), id, NULL};
    return MIN(id, 0);
}

/* Presets that are none of our signals, and share a note on what to use instead. */
static int add_other_presets(struct arena *arena, const struct yml_node *node,
                             struct catalog_presets *all, struct problem *problem) {
    const struct yml_node *names = NULL;
    struct catalog_entry *entry = arena_calloc(arena, 1, sizeof(*entry));
    if (!entry)
        return -ENOMEM;
    const struct yml_field fields[] = {
        {"names", YML_REQUIRED, .node = &names},
        {"note", YML_REQUIRED, .text = &entry->note},
        {0},
    };
    int r = yml_read(node, fields, problem);
    entry->note = arena_strdup(arena, entry->note);
    for (size_t i = 0; r >= 0 && i < yml_count(names); i++) {
        const char *name = "";
        r = yml_string(yml_item(names, i), &name, problem);
        all->at[all->n++] = (struct catalog_preset){arena_strdup(arena, name), -1, entry};
    }
    return r;
}

/* Reads presets.yaml: every name, and the signal that it stands for. */
static int read_all_presets(struct arena *arena, const struct yml_node *root,
                            struct catalog_presets *all, struct problem *problem) {
    const struct yml_node *signals = yml_get(root, "signals"), *others = yml_get(root, "others");
    size_t n_signals = signals ? signals->n_children : 0, n = n_signals;
    for (size_t i = 0; i < yml_count(others); i++)
        n += yml_count(yml_get(yml_item(others, i), "names"));
    all->at = arena_calloc(arena, n, sizeof(*all->at));
    int r = all->at ? yml_mapping(root, (const char *const[]){"signals", "others", NULL}, problem)
                    : -ENOMEM;
    if (r >= 0)
        r = yml_mapping(signals, NULL, problem);
    for (size_t i = 0; r >= 0 && i < n_signals; i++)
        r = add_signal_preset(arena, signals->children[i], all, problem);
    for (size_t i = 0; r >= 0 && i < yml_count(others); i++)
        r = add_other_presets(arena, yml_at(others, i), all, problem);
    return r;
}

static int load_files(struct catalog *catalog, const struct catalog_file *cores, size_t n_cores,
                      const struct catalog_file *presets, struct problem *problem) {
    catalog->cores = arena_calloc(&catalog->arena, n_cores, sizeof(*catalog->cores));
    if (!catalog->cores)
        return -ENOMEM;
    catalog->n_cores = n_cores;
    for (size_t i = 0; i < n_cores; i++)
        catalog->cores[i].microarch = cores[i].name;

    _cleanup_(yml_freep) struct yml_node *root = NULL;
    int r = ratios_load(&catalog->ratios, problem) ?: parse_file(presets, &root, problem);
    if (r >= 0)
        r = read_all_presets(&catalog->arena, root, &catalog->presets, problem);
    for (size_t i = 0; r >= 0 && i < n_cores; i++)
        r = load_core(catalog, cores, i, 0, problem);
    return catalog->arena.failed ? -ENOMEM : r;
}

int catalog_parse(const struct catalog_file *cores, size_t n_cores,
                  const struct catalog_file *presets, struct catalog **ret,
                  struct problem *problem) {
    _cleanup_(catalog_freep) struct catalog *catalog = calloc(1, sizeof(*catalog));
    int r = catalog ? load_files(catalog, cores, n_cores, presets, problem) : -ENOMEM;
    if (r < 0)
        return r == -ENOMEM ? problem_set(problem, r, "out of memory while loading the catalog")
                            : r;
    *ret = TAKE_PTR(catalog);
    return 0;
}

int catalog_load(struct catalog **ret, struct problem *problem) {
    return catalog_parse(embedded_cores, ARRAY_SIZE(embedded_cores), embedded_presets, ret,
                         problem);
}

void catalog_free(struct catalog *catalog) {
    if (!catalog)
        return;
    arena_done(&catalog->arena);
    ratios_free(catalog->ratios);
    free(catalog);
}

const struct ratios *catalog_ratios(const struct catalog *catalog) {
    return catalog->ratios;
}

size_t catalog_size(const struct catalog *catalog) {
    return catalog->n_cores;
}

const struct catalog_core *catalog_at(const struct catalog *catalog, size_t index) {
    return index < catalog->n_cores ? &catalog->cores[index] : NULL;
}

const struct catalog_core *catalog_by_name(const struct catalog *catalog, const char *microarch) {
    for (size_t i = 0; i < catalog->n_cores; i++)
        if (strcmp(catalog->cores[i].microarch, microarch) == 0)
            return &catalog->cores[i];
    return NULL;
}

static bool is_same_product(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " -_.");
        b += strspn(b, " -_.");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

const struct catalog_core *catalog_by_product(const struct catalog *catalog, const char *product) {
    for (size_t i = 0; i < catalog->n_cores; i++)
        for (size_t j = 0; j < catalog->cores[i].n_products; j++)
            if (is_same_product(catalog->cores[i].products[j], product))
                return &catalog->cores[i];
    return NULL;
}

const struct catalog_core *catalog_match(const struct catalog *catalog, const char *id,
                                         const char *pmu) {
    for (size_t i = 0; i < catalog->n_cores; i++) {
        const struct catalog_core *core = &catalog->cores[i];
        for (size_t j = 0; j < core->n_selectors; j++)
            if (strcmp(core->selectors[j].pmu, pmu) == 0 &&
                fnmatch(core->selectors[j].glob, id, FNM_CASEFOLD) == 0)
                return core;
    }
    return NULL;
}

const struct catalog_presets *catalog_all_presets(const struct catalog *catalog) {
    return &catalog->presets;
}

const struct catalog_preset *catalog_find_preset(const struct catalog *catalog,
                                                 const struct catalog_core *core,
                                                 const char *name) {
    const struct catalog_preset *own = core ? presets_find(&core->presets, name) : NULL;
    return own ?: presets_find(&catalog->presets, name);
}
