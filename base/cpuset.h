/* Sets of CPUs, and the kernel's two notations for them. */
#pragma once

#include "base/buffer.h"

#define CPUSET_SIZE 8192

struct cpuset {
    uint64_t words[CPUSET_SIZE / 64];
};

/* Parses a list such as "0,2-5" or "0-15:2/4". Blank text is the empty set.
 * -EINVAL for bad syntax, -ERANGE for a CPU of CPUSET_SIZE or more. */
int cpuset_parse(const char *text, struct cpuset *ret);
/* Parses a mask such as "ff,00000003": words of 32 bits in hexadecimal, the highest first. Fails
 * in the same ways. */
int cpuset_parse_mask(const char *text, struct cpuset *ret);
void cpuset_format(const struct cpuset *set, struct buffer *b);

/* The first member that is `from` or more; -1 if there is none. */
int cpuset_next(const struct cpuset *set, int from);
unsigned cpuset_count(const struct cpuset *set);

/* Each leaves its result in `set`. */
void cpuset_unite(struct cpuset *set, const struct cpuset *other);
void cpuset_intersect(struct cpuset *set, const struct cpuset *other);
void cpuset_subtract(struct cpuset *set, const struct cpuset *other);

static inline bool cpuset_has(const struct cpuset *set, int cpu) {
    return cpu >= 0 && cpu < CPUSET_SIZE && (set->words[cpu / 64] >> (cpu % 64) & 1);
}

static inline void cpuset_add(struct cpuset *set, int cpu) {
    set->words[cpu / 64] |= 1ULL << (cpu % 64);
}

static inline void cpuset_remove(struct cpuset *set, int cpu) {
    set->words[cpu / 64] &= ~(1ULL << (cpu % 64));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `cpu` is being declared */
#define CPUSET_FOREACH(cpu, set)                                                                   \
    for (int cpu = cpuset_next(set, 0); (cpu) >= 0; (cpu) = cpuset_next(set, (cpu) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */
