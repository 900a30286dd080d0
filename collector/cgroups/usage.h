/* How busy a cgroup is, and when it is so much busier than another as to take its series. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* CPU seconds, summed with exponential decay over two spans. Zero is a valid start. */
struct cpu_usage {
    double short_term, long_term;
    uint64_t updated_ns;
};

#define USAGE_SHORT_TERM_S 20
#define USAGE_LONG_TERM_S 600

/* Decays the sums up to `now_ns`, and adds `cpu_ns` to them. */
void cpu_usage_add(struct cpu_usage *usage, uint64_t now_ns, uint64_t cpu_ns);

/* Orders cgroups by how busy they are. It is the sum of the two spans' mean rates. */
double cpu_usage_rank(const struct cpu_usage *usage);

/* Both must be up to date. With `needs_long_term`, being the busier one just now is not enough. */
bool cpu_usage_is_far_above(const struct cpu_usage *candidate, const struct cpu_usage *holder,
                            bool needs_long_term);
