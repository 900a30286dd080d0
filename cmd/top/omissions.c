#include "cmd/top/omissions.h"

#define YOUNG_DAEMON_S 20 /* just over the default cgroups.kernel_stats_interval */

static bool have_same_label(const struct metric_block *block, size_t a, size_t b,
                            const char *name) {
    return strcmp(block_label(block, a, name), block_label(block, b, name)) == 0;
}

static bool have_same_status(const struct metric_block *block, size_t a, size_t b) {
    return have_same_label(block, a, b, "status") && have_same_label(block, a, b, "microarch");
}

/* It reads the labels as text, since a newer daemon may have a status that this one lacks. */
void omissions_put_signals(const struct metrics *scrape, struct buffer *out) {
    struct metric_block block = metrics_find_block(scrape, "memstall_signal_status");
    for (size_t row = 0; row < block.n_rows; row++) {
        const char *status = block_label(&block, row, "status");
        size_t other = 0;
        while (!have_same_status(&block, other, row))
            other++;
        if (other < row || strcmp(status, "counting") == 0)
            continue;
        buffer_printf(out, "%s%s", out->size ? "; " : "Not counted, as ", status);
        if (!have_same_label(&block, 0, block.n_rows - 1, "microarch"))
            buffer_printf(out, " on %s", block_label(&block, row, "microarch"));
        for (; other < block.n_rows; other++)
            if (have_same_status(&block, other, row))
                buffer_printf(out, "%s %s", other == row ? ":" : ",",
                              block_label(&block, other, "signal"));
    }
}

void omissions_put_cgroups(const struct metrics *scrape, enum view view, struct buffer *out) {
    double hidden = metrics_value(scrape, "memstall_cgroups_hidden");
    if (view_definitions[view].level != LEVEL_CGROUP || !(hidden >= 1))
        return;
    buffer_printf(
        out, "%.0f cgroup%s hidden (%.1f CPU seconds so far); see cgroups.%s", hidden,
        hidden > 1 ? "s" : "", metrics_value(scrape, "memstall_cgroups_hidden_cpu_seconds_total"),
        scrape_has_cgroup_mode(scrape, "perf") ? "max_descriptors and max_count" : "max_count");
}

const char *omissions_why_empty(const struct metrics *scrape, enum view view) {
    if (view_definitions[view].level == LEVEL_CGROUP && scrape_has_cgroup_mode(scrape, "off"))
        return "The daemon does not count for each cgroup: its cgroup mode is off.";
    return "The daemon counts nothing for this view; `memstall doctor` on its host says why.";
}

/* Later on, a new cgroup only has dashes for a while. */
const char *omissions_awaited(const struct metrics *scrape, const struct table *table) {
    double age = metrics_value(scrape, "memstall_last_sample_timestamp_seconds") -
                 metrics_value(scrape, "process_start_time_seconds");
    if (view_definitions[table->view].level != LEVEL_CGROUP ||
        details_count_read(table->details, false) == 0 ||
        (details_count_read(table->details, true) > 0 && !(age < YOUNG_DAEMON_S)))
        return "";
    return "Pressure and refaults follow when the daemon has read each cgroup's files twice";
}
