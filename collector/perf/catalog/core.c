#include "collector/perf/catalog/core.h"

#include "collector/perf/catalog/sum.h"

static int read_selectors(struct arena *arena, const struct yml_node *cpus,
                          struct catalog_core *core, struct problem *problem) {
    size_t n = 0;
    for (size_t i = 0; i < cpus->n_children; i++)
        n += yml_count(cpus->children[i]);
    core->selectors = arena_calloc(arena, n, sizeof(*core->selectors));
    int r = core->selectors ? yml_mapping(cpus, NULL, problem) : -ENOMEM;
    if (r >= 0 && n == 0)
        return yml_fail(cpus, problem, "it selects nothing");
    for (size_t i = 0; r >= 0 && i < cpus->n_children; i++) {
        const struct yml_node *globs = cpus->children[i];
        const char *pmu = arena_strdup(arena, globs->key);
        core->pmu = core->pmu ?: pmu;
        for (size_t j = 0; r >= 0 && j < yml_count(globs); j++) {
            const char *glob = "";
            r = yml_string(yml_item(globs, j), &glob, problem);
            core->selectors[core->n_selectors++] =
                (struct catalog_selector){pmu, arena_strdup(arena, glob)};
        }
    }
    return r;
}

static int read_products(struct arena *arena, const struct yml_node *list,
                         struct catalog_core *core, struct problem *problem) {
    core->n_products = yml_count(list);
    core->products = arena_calloc(arena, core->n_products, sizeof(*core->products));
    int r = core->products ? 0 : -ENOMEM;
    for (size_t i = 0; r >= 0 && i < core->n_products; i++) {
        const char *name = "";
        r = yml_string(yml_item(list, i), &name, problem);
        core->products[i] = arena_strdup(arena, name);
    }
    return r;
}

/* "0xcd" or "0xd0-0xd2". */
static int parse_codes(const struct yml_node *node, void *to, struct problem *problem) {
    struct catalog_constraint *constraint = to;
    char *end;
    unsigned long first = strtoul(node->text, &end, 16);
    unsigned long last = *end == '-' ? strtoul(end + 1, &end, 16) : first;
    if (*end || end == node->text || first > last || last > UINT8_MAX)
        return yml_fail(node, problem, "'%s' is not an event code or a range such as 0xd0-0xd2",
                        node->text);
    constraint->first_code = (uint8_t)first;
    constraint->last_code = (uint8_t)last;
    return 0;
}

static int parse_umask(const struct yml_node *node, void *umask, struct problem *problem) {
    uint64_t value;
    if (catalog_parse_number(node, &value, NULL) < 0 || value > UINT8_MAX)
        return yml_fail(node, problem, "'%s' is not a unit mask from 0 to 0xff", node->text);
    *(uint8_t *)umask = (uint8_t)value;
    return 0;
}

int catalog_constraint_read(const struct yml_node *node, struct catalog_constraint *constraint,
                            struct problem *problem) {
    const struct yml_field fields[] = {
        {"codes", YML_REQUIRED, .parse = parse_codes, .to = constraint},
        {"umask", .parse = parse_umask, .to = &constraint->umask},
        {"umask_bits", .parse = parse_umask, .to = &constraint->umask_bits},
        {"counters", YML_REQUIRED, .parse = catalog_parse_counters, .to = &constraint->counters},
        {0},
    };
    constraint->umask_bits = yml_get(node, "umask") ? UINT8_MAX : 0;
    return yml_read(node, fields, problem);
}

static int read_constraints(struct arena *arena, const struct yml_node *list,
                            struct catalog_core *core, struct problem *problem) {
    struct catalog_constraint *all = arena_calloc(arena, yml_count(list), sizeof(*all));
    core->constraints = all;
    core->n_constraints = yml_count(list);
    int r = all ? 0 : -ENOMEM;
    for (size_t i = 0; r >= 0 && i < core->n_constraints; i++)
        r = catalog_constraint_read(yml_at(list, i), &all[i], problem);
    return r;
}

static int read_signals(struct arena *arena, const struct yml_node *root, struct catalog_core *core,
                        struct problem *problem) {
    const struct yml_node *signals = yml_get(root, "signals");
    int r = catalog_entries_read(arena, signals, core->entries, problem);
    for (int id = 0; r >= 0 && id < SIGNAL_COUNT; id++)
        if (core->entries[id].is_sum)
            r = catalog_sum_make(arena, signals ?: root, core->entries, id, problem);
    for (int id = 0; r >= 0 && id < SIGNAL_COUNT; id++)
        if (!signal_is_software(id) && !core->entries[id].note)
            r = yml_fail(signals ?: root, problem, "signal '%s' has no entry",
                         signal_definitions[id].name);
    return r;
}

static int read_header(struct arena *arena, const struct yml_node *root, struct catalog_core *core,
                       struct problem *problem) {
    const unsigned most = CATALOG_MAX_COUNTERS;
    const struct yml_field fields[] = {
        {"title", YML_REQUIRED, .text = &core->title},
        {"products"},
        {"server", .flag = &core->is_server},
        {"based_on"},
        {"cpus", YML_REQUIRED},
        {"example_id", YML_REQUIRED, .text = &core->example_id},
        {"libpfm_pmu", .text = &core->libpfm_pmu},
        {"general_counters_smt", YML_REQUIRED, .number = &core->general_counters_smt, .max = most},
        {"general_counters_no_smt", YML_REQUIRED, .number = &core->general_counters_no_smt,
         .max = most},
        {"smt_halves_counters", .flag = &core->smt_halves_counters},
        {"watchdog_fixed_counter", .number = (unsigned *)&core->watchdog_fixed_counter,
         .max = most - 1},
        {"linux_constraints"},
        {"successor"},
        {"signals"},
        {"presets"},
        {0},
    };
    core->watchdog_fixed_counter = -1;
    int r = yml_read(root, fields, problem);
    core->title = arena_strdup(arena, core->title);
    core->example_id = arena_strdup(arena, core->example_id);
    core->libpfm_pmu = arena_strdup(arena, core->libpfm_pmu);
    return r;
}

static int check_counters(const struct catalog_core *core, const char *name,
                          const struct catalog_entry *entry, struct problem *problem) {
    uint64_t present = (1ULL << MIN(core->general_counters_smt, core->general_counters_no_smt)) - 1;
    for (size_t i = 0; i < entry->n_events && !entry->pmu; i++)
        if (!(entry->events[i].counters & present))
            return problem_set(problem, -EINVAL,
                               "catalog file %s.yaml: '%s' needs a counter that the core lacks",
                               core->microarch, name);
    return 0;
}

int catalog_core_read(struct arena *arena, const struct yml_node *root,
                      const struct catalog_core *base, const struct catalog_presets *all_presets,
                      struct catalog_core *core, struct problem *problem) {
    if (base) {
        memcpy(core->entries, base->entries, sizeof(core->entries));
        core->constraints = base->constraints;
        core->n_constraints = base->n_constraints;
        core->presets = base->presets;
    }
    const struct yml_node *constraints = yml_get(root, "linux_constraints");
    const struct yml_node *presets = yml_get(root, "presets");
    int r = read_header(arena, root, core, problem);
    if (r >= 0 && constraints)
        r = read_constraints(arena, constraints, core, problem);
    if (r >= 0)
        r = read_selectors(arena, yml_get(root, "cpus"), core, problem);
    if (r >= 0)
        r = read_products(arena, yml_get(root, "products"), core, problem);
    if (r >= 0)
        r = read_signals(arena, root, core, problem);
    if (r >= 0 && presets)
        r = presets_read_own(arena, presets, all_presets, &core->presets, problem);
    for (int id = 0; r >= 0 && id < SIGNAL_COUNT; id++)
        r = check_counters(core, signal_definitions[id].name, &core->entries[id], problem);
    for (size_t i = 0; r >= 0 && i < core->presets.n; i++)
        r = check_counters(core, core->presets.at[i].name, core->presets.at[i].entry, problem);
    return r;
}

uint32_t catalog_linux_counters(const struct catalog_core *core, uint64_t config) {
    uint8_t code = (uint8_t)config, umask = (uint8_t)(config >> 8);
    for (size_t i = 0; i < core->n_constraints; i++) {
        const struct catalog_constraint *c = &core->constraints[i];
        if (code >= c->first_code && code <= c->last_code && (umask & c->umask_bits) == c->umask)
            return c->counters;
    }
    return UINT32_MAX;
}
