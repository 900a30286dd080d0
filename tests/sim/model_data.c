#include "tests/sim/model_data.h"

#include "collector/perf/catalog/core.h"
#include "config/yaml.h"
#include "tests/sim/internal.h"

static const struct {
    const char *name, *text, *unused;
} files[] = {
#include "sim_data.inc"
};

const struct yml_node *data_file(const char *name) {
    static struct yml_node *roots[ARRAY_SIZE(files)];
    struct problem problem;
    for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
        if (strcmp(files[i].name, name) != 0)
            continue;
        if (!roots[i] &&
            yml_parse(name, files[i].text, strlen(files[i].text), &roots[i], &problem) < 0)
            sim_abort("%s", problem.text);
        return roots[i];
    }
    sim_abort("there is no data/%s.yaml", name);
}

void data_read(const struct yml_node *node, const struct yml_field *fields) {
    struct problem problem;
    if (yml_read(node, fields, &problem) < 0)
        sim_abort("%s", problem.text);
}

unsigned data_choice(const struct yml_node *node, const char *const *names) {
    struct problem problem;
    unsigned index = 0;
    if (yml_choice(node, names, &index, &problem) < 0)
        sim_abort("%s", problem.text);
    return index;
}

struct meaning data_meaning(const struct yml_node *node, unsigned width) {
    struct meaning m = {.counters = GENERAL_COUNTERS};
    struct term *term = m.terms;
    const char *text = node->text;
    char word[48];
    double weight = 1;
    for (int n; sscanf(text, "%47s%n", word, &n) == 1; text += n) {
        int signal = signal_find(word);
        if (signal >= 0)
            *term++ = (struct term){signal, weight};
        weight = signal >= 0 ? 1 : strcmp(word, "width") == 0 ? width : strtod(word, NULL);
        if (weight == 0)
            sim_abort("line %u: %s is no signal and no weight", node->line, word);
    }
    return m;
}

/* A model that is being filled in, and one growing array of it. */
struct attaching {
    const struct model *model;
    const struct yml_node *kinds;
    struct buffer rows;
};

static void *add_row(struct buffer *rows, size_t size) {
    void *row = buffer_add_zeros(rows, size);
    if (!row)
        sim_abort("out of memory");
    return row;
}

static bool is_listed(const struct yml_node *list, const char *name) {
    for (size_t i = 0; i < yml_count(list); i++)
        if (strcmp(yml_at(list, i)->text, name) == 0)
            return true;
    return false;
}

static bool is_for_model(const struct attaching *a, const struct yml_node *group) {
    const struct yml_node *cores = yml_get(group, "cores");
    for (size_t i = 0; i < yml_count(a->kinds); i++)
        if (is_listed(cores, yml_at(a->kinds, i)->text))
            return true;
    return is_listed(cores, a->model->name);
}

static void add_events(struct attaching *a, const struct yml_node *group) {
    const struct yml_node *events = NULL, *counts = NULL;
    bool combine = false;
    data_read(group, (const struct yml_field[]){{"cores"},
                                                {"umasks_combine", .flag = &combine},
                                                {"events", YML_REQUIRED, .node = &events},
                                                {0}});
    for (size_t i = 0; i < yml_count(events); i++) {
        struct native_event *e = add_row(&a->rows, sizeof(*e));
        uint32_t counters = GENERAL_COUNTERS;
        const struct yml_field fields[] = {
            {"name", YML_REQUIRED, .text = &e->name},
            {"config", YML_REQUIRED, .parse = catalog_parse_number, .to = &e->config},
            {"counts", YML_REQUIRED, .node = &counts},
            {"counters", .parse = catalog_parse_counters, .to = &counters},
            {0},
        };
        data_read(yml_at(events, i), fields);
        e->meaning = data_meaning(counts, a->model->width);
        e->meaning.counters = counters;
        e->umasks_combine = combine;
        if (signal_definitions[e->meaning.terms[0].signal].scope != SCOPE_CPU)
            e->meaning.domain = DOMAIN_NODE; /* a northbridge's */
    }
}

static void add_constraints(struct attaching *a, const struct yml_node *group) {
    const struct yml_node *rows = yml_get(group, "constraints");
    for (size_t i = 0; i < yml_count(rows); i++) {
        struct catalog_constraint c = {0};
        struct problem problem;
        if (catalog_constraint_read(yml_at(rows, i), &c, &problem) < 0)
            sim_abort("%s", problem.text);
        *(struct constraint *)add_row(&a->rows, sizeof(struct constraint)) =
            (struct constraint){c.first_code, c.last_code, c.umask, c.umask_bits, c.counters};
    }
}

/* Several configs are memory channels, which carry unequal parts of the traffic. */
static void add_uncore_event(struct buffer *events, const struct yml_node *node) {
    const struct yml_node *configs = NULL, *counts = NULL;
    struct uncore_event event = {0};
    data_read(node, (const struct yml_field[]){{"config", YML_REQUIRED, .node = &configs},
                                               {"counts", YML_REQUIRED, .node = &counts},
                                               {"name", .text = &event.name},
                                               {"terms", .text = &event.terms},
                                               {0}});
    for (unsigned i = 0; i < yml_count(configs); i++) {
        event.config = strtoull(yml_at(configs, i)->text, NULL, 16);
        event.term = data_meaning(counts, 0).terms[0];
        event.term.weight *= unequal_share(i, (unsigned)yml_count(configs));
        *(struct uncore_event *)add_row(events, sizeof(event)) = event;
    }
}

static void add_uncore(struct attaching *a, const struct yml_node *group) {
    static const enum domain domains[] = {DOMAIN_SOCKET, DOMAIN_NODE, DOMAIN_CACHE};
    const struct yml_node *domain = NULL, *in_6_1 = NULL, *list = NULL;
    struct uncore_model *u = add_row(&a->rows, sizeof(*u));
    const struct yml_field fields[] = {
        {"cores"},
        {"name", YML_REQUIRED, .text = &u->name},
        {"instances", .number = &u->instances, .max = MAX_SHARED_PMUS},
        {"per_socket", .flag = &u->per_socket},
        {"domain", .node = &domain},
        {"counters", YML_REQUIRED, .number = &u->counters, .max = GROUP_MAX_EVENTS},
        {"in_6_1", .node = &in_6_1},
        {"format", YML_REQUIRED, .text = &u->format},
        {"events", .node = &list},
        {0},
    };
    data_read(group, fields);
    u->domain =
        domains[data_choice(domain, (const char *const[]){"socket", "node", "cache", NULL})];
    u->in_6_1 = data_choice(in_6_1, (const char *const[]){"same", "no_events", "absent", NULL});
    struct buffer events = {0};
    for (size_t i = 0; i < yml_count(list); i++)
        add_uncore_event(&events, yml_at(list, i));
    add_row(&events, sizeof(*u->events));
    u->events = (const void *)events.data;
}

/* The rows, each of `size`, that `add` makes of those groups in a file that are for the model. */
static const void *collect(struct attaching a, const char *file, size_t size,
                           void (*add)(struct attaching *a, const struct yml_node *group)) {
    const struct yml_node *root = data_file(file);
    for (size_t i = 0; i < yml_count(root); i++)
        if (is_for_model(&a, yml_at(root, i)))
            add(&a, yml_at(root, i));
    add_row(&a.rows, size);
    return a.rows.data;
}

void data_attach_tables(struct model *model, const struct yml_node *kinds) {
    static const char *const event_files[] = {
        [INTEL] = "events-intel", [AMD] = "events-amd", [ARM] = "events-arm"};
    const struct attaching a = {model, kinds};
    model->events = collect(a, event_files[model->vendor], sizeof(*model->events), add_events);
    model->constraints = collect(a, "constraints", sizeof(*model->constraints), add_constraints);
    model->uncore = collect(a, "uncore", sizeof(*model->uncore), add_uncore);
}
