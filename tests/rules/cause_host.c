/* Usage: cause_host KIND SEED ONSET MINUTES
 *
 * Runs the collector on the host of one scenario, and prints a scrape for each minute, with an
 * empty line after it. The scrapes keep only the lines that cause_score.py needs. */
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "collector/collector.h"
#include "exporters/prometheus/scrape.h"
#include "tests/rules/cause_scenario.h"

/* Rotating the counters is most of what a simulated second costs. With reads this slow the
 * collector rotates about once a second, which only makes its estimates noisier. */
#define READ_COST_NS (150 * NS_PER_US)

static const char yaml[] = "{interval: 2s, cgroups: {overhead_budget: 0.5%}}";

static bool is_needed(const char *line) {
    return starts_with(line, "memstall_signal_info") ||
           starts_with(line, "memstall_cgroup_l3_misses_total") ||
           starts_with(line, "memstall_cpu_enabled_seconds_total{cpu=\"0\"") ||
           strstr(line, "workload=\"" VICTIM "\"");
}

static int print_scrape(struct collector *collector, struct metrics *table) {
    _cleanup_(buffer_done) struct buffer text = {0};
    const struct metrics *tables[] = {table};
    int r = collector_emit(collector, table) ?: scrape_render(tables, 1, FORMAT_TEXT, false, &text);
    if (r < 0)
        return r;
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
        if (is_needed(line))
            puts(line);
    puts("");
    return 0;
}

static void run_until(struct sim *sim, struct collector *collector, uint64_t end_ns) {
    while (collector_deadline(collector) <= end_ns) {
        sim_advance_to(sim, collector_deadline(collector));
        collector_run(collector);
    }
    sim_advance_to(sim, end_ns);
}

static int run_story(struct story *story, int minutes, struct problem *problem) {
    struct sim *sim = story_sim(story);
    _cleanup_(config_freep) struct config *config = NULL;
    _cleanup_(collector_freep) struct collector *collector = NULL;
    _cleanup_(metrics_freep) struct metrics *table = metrics_new();
    sim_faults(sim)->read_cost_ns = READ_COST_NS;
    story_begin_minute(story, 0);
    int r = config_parse("scenario", yaml, strlen(yaml), &config, problem)
                ?: collector_new(sim_kernel(sim), config, &collector, problem);
    uint64_t start_ns = sim_now(sim);
    for (int minute = 1; r >= 0 && minute <= minutes; minute++) {
        run_until(sim, collector, start_ns + (uint64_t)minute * 60 * NS_PER_S);
        if (!table || print_scrape(collector, table) < 0)
            return problem_set(problem, -ENOMEM, "out of memory");
        story_begin_minute(story, minute);
    }
    return r;
}

int main(int argc, char **argv) {
    log_set_level("error");
    _cleanup_(story_freep) struct story *story =
        argc == 5 ? story_new(argv[1], strtoull(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10))
                  : NULL;
    if (!story) {
        log_error("usage: cause_host KIND SEED ONSET MINUTES; cause_scenario.c has the kinds");
        return 2;
    }
    struct problem problem;
    if (run_story(story, (int)strtol(argv[4], NULL, 10), &problem) >= 0)
        return 0;
    log_error("%s", problem.text);
    return 1;
}
