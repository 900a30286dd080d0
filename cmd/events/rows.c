#include "cmd/events/rows.h"

static const char *group_name(const struct plan *plan, const struct group_set *set, size_t signal) {
    int group = set->formulas[signal].group;
    return group < 0 ? NULL : plan->signals[set->groups[group].lead].name;
}

static void find_in_plan(const struct plan *plan, const struct group_set *set,
                         struct signal_row *row) {
    row->formula = &row->resolution.formula;
    for (size_t i = 0; i < plan->n_signals; i++) {
        if (strcmp(plan->signals[i].name, row->name) != 0)
            continue;
        row->configured = true;
        row->formula = &set->formulas[i];
        row->group = group_name(plan, set, i);
        for (size_t u = 0; !row->group && u < plan->n_uncore; u++)
            row->group = group_name(plan, &plan->uncore[u], i);
    }
}

int rows_new(const struct survey *survey, size_t core_type, struct signal_rows **ret) {
    _cleanup_(rows_freep) struct signal_rows *rows = calloc(1, sizeof(*rows));
    if (!rows)
        return -ENOMEM;
    const struct plan *plan = survey->plan;
    rows->set = &plan->core_types[core_type];
    rows->n = SIGNAL_COUNT + survey->config->n_custom;
    int r =
        resolver_init(&rows->resolver, survey->kernel, survey->host, survey->catalog, core_type);
    rows->resolver.tables = survey->config->event_tables;
    for (size_t i = 0; r >= 0 && i < rows->n; i++) {
        struct signal_row *row = &rows->at[i];
        bool is_custom = i >= SIGNAL_COUNT;
        row->id = is_custom ? -1 : (int)i;
        /* Custom signals come last, in the plan as in the rows. */
        row->name = is_custom ? plan->signals[plan->n_signals - (rows->n - i)].name
                              : signal_definitions[i].name;
        const char *event = is_custom ? survey->config->custom[i - SIGNAL_COUNT].event : NULL;
        r = resolve_signal(&rows->resolver, row->id, event, &row->resolution);
        find_in_plan(plan, rows->set, row);
    }
    if (r < 0)
        return r;
    *ret = TAKE_PTR(rows);
    return 0;
}

void rows_free(struct signal_rows *rows) {
    for (size_t i = 0; rows && i < rows->n; i++)
        resolution_done(&rows->at[i].resolution);
    free(rows);
}
