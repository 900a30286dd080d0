/* The simulated core types of data/models.yaml. Each is read when it is first asked for. */
#include "tests/sim/internal.h"
#include "tests/sim/model_data.h"

#define MAX_MODELS 256

static const char *const trait_names[MODEL_TRAIT_COUNT + 1] = {
    [HAS_SMT] = "smt",
    [SHARES_SLOTS] = "shares_slots",
    [SMT_ERRATUM] = "smt_erratum",
    [WIDE_UMASK] = "wide_umask",
    [NO_L3] = "no_l3",
    [ONE_SOCKET] = "one_socket",
    [TWO_NODES] = "two_nodes",
    [ONLY_IN_HYBRID] = "only_in_hybrid",
    [UNKNOWN_TO_6_1] = "unknown_to_6_1",
};

static const struct yml_node *all_models(void) {
    return yml_get(data_file("models"), "models");
}

static int parse_number(const struct yml_node *node, void *number, UNUSED struct problem *problem) {
    *(unsigned *)number = (unsigned)strtoul(node->text, NULL, 0);
    return 0;
}

static void read_identity(const struct yml_node *node, struct model *m) {
    const struct yml_node *vendor = NULL;
    const struct yml_field fields[] = {
        {"vendor", YML_REQUIRED, .node = &vendor},
        {"family", YML_REQUIRED, .parse = parse_number, .to = &m->family},
        {"model", YML_REQUIRED, .parse = parse_number, .to = &m->number},
        {"stepping", YML_REQUIRED, .parse = parse_number, .to = &m->stepping},
        {0},
    };
    data_read(node, fields);
    m->vendor = data_choice(vendor, (const char *const[]){"intel", "amd", "arm", NULL});
}

static void read_pmu(const struct yml_node *node, struct model *m) {
    const struct yml_field fields[] = {
        {"counters_smt", YML_REQUIRED, .parse = parse_number, .to = &m->counters_smt},
        {"counters", YML_REQUIRED, .parse = parse_number, .to = &m->counters_no_smt},
        {"fixed", YML_REQUIRED, .parse = parse_number, .to = &m->fixed_counters},
        {"width", YML_REQUIRED, .parse = parse_number, .to = &m->width},
        {"linux_name", .text = &m->linux_name},
        {0},
    };
    data_read(node, fields);
}

static const char *join_formats(const struct yml_node *names) {
    struct buffer text = {0};
    for (size_t i = 0; i < yml_count(names); i++) {
        const char *name = yml_at(names, i)->text;
        const struct yml_node *part = yml_get(yml_get(data_file("models"), "formats"), name);
        if (!part)
            sim_abort("there is no format named %s", name);
        buffer_printf(&text, "%s ", part->text);
    }
    return text.data;
}

static const struct equality *read_equalities(const struct yml_node *same) {
    size_t n = same ? same->n_children : 0;
    struct equality *all = sim_alloc((n + 1) * sizeof(*all));
    for (size_t i = 0; i < n; i++) {
        int signal = signal_find(same->children[i]->key);
        if (signal < 0)
            sim_abort("%s is not a signal", same->children[i]->key);
        all[i] = (struct equality){signal, data_meaning(same->children[i], 0)};
    }
    return all;
}

/* NOLINTNEXTLINE(misc-no-recursion): a hybrid's other core types are no hybrids */
static void read_model(const struct yml_node *node, struct model *m) {
    const struct yml_node *others = yml_get(node, "hybrid_with"), *traits = yml_get(node, "traits");
    const struct yml_field keys[] = {
        {"cpu", YML_REQUIRED},
        {"pmu", YML_REQUIRED},
        {"format", YML_REQUIRED},
        {"kinds"},
        {"traits"},
        {"hybrid_with"},
        {"same"},
        {0},
    };
    data_read(node, keys);
    m->name = node->key;
    read_identity(yml_get(node, "cpu"), m);
    read_pmu(yml_get(node, "pmu"), m);
    m->format = join_formats(yml_get(node, "format"));
    m->equalities = read_equalities(yml_get(node, "same"));
    for (size_t i = 0; i < yml_count(traits); i++)
        m->traits[data_choice(yml_at(traits, i), trait_names)] = true;
    data_attach_tables(m, yml_get(node, "kinds"));

    m->core_types[m->n_core_types++] = m;
    for (size_t i = 0; i < yml_count(others); i++)
        if (m->n_core_types == MAX_CORE_TYPES ||
            !(m->core_types[m->n_core_types++] = model_find(yml_at(others, i)->text)))
            sim_abort("%s cannot be a hybrid with %s", m->name, yml_at(others, i)->text);
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
const struct model *model_find(const char *name) {
    static struct model models[MAX_MODELS];
    const struct yml_node *all = all_models();
    for (size_t i = 0; i < MIN(all->n_children, MAX_MODELS); i++) {
        if (strcmp(all->children[i]->key, name) != 0)
            continue;
        if (!models[i].name)
            read_model(all->children[i], &models[i]);
        return &models[i];
    }
    return NULL;
}

const char *sim_model_name(size_t index) {
    const struct yml_node *all = all_models();
    for (size_t i = 0; i < all->n_children; i++)
        if (!model_find(all->children[i]->key)->traits[ONLY_IN_HYBRID] && index-- == 0)
            return all->children[i]->key;
    return NULL;
}
