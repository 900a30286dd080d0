#include "cmd/top/watch.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"

enum {
    LATENESS_S = 10, /* on top of two of the daemon's intervals */
};

static double samples(const struct metrics *scrape) {
    return metrics_value(scrape, "memstall_samples_total");
}

static bool is_same_run(const struct metrics *earlier, const struct metrics *later) {
    static const char start[] = "process_start_time_seconds";
    return earlier && samples(earlier) <= samples(later) &&
           !islessgreater(metrics_value(earlier, start), metrics_value(later, start));
}

int watch_fetch(struct watch *w, struct metrics **ret, struct problem *problem) {
    uint64_t due_us = w->fetched_us ? w->fetched_us + w->interval_us : 0;
    int r = w->waiter.wait(w->waiter.context, -1, 0, due_us);
    if (r != -ETIMEDOUT)
        return problem_set(problem, r, "cannot wait: %s", strerror(-r));
    w->fetched_us = monotonic_us();

    _cleanup_free_ char *text = NULL;
    _cleanup_(metrics_freep) struct metrics *scrape = NULL;
    r = client_fetch(w->client, w->waiter, &text, problem);
    if (r >= 0)
        r = scrape_parse(text, &scrape, problem);
    if (r < 0)
        return r;
    if (!is_same_run(w->after, scrape) || samples(scrape) > samples(w->after)) {
        w->changed_us = w->fetched_us;
        *ret = TAKE_PTR(scrape);
        return 1;
    }
    double waited = (double)(w->fetched_us - w->changed_us) / 1e6;
    if (waited > 2 * scrape_interval_seconds(scrape) + LATENESS_S)
        return problem_set(problem, -ESTALE, "%s has taken no sample for %.0f s",
                           client_authority(w->client), waited);
    return 0;
}

void watch_add(struct watch *w, struct metrics *scrape) {
    metrics_free(TAKE_PTR(w->before));
    if (scrape && is_same_run(w->after, scrape))
        w->before = w->after;
    else
        metrics_free(w->after);
    w->after = scrape;
}

void watch_done(struct watch *w) {
    watch_add(w, NULL);
}
