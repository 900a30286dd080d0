#include "collector/metrics/rise.h"

#include <math.h>

#define MIN_RISE 0.2
#define DEVIATIONS 3
#define MEMORY_S 600.0
#define MIN_HISTORY 8 /* points */

/* A mark comes, and goes, only after this many points and seconds. */
#define CONFIRM_POINTS 3
#define CONFIRM_S 9.5
#define MAX_AGE_S 3600 /* by then the new level is the usual one */
#define MAX_UNMEASURED_S 60
#define OLD_PEAK_S 1800

/* Until MEMORY_S has passed, these are the plain mean and variance. */
static void learn(struct rise *r, double level, double seconds) {
    r->n_learnt++;
    double weight = fmax(1.0 / r->n_learnt, fmin(seconds / MEMORY_S, 1.0 / (4 * MIN_HISTORY)));
    double distance = level - r->mean;
    r->mean += weight * distance;
    r->variance = (1 - weight) * (r->variance + weight * distance * distance);
    r->mean_seconds += weight * (seconds - r->mean_seconds);
}

/* A short history understates the noise, and a point that is shorter than usual has more of it. */
static double margin(const struct rise *r, double seconds) {
    double deviation = sqrt(r->variance * fmax(r->mean_seconds / seconds, 1));
    return fmax(log1p(MIN_RISE), DEVIATIONS * deviation * (1 + (double)MIN_HISTORY / r->n_learnt));
}

/* A phase that comes back, such as a garbage collection, is marked the first time only. */
static double next_limit(const struct rise *r, double seconds) {
    double limit = r->mean + margin(r, seconds);
    return r->old_peak_seconds > 0 ? fmax(limit, r->old_peak + log1p(MIN_RISE)) : limit;
}

static void begin(struct rise *r, const struct rise_point *point, double offset) {
    r->has_begun = true;
    r->limit = r->peak = next_limit(r, point->seconds);
    r->release = (r->mean + r->limit) / 2;
    r->usual = fmax(exp(r->mean) - offset, 0);
    r->since = point->ended_at - point->seconds;
    r->age = r->points_over_limit = 0;
}

static void end(struct rise *r) {
    if (r->is_marked) {
        r->old_peak = r->peak;
        r->old_peak_seconds = OLD_PEAK_S;
    }
    r->has_begun = r->is_marked = false;
}

static bool is_confirmed(struct rise_run run) {
    return run.points >= CONFIRM_POINTS && run.seconds >= CONFIRM_S;
}

static void follow(struct rise *r, double level, double seconds) {
    r->age += seconds;
    r->peak = fmax(r->peak, level);
    r->points_over_limit += level > r->limit;
    r->calm = level > r->release ? (struct rise_run){0}
                                 : (struct rise_run){r->calm.points + 1, r->calm.seconds + seconds};
    if (r->age > MAX_AGE_S + CONFIRM_POINTS * seconds ||
        (r->is_marked ? is_confirmed(r->calm) : r->calm.points > 0))
        end(r);
    else if (is_confirmed((struct rise_run){r->points_over_limit, r->age}))
        r->is_marked = true;
}

/* With this offset, a fifth more of (ratio + offset) is a fifth of the ratio and `min_rise`. It
 * also gives zero a logarithm. */
void rise_add(struct rise *r, const struct rise_point *point, double min_rise) {
    double offset = min_rise / MIN_RISE, level = log(point->value + offset);
    r->old_peak_seconds -= point->seconds;
    r->unmeasured_seconds = isfinite(level) ? 0 : r->unmeasured_seconds + point->seconds;
    if (r->unmeasured_seconds > MAX_UNMEASURED_S)
        end(r);
    if (!isfinite(level))
        return;
    r->now = point->value;
    if (r->old_peak_seconds > 0 && level > r->mean + margin(r, point->seconds))
        r->old_peak_seconds = OLD_PEAK_S; /* that phase is back */
    if (!r->has_begun && r->n_learnt >= MIN_HISTORY && level > next_limit(r, point->seconds))
        begin(r, point, offset);
    if (r->has_begun)
        follow(r, level, point->seconds);
    learn(r, level, point->seconds);
}
