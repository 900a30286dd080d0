#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "exporters/prometheus/scrape.h"
#include "tests/support/unit.h"

const char *const rig_modes[] = {"bpf", "perf", "off", NULL};

struct rig *rig_new(const struct sim_machine *machine) {
    struct rig *rig = calloc(1, sizeof(*rig));
    assert_non_null(rig);
    rig->sim = sim_new(machine);
    rig->metrics = metrics_new();
    assert_non_null(rig->metrics);
    snprintf(rig->label, sizeof(rig->label), "%s%s%s", sim_place(rig->sim, 0)->microarch,
             machine->smt ? ", SMT" : "", machine->watchdog ? ", watchdog" : "");
    log_set_level(getenv("MEMSTALL_TEST_LOG") ?: "error");
    return rig;
}

void rig_free(struct rig *rig) {
    collector_free(rig->collector);
    unsigned held = sim_open_descriptors(rig->sim) + sim_hook_is_loaded(rig->sim);
    if (held)
        fail_msg("%s: the collector has left %u things open", rig->label, held);
    sim_free(rig->sim);
    config_free(rig->config);
    metrics_free(rig->metrics);
    free(rig->series);
    free(rig);
}

struct config *rig_parse(const char *yaml) {
    struct config *config;
    struct problem problem;
    if (config_parse("test", yaml, strlen(yaml), &config, &problem) < 0)
        fail_msg("%s", problem.text);
    return config;
}

int rig_try_start(struct rig *rig, const char *yaml) {
    config_free(rig->config);
    rig->config = rig_parse(yaml);
    return collector_new(sim_kernel(rig->sim), rig->config, &rig->collector, &rig->problem);
}

#define FORMAT_INTO(text, format)                                                                  \
    char text[1024];                                                                               \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    vsnprintf(text, sizeof(text), format, args);                                                   \
    va_end(args)

void rig_start(struct rig *rig, const char *format, ...) {
    FORMAT_INTO(yaml, format);
    size_t used = strlen(rig->label);
    snprintf(rig->label + used, sizeof(rig->label) - used, ", %s", yaml);
    if (rig_try_start(rig, yaml) < 0)
        fail_msg("%s: %s", rig->label, rig->problem.text);
}

void rig_emit(struct rig *rig) {
    assert_int_equal(collector_emit(rig->collector, rig->metrics), 0);
    rig_check_table(rig);
}

int rig_reload(struct rig *rig, const char *format, ...) {
    FORMAT_INTO(yaml, format);
    _cleanup_(config_freep) struct config *config = rig_parse(yaml);
    int r = collector_reconfigure(rig->collector, config, &rig->problem);
    if (r >= 0) {
        config_free(rig->config);
        rig->config = TAKE_PTR(config);
    }
    rig_emit(rig);
    return r;
}

static bool step(struct rig *rig) {
    sim_advance_to(rig->sim, collector_deadline(rig->collector));
    bool has_sampled = collector_run(rig->collector);
    if (has_sampled)
        rig_emit(rig);
    return has_sampled;
}

void rig_run(struct rig *rig, unsigned samples) {
    while (samples > 0)
        samples -= step(rig);
}

void rig_run_for(struct rig *rig, uint64_t ns) {
    uint64_t end = sim_now(rig->sim) + ns;
    while (collector_deadline(rig->collector) <= end)
        step(rig);
    sim_advance_to(rig->sim, end);
}

char *rig_scrape(const struct rig *rig) {
    struct buffer text = {0};
    const struct metrics *table = rig->metrics;
    assert_int_equal(scrape_render(&table, 1, FORMAT_TEXT, false, &text), 0);
    return text.data;
}

void rig_keep_busy(struct rig *rig) {
    static const struct sim_work kinds[] = {
        {"/a", .profile = {0.7, 9, 1.5, 0.35, 20000}},
        {"/b", .profile = {2.1, 0.6, 0.1, 0.1, 3000}},
        {"/c"},
    };
    for (int cpu = 0; cpu < sim_cpu_count(rig->sim); cpu++) {
        struct sim_work work = kinds[cpu % ARRAY_SIZE(kinds)];
        work.cpu = cpu;
        sim_spawn(rig->sim, &work);
    }
}

static int cpu_row(const struct rig *rig, int cpu) {
    return level_find_row(rig->metrics, LEVEL_CPU, "cpu", LABEL_NUMBER(cpu));
}

struct count rig_cpu(const struct rig *rig, int cpu, const char *signal) {
    return level_count(rig->metrics, LEVEL_CPU, cpu_row(rig, cpu), signal);
}

double rig_cpu_seconds(const struct rig *rig, int cpu) {
    return level_seconds(rig->metrics, LEVEL_CPU, cpu_row(rig, cpu));
}

static int cgroup_row(const struct rig *rig, const char *path) {
    return level_find_row(rig->metrics, LEVEL_CGROUP, "cgroup", path);
}

struct count rig_cgroup(const struct rig *rig, const char *path, const char *signal) {
    return level_count(rig->metrics, LEVEL_CGROUP, cgroup_row(rig, path), signal);
}

double rig_cgroup_seconds(const struct rig *rig, const char *path) {
    return level_seconds(rig->metrics, LEVEL_CGROUP, cgroup_row(rig, path));
}

struct count rig_uncore(const struct rig *rig, int socket, int cache, const char *signal) {
    enum level level = cache < 0 ? LEVEL_SOCKET : LEVEL_CACHE;
    struct metric_block block = level_block(rig->metrics, level);
    for (size_t row = 0; row < block.n_rows; row++)
        if (strcmp(block_label(&block, row, "socket"), LABEL_NUMBER(socket) ?: "") == 0 &&
            strcmp(block_label(&block, row, "cache"), LABEL_NUMBER(cache) ?: "") == 0)
            return level_count(rig->metrics, level, (int)row, signal);
    return (struct count){NAN, NAN};
}

struct signal_report rig_report(const struct rig *rig, const char *microarch, const char *signal) {
    struct signal_report report;
    if (!signal_report_find(rig->metrics, signal, microarch, &report))
        fail_msg("%s: %s has no status on \"%s\"", rig->label, signal, microarch);
    return report;
}
