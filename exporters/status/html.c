#include "exporters/status/html.h"

#include <math.h>

#include "base/text.h"

enum {
    PLOT_WIDTH = 60,
    PLOT_HEIGHT = 22,
    PLOT_MARGIN = 1,
    PLOT_HEADROOM = 5,
};

void html_text(struct buffer *b, const char *text) {
    _cleanup_(buffer_done) struct buffer printable = {0};
    text_append_printable(&printable, text);
    b->failed |= printable.failed;
    for (size_t i = 0; i < printable.size; i++) {
        if (strchr("<>&\"'", printable.data[i]))
            buffer_printf(b, "&#%d;", printable.data[i]);
        else
            buffer_append(b, &printable.data[i], 1);
    }
}

void html_element(struct buffer *b, const char *tag, const char *attributes, const char *text) {
    buffer_printf(b, "<%s%s%s>", tag, *attributes ? " " : "", attributes);
    html_text(b, text);
    buffer_printf(b, "</%s>", tag);
}

struct plot_point {
    double x, y;
};

static void append_points(struct buffer *b, const struct plot_point *points, size_t n) {
    for (size_t i = 0; i < n; i++)
        buffer_printf(b, " %.1f,%.1f", points[i].x, points[i].y);
}

/* A line with the area below it. Its first point comes twice, so that a lone one shows. */
static void append_line(struct buffer *b, const struct plot_point *points, size_t n) {
    if (n == 0)
        return;
    buffer_printf(b, "<polygon points=\"%.1f,%d", points[0].x, PLOT_HEIGHT);
    append_points(b, points, n);
    buffer_printf(b, " %.1f,%d\"/><polyline points=\"", points[n - 1].x, PLOT_HEIGHT);
    append_points(b, points, 1);
    append_points(b, points, n);
    buffer_puts(b, "\"/>");
}

/* A trace of pressure must not fill its plot. */
static double least_top(const struct measure *measure) {
    if (measure->kind == MEASURE_PRESSURE)
        return 10;
    return measure_is_detail(measure) && measure->is_percentage ? 100 : 0;
}

/* From zero to the largest value, so that noise does not look like a change. */
static void append_plot(struct buffer *b, const struct history *history, const struct trend *trend,
                        size_t measure) {
    size_t first = HISTORY_NEWEST;
    while (first > 1 && history->times[first - 2] > 0 &&
           history->times[first - 1] < history->times[first])
        first--;
    double span = history->times[HISTORY_NEWEST] - history->times[first];
    double top = least_top(&history->measures[measure]);
    for (size_t i = first; i <= HISTORY_NEWEST; i++)
        top = fmax(top, trend->points[measure][i]);

    buffer_printf(b, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=none aria-hidden=true>",
                  PLOT_WIDTH, PLOT_HEIGHT);
    struct plot_point line[HISTORY_POINTS];
    size_t n = 0;
    for (size_t i = first; i <= HISTORY_NEWEST; i++) {
        double value = trend->points[measure][i];
        double x = span > 0 ? (history->times[i] - history->times[first]) / span : 1;
        double y = top > 0 ? 1 - value / top : 1;
        if (isfinite(value)) {
            line[n].x = PLOT_MARGIN + x * (PLOT_WIDTH - 2 * PLOT_MARGIN);
            line[n++].y = PLOT_HEADROOM + y * (PLOT_HEIGHT - PLOT_HEADROOM - PLOT_MARGIN);
        } else {
            append_line(b, line, n);
            n = 0;
        }
    }
    append_line(b, line, n);
    buffer_puts(b, "</svg>");
}

static const char *unit_of(const struct measure *measure) {
    if (!measure_is_rate(measure))
        return measure->is_percentage ? "%" : "";
    return measure->signal && strstr(measure->signal, "_bytes") ? "B/s" : "/s";
}

void html_measure_cell(struct buffer *b, const struct history *history, const struct trend *trend,
                       size_t measure) {
    const struct measure *what = &history->measures[measure];
    buffer_puts(b, trend && trend->is_blamed[measure] ? "<td class=\"n blamed\">" : "<td class=n>");
    if (trend && isfinite(trend->points[measure][HISTORY_NEWEST]))
        buffer_puts(b, QUANTITY(trend->points[measure][HISTORY_NEWEST], unit_of(what)));
    else
        buffer_puts(b, "<span class=dim title=\"not measured\">&ndash;</span>");
    if (trend && what->kind != MEASURE_COVERAGE && trend_has_data(trend, measure))
        append_plot(b, history, trend, measure);
    buffer_puts(b, "</td>");
}
