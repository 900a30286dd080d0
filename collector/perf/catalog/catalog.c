#include "collector/perf/catalog/catalog.h"

#include <ctype.h>
#include <fnmatch.h>

#include "config/yaml.h"

struct catalog {
    const struct catalog_file *files;
    struct catalog_core *cores; /* one for each file; zero until that is read */
    size_t n_cores;
    struct ratios *ratios;
    struct catalog_presets presets;
    struct catalog_entry architectural[ARCHITECTURE_COUNT][SIGNAL_COUNT];
    struct arena arena; /* owns what the core types, presets and entries point to */
};

static const struct catalog_file embedded_cores[] = {
#include "catalog_cores.inc"
};

static const struct catalog_file embedded_presets[] = {
#include "catalog_presets.inc"
};

static const struct catalog_file embedded_architectural[] = {
#include "catalog_architectural.inc"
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
    for (size_t i = 0; i < catalog->n_cores; i++)
        if (strcmp(catalog->files[i].name, name) == 0) {
            *ret = &catalog->cores[i];
            return 0;
        }
    return yml_fail(node, problem, "there is no core named '%s'", name);
}

static int read_successor(const struct catalog *catalog, const struct yml_node *node,
                          struct catalog_core *core, struct problem *problem) {
    int r = find_named(catalog, node, &core->successor, problem);
    for (const struct catalog_core *later = core->successor; later; later = later->successor)
        if (later == core)
            return yml_fail(node, problem, "'successor' goes round in a circle");
    return r;
}

/* Running out of memory leaves no message, and the arena hides it until now. */
static int finish(struct catalog *catalog, int r, struct problem *problem) {
    if (r == -ENOMEM || catalog->arena.failed)
        return problem_set(problem, -ENOMEM, "out of memory while loading the catalog");
    return r;
}

/* Reads a core type, after the one that it is based on. After a failure it is still unread. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static int read_core(struct catalog *catalog, size_t index, size_t depth, struct problem *problem) {
    struct catalog_core *core = &catalog->cores[index];
    if (core->microarch)
        return 0;
    _cleanup_(yml_freep) struct yml_node *root = NULL;
    const struct catalog_core *base = NULL;
    int r = parse_file(&catalog->files[index], &root, problem);
    if (r >= 0)
        r = find_named(catalog, yml_get(root, "based_on"), &base, problem);
    if (base && depth >= catalog->n_cores)
        return yml_fail(root, problem, "'based_on' goes round in a circle");
    if (base)
        r = read_core(catalog, (size_t)(base - catalog->cores), depth + 1, problem);
    core->microarch = catalog->files[index].name;
    catalog->arena.failed = false;
    if (r >= 0)
        r = catalog_core_read(&catalog->arena, root, base, &catalog->presets, core, problem);
    if (r >= 0)
        r = read_successor(catalog, yml_get(root, "successor"), core, problem);
    r = finish(catalog, r, problem);
    if (r < 0)
        memset(core, 0, sizeof(*core));
    return r;
}

static int read_presets(struct catalog *catalog, const struct catalog_file *file,
                        struct problem *problem) {
    _cleanup_(yml_freep) struct yml_node *root = NULL;
    return parse_file(file, &root, problem)
               ?: presets_read_all(&catalog->arena, root, &catalog->presets, problem);
}

static int read_architectures(struct catalog *catalog, struct problem *problem) {
    static const char *const names[ARCHITECTURE_COUNT + 1] = {
        [ARCHITECTURE_ARM] = "arm", [ARCHITECTURE_INTEL] = "intel"};
    _cleanup_(yml_freep) struct yml_node *root = NULL;
    int r = parse_file(embedded_architectural, &root, problem) ?: yml_mapping(root, names, problem);
    for (size_t i = 0; r >= 0 && i < ARCHITECTURE_COUNT; i++)
        r = catalog_entries_read(&catalog->arena, yml_get(root, names[i]),
                                 catalog->architectural[i], problem);
    return r;
}

static int open_files(const struct catalog_file *cores, size_t n_cores,
                      const struct catalog_file *presets, struct catalog **ret,
                      struct problem *problem) {
    _cleanup_(catalog_freep) struct catalog *catalog = calloc(1, sizeof(*catalog));
    if (!catalog || !(catalog->cores = calloc(n_cores, sizeof(*catalog->cores))))
        return problem_set(problem, -ENOMEM, "out of memory while loading the catalog");
    catalog->files = cores;
    catalog->n_cores = n_cores;
    int r = ratios_load(&catalog->ratios, problem) ?: read_presets(catalog, presets, problem);
    r = finish(catalog, r ?: read_architectures(catalog, problem), problem);
    if (r >= 0)
        *ret = TAKE_PTR(catalog);
    return r;
}

int catalog_open(struct catalog **ret, struct problem *problem) {
    return open_files(embedded_cores, ARRAY_SIZE(embedded_cores), embedded_presets, ret, problem);
}

int catalog_parse(const struct catalog_file *cores, size_t n_cores,
                  const struct catalog_file *presets, struct catalog **ret,
                  struct problem *problem) {
    _cleanup_(catalog_freep) struct catalog *catalog = NULL;
    int r = open_files(cores, n_cores, presets, &catalog, problem);
    for (size_t i = 0; r >= 0 && i < n_cores; i++)
        r = read_core(catalog, i, 0, problem);
    if (r >= 0)
        *ret = TAKE_PTR(catalog);
    return r;
}

int catalog_load(struct catalog **ret, struct problem *problem) {
    return catalog_parse(embedded_cores, ARRAY_SIZE(embedded_cores), embedded_presets, ret,
                         problem);
}

int catalog_read_cpu(struct catalog *catalog, const char *id, struct problem *problem) {
    int r = 0;
    for (size_t i = 0; i < catalog->n_cores; i++)
        for (const char *glob = catalog->files[i].globs; r >= 0 && *glob; glob += strlen(glob) + 1)
            if (fnmatch(glob, id, FNM_CASEFOLD) == 0)
                r = read_core(catalog, i, 0, problem);
    return r;
}

int catalog_read_successors(struct catalog *catalog, const struct catalog_core *core,
                            struct problem *problem) {
    int r = 0;
    while (r >= 0 && (core = core->successor))
        r = read_core(catalog, (size_t)(core - catalog->cores), 0, problem);
    return r;
}

void catalog_free(struct catalog *catalog) {
    if (!catalog)
        return;
    arena_done(&catalog->arena);
    ratios_free(catalog->ratios);
    free(catalog->cores);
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
        if (catalog->cores[i].microarch && strcmp(catalog->cores[i].microarch, microarch) == 0)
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

const struct catalog_entry *catalog_architectural(const struct catalog *catalog,
                                                  enum architecture architecture, int signal) {
    const struct catalog_entry *entry = &catalog->architectural[architecture][signal];
    return entry->note ? entry : NULL;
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
