/* `memstall events`, for people. */
#include "cmd/events/events.h"
#include "cmd/events/rows.h"
#include "cmd/survey/prose.h"

#define ROW "%c %-29s %-12s"
#define NAME_COLUMNS 29
#define EVENTS_COLUMN 44

static void put_heading(const struct resolver *resolver, struct buffer *b) {
    const struct host *host = resolver->host;
    const struct host_core_type *type = resolver->type;
    char text[512];
    snprintf(text, sizeof(text), "%s: %s, %s, %s%s", resolver->microarch,
             resolver->known ? resolver->known->title : "not in the catalog",
             type->id[0] ? type->id : "unidentified", type->pmu ? "PMU " : "no PMU",
             type->pmu ? type->pmu->name : "");
    prose_wrap(b, 0, text);
    if (host->imagined)
        buffer_puts(b, "Planned with the NMI watchdog on, and SMT on if the CPU has it.\n");
    else if (type->pmu)
        buffer_printf(b, "Planned with the NMI watchdog %s and SMT %s.\n",
                      host->nmi_watchdog ? "on" : "off", host->smt ? "on" : "off");
    buffer_printf(b, "\n" ROW "EVENTS\n", ' ', "SIGNAL (* configured)", "FIDELITY");
}

static void put_row(const struct signal_row *row, struct buffer *b) {
    const struct resolution *res = &row->resolution;
    bool names_pmu = res->counted_on == ON_UNCORE && row->id >= 0 && res->n_terms > 0;
    char text[sizeof(res->formula.event) + sizeof(res->pmu) + 8];
    snprintf(text, sizeof(text), "%s%s%s", row->formula->event[0] ? row->formula->event : "-",
             names_pmu ? " on " : "", names_pmu ? res->pmu : "");
    bool is_long = strlen(row->name) > NAME_COLUMNS; /* only a custom name, and so configured */
    if (is_long)
        buffer_printf(b, "* %s\n", row->name);
    buffer_printf(b, ROW, row->configured && !is_long ? '*' : ' ', is_long ? "" : row->name,
                  fidelity_name(row->formula->fidelity));
    prose_wrap(b, EVENTS_COLUMN, text);
}

static void put_rows(const struct signal_rows *rows, struct buffer *b) {
    for (size_t i = 0; i < rows->n; i++) {
        if (i > 0 && i < SIGNAL_COUNT && signal_definitions[i].scope != SCOPE_CPU &&
            signal_definitions[i - 1].scope == SCOPE_CPU)
            buffer_puts(b, "\n  For each socket or shared cache:\n");
        if (i == SIGNAL_COUNT)
            buffer_puts(b, "\n  Custom:\n");
        put_row(&rows->at[i], b);
    }
}

static void put_remarks(const struct signal_rows *rows, struct buffer *b) {
    struct remark notes[PLAN_MAX_SIGNALS], reasons[PLAN_MAX_SIGNALS], caveats[PLAN_MAX_SIGNALS];
    for (size_t i = 0; i < rows->n; i++) {
        const char *name = rows->at[i].name;
        const struct formula *formula = rows->at[i].formula;
        notes[i] =
            (struct remark){name, formula->fidelity == FIDELITY_APPROXIMATE ? formula->note : ""};
        reasons[i] = (struct remark){name, formula->reason};
        caveats[i] = (struct remark){name, formula->caveat};
    }
    prose_list(b, "\nWhat the approximate ones count:\n", notes, rows->n);
    prose_list(b, "\nWhat cannot be counted:\n", reasons, rows->n);
    prose_list(b, "\nWhere the plan falls short:\n", caveats, rows->n);
}

static void put_group_signals(const struct plan *plan, const struct group_set *set, int group,
                              struct buffer *line) {
    for (size_t i = 0; i < plan->n_signals; i++)
        if (set->formulas[i].group == group)
            buffer_printf(line, "%s%s", line->size ? ", " : "", plan->signals[i].name);
}

static void put_groups(const struct plan *plan, const struct group_set *set, struct buffer *b) {
    size_t n_rotating = rotating_group_count(set), slice = 0;
    for (size_t g = 0; g < set->n_groups; g++) {
        _cleanup_(buffer_done) struct buffer names = {0};
        char when[32] = "always";
        if (set->groups[g].rotates)
            snprintf(when, sizeof(when), "slice %zu of %zu", ++slice, n_rotating);
        put_group_signals(plan, set, (int)g, &names);
        b->failed |= names.failed;
        buffer_printf(b, "  %-16s", when);
        prose_wrap(b, 18, names.data ?: "");
    }
}

/* One line for all the uncore's group sets that have the group of the signal `lead`. */
static void put_uncore_group(const struct plan *plan, size_t lead, struct buffer *b) {
    _cleanup_(buffer_done) struct buffer line = {0};
    struct cpuset readers = {0};
    char family[sizeof(plan->uncore->pmu)];
    size_t n = 0;
    for (const struct group_set *u = plan->uncore; u < plan->uncore + plan->n_uncore; u++) {
        int group = u->formulas[lead].group;
        if (group < 0 || u->groups[group].lead != lead)
            continue;
        cpuset_add(&readers, cpuset_next(&u->cpus, 0));
        if (n++ > 0)
            continue;
        host_pmu_family(u->pmu, family);
        put_group_signals(plan, u, group, &line);
    }
    if (n == 0)
        return;
    buffer_printf(&line, " (%zu unit%s, read on CPU%s ", n, n > 1 ? "s" : "",
                  cpuset_count(&readers) > 1 ? "s" : "");
    cpuset_format(&readers, &line);
    buffer_puts(&line, ")");
    b->failed |= line.failed;
    buffer_printf(b, "  %-15s ", strcmp(family, "cpu") == 0 ? "northbridge" : family);
    prose_wrap(b, 18, line.data ?: "");
}

static void put_aliases(const struct config *config, struct buffer *b) {
    char text[CONFIG_MAX_TEXT];
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (config_describe_alias(config, id, text))
            prose_wrap(b, 0, text);
    buffer_puts(b, b->size ? "\n" : "");
}

int events_format_table(const struct survey *survey, struct buffer *b) {
    const struct plan *plan = survey->plan;
    put_aliases(survey->config, b);
    for (size_t i = 0; i < plan->n_core_types; i++) {
        _cleanup_(rows_freep) struct signal_rows *rows = NULL;
        int r = rows_new(survey, i, &rows);
        if (r < 0)
            return r;
        buffer_puts(b, i ? "\n" : "");
        put_heading(&rows->resolver, b);
        put_rows(rows, b);
        put_remarks(rows, b);
        buffer_puts(b, rows->set->n_groups ? "\nGroups on each CPU:\n" : "");
        put_groups(plan, rows->set, b);
    }
    buffer_puts(b, plan->n_uncore ? "\nGroups on shared PMUs:\n" : "");
    for (size_t lead = 0; lead < plan->n_signals; lead++)
        put_uncore_group(plan, lead, b);
    return 0;
}
