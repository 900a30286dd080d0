/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Booking turns in their tallies: all but their counts. */
#pragma once

#include "collector/kernel/bpf/hook_env.h"

HOOK_INLINE void hook_add_word(struct hook_env *env, struct hook_entry *tally, __u64 value_index,
                               __u64 amount) {
    __asm__ volatile(""
                     : "+r"(value_index)); /* the verifier must see the check on the very index */
    if (tally && value_index < env_params(env)->n_values)
        tally->values[value_index] += amount;
}

HOOK_INLINE void hook_add_activity(struct hook_activity *sum, const struct hook_activity *more) {
    sum->faults += more->faults;
    sum->major_faults += more->major_faults;
    sum->switches += more->switches;
    sum->unknown_ns += more->unknown_ns;
}

/* Adds to the turn what the running task has done since the hook last looked at it. */
HOOK_INLINE void hook_add_usage(struct hook_env *env, struct hook_cpu *cpu, void *task) {
    struct hook_usage now;
    env_task_usage(env, task, &now);
    cpu->turn.cpu_ns += hook_since(cpu->usage.cpu_ns, now.cpu_ns);
    cpu->turn.activity.faults += now.faults - cpu->usage.faults;
    cpu->turn.activity.major_faults += now.major_faults - cpu->usage.major_faults;
    cpu->usage = now;
}

/* Whether the reading at the turn's end goes to its own tally. */
HOOK_INLINE int hook_turn_gets_counts(const struct hook_turn *turn) {
    return turn->is_read || HOOK_IS_READ_AT_END(turn->kind);
}

HOOK_INLINE struct hook_entry *hook_turn_tally(struct hook_env *env, const struct hook_cpu *cpu) {
    if (cpu->turn.cgroup == 0)
        return env_spare(env, cpu->half, HOOK_IDLE);
    return env_find(env, cpu->half, cpu->turn.cgroup, cpu->turn.kind)
               ?: env_spare(env, cpu->half, HOOK_OVERFLOW);
}

/* The tally for a turn that begins, made if need be. A cgroup may be gone before the sampler has
 * seen it, so its tally carries its ancestry, which comes from a task in it or from a move to it.
 */
HOOK_INLINE struct hook_entry *hook_open_tally(struct hook_env *env, const struct hook_cpu *cpu,
                                               __u64 cgroup, __u32 kind, void *task,
                                               const struct hook_move *move) {
    if (cgroup == 0)
        return env_spare(env, cpu->half, HOOK_IDLE);
    struct hook_entry *tally = env_find(env, cpu->half, cgroup, kind);
    if (tally)
        return tally;
    tally = env_create(env, cpu->half, cgroup, kind);
    if (!tally)
        return env_spare(env, cpu->half, HOOK_OVERFLOW);
    if (move)
        __builtin_memcpy(tally->ancestors, move->ancestors, sizeof(tally->ancestors));
    else if (cgroup != HOOK_UNKNOWN_CGROUP)
        env_task_ancestors(env, task, tally->ancestors);
    return tally;
}

/* The turn keeps the kind that it began with if there is no room for another tally. */
HOOK_INLINE void hook_change_kind(struct hook_env *env, struct hook_cpu *cpu, __u32 kind) {
    struct hook_turn *turn = &cpu->turn;
    if (kind == turn->kind)
        return;
    if (!env_find(env, cpu->half, turn->cgroup, kind)) {
        const struct hook_entry *first = env_find(env, cpu->half, turn->cgroup, turn->kind);
        if (!first)
            return;
        struct hook_entry *tally = env_create(env, cpu->half, turn->cgroup, kind);
        if (!tally)
            return;
        __builtin_memcpy(tally->ancestors, first->ancestors, sizeof(tally->ancestors));
    }
    turn->kind = (__u8)kind;
}

HOOK_INLINE __u32 hook_group_bit(const struct hook_cpu *cpu) {
    return 1U << cpu->active_group % 32;
}

HOOK_INLINE void hook_add_to_slice(struct hook_env *env, const struct hook_cpu *cpu,
                                   struct hook_entry *tally, enum hook_slice_time value_index,
                                   __u64 ns) {
    __u64 group = cpu->active_group < HOOK_MAX_GROUPS ? cpu->active_group : 0;
    hook_add_word(env, tally, env_params(env)->slice_index + HOOK_SLICE_TIMES * group + value_index,
                  ns);
}

HOOK_INLINE void hook_add_unread(struct hook_env *env, const struct hook_cpu *cpu,
                                 struct hook_entry *tally, const struct hook_activity *activity,
                                 __u64 busy_ns, __u64 idle_ns) {
    hook_add_to_slice(env, cpu, tally, HOOK_UNREAD_BUSY_NS, busy_ns);
    hook_add_to_slice(env, cpu, tally, HOOK_UNREAD_IDLE_NS, idle_ns);
    hook_add_activity(&tally->unread, activity);
    tally->n_unread += busy_ns + idle_ns > 0;
}

HOOK_INLINE void hook_book_turn(struct hook_env *env, struct hook_cpu *cpu, __u64 now) {
    const struct hook_turn *turn = &cpu->turn;
    struct hook_entry *tally = hook_turn_tally(env, cpu);
    __u64 ns = hook_since(turn->start_ns, now);
    if (!tally)
        return;
    tally->ns += ns;
    if (ns > tally->longest_ns)
        tally->longest_ns = ns;
    tally->cpu_ns += turn->cpu_ns;
    hook_add_activity(&tally->activity, &turn->activity);
    if (turn->is_read) {
        hook_add_to_slice(env, cpu, tally, HOOK_READING_NS, turn->reading_ns);
        tally->groups_read |= hook_group_bit(cpu);
    } else if (HOOK_IS_READ_AT_END(turn->kind)) {
        hook_add_unread(env, cpu, tally, &cpu->skipped, cpu->skipped_ns, cpu->skipped_idle_ns);
    } else {
        __u64 idle_ns = turn->cgroup == 0 ? ns : 0;
        hook_add_unread(env, cpu, tally, &turn->activity, ns - idle_ns, idle_ns);
        hook_add_activity(&cpu->skipped, &turn->activity);
        cpu->skipped_ns += ns - idle_ns;
        cpu->skipped_idle_ns += idle_ns;
    }
}
