#include "collector/perf/unread_shares.h"

#include <math.h>

/* The past weighs as much as this much sampled time: enough to break a tie, and no more. */
#define PAST_WEIGHT_NS 1000.0
#define PAST_KEPT 0.75     /* from one period to the next */
#define VARIANCE_KEPT 0.97 /* longer, as bursts are rare */

/* A long turn is taken for a burst if its reading is off by so many standard deviations. */
#define BURST_DEVIATIONS 3
/* How much the count of the turns before one long turn may differ from what their time predicts. */
#define RELATIVE_DEVIATION 0.5
/* How much the turns that are read may all differ from the others, for being read. */
#define SAMPLING_EFFECT 0.02

/* Fading for ever would end in denormals, which are slow. */
double unread_faded(double value) {
    return value > 1e-9 ? value * PAST_KEPT : 0;
}

/* Counts a nanosecond in the cgroup's sampled turns lately, else in any of its work, else in all
 * that this CPU did. */
static double past_rate(const struct unread_view *v) {
    const struct cell *cell = v->cell;
    double rate =
        cell_has_rate(cell) || v->is_idle ? cell_rate(cell, v->is_long) : v->sums->busy_rate;
    return (cell->sampled_count + PAST_WEIGHT_NS * rate) / (cell->sampled_ns + PAST_WEIGHT_NS);
}

/* The sampled turns, as they would have been without a reading in each. */
static struct observation sample_of(const struct unread_view *v) {
    double reading_ns = MIN(v->reading_ns * v->sums->running_share, v->seen->counted_ns);
    return (struct observation){
        MAX(v->seen->count - reading_ns * observed_rate(&v->sums->footprint), 0),
        v->seen->counted_ns - reading_ns};
}

/* Events beyond the tasks' own count, such as faults that end in a signal, go by time. */
static struct unread_claim claim_by_count(const struct unread_view *v, struct observation sample) {
    struct observation beyond = {MAX(v->seen->count - v->own.count, 0), sample.counted_ns};
    double expected = v->unread.count * MIN((v->seen->count + 1) / (v->own.count + 1), 1) +
                      v->unread.unknown_ns * past_rate(v) + v->unread_ns * observed_rate(&beyond);
    /* With few of them in the sample, nothing shows that the tasks' counts are all events. */
    double doubt = v->unread.count / (v->own.count + 1);
    return (struct unread_claim){expected, doubt * doubt, v->unread_ns};
}

static struct unread_claim claim_by_time(const struct unread_view *v, struct observation sample) {
    struct cell *cell = v->cell;
    double past = past_rate(v), per_sampled_ns = 1 / (sample.counted_ns + PAST_WEIGHT_NS);
    double ns = v->unread_ns * v->sums->running_share;
    double expected = ns * (sample.count + PAST_WEIGHT_NS * past) * per_sampled_ns;

    /* The variance of the count in a nanosecond goes by how far this sample is from the earlier
     * ones. It is at least that of independent events, which is their rate. */
    double rate = cell->sampled_ns > 0 ? past : observed_rate(&sample);
    double off = sample.count - rate * sample.counted_ns;
    double variance = MAX(off * off * per_sampled_ns, rate), earlier = cell->sampled_variance;
    if (sample.counted_ns > 0)
        cell->sampled_variance = (float)(variance + (earlier - variance) * VARIANCE_KEPT);

    /* The unread turns vary, and so does the sample that stands for them. */
    double sampling_factor = 1 + ns * per_sampled_ns;
    v->sums->chance_variance += expected * sampling_factor;
    return (struct unread_claim){expected, MAX(variance, earlier) * ns * sampling_factor,
                                 v->unread_ns};
}

struct unread_claim shares_predict(const struct unread_view *v) {
    struct observation sample = sample_of(v);
    struct unread_claim claim =
        v->goes_by_time ? claim_by_time(v, sample) : claim_by_count(v, sample);
    v->sums->expected[v->is_idle] += claim.expected;
    v->sums->extent[v->is_idle] += v->extent[v->is_idle];
    v->sums->variance += claim.variance;
    v->sums->all_ns += claim.ns;
    if (sample.counted_ns > 0) {
        v->cell->sampled_count = (float)(unread_faded(v->cell->sampled_count) + sample.count);
        v->cell->sampled_ns = (float)(unread_faded(v->cell->sampled_ns) + sample.counted_ns);
    }
    return claim;
}

void shares_note_long_turns(const struct unread_view *v) {
    v->sums->taken_in[false] += v->extent[false];
    v->sums->taken_in[true] += v->extent[true];
    v->sums->taken_in_ns += v->unread_ns;
}

static double ratio(double part, double whole) {
    return whole > 0 ? MIN(part / whole, 1) : 0;
}

/* What the turns before these long ones should have counted. The pool tells most about the rate of
 * busy turns, and the sample fills in for the part of them that is not in the pool. */
static double expected_before(const struct unread_view *v) {
    const struct unread_sums *s = v->sums;
    double idle_in_pool = s->expected[true] * (1 - ratio(s->taken_in[true], s->extent[true]));
    double busy = MAX(s->pool.count - idle_in_pool, 0) +
                  s->expected[false] * ratio(s->taken_in[false], s->extent[false]);
    return busy * ratio(v->extent[false], s->extent[false]) +
           s->expected[true] * ratio(v->extent[true], s->extent[true]);
}

/* Subtracting always would leave the neighbours' noise with a cgroup that counts nothing. So unless
 * the reading is beyond chance, the two sides share it as their rates predict. */
void shares_split_long_turns(const struct unread_view *v) {
    double count = v->seen->count, before = expected_before(v);
    double own = v->goes_by_time ? v->seen->counted_ns * past_rate(v)
                                 : v->own.count + v->own.unknown_ns * past_rate(v);
    double spread = RELATIVE_DEVIATION * before;
    double deviation = sqrt(before + spread * spread / v->n_unread);
    if (before > 0 && fabs(count - before - own) <= BURST_DEVIATIONS * deviation)
        before = count * before / (before + own);
    before = MIN(before, count);
    v->seen->count -= before;
    v->sums->moved += before;
}

/* A burst within a turn of ordinary length makes the sample predict far too much if it was read,
 * and far too little if it was not. So a gap between the prediction and the true sum that is
 * beyond chance is divided by variance, and so goes to the cgroups that are known to have bursts.
 */
void shares_correct(struct unread_sums *s, struct unread_claim *claim) {
    double gap = s->pool.count + s->moved - s->expected[false] - s->expected[true];
    double common = SAMPLING_EFFECT * (s->pool.count + s->moved);
    if (s->variance > 0 && gap * gap > BURST_DEVIATIONS * BURST_DEVIATIONS * s->chance_variance)
        claim->expected =
            MAX(claim->expected + gap * claim->variance / (s->variance + common * common), 0);
    s->corrected += claim->expected;
}

void shares_take(const struct unread_sums *s, const struct unread_claim *claim,
                 struct observation *seen) {
    double pool_ns = s->all_ns - s->taken_in_ns;
    double share = s->corrected > 0 ? claim->expected / s->corrected : ratio(claim->ns, s->all_ns);
    seen->count += share * (s->pool.count + s->moved);
    seen->counted_ns +=
        claim->ns * (pool_ns > 0 ? ratio(s->pool.counted_ns, pool_ns) : s->running_share);
}
