/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Whose turn it was, and for how long. */
#pragma once

#include "collector/bpf/hook_env.h"

/* The tally of `cgroup`, which is 0 for idle. */
HOOK_INLINE struct hook_tally *hook_tally_of(struct hook_env *env, const struct hook_cpu *cpu,
                                             __u64 cgroup) {
    if (cgroup == 0)
        return env_spare(env, cpu->half, HOOK_IDLE);
    return env_find(env, cpu->half, cgroup) ?: env_spare(env, cpu->half, HOOK_OVERFLOW);
}

/* The same, making it if need be. A cgroup may be gone before the sampler has seen it, so its tally
 * carries its ancestry, which comes from a task in it or from a move to it. */
HOOK_INLINE struct hook_tally *hook_open_tally(struct hook_env *env, const struct hook_cpu *cpu,
                                               __u64 cgroup, void *task,
                                               const struct hook_move *move) {
    if (cgroup == 0)
        return env_spare(env, cpu->half, HOOK_IDLE);
    struct hook_tally *tally = env_find(env, cpu->half, cgroup);
    if (tally)
        return tally;
    tally = env_create(env, cpu->half, cgroup);
    if (!tally)
        return env_spare(env, cpu->half, HOOK_OVERFLOW);
    if (move)
        __builtin_memcpy(tally->ancestors, move->ancestors, sizeof(tally->ancestors));
    else if (cgroup != HOOK_UNKNOWN_CGROUP)
        env_task_ancestors(env, task, tally->ancestors);
    return tally;
}

/* Books the turn's time. */
HOOK_INLINE void hook_end_turn(struct hook_env *env, struct hook_cpu *cpu, __u64 now) {
    struct hook_tally *tally = hook_tally_of(env, cpu, cpu->owner);
    __u64 ns = hook_since(cpu->turn_start_ns, now);
    cpu->turn_start_ns = now;
    cpu->half_turns++;
    if (tally) {
        tally->ns += ns;
        tally->unread_ns += cpu->turn_is_read ? 0 : ns;
        tally->turns++;
    }
}

/* The CPU passed to `cgroup` at a time that has gone by. The turn's time can be divided; its counts
 * cannot. */
HOOK_INLINE void hook_divide_turn(struct hook_env *env, struct hook_cpu *cpu, __u64 at,
                                  __u64 cgroup, void *task, const struct hook_move *move) {
    if (cgroup == cpu->owner)
        return;
    if (at > cpu->turn_start_ns) {
        cpu->turn_is_read = 0;
        hook_end_turn(env, cpu, at);
    }
    hook_open_tally(env, cpu, cgroup, task, move);
    cpu->owner = cgroup;
}

HOOK_INLINE int hook_move_takes(struct hook_env *env, const struct hook_move *move, void *task) {
    return move->process == env_task_process(env, task) &&
           (move->thread == 0 || move->thread == env_task_thread(env, task));
}

/* Whether the move took this task between `since` and `now`, and is news to this CPU. */
HOOK_INLINE int hook_has_missed(struct hook_env *env, const struct hook_cpu *cpu,
                                const struct hook_move *move, void *task, __u64 since, __u64 now) {
    return move->number > cpu->moves_seen && move->ns >= since && move->ns <= now &&
           hook_move_takes(env, move, task);
}

/* Replays what befell the running task, now in `cgroup`, while this CPU's hook was not looking. The
 * kernel may have left the switch to it unreported, and other CPUs may have moved it since. */
HOOK_INLINE void hook_catch_up(struct hook_env *env, struct hook_cpu *cpu,
                               const struct hook_moves *moves, void *task, __u64 cgroup,
                               __u64 now) {
    const struct hook_history *slot = &moves->slots[env_task_process(env, task) % HOOK_MOVE_SLOTS];
    __u64 count = moves->count, arrived = cpu->turn_start_ns;
    if (env_task_thread(env, task) != cpu->thread) {
        __u64 picked = hook_since(env_task_run_ns(env, task), now);
        arrived = picked > arrived ? picked : arrived;
        /* A move tells where the task went, not where it came from. */
        for (__u32 i = 0; i < HOOK_MOVES_KEPT; i++)
            if (hook_has_missed(env, cpu, &slot->ring[i], task, arrived, now))
                cgroup = HOOK_UNKNOWN_CGROUP;
        hook_divide_turn(env, cpu, arrived, cgroup, task, 0);
        cpu->thread = env_task_thread(env, task);
    }
    for (__u32 i = 0; i < HOOK_MOVES_KEPT; i++) { /* the oldest first */
        const struct hook_move *move = &slot->ring[(slot->count + i) % HOOK_MOVES_KEPT];
        if (hook_has_missed(env, cpu, move, task, arrived, now))
            hook_divide_turn(env, cpu, move->ns, move->cgroup, task, move);
    }
    cpu->moves_seen = count;
}
