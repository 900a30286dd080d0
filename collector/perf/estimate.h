/* Estimates what a signal would have counted in the time when its group was not on the hardware.
 *
 * Each observation is weighted by 1/p, where p is the share of the clock's time for which its group
 * counted on its CPU. Over a window of one or more periods,
 *
 *     rate     = sum(count / p) / sum(counted time / p)
 *     estimate = rate * time on a CPU
 *
 * and each period adds to the total whatever brings it up to the estimate.
 *
 * Scaling each period by itself would be biased: a burst that is missed is priced at the rate of
 * the quiet time around it, and one that is seen does not make up for that. The bias is gone when
 *
 *     sum(counted time / p) = time on a CPU
 *
 * because the estimate is then sum(count / p), which is right on average for any workload. So a
 * window stays open until the two sides agree. For a steady workload that takes one period. */
#pragma once

#include <stdbool.h>

/* Sums over one period. */
struct evidence {
    double count, counted_ns;
    double weighted_count, weighted_ns; /* the same, each part divided by its p */
    double ns;                          /* time on a CPU */
    double period_ns;                   /* by the clock */
    bool is_whole; /* it cannot have missed a burst by chance, so no window need stay open */
};

/* Zero is a window that has seen nothing. There are several for each cgroup and signal, and they
 * hold no exact count, hence the floats. */
struct window {
    float counted_ns, weighted_count, weighted_ns, ns;
    float added; /* to the total, for `ns`; after closing, what was added beyond the estimate */
    float rate;  /* over about the last second, in counts a nanosecond */
    bool has_rate;
};

/* Whether so much observed time may stand for so much that was not observed. */
bool can_extrapolate(double observed_ns, double unobserved_ns);

/* Moves the window's `rate` towards that of a period. */
void window_note_rate(struct window *window, double rate, double period_ns);

/* Takes in a period, and returns what to add to the total besides its observed count; never less
 * than zero. Until the window has enough evidence, time is priced at `earlier_rate`. */
double window_advance(struct window *window, const struct evidence *period, double earlier_rate);
