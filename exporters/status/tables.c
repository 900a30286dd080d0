#include "exporters/status/tables.h"

#include "exporters/status/html.h"

#define SHOWN_WORKLOADS 12 /* unless more are in trouble */
#define MAX_ROOMY_COLUMNS 7
#define DENSE_TABLE_START "<div class=scroll><table class=dense><thead><tr>"

/* Which of a history's measures a table has. */
enum measure_set {
    SET_ALL,
    SET_HARDWARE,       /* with the CPU time and the coverage */
    SET_NEIGHBOURS,     /* the traffic in the shared cache */
    SET_KERNEL,         /* all that needs no PMU, but for those two */
    SET_KERNEL_AND_CPU, /* where there is no table of the hardware's */
};

struct trend_table {
    const struct history *history;
    size_t n_rows; /* of the history's first trends */
    enum measure_set set;
    const struct details *details; /* for a table of workloads, with the neighbours */
    bool is_hybrid;
};

static bool has_data(const struct trend_table *t, size_t measure) {
    for (size_t i = 0; i < t->n_rows; i++)
        if (trend_has_data(&t->history->trends[i], measure))
            return true;
    return false;
}

static bool needs_pmu(const char *signal) {
    return signal && !signal_is_software(signal_find(signal));
}

static enum measure_set set_of(const struct measure *measure) {
    if (measure->kind == MEASURE_NEIGHBOUR_FILLS ||
        (measure->kind == MEASURE_RATE && signal_find(measure->signal) == SIGNAL_L2_FILLS))
        return SET_NEIGHBOURS;
    bool is_basic = measure->kind == MEASURE_CPU_TIME || measure->kind == MEASURE_COVERAGE;
    return is_basic || needs_pmu(measure->signal) || needs_pmu(measure->other) ? SET_HARDWARE
                                                                               : SET_KERNEL;
}

static bool is_in_set(const struct measure *measure, enum measure_set set) {
    if (set == SET_KERNEL_AND_CPU)
        return measure->kind == MEASURE_CPU_TIME || set_of(measure) == SET_KERNEL;
    return set == SET_ALL || set_of(measure) == set;
}

static bool has_column(const struct trend_table *t, size_t index) {
    const struct measure *measures = t->history->measures;
    for (size_t i = 0; i < t->history->n_measures; i++)
        if (measure_stands_in_for(&measures[index], &measures[i]) && has_data(t, i))
            return false;
    return measures[index].title && is_in_set(&measures[index], t->set) && has_data(t, index);
}

/* Whether it has more than the CPU time and the coverage. */
static bool is_worth_showing(const struct trend_table *t) {
    for (size_t i = 0; i < t->history->n_measures; i++) {
        enum measure_kind kind = t->history->measures[i].kind;
        if (kind != MEASURE_CPU_TIME && kind != MEASURE_COVERAGE && has_column(t, i))
            return true;
    }
    return false;
}

static bool has_neighbours_column(const struct trend_table *t) {
    for (size_t i = 0; t->set == SET_NEIGHBOURS && i < t->n_rows; i++)
        if (details_neighbourhood(t->details, t->history->trends[i].focus)->neighbours[0].name)
            return true;
    return false;
}

static void write_titles(struct buffer *b, const struct trend_table *t, const char *title) {
    size_t n_columns = 0;
    for (size_t i = 0; i < t->history->n_measures; i++)
        n_columns += has_column(t, i);
    buffer_puts(b, n_columns > MAX_ROOMY_COLUMNS ? DENSE_TABLE_START : TABLE_START);
    html_element(b, "th", "", title);
    for (size_t i = 0; i < t->history->n_measures; i++)
        if (has_column(t, i))
            html_element(b, "th", "class=n", t->history->measures[i].title);
    if (has_neighbours_column(t))
        html_element(b, "th", "class=names", "Whose they are");
    buffer_puts(b, TABLE_BODY);
}

static void write_neighbour_names(struct buffer *b, const struct trend_table *t,
                                  const struct trend *trend, const char *start, const char *end) {
    _cleanup_(buffer_done) struct buffer names = {0};
    neighbourhood_put(&names, details_neighbourhood(t->details, trend->focus), false);
    b->failed |= names.failed;
    if (!names.size)
        return;
    buffer_puts(b, start);
    html_text(b, names.data);
    buffer_puts(b, end);
}

static void finish_row(struct buffer *b, const struct trend_table *t, const struct trend *trend) {
    buffer_puts(b, "</th>");
    for (size_t i = 0; i < t->history->n_measures; i++)
        if (has_column(t, i))
            html_measure_cell(b, t->history, trend, i);
    if (has_neighbours_column(t)) {
        buffer_puts(b, "<td class=names>");
        write_neighbour_names(b, t, trend, "", "");
        buffer_puts(b, "</td>");
    }
    buffer_puts(b, "</tr>\n");
}

static const char *const trouble_classes[TROUBLE_COUNT] = {"calm", "risen", "thrashing"};

static void write_name(struct buffer *b, const struct trend *trend) {
    if (trend->trouble)
        buffer_printf(b, "%s ", trouble_symbols[trend->trouble]);
    html_text(b, trend->name);
}

static void write_labelled(struct buffer *b, const char *label, const struct buffer *text) {
    if (!text->size)
        return;
    buffer_printf(b, "<small>%s ", label);
    html_text(b, text->data);
    buffer_puts(b, "</small>");
}

static void write_remark(struct buffer *b, const struct trend_table *t, const struct trend *trend) {
    buffer_printf(b, "<p class=\"alert %s\"><b>", trouble_classes[trend->trouble]);
    write_name(b, trend);
    buffer_puts(b, "</b> ");
    html_text(b, trend->remark.size ? trend->remark.data : "");
    write_labelled(b, "Pod", &trend->pods);
    if (trend->trouble == TROUBLE_RISEN)
        write_neighbour_names(b, t, trend, "<small>Neighbours ", "</small>");
    buffer_puts(b, "</p>\n");
}

static void write_workload_table(struct buffer *b, const struct trend_table *t) {
    write_titles(b, t, "Workload");
    for (const struct trend *trend = t->history->trends; trend < t->history->trends + t->n_rows;
         trend++) {
        buffer_printf(b, "<tr class=%s><th>", trouble_classes[trend->trouble]);
        write_name(b, trend);
        if (t->is_hybrid)
            html_element(b, "small", "", trend->detail);
        if (t->set == SET_HARDWARE || t->set == SET_KERNEL_AND_CPU)
            write_labelled(b, "pod", &trend->pods);
        finish_row(b, t, trend);
    }
    buffer_puts(b, TABLE_END);
}

static void write_legend(struct buffer *b, const struct trend_table *t) {
    const struct history *h = t->history;
    size_t oldest = 0;
    while (h->times[oldest] == 0 && oldest < HISTORY_NEWEST)
        oldest++;
    double newest = h->times[HISTORY_NEWEST], span = newest - h->times[oldest];
    buffer_printf(b,
                  "<p class=dim>%zu of %zu: %sby CPU time. Figures are for the last %.0f s; plots "
                  "start at zero and span %.0f %s.</p>\n",
                  t->n_rows, h->n_subjects, h->trends->trouble ? "those marked, then " : "",
                  newest - h->times[HISTORY_NEWEST - 1], span < 120 ? span : span / 60,
                  span < 120 ? "s" : "min");
}

static void write_kernel_legend(struct buffer *b, const struct trend_table *t) {
    for (size_t i = 0; i < t->history->n_measures; i++)
        if (t->history->measures[i].kind == MEASURE_PRESSURE && has_column(t, i)) {
            buffer_puts(b, "<p class=dim>Pressure is time spent waiting for a CPU, for paging or "
                           "for I/O. It is "
                           "not cache stall. Pressure and refaults lag by one reading of the "
                           "cgroup's files.</p>\n");
            return;
        }
}

static void write_neighbours(struct buffer *b, struct trend_table t) {
    t.set = SET_NEIGHBOURS;
    if (!is_worth_showing(&t) && !has_neighbours_column(&t))
        return;
    buffer_puts(b, "<h2>Their neighbours</h2>\n<p class=dim>A fill is a line brought into L2. "
                   "Neighbours are the other workloads that ran under the same L3 cache.</p>\n");
    write_workload_table(b, &t);
}

static void write_kernel_figures(struct buffer *b, struct trend_table t, bool is_first) {
    t.set = is_first ? SET_KERNEL_AND_CPU : SET_KERNEL;
    if (!is_first && !is_worth_showing(&t))
        return;
    buffer_puts(b, is_first ? "" : "<h2>Their pressure and memory</h2>\n");
    write_kernel_legend(b, &t);
    write_workload_table(b, &t);
}

void tables_write_workloads(struct buffer *b, const struct metrics *m, const struct trends *trends,
                            bool is_hybrid) {
    const struct history *h = trends_history(trends, TRENDS_WORKLOADS);
    _cleanup_(details_freep) struct details *details = details_new(m, NULL, 0);
    if (!details || !details_add_neighbours(details, m)) {
        b->failed = true;
        return;
    }
    struct trend_table t = {h, 0, SET_HARDWARE, details, is_hybrid};
    for (; t.n_rows < h->n_trends && h->trends[t.n_rows].trouble; t.n_rows++)
        write_remark(b, &t, &h->trends[t.n_rows]);
    t.n_rows = MIN(h->n_trends, MAX(SHOWN_WORKLOADS, t.n_rows));
    buffer_puts(b, "<h2>Busiest workloads</h2>\n");
    if (!has_data(&t, 0)) {
        html_element(b, "p", "class=dim",
                     strcmp(metrics_label(m, "memstall_cgroup_mode", "mode"), "off") == 0
                         ? "Counting per cgroup is off. memstall doctor says why."
                         : "Rates need two samples; they will appear shortly.");
        return;
    }
    write_legend(b, &t);
    bool has_hardware = is_worth_showing(&t);
    if (has_hardware)
        write_workload_table(b, &t);
    write_kernel_figures(b, t, !has_hardware);
    write_neighbours(b, t);
}

static void write_uncore(struct buffer *b, const struct metrics *m, enum level level,
                         const struct history *h) {
    const struct trend_table t = {h, h->n_trends, SET_ALL};
    if (!is_worth_showing(&t))
        return;
    html_element(b, "h2", "", level == LEVEL_SOCKET ? "Sockets" : "Shared caches");
    write_titles(b, &t, level == LEVEL_SOCKET ? "Socket" : "Cache");
    struct metric_block block = level_block(m, level);
    for (size_t row = 0; row < block.n_rows; row++) {
        const char *socket = block_label(&block, row, "socket");
        const char *cache = block_label(&block, row, "cache");
        buffer_puts(b, "<tr><th>Socket ");
        html_text(b, *socket ? socket : "?");
        buffer_puts(b, *cache ? ", cache " : "");
        html_text(b, cache);
        finish_row(b, &t, history_find(h, socket, cache));
    }
    buffer_puts(b, TABLE_END);
}

void tables_write_uncore(struct buffer *b, const struct metrics *m, const struct trends *trends) {
    write_uncore(b, m, LEVEL_SOCKET, trends_history(trends, TRENDS_SOCKETS));
    write_uncore(b, m, LEVEL_CACHE, trends_history(trends, TRENDS_CACHES));
}
