#include "collector/perf/catalog/presets.h"

#include "collector/perf/catalog/entry.h"

static const yaml_node_t *preset_names(struct reader *r, const yaml_node_t *others, size_t index) {
    return reader_required(r, reader_item(r, others, index), "names");
}

static void read_other_presets(struct reader *r, const yaml_node_t *others, size_t index) {
    const yaml_node_t *group = reader_item(r, others, index);
    const yaml_node_t *names = preset_names(r, others, index);
    struct catalog_entry *entry = reader_allocate(r, sizeof(*entry));

    if (!entry)
        return;
    reader_allow(r, group, (const char *const[]){"names", "note", NULL});
    entry->note = reader_string(r, reader_required(r, group, "note"), "");
    for (size_t i = 0; i < reader_count(r, names, YAML_SEQUENCE_NODE); i++)
        r->catalog->presets[r->catalog->n_presets++] =
            (struct catalog_preset){reader_string(r, reader_item(r, names, i), ""), -1, entry};
}

int presets_load(struct catalog *catalog, const struct catalog_file *file,
                 struct problem *problem) {
    _cleanup_(reader_done) struct reader reader;
    struct reader *r = &reader;
    const yaml_node_t *root = reader_open(r, catalog, file, problem);

    reader_allow(r, root, (const char *const[]){"signals", "others", NULL});
    const yaml_node_t *signals = reader_optional(r, root, "signals");
    const yaml_node_t *others = reader_optional(r, root, "others");
    size_t n = reader_count(r, signals, YAML_MAPPING_NODE);
    for (size_t i = 0; i < reader_count(r, others, YAML_SEQUENCE_NODE); i++)
        n += reader_count(r, preset_names(r, others, i), YAML_SEQUENCE_NODE);
    catalog->presets = reader_allocate(r, n * sizeof(*catalog->presets));

    for (size_t i = 0; i < reader_count(r, signals, YAML_MAPPING_NODE); i++) {
        const char *name;
        const yaml_node_t *value = reader_pair(r, signals, i, &name);

        catalog->presets[catalog->n_presets++] = (struct catalog_preset){
            reader_keep(r, name), entry_read_signal(r, value, reader_text(r, value)), NULL};
    }
    for (size_t i = 0; i < reader_count(r, others, YAML_SEQUENCE_NODE); i++)
        read_other_presets(r, others, i);
    return r->error;
}

/* The record's own entry for a preset, made on first use. */
static struct catalog_entry *preset_entry(struct reader *r, struct catalog_record *record,
                                          const char *name) {
    struct catalog_preset *preset = catalog_find_preset(record->presets, record->n_presets, name);

    if (preset)
        return preset->entry;
    struct catalog_entry *entry = reader_allocate(r, sizeof(*entry));
    if (entry)
        record->presets[record->n_presets++] = (struct catalog_preset){name, -1, entry};
    return entry;
}

void presets_read_core(struct reader *r, const yaml_node_t *presets,
                       const struct catalog_record *base, struct catalog_record *record) {
    size_t n_inherited = base ? base->n_presets : 0;
    size_t n = n_inherited + reader_count(r, presets, YAML_MAPPING_NODE);

    record->presets = reader_allocate(r, n * sizeof(*record->presets));
    if (!record->presets)
        return;
    for (size_t i = 0; i < n_inherited; i++) {
        struct catalog_entry *entry = preset_entry(r, record, base->presets[i].name);

        if (entry)
            *entry = *base->presets[i].entry;
    }
    for (size_t i = 0; i < reader_count(r, presets, YAML_MAPPING_NODE); i++) {
        const char *name;
        const yaml_node_t *node = reader_pair(r, presets, i, &name);
        const struct catalog_preset *known =
            catalog_find_preset(r->catalog->presets, r->catalog->n_presets, name);
        struct catalog_entry *entry = known ? preset_entry(r, record, known->name) : NULL;

        if (entry)
            entry_read(r, node, SCOPE_CPU, entry);
        else
            reader_fail(r, node, "'%s' is not in presets.yaml", name);
    }
}
