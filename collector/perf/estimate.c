/* The estimator. Let p be a group's coverage on a CPU: the share of a period for which it counted.
 * Over a window of one or more periods, and over all the CPUs where a cgroup ran,
 *
 *     rate     = sum(count / p) / sum(counted time / p)
 *     estimate = rate * time on a CPU
 *
 * and each period adds to the total whatever brings it up to the estimate.
 *
 * Scaling each period by itself, as perf stat does, is biased for bursty work. A burst that is
 * missed gets the rate of the quiet time around it, and one that is seen does not make up for that.
 * The bias is gone when
 *
 *     sum(counted time / p) = time on a CPU
 *
 * because the estimate is then sum(count / p), which is right on average for any workload. So a
 * window stays open until the two sides agree. For a steady workload that takes one period. */
#include "collector/perf/estimate.h"

#include <math.h>

#include "base/macros.h"

/* Counted time is scaled up at most 50 times, until there are 10 ms of it. */
#define MAX_SCALE 50.0
#define ENOUGH_COUNTED_NS 1e7

/* A window closes when its two times agree to within this share, which bounds the bias. */
#define AGREEMENT 0.02
/* A burst can miss a group for about one rotation, which is little beside this. */
#define LONGEST_WINDOW_NS 3e9
/* What a window keeps of its past from one period to the next. */
#define KEPT (1 - 1.0 / 128)

static bool can_scale(const struct window_sums *sums) {
    double uncounted_ns = sums->ns - sums->counted_ns;
    return sums->counted_ns >= ENOUGH_COUNTED_NS ||
           (sums->counted_ns > 0 && sums->counted_ns * MAX_SCALE >= uncounted_ns);
}

static bool can_close(const struct window_sums *sums) {
    return sums->is_whole || sums->weighted_ns >= LONGEST_WINDOW_NS ||
           fabs(sums->weighted_ns - sums->ns) <= AGREEMENT * sums->ns;
}

/* A pause ends a period early. Those few milliseconds weigh little, since the rate will be used for
 * the whole of the pause. */
void window_note_rate(struct window *window, double rate, double period_ns) {
    double weight = window->has_rate ? MIN(period_ns / NS_PER_S, 1) : 1;
    window->rate = (float)(weight * rate + (1 - weight) * window->rate);
    window->has_rate = true;
}

static void keep(struct window *window, const struct window_sums *sums, double added, double kept) {
    window->counted_ns = (float)decay(sums->counted_ns, kept);
    window->weighted_count = (float)decay(sums->weighted_count, kept);
    window->weighted_ns = (float)decay(sums->weighted_ns, kept);
    window->ns = (float)decay(sums->ns, kept);
    window->added = (float)decay(added, kept);
}

double window_advance(struct window *window, const struct window_sums *period,
                      double earlier_rate) {
    struct window_sums sums = *period;
    sums.counted_ns += window->counted_ns;
    sums.weighted_count += window->weighted_count;
    sums.weighted_ns += window->weighted_ns;
    sums.ns += window->ns;
    double added = window->added + period->count;
    if (!can_scale(&sums)) {
        double extra = earlier_rate * (period->ns - period->counted_ns);
        keep(window, &sums, added + extra, 1);
        return extra;
    }

    double rate = sums.weighted_count / sums.weighted_ns;
    double shortfall = sums.counted_ns < sums.ns ? rate * sums.ns - added : 0;
    double extra = MAX(shortfall, 0);
    window_note_rate(window, rate, period->period_ns);
    if (can_close(&sums))
        keep(window, &(struct window_sums){0}, extra - shortfall, KEPT);
    else
        keep(window, &sums, added + extra, KEPT);
    return extra;
}
