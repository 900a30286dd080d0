#include "cmd/top/scrape_pair.h"

#include <math.h>

#define LATENESS_S 10 /* that a sample may have, on top of two of the daemon's intervals */

void scrape_pair_done(struct scrape_pair *pair) {
    metrics_free(pair->before);
    metrics_free(pair->after);
}

static double samples(const struct metrics *scrape) {
    return metrics_value(scrape, "memstall_samples_total");
}

static bool is_same_run(const struct metrics *earlier, const struct metrics *later) {
    static const char start[] = "process_start_time_seconds";
    return earlier && later && samples(earlier) <= samples(later) &&
           !islessgreater(metrics_value(earlier, start), metrics_value(later, start));
}

void scrape_pair_add(struct scrape_pair *pair, struct metrics *scrape, uint64_t now_ns) {
    struct metrics *before = is_same_run(pair->after, scrape) ? TAKE_PTR(pair->after) : NULL;
    scrape_pair_done(pair);
    *pair = (struct scrape_pair){before, scrape, now_ns};
}

bool scrape_pair_is_repeat(const struct scrape_pair *pair, const struct metrics *scrape) {
    return is_same_run(pair->after, scrape) && samples(scrape) == samples(pair->after);
}

double scrape_pair_interval_seconds(const struct scrape_pair *pair) {
    return fmax(metrics_value(pair->after, "memstall_sample_interval_seconds"), 0);
}

double scrape_pair_overdue_seconds(const struct scrape_pair *pair, uint64_t now_ns) {
    double waited = (double)(now_ns - pair->changed_ns) / NS_PER_S;
    return waited > 2 * scrape_pair_interval_seconds(pair) + LATENESS_S ? waited : 0;
}
