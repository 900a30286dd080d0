/* The counters to which Linux confines each event of a core. */
#include "collector/perf/catalog/entry.h"

/* "0xcd" or "0xd0-0xd2". */
static void read_codes(struct reader *r, const yaml_node_t *node, struct catalog_constraint *c) {
    const char *text = reader_text(r, node);
    char *end;
    unsigned long first = strtoul(text, &end, 16);
    unsigned long last = *end == '-' ? strtoul(end + 1, &end, 16) : first;

    if (*end || end == text || first > last || last > UINT8_MAX)
        reader_fail(r, node, "'%s' is not an event code or a range such as 0xd0-0xd2", text);
    c->first_code = (uint8_t)first;
    c->last_code = (uint8_t)last;
}

static struct catalog_constraint read_constraint(struct reader *r, const yaml_node_t *node) {
    struct catalog_constraint c = {0};

    reader_allow(r, node, (const char *const[]){"codes", "umask", "umask_bits", "counters", NULL});
    const yaml_node_t *umask = reader_optional(r, node, "umask");
    read_codes(r, reader_required(r, node, "codes"), &c);
    c.umask = (uint8_t)reader_number(r, umask, UINT8_MAX, 0);
    c.umask_bits = (uint8_t)reader_number(r, reader_optional(r, node, "umask_bits"), UINT8_MAX,
                                          umask ? UINT8_MAX : 0);
    c.counters = entry_read_counters(r, reader_required(r, node, "counters"));
    return c;
}

void constraints_read(struct reader *r, const yaml_node_t *list, const struct catalog_core *base,
                      struct catalog_core *core) {
    if (!list) {
        core->constraints = base ? base->constraints : NULL;
        core->n_constraints = base ? base->n_constraints : 0;
        return;
    }
    size_t n = reader_count(r, list, YAML_SEQUENCE_NODE);
    struct catalog_constraint *constraints = reader_allocate(r, n * sizeof(*constraints));

    for (size_t i = 0; constraints && i < n; i++)
        constraints[core->n_constraints++] = read_constraint(r, reader_item(r, list, i));
    core->constraints = constraints;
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
