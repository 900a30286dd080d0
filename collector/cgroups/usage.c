#include "collector/cgroups/usage.h"

#include <math.h>

#include "base/macros.h"

/* The hysteresis: a candidate needs twice the holder's time, and then 40 ms more, which over the
 * short term is 0.2% of a CPU. Without that margin, any wake-up would evict an idle cgroup. */
#define FACTOR 2
#define MARGIN_S 0.04

static double decayed(double seconds, double elapsed_s, double span_s) {
    return seconds < 1e-12 ? 0 : seconds * exp(-elapsed_s / span_s); /* denormals are slow */
}

void cpu_usage_add(struct cpu_usage *usage, uint64_t now_ns, uint64_t cpu_ns) {
    if (now_ns > usage->updated_ns) {
        double elapsed_s = (double)(now_ns - usage->updated_ns) / NS_PER_S;
        usage->short_term = decayed(usage->short_term, elapsed_s, USAGE_SHORT_TERM_S);
        usage->long_term = decayed(usage->long_term, elapsed_s, USAGE_LONG_TERM_S);
        usage->updated_ns = now_ns;
    }
    usage->short_term += (double)cpu_ns / NS_PER_S;
    usage->long_term += (double)cpu_ns / NS_PER_S;
}

double cpu_usage_rank(const struct cpu_usage *usage) {
    return usage->short_term / USAGE_SHORT_TERM_S + usage->long_term / USAGE_LONG_TERM_S;
}

bool cpu_usage_is_far_above(const struct cpu_usage *candidate, const struct cpu_usage *holder,
                            bool needs_long_term) {
    double short_lead = candidate->short_term - FACTOR * holder->short_term;
    double long_lead = candidate->long_term - FACTOR * holder->long_term;
    if (short_lead <= 0)
        return false;
    return long_lead > MARGIN_S || (short_lead > MARGIN_S && !needs_long_term);
}
