#include "collector/perf/catalog/entry.h"

#include "base/cpuset.h"

/* "64" or "1/6". Never negative: a difference of estimates could make a series fall. */
static double read_factor(struct reader *r, const yaml_node_t *node) {
    const char *text = reader_text(r, node);
    char *end;

    if (!node)
        return 1;
    long numerator = strtol(text, &end, 10);
    long denominator = *end == '/' ? strtol(end + 1, &end, 10) : 1;
    if (!*end && numerator > 0 && denominator > 0)
        return (double)numerator / (double)denominator;
    reader_fail(r, node, "'%s' is not a positive whole number or a fraction such as 1/6", text);
    return 1;
}

/* A CPU list is written the same way. */
uint32_t entry_read_counters(struct reader *r, const yaml_node_t *node) {
    struct cpuset set = {0};
    uint32_t mask = 0;

    if (!node)
        return UINT32_MAX;
    if (cpuset_parse(reader_text(r, node), &set) >= 0)
        for (unsigned i = 0; i < CATALOG_MAX_COUNTERS; i++)
            mask |= (uint32_t)cpuset_has(&set, i) << i;
    if (!mask)
        reader_fail(r, node, "'%s' is not a list of counters such as 0-3", reader_text(r, node));
    return mask;
}

static struct catalog_event read_event(struct reader *r, const yaml_node_t *node, bool on_core) {
    static const char *const core_keys[] = {"name",     "factor",        "config", "config1",
                                            "counters", "fixed_counter", NULL};
    static const char *const uncore_keys[] = {"name", "factor", "config", "terms", "scale", NULL};
    struct catalog_event event = {.fixed_counter = -1};

    reader_allow(r, node, on_core ? core_keys : uncore_keys);
    event.name = reader_string(r, reader_required(r, node, "name"), "");
    event.factor = read_factor(r, reader_optional(r, node, "factor"));
    event.config = reader_number(r, reader_required(r, node, "config"), UINT64_MAX, 0);
    if (!on_core) {
        event.scale = read_factor(r, reader_optional(r, node, "scale"));
        event.terms = reader_string(r, reader_required(r, node, "terms"), "");
        return event;
    }

    const yaml_node_t *fixed = reader_optional(r, node, "fixed_counter");
    if (fixed)
        event.fixed_counter = (int)reader_number(r, fixed, CATALOG_MAX_COUNTERS - 1, 0);
    event.config1 = reader_number(r, reader_optional(r, node, "config1"), UINT64_MAX, 0);
    event.counters_smt = entry_read_counters(r, reader_optional(r, node, "counters"));
    event.counters_no_smt = event.counters_smt;
    return event;
}

static void read_events(struct reader *r, const yaml_node_t *list, struct catalog_entry *entry) {
    size_t n = reader_count(r, list, YAML_SEQUENCE_NODE);

    if (n > CATALOG_MAX_TERMS) {
        reader_fail(r, list, "an entry has at most %d events", CATALOG_MAX_TERMS);
        return;
    }
    entry->n_events = n;
    for (size_t i = 0; i < n; i++)
        entry->events[i] = read_event(r, reader_item(r, list, i), !entry->pmu);
}

static enum fidelity read_fidelity(struct reader *r, const yaml_node_t *node) {
    for (enum fidelity fidelity = 0; fidelity < FIDELITY_COUNT; fidelity++)
        if (strcmp(reader_text(r, node), fidelity_name(fidelity)) == 0)
            return fidelity;
    reader_fail(r, node, "fidelity is direct, approximate or unsupported");
    return FIDELITY_UNSUPPORTED;
}

static void check(struct reader *r, const yaml_node_t *node, enum signal_scope scope,
                  const struct catalog_entry *entry) {
    if (!entry->note || !*entry->note)
        reader_fail(r, node, "'note' is missing");
    if ((entry->fidelity == FIDELITY_UNSUPPORTED) != (entry->n_events == 0))
        reader_fail(r, node, "an entry has events unless its fidelity is unsupported");
    if (entry->n_events == 0)
        return;
    if (scope != SCOPE_CPU && entry->pmu_counters < entry->n_events)
        reader_fail(r, node, "'pmu_counters' must be at least the number of events");
    if (entry->pmu && (!entry->module || !entry->events[0].terms))
        reader_fail(r, node, "an entry with a 'pmu' needs a 'module' and events with 'terms'");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the file nests `otherwise` */
void entry_read(struct reader *r, const yaml_node_t *node, enum signal_scope scope,
                struct catalog_entry *entry) {
    static const char *const cpu_keys[] = {"fidelity", "events", "note", NULL};
    static const char *const shared_keys[] = {"fidelity", "events",       "note",      "pmu",
                                              "module",   "pmu_counters", "otherwise", NULL};

    reader_allow(r, node, scope == SCOPE_CPU ? cpu_keys : shared_keys);
    if (!entry->note || reader_optional(r, node, "fidelity"))
        *entry = (struct catalog_entry){.fidelity =
                                            read_fidelity(r, reader_required(r, node, "fidelity"))};

    entry->note = reader_string(r, reader_optional(r, node, "note"), entry->note);
    entry->pmu = reader_string(r, reader_optional(r, node, "pmu"), entry->pmu);
    entry->module = reader_string(r, reader_optional(r, node, "module"), entry->module);
    entry->pmu_counters = reader_number(r, reader_optional(r, node, "pmu_counters"),
                                        CATALOG_MAX_COUNTERS, entry->pmu_counters);

    const yaml_node_t *events = reader_optional(r, node, "events");
    if (events)
        read_events(r, events, entry);

    const yaml_node_t *otherwise = reader_optional(r, node, "otherwise");
    struct catalog_entry *next = otherwise ? reader_allocate(r, sizeof(*next)) : NULL;
    if (next) {
        entry_read(r, otherwise, scope, next);
        entry->otherwise = next;
    }
    check(r, node, scope, entry);
}

static uint32_t first_bits(unsigned n) {
    return (uint32_t)((1ULL << n) - 1);
}

bool entry_fit(struct catalog_entry *entry, const struct catalog_core *core) {
    for (size_t i = 0; i < entry->n_events && !entry->pmu; i++) {
        struct catalog_event *event = &entry->events[i];

        event->counters_smt &= first_bits(core->general_counters_smt);
        event->counters_no_smt &= first_bits(core->general_counters_no_smt);
        if (!event->counters_smt || !event->counters_no_smt)
            return false;
    }
    return true;
}

int entry_read_signal(struct reader *r, const yaml_node_t *node, const char *name) {
    int id = signal_find(name);

    if (id >= 0 && catalog_covers(id))
        return id;
    reader_fail(r, node, "'%s' is not a hardware signal", name);
    return -1;
}
