#include "exporters/status/page.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "exporters/status/html.h"

enum {
    SHOWN_WORKLOADS = 12,
    REFRESH_S = 10,
};

#define TABLE_START "<div class=scroll><table><thead><tr>"
#define TABLE_BODY "</tr></thead><tbody>\n"
#define TABLE_END "</tbody></table></div>\n"

static void write_head(struct buffer *b) {
    buffer_printf(b,
                  "<!doctype html><html lang=en><head><meta charset=utf-8>"
                  "<meta name=viewport content=\"width=device-width,initial-scale=1\">"
                  "<meta http-equiv=refresh content=%d><title>memstall</title><style>%s</style>"
                  "</head><body>\n<header><h1>memstall</h1><span class=dim>" MEMSTALL_VERSION
                  "</span><nav><a href=metrics>Metrics</a><a href=-/healthy>Health</a>"
                  "<a href=-/ready>Readiness</a></nav></header>\n",
                  REFRESH_S, html_style);
}

static void write_summary(struct buffer *b, const struct snapshot *s) {
    const struct snapshot_health *h = &s->health;
    char stamp[64] = "";
    struct tm parts;
    if (fabs(h->timestamp_seconds) < 1e12 && gmtime_r(&(time_t){h->timestamp_seconds}, &parts))
        strftime(stamp, sizeof(stamp), "%F %T UTC", &parts);

    buffer_printf(b, "<dl><div><dt>CPUs<dd>%zu", s->n_cpus);
    for (size_t i = 0; i < s->n_core_types; i++) {
        buffer_puts(b, i ? " and " : ", ");
        html_text(b, s->core_types[i].microarch);
    }
    buffer_puts(b, "</div><div><dt>Cgroup mode<dd>");
    html_text(b, s->cgroup_mode);
    buffer_printf(b,
                  "</div><div><dt>Cgroups folded<dd>%" PRIu64 "</div>"
                  "<div><dt>Interval<dd>%g s</div>"
                  "<div><dt>Samples<dd>%" PRIu64 " taken, %" PRIu64 " missed</div>"
                  "<div><dt>Last sample<dd>%s</div></dl>\n",
                  h->cgroups_folded, h->interval_seconds, h->samples, h->samples_missed, stamp);
    if (!s->process.last_reload_successful)
        buffer_puts(b, "<p class=alert>The last reload failed, so the earlier configuration is "
                       "still in use. The log says why.</p>\n");
    if (h->cgroup_view_is_partial)
        buffer_puts(b, "<p class=alert>Only a part of the host's cgroup tree is visible.</p>\n");
    if (h->cgroups_hidden > 0)
        buffer_printf(b,
                      "<p class=alert>Cgroups hidden for want of room: %" PRIu64 ". Ancestors have "
                      "taken %.1f s of such cgroups' CPU time so far. The log says which limit to "
                      "raise.</p>\n",
                      h->cgroups_hidden, h->hidden_seconds);
}

static bool has_data(const struct history *history, size_t measure) {
    for (size_t t = 0; t < history->n_trends; t++)
        for (size_t i = 0; i < HISTORY_POINTS; i++)
            if (isfinite(history->trends[t].points[i][measure]))
                return true;
    return false;
}

/* Starts a table with a column for each measure that has data, and returns those as bits. */
static unsigned start_trend_table(struct buffer *b, const struct history *history,
                                  const char *subject) {
    unsigned columns = 0;
    buffer_printf(b, TABLE_START "<th>%s</th>", subject);
    for (size_t m = 0; history->measures[m].title; m++)
        if (has_data(history, m)) {
            html_element(b, "th", "class=n", history->measures[m].title);
            columns |= 1U << m;
        }
    buffer_puts(b, TABLE_BODY);
    return columns;
}

static void write_row_title(struct buffer *b, const char *name, const char *detail) {
    buffer_puts(b, "<tr><th>");
    html_text(b, name);
    if (*detail)
        html_element(b, "small", "", detail);
    buffer_puts(b, "</th>");
}

static void write_cells(struct buffer *b, const struct history *history, const struct trend *trend,
                        unsigned columns) {
    for (size_t m = 0; history->measures[m].title; m++)
        if (columns >> m & 1)
            html_measure_cell(b, history, trend, m);
    buffer_puts(b, "</tr>\n");
}

static void write_workloads(struct buffer *b, const struct snapshot *s, const struct history *h) {
    buffer_puts(b, "<h2>Busiest workloads</h2>\n");
    if (!has_data(h, 0)) {
        html_element(b, "p", "class=dim",
                     strcmp(s->cgroup_mode, "off") == 0
                         ? "Counting per cgroup is off. memstall doctor says why."
                         : "Rates need two samples; they will appear shortly.");
        return;
    }
    size_t shown = MIN(h->n_trends, SHOWN_WORKLOADS), oldest = 0;
    while (h->times[oldest] == 0 && oldest < HISTORY_POINTS - 1)
        oldest++;
    double newest = h->times[HISTORY_POINTS - 1], span = newest - h->times[oldest];
    buffer_printf(b,
                  "<p class=dim>%zu of %zu, by CPU time. Figures are for the last %.0f s; plots "
                  "start at zero and span %.0f %s.</p>\n",
                  shown, h->n_subjects, newest - h->times[HISTORY_POINTS - 2],
                  span < 120 ? span : span / 60, span < 120 ? "s" : "min");
    unsigned columns = start_trend_table(b, h, "Workload");
    for (const struct trend *trend = h->trends; trend < h->trends + shown; trend++) {
        write_row_title(b, trend->name, s->n_core_types > 1 ? trend->microarch : "");
        write_cells(b, h, trend, columns);
    }
    buffer_puts(b, TABLE_END);
}

static void write_units(struct buffer *b, const struct snapshot *s, enum signal_scope scope,
                        const struct history *h) {
    if (!has_data(h, 0) && !has_data(h, 1) && !has_data(h, 2))
        return;
    html_element(b, "h2", "", scope == SCOPE_SOCKET ? "Sockets" : "Shared caches");
    unsigned columns = start_trend_table(b, h, scope == SCOPE_SOCKET ? "Socket" : "Cache");
    for (size_t i = 0; i < s->n_uncore; i++) {
        char name[UNIT_NAME_SIZE];
        if (s->uncore[i].scope != scope)
            continue;
        write_row_title(b, unit_name(&s->uncore[i], name), "");
        write_cells(b, h, history_find(h, name, ""), columns);
    }
    buffer_puts(b, TABLE_END);
}

/* Signals of a socket or cache are the same for every core type, so they are listed once. */
static bool is_listed(const struct snapshot *s, size_t type, size_t k, bool counting) {
    return (type == 0 || s->signals[k].scope == SCOPE_CPU) &&
           (s->core_types[type].formulas[k].status == STATUS_COUNTING) == counting;
}

static bool lists_any(const struct snapshot *s, size_t type, bool counting) {
    for (size_t k = 0; k < s->n_signals; k++)
        if (is_listed(s, type, k, counting))
            return true;
    return false;
}

static void write_heading(struct buffer *b, const char *title, const char *microarch) {
    buffer_printf(b, "<h2>%s on ", title);
    html_text(b, microarch);
    buffer_puts(b, "</h2>\n");
}

static void write_counted(struct buffer *b, const struct snapshot *s, size_t type,
                          const struct history *h) {
    const char *microarch = s->core_types[type].microarch;
    write_heading(b, "Counted", microarch);
    buffer_puts(b, "<p class=dim>Groups take turns on the counters. Coverage is the share of time "
                   "for which one really counted; the rest is estimated.</p>" TABLE_START
                   "<th>Signal</th><th>Event</th><th>Fidelity</th><th>Group</th>"
                   "<th class=n>Whole host</th><th class=n>Coverage</th>" TABLE_BODY);
    for (size_t k = 0; k < s->n_signals; k++) {
        const struct snapshot_source *source = &s->core_types[type].formulas[k];
        if (!is_listed(s, type, k, true))
            continue;
        write_row_title(b, s->signals[k].name, "");
        buffer_puts(b, "<td>");
        html_element(b, "code", "", source->event);
        html_element(b, "small", "", *source->note ? source->note : s->signals[k].help);
        buffer_puts(b, "</td>");
        html_element(b, "td", source->fidelity == FIDELITY_DIRECT ? "class=good" : "",
                     fidelity_name(source->fidelity));
        html_element(b, "td", "", source->group);
        write_cells(b, h, history_find(h, s->signals[k].name, microarch), ~0U);
    }
    buffer_puts(b, TABLE_END);
}

static bool fails_alike(const struct snapshot *s, size_t type, size_t j, size_t k) {
    const struct snapshot_source *formulas = s->core_types[type].formulas;
    return is_listed(s, type, j, false) && formulas[j].status == formulas[k].status &&
           strcmp(formulas[j].reason, formulas[k].reason) == 0;
}

/* One row for each cause: a host without a PMU has the same one for most signals. */
static void write_not_counted(struct buffer *b, const struct snapshot *s, size_t type) {
    write_heading(b, "Not counted", s->core_types[type].microarch);
    buffer_puts(b, TABLE_START "<th>Signals</th><th>Status</th><th>Why</th>" TABLE_BODY);
    for (size_t k = 0; k < s->n_signals; k++) {
        const struct snapshot_source *source = &s->core_types[type].formulas[k];
        size_t first = 0;
        while (first < k && !fails_alike(s, type, first, k))
            first++;
        if (first < k || !is_listed(s, type, k, false))
            continue;
        buffer_puts(b, "<tr><th>");
        for (size_t j = k; j < s->n_signals; j++)
            if (fails_alike(s, type, j, k))
                buffer_printf(b, "%s%s", j > k ? ", " : "", s->signals[j].name);
        buffer_puts(b, "</th>");
        bool is_fault = source->status != STATUS_UNSUPPORTED && source->status != STATUS_NO_PMU;
        html_element(b, "td", is_fault ? "class=bad" : "", signal_status_name(source->status));
        html_element(b, "td", "", *source->reason ? source->reason : source->note);
        buffer_puts(b, "</tr>\n");
    }
    buffer_puts(b, TABLE_END);
}

int page_render(const struct snapshot *snapshot, const struct trends *trends, struct buffer *out) {
    write_head(out);
    write_summary(out, snapshot);
    write_workloads(out, snapshot, &trends->histories[SUBJECT_WORKLOADS]);
    write_units(out, snapshot, SCOPE_SOCKET, &trends->histories[SUBJECT_SOCKETS]);
    write_units(out, snapshot, SCOPE_CACHE, &trends->histories[SUBJECT_CACHES]);
    for (size_t type = 0; type < snapshot->n_core_types; type++) {
        if (lists_any(snapshot, type, false))
            write_not_counted(out, snapshot, type);
        if (lists_any(snapshot, type, true))
            write_counted(out, snapshot, type, &trends->histories[SUBJECT_SIGNALS]);
    }
    buffer_puts(out, "</body></html>\n");
    return out->failed ? -ENOMEM : 0;
}
