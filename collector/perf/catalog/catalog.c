/* Looking things up in a loaded catalog, and its memory. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "collector/perf/catalog/internal.h"

/* Hundreds of small objects live exactly as long as the catalog, so they are cut from blocks. */
#define BLOCK_SIZE 16384U

struct catalog_block {
    struct catalog_block *next;
    size_t left;
    uint64_t data[];
};

void *catalog_allocate(struct catalog *catalog, size_t size) {
    size_t words = howmany(size, sizeof(uint64_t));
    struct catalog_block *block = catalog->blocks;

    if (!block || block->left < words) {
        size_t capacity = MAX(words, BLOCK_SIZE / sizeof(uint64_t));

        block = calloc(1, sizeof(*block) + capacity * sizeof(uint64_t));
        if (!block)
            return NULL;
        block->left = capacity;
        block->next = catalog->blocks;
        catalog->blocks = block;
    }
    block->left -= words;
    return block->data + block->left;
}

void catalog_free(struct catalog *catalog) {
    if (!catalog)
        return;
    while (catalog->blocks)
        free(TAKE(catalog->blocks, catalog->blocks->next));
    free(catalog);
}

size_t catalog_size(const struct catalog *catalog) {
    return catalog->n_records;
}

const struct catalog_core *catalog_at(const struct catalog *catalog, size_t index) {
    return index < catalog->n_records ? &catalog->records[index].core : NULL;
}

const struct catalog_core *catalog_by_name(const struct catalog *catalog, const char *microarch) {
    for (size_t i = 0; i < catalog->n_records; i++)
        if (strcmp(catalog->records[i].core.microarch, microarch) == 0)
            return &catalog->records[i].core;
    return NULL;
}

const struct catalog_core *catalog_match(const struct catalog *catalog, const char *id,
                                         const char *pmu) {
    for (size_t i = 0; i < catalog->n_records; i++) {
        const struct catalog_record *record = &catalog->records[i];

        for (size_t j = 0; j < record->n_selectors; j++)
            if (strcmp(record->selectors[j].pmu, pmu) == 0 &&
                fnmatch(record->selectors[j].glob, id, FNM_CASEFOLD) == 0)
                return &record->core;
    }
    return NULL;
}

struct catalog_preset *catalog_find_preset(struct catalog_preset *presets, size_t n,
                                           const char *name) {
    for (size_t i = 0; i < n; i++)
        if (strcasecmp(presets[i].name, name) == 0)
            return &presets[i];
    return NULL;
}

int catalog_preset(const struct catalog *catalog, const struct catalog_core *core, const char *name,
                   int *signal, const struct catalog_entry **entry) {
    const struct catalog_record *record = (const struct catalog_record *)core;
    const struct catalog_preset *preset = NULL;

    if (record)
        preset = catalog_find_preset(record->presets, record->n_presets, name);
    if (!preset)
        preset = catalog_find_preset(catalog->presets, catalog->n_presets, name);
    if (!preset)
        return -ENOENT;
    *signal = preset->signal;
    *entry = preset->entry;
    return 0;
}
