/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Which turns a CPU can afford to read. */
#pragma once

#include "collector/bpf/hook_env.h"

#define HOOK_CREDIT_SPAN_NS 500000000ULL /* how much unused budget can be saved up */
#define HOOK_WINDOW_READS 32             /* the shortest window */
#define HOOK_WINDOW_ODDS 256             /* a window that is due opens at one switch in so many */
#define HOOK_LONG_TURN 4                 /* times the CPU's mean turn */

HOOK_INLINE __u32 hook_random(struct hook_cpu *cpu) {
    cpu->random = cpu->random * 1664525U + 1013904223U;
    return cpu->random >> 16;
}

HOOK_INLINE __s64 hook_credit_limit(const struct hook_cpu *cpu) {
    return (__s64)((HOOK_CREDIT_SPAN_NS * cpu->budget) >> HOOK_BUDGET_SHIFT);
}

/* Half of the budget is kept for long turns; what they leave goes to the windows. */
HOOK_INLINE void hook_earn(struct hook_cpu *cpu, __u64 now) {
    __s64 limit = hook_credit_limit(cpu);
    __s64 half =
        (__s64)((hook_since(cpu->credited_ns, now) * cpu->budget) >> (HOOK_BUDGET_SHIFT + 1));
    if (half == 0)
        return;
    cpu->credited_ns = now;
    cpu->window_credit_ns += half;
    cpu->long_turn_credit_ns += half;
    if (cpu->long_turn_credit_ns > limit) {
        cpu->window_credit_ns += cpu->long_turn_credit_ns - limit;
        cpu->long_turn_credit_ns = limit;
    }
    if (cpu->window_credit_ns > limit)
        cpu->window_credit_ns = limit;
}

HOOK_INLINE void hook_pay(struct hook_cpu *cpu, __u64 cost) {
    cpu->spent_ns += cost;
    /* A hypervisor that takes the CPU away in mid-reading has not made readings dear. */
    __u64 believable = 4 * cpu->read_cost_ns + 4000;
    if (cost > believable)
        cost = believable;
    cpu->read_cost_ns = (7 * cpu->read_cost_ns + cost) / 8;
    if (cpu->in_window)
        cpu->window_credit_ns -= (__s64)cost;
    else
        cpu->long_turn_credit_ns -= (__s64)cost;
}

/* Credit often falls due during a long turn, and what follows one is not typical: caches are cold.
 * So a window waits for a random switch, unless credit is plentiful. */
HOOK_INLINE void hook_move_window(struct hook_cpu *cpu) {
    __s64 credit = cpu->window_credit_ns;
    if (cpu->in_window)
        cpu->in_window = credit >= 0;
    else if (2 * credit >= hook_credit_limit(cpu))
        cpu->in_window = 1;
    else if (credit >= (__s64)(HOOK_WINDOW_READS * cpu->read_cost_ns))
        cpu->in_window = hook_random(cpu) % HOOK_WINDOW_ODDS == 0;
}

HOOK_INLINE __u32 hook_group_bit(const struct hook_cpu *cpu) {
    return 1U << cpu->active_group % 32;
}

/* Whether to read the turn that `tally`'s cgroup now begins. Cgroups with few turns would seldom
 * fall in a window. Long turns cost little to read every time, and one short one gives a rate. */
HOOK_INLINE __u32 hook_wants_reading(struct hook_cpu *cpu, const struct hook_tally *tally,
                                     __u64 now) {
    if (cpu->budget == 0)
        return 1;
    hook_earn(cpu, now);
    hook_move_window(cpu);
    if (cpu->in_window)
        return 1;
    if (!tally || cpu->long_turn_credit_ns <= 0)
        return 0;
    if (!(tally->groups_read & hook_group_bit(cpu)))
        return 1;
    __u64 elapsed = hook_since(cpu->half_start_ns, now);
    return tally->ns * cpu->half_turns >= HOOK_LONG_TURN * elapsed * tally->turns;
}
