#include "collector/perf/estimate.h"

#include <math.h>

#include "base/macros.h"

/* An observation may stand for 50 times its own length, or for any length once it has 10 ms. */
#define MAX_EXTRAPOLATION 50.0
#define AMPLE_EVIDENCE_NS 1e7

/* A window closes when its two times agree to within this share, which bounds the bias. */
#define AGREEMENT 0.02
/* A burst can miss a group for about one rotation, which is little beside this. */
#define LONGEST_WINDOW_NS 3e9
/* What a window keeps of its past from one period to the next. */
#define KEPT (1 - 1.0 / 128)

bool can_extrapolate(double observed_ns, double unobserved_ns) {
    return observed_ns >= AMPLE_EVIDENCE_NS ||
           (observed_ns > 0 && observed_ns * MAX_EXTRAPOLATION >= unobserved_ns);
}

static bool can_close(const struct evidence *sum) {
    return sum->is_whole || sum->weighted_ns >= LONGEST_WINDOW_NS ||
           fabs(sum->weighted_ns - sum->ns) <= AGREEMENT * sum->ns;
}

/* A pause ends a period early, and the rate of its few milliseconds should not price the pause. */
void window_note_rate(struct window *window, double rate, double period_ns) {
    double weight = window->has_rate ? MIN(period_ns / NS_PER_S, 1) : 1;
    window->rate = (float)(weight * rate + (1 - weight) * window->rate);
    window->has_rate = true;
}

/* Fading for ever would end in denormals, which are slow. */
static float faded(double value, double kept) {
    return value > 1e-6 ? (float)(value * kept) : 0;
}

static void keep(struct window *window, const struct evidence *sum, double added, double kept) {
    window->counted_ns = faded(sum->counted_ns, kept);
    window->weighted_count = faded(sum->weighted_count, kept);
    window->weighted_ns = faded(sum->weighted_ns, kept);
    window->ns = faded(sum->ns, kept);
    window->added = faded(added, kept);
}

double window_advance(struct window *window, const struct evidence *period, double earlier_rate) {
    struct evidence sum = *period;
    sum.counted_ns += window->counted_ns;
    sum.weighted_count += window->weighted_count;
    sum.weighted_ns += window->weighted_ns;
    sum.ns += window->ns;
    double added = window->added + period->count;
    if (!can_extrapolate(sum.counted_ns, sum.ns - sum.counted_ns)) {
        double extra = earlier_rate * (period->ns - period->counted_ns);
        keep(window, &sum, added + extra, 1);
        return extra;
    }

    double rate = sum.weighted_count / sum.weighted_ns;
    double due = sum.counted_ns < sum.ns ? rate * sum.ns - added : 0, extra = MAX(due, 0);
    window_note_rate(window, rate, period->period_ns);
    if (can_close(&sum))
        keep(window, &(struct evidence){0}, extra - due, KEPT);
    else
        keep(window, &sum, added + extra, KEPT);
    return extra;
}
