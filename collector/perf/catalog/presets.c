#include "collector/perf/catalog/presets.h"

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

int presets_read_all(struct arena *arena, const struct yml_node *root, struct catalog_presets *all,
                     struct problem *problem) {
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

struct catalog_preset *presets_find(const struct catalog_presets *presets, const char *name) {
    for (size_t i = 0; i < presets->n; i++)
        if (strcasecmp(presets->at[i].name, name) == 0)
            return &presets->at[i];
    return NULL;
}

int presets_read_own(struct arena *arena, const struct yml_node *mapping,
                     const struct catalog_presets *all, struct catalog_presets *own,
                     struct problem *problem) {
    const struct catalog_preset *inherited = own->at;
    own->at = arena_calloc(arena, own->n + mapping->n_children, sizeof(*own->at));
    int r = own->at ? yml_mapping(mapping, NULL, problem) : -ENOMEM;
    for (size_t i = 0; r >= 0 && i < own->n; i++)
        own->at[i] = inherited[i];
    for (size_t i = 0; r >= 0 && i < mapping->n_children; i++) {
        const struct yml_node *member = mapping->children[i];
        const struct catalog_preset *known = presets_find(all, member->key);
        if (!known)
            return yml_fail(member, problem, "'%s' is not in presets.yaml", member->key);
        struct catalog_entry *entry = arena_calloc(arena, 1, sizeof(*entry));
        if (!entry)
            return -ENOMEM;
        struct catalog_preset *preset = presets_find(own, known->name) ?: &own->at[own->n++];
        if (preset->entry)
            *entry = *preset->entry;
        *preset = (struct catalog_preset){known->name, -1, entry};
        r = catalog_entry_read(arena, member, SCOPE_CPU, entry, problem);
    }
    return r;
}
