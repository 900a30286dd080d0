#include "collector/perf/catalog/sum.h"

static const char *note_of_sum(struct arena *arena, const struct catalog_entry *first) {
    char note[512];
    snprintf(note, sizeof(note), "Reads plus writes, from the same counters as each alone.%s%s",
             first->fidelity == FIDELITY_DIRECT ? "" : " For reads: ",
             first->fidelity == FIDELITY_DIRECT ? "" : first->note);
    return arena_strdup(arena, note);
}

/* Adds the events of `b` to those of `sum`, and likewise for each of their alternatives. */
static int add_entry(struct arena *arena, struct catalog_entry *sum,
                     const struct catalog_entry *b) {
    for (; b; b = b->otherwise) {
        if (!b->note || sum->fidelity != b->fidelity || !sum->otherwise != !b->otherwise ||
            strcmp(sum->pmu ?: "", b->pmu ?: "") != 0 || sum->n_channels != b->n_channels ||
            sum->n_events + b->n_events > CATALOG_MAX_TERMS)
            return -EINVAL;
        for (size_t i = 0; i < b->n_events; i++)
            sum->events[sum->n_events++] = b->events[i];
        if (sum->n_events > 0)
            sum->note = note_of_sum(arena, sum);
        if (!sum->otherwise)
            break;
        struct catalog_entry *next = arena_calloc(arena, 1, sizeof(*next));
        if (!next)
            return -ENOMEM;
        *next = *sum->otherwise;
        sum->otherwise = next;
        sum = next;
    }
    return 0;
}

int catalog_sum_make(struct arena *arena, const struct yml_node *node,
                     struct catalog_entry entries[SIGNAL_COUNT], int id, struct problem *problem) {
    struct catalog_entry *sum = &entries[id];
    int a = sum->addends[0], b = sum->addends[1];
    *sum = entries[a];
    sum->is_sum = true;
    sum->addends[0] = a;
    sum->addends[1] = b;
    int r = sum->note ? add_entry(arena, sum, &entries[b]) : -EINVAL;
    if (r == -EINVAL)
        return yml_fail(node, problem,
                        "the parts of '%s' need one fidelity, one PMU and at most %d events",
                        signal_definitions[id].name, CATALOG_MAX_TERMS);
    return r;
}
