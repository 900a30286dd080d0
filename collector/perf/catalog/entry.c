#include "collector/perf/catalog/entry.h"

#include <ctype.h>

#include "base/cpuset.h"

/* "64", "1/6" or "-1". */
static int parse_factor(const struct yml_node *node, void *factor, struct problem *problem) {
    char *end;
    long numerator = strtol(node->text, &end, 10);
    long denominator = *end == '/' ? strtol(end + 1, &end, 10) : 1;
    if (*end || numerator == 0 || denominator <= 0)
        return yml_fail(node, problem, "'%s' is not a factor such as 64, 1/6 or -1", node->text);
    *(double *)factor = (double)numerator / (double)denominator;
    return 0;
}

int catalog_parse_number(const struct yml_node *node, void *number, struct problem *problem) {
    const char *text = node->text;
    char *end;
    errno = 0;
    *(uint64_t *)number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return yml_fail(node, problem, "'%s' is not a number of at most 64 bits", text);
    return 0;
}

int catalog_parse_counters(const struct yml_node *node, void *mask, struct problem *problem) {
    struct cpuset set; /* a list of CPUs is written the same way */
    if (cpuset_parse(node->text, &set) < 0 || !(uint32_t)set.words[0])
        return yml_fail(node, problem, "'%s' is not a list of counters such as 0-3", node->text);
    *(uint32_t *)mask = (uint32_t)set.words[0];
    return 0;
}

static int read_event(struct arena *arena, const struct yml_node *node, bool is_uncore,
                      struct catalog_event *event, struct problem *problem) {
    *event = (struct catalog_event){
        .factor = 1, .counters = UINT32_MAX, .fixed_counter = -1, .scale = is_uncore};
    const struct yml_field core_fields[] = {
        {"name", YML_REQUIRED, .text = &event->name},
        {"factor", .parse = parse_factor, .to = &event->factor},
        {"config", YML_REQUIRED, .parse = catalog_parse_number, .to = &event->config},
        {"config1", .parse = catalog_parse_number, .to = &event->config1},
        {"counters", .parse = catalog_parse_counters, .to = &event->counters},
        {"fixed_counter", .number = (unsigned *)&event->fixed_counter,
         .max = CATALOG_MAX_COUNTERS - 1},
        {0},
    };
    const struct yml_field uncore_fields[] = {
        {"name", YML_REQUIRED, .text = &event->name},
        {"factor", .parse = parse_factor, .to = &event->factor},
        {"config", YML_REQUIRED, .parse = catalog_parse_number, .to = &event->config},
        {"terms", YML_REQUIRED, .text = &event->terms},
        {"scale", .parse = parse_factor, .to = &event->scale},
        {0},
    };
    int r = yml_read(node, is_uncore ? uncore_fields : core_fields, problem);
    event->name = arena_strdup(arena, event->name);
    event->terms = arena_strdup(arena, event->terms);
    return r;
}

static int read_events(struct arena *arena, const struct yml_node *list,
                       struct catalog_entry *entry, struct problem *problem) {
    int r = 0;
    entry->n_events = yml_count(list);
    if (entry->n_events > CATALOG_MAX_TERMS)
        return yml_fail(list, problem, "an entry has at most %d events", CATALOG_MAX_TERMS);
    for (size_t i = 0; r >= 0 && i < entry->n_events; i++)
        r = read_event(arena, yml_at(list, i), entry->pmu, &entry->events[i], problem);
    return r;
}

static int read_channels(struct arena *arena, const struct yml_node *list,
                         struct catalog_entry *entry, struct problem *problem) {
    entry->n_channels = yml_count(list);
    if (entry->n_channels > CATALOG_MAX_CHANNELS)
        return yml_fail(list, problem, "an entry has at most %d channels", CATALOG_MAX_CHANNELS);
    uint16_t *codes = arena_calloc(arena, entry->n_channels, sizeof(*codes));
    entry->channels = codes;
    for (size_t i = 0; codes && i < entry->n_channels; i++) {
        const struct yml_node *item = yml_at(list, i);
        uint64_t code;
        if (!item->text || catalog_parse_number(item, &code, NULL) < 0 || code > UINT16_MAX)
            return yml_fail(item, problem, "expected an event code");
        codes[i] = (uint16_t)code;
    }
    return codes ? 0 : -ENOMEM;
}

static int parse_condition(const struct yml_node *node, void *ret, struct problem *problem) {
    static const char *const names[] = {"one_socket", "several_sockets", "l3_cache", "no_l3_cache",
                                        NULL};
    unsigned index = 0;
    int r = yml_choice(node, names, &index, problem);
    *(enum catalog_condition *)ret = WITH_ONE_SOCKET + index;
    return r;
}

static int parse_fidelity(const struct yml_node *node, void *ret, struct problem *problem) {
    for (enum fidelity fidelity = 0; fidelity < FIDELITY_COUNT; fidelity++)
        if (strcmp(node->text, fidelity_name(fidelity)) == 0) {
            *(enum fidelity *)ret = fidelity;
            return 0;
        }
    return yml_fail(node, problem, "fidelity is direct, approximate or unsupported");
}

static int check_entry(const struct yml_node *node, enum signal_scope scope,
                       const struct catalog_entry *entry, struct problem *problem) {
    if (!entry->note || !*entry->note)
        return yml_fail(node, problem, "'note' is missing");
    if ((entry->fidelity == FIDELITY_UNSUPPORTED) != (entry->n_events == 0))
        return yml_fail(node, problem, "an entry has events unless its fidelity is unsupported");
    if (scope != SCOPE_CPU && entry->pmu_counters < entry->n_events)
        return yml_fail(node, problem, "'pmu_counters' must be at least the number of events");
    if (entry->n_events > 0 && entry->pmu && (!entry->module || !entry->events[0].terms))
        return yml_fail(node, problem,
                        "an entry with a 'pmu' needs a 'module' and events with 'terms'");
    if (entry->n_events > 0 && entry->events[0].factor < 0)
        return yml_fail(node, problem, "the first event is added, never subtracted");
    if ((entry->only_with || entry->only_on) && !entry->otherwise)
        return yml_fail(node, problem, "an entry for only some hosts needs 'otherwise'");
    return 0;
}

static int read_addends(const struct yml_node *node, struct catalog_entry *entry,
                        struct problem *problem) {
    const struct yml_node *list = yml_get(node, "sum_of");
    *entry = (struct catalog_entry){.is_sum = true};
    int r = yml_mapping(node, (const char *const[]){"sum_of", NULL}, problem);
    if (r >= 0 && yml_count(list) != ARRAY_SIZE(entry->addends))
        return yml_fail(list, problem, "expected two signals");
    for (size_t i = 0; r >= 0 && i < ARRAY_SIZE(entry->addends); i++) {
        const char *name = "";
        r = yml_string(yml_item(list, i), &name, problem)
                ?: catalog_find_signal(list, name, problem);
        entry->addends[i] = r;
    }
    return MIN(r, 0);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the file nests `otherwise` */
int catalog_entry_read(struct arena *arena, const struct yml_node *node, enum signal_scope scope,
                       struct catalog_entry *entry, struct problem *problem) {
    const struct yml_node *events = NULL, *channels = NULL, *otherwise = NULL;
    const char *note = NULL, *pmu = NULL, *module = NULL, *only_on = NULL;
    if (yml_get(node, "sum_of"))
        return read_addends(node, entry, problem);
    if (yml_get(node, "fidelity") || entry->is_sum)
        *entry = (struct catalog_entry){0};
    const struct yml_field fields[] = {
        {"fidelity", .is_required = !entry->note, .parse = parse_fidelity, .to = &entry->fidelity},
        {"events", .node = &events},
        {"note", .text = &note},
        {"only_with", .parse = parse_condition, .to = &entry->only_with},
        {"only_on", .text = &only_on},
        {"otherwise", .node = &otherwise},
        {scope == SCOPE_CPU ? NULL : "pmu", .text = &pmu}, /* the rest is for the uncore */
        {"module", .text = &module},
        {"pmu_counters", .number = &entry->pmu_counters, .max = CATALOG_MAX_COUNTERS},
        {"channels", .node = &channels},
        {0},
    };
    int r = yml_read(node, fields, problem);
    entry->note = arena_strdup(arena, note) ?: entry->note;
    entry->pmu = arena_strdup(arena, pmu) ?: entry->pmu;
    entry->module = arena_strdup(arena, module) ?: entry->module;
    entry->only_on = arena_strdup(arena, only_on) ?: entry->only_on;
    if (r >= 0 && channels)
        r = read_channels(arena, channels, entry, problem);
    if (r >= 0 && events)
        r = read_events(arena, events, entry, problem);
    if (r >= 0 && otherwise) {
        struct catalog_entry *next = arena_calloc(arena, 1, sizeof(*next));
        r = next ? catalog_entry_read(arena, otherwise, scope, next, problem) : -ENOMEM;
        entry->otherwise = next;
    }
    return r < 0 ? r : check_entry(node, scope, entry, problem);
}

int catalog_find_signal(const struct yml_node *node, const char *name, struct problem *problem) {
    int id = signal_find(name);
    if (id < 0 || signal_is_software(id))
        return yml_fail(node, problem, "'%s' is not a hardware signal", name);
    return id;
}

int catalog_entries_read(struct arena *arena, const struct yml_node *mapping,
                         struct catalog_entry entries[SIGNAL_COUNT], struct problem *problem) {
    int r = yml_mapping(mapping, NULL, problem);
    for (size_t i = 0; r >= 0 && mapping && i < mapping->n_children; i++) {
        const struct yml_node *member = mapping->children[i];
        int id = catalog_find_signal(member, member->key, problem);
        if (id < 0)
            return id;
        r = catalog_entry_read(arena, member, signal_definitions[id].scope, &entries[id], problem);
    }
    return r;
}
