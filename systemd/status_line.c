#include "systemd/status_line.h"

#include <systemd/sd-daemon.h>

#include "collector/metrics/levels.h"
#include "collector/metrics/signal_reports.h"

/* The rows are every signal on the first core type, then every signal on the next. */
static size_t count_signals(const struct metric_block *statuses) {
    for (size_t row = 1; row < statuses->n_rows; row++)
        if (strcmp(block_label(statuses, row, "signal"), block_label(statuses, 0, "signal")) == 0)
            return row;
    return statuses->n_rows;
}

/* The signals that have the status on any core type. */
static size_t count_with_status(const struct metric_block *statuses, size_t n_signals,
                                enum signal_status status) {
    size_t n = 0;
    for (size_t i = 0; i < n_signals; i++) {
        bool found = false;
        for (size_t row = i; row < statuses->n_rows; row += n_signals)
            found |= strcmp(block_label(statuses, row, "status"), signal_status_name(status)) == 0;
        n += found;
    }
    return n;
}

void status_line_update(struct status_line *line, const struct metrics *sample, const char *address,
                        bool reload_failed) {
    struct metric_block statuses = metrics_find_block(sample, "memstall_signal_status");
    size_t n_signals = count_signals(&statuses), n_cpus = level_block(sample, LEVEL_CPU).n_rows;
    struct status_line now;
    snprintf(now.text, sizeof(now.text),
             "Counting %zu of %zu signals on %zu CPU%s, cgroup mode %s, listening on %s%s%s",
             count_with_status(&statuses, n_signals, STATUS_COUNTING), n_signals, n_cpus,
             n_cpus == 1 ? "" : "s", metrics_label(sample, "memstall_cgroup_mode", "mode"), address,
             count_with_status(&statuses, n_signals, STATUS_PAUSED) ? "; PMU released" : "",
             reload_failed ? "; last reload failed" : "");
    if (strcmp(now.text, line->text) != 0 && sd_notifyf(0, "STATUS=%s", now.text) >= 0)
        *line = now;
}
