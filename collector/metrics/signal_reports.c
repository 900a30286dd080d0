#include "collector/metrics/signal_reports.h"

static const char *const status_names[STATUS_COUNT] = {
    [STATUS_COUNTING] = "counting", [STATUS_UNSUPPORTED] = "unsupported",
    [STATUS_NO_PMU] = "no_pmu",     [STATUS_DENIED] = "denied",
    [STATUS_STARVED] = "starved",   [STATUS_IMPLAUSIBLE] = "implausible",
    [STATUS_PAUSED] = "paused",     [STATUS_UNCONFIRMED] = "unconfirmed",
};
static const char *const fidelity_names[FIDELITY_COUNT] = {
    [FIDELITY_UNSUPPORTED] = "unsupported",
    [FIDELITY_DIRECT] = "direct",
    [FIDELITY_APPROXIMATE] = "approximate",
};

/* Each has a row for each report, in the same order. */
static const struct metric_family info = {"memstall_signal_info", METRIC_INFO,
                                          "The events behind each signal."};
static const struct metric_family up = {"memstall_signal_up", METRIC_GAUGE,
                                        "1 if the signal is being counted, else 0."};
static const struct metric_family status = {"memstall_signal_status", METRIC_GAUGE,
                                            "1 for the signal's current status."};
static const struct metric_family details = {"signal_details", METRIC_INTERNAL,
                                             "1 if the signal awaits work, else 0."};

const char *signal_status_name(enum signal_status value) {
    return status_names[value];
}

const char *fidelity_name(enum fidelity value) {
    return fidelity_names[value];
}

void signal_reports_add(struct metrics *m, const struct signal_report *reports, size_t n) {
    const struct signal_report *r;
    metrics_begin_family(m, &info);
    for (r = reports; r < reports + n; r++)
        metrics_add_series(m,
                           LABELS({"signal", r->signal}, {"microarch", r->microarch},
                                  {"event", r->event}, {"group", r->group},
                                  {"fidelity", fidelity_names[r->fidelity]}),
                           1);
    metrics_begin_family(m, &up);
    for (r = reports; r < reports + n; r++)
        metrics_add_series(m, LABELS({"signal", r->signal}, {"microarch", r->microarch}),
                           r->status == STATUS_COUNTING);
    metrics_begin_family(m, &status);
    for (r = reports; r < reports + n; r++)
        metrics_add_series(m,
                           LABELS({"signal", r->signal}, {"microarch", r->microarch},
                                  {"status", status_names[r->status]}),
                           1);
    metrics_begin_family(m, &details);
    for (r = reports; r < reports + n; r++)
        metrics_add_series(m,
                           LABELS({"help", r->help}, {"reason", r->reason}, {"note", r->note},
                                  {"caveat", r->caveat}, {"scope", scope_names[r->scope]}),
                           r->awaits_work);
}

struct metric_block signal_reports_info(const struct metrics *m) {
    return metrics_find_block(m, info.name);
}

size_t signal_report_count(const struct metrics *m) {
    return signal_reports_info(m).n_rows;
}

static struct label_set labels_at(const struct metrics *m, const struct metric_family *family,
                                  size_t row) {
    struct metric_block block = metrics_find_block(m, family->name);
    return row < block.n_rows ? block_labels(&block, row) : (struct label_set){""};
}

static int find_name(const char *const *names, int n, const char *name, int otherwise) {
    for (int i = 0; i < n; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return otherwise;
}

struct signal_report signal_report_at(const struct metrics *m, size_t index) {
    struct label_set shown = labels_at(m, &info, index), rest = labels_at(m, &details, index);
    const char *status_name = label_set_get(labels_at(m, &status, index), "status");
    struct metric_block flags = metrics_find_block(m, details.name);
    return (struct signal_report){
        .signal = label_set_get(shown, "signal"),
        .microarch = label_set_get(shown, "microarch"),
        .status = find_name(status_names, STATUS_COUNT, status_name, STATUS_UNSUPPORTED),
        .fidelity = find_name(fidelity_names, FIDELITY_COUNT, label_set_get(shown, "fidelity"),
                              FIDELITY_UNSUPPORTED),
        .event = label_set_get(shown, "event"),
        .group = label_set_get(shown, "group"),
        .help = label_set_get(rest, "help"),
        .reason = label_set_get(rest, "reason"),
        .note = label_set_get(rest, "note"),
        .caveat = label_set_get(rest, "caveat"),
        .scope = find_name(scope_names, SCOPE_COUNT, label_set_get(rest, "scope"), SCOPE_CPU),
        .awaits_work = index < flags.n_rows && block_value(&flags, index, 0) > 0,
    };
}

bool signal_report_find(const struct metrics *m, const char *signal, const char *microarch,
                        struct signal_report *ret) {
    struct metric_block block = metrics_find_block(m, info.name);
    for (size_t row = 0; row < block.n_rows; row++)
        if (strcmp(block_label(&block, row, "signal"), signal) == 0 &&
            (!*microarch || strcmp(block_label(&block, row, "microarch"), microarch) == 0)) {
            *ret = signal_report_at(m, row);
            return true;
        }
    return false;
}
