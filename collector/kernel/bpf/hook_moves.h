/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Changes of cgroup that a CPU's hook did not see when they happened: another CPU moved its running
 * task, or the kernel left a switch out of its tracepoint. */
#pragma once

#include "collector/kernel/bpf/hook_turns.h"

#define HOOK_SHARE_SHIFT 24

/* On arm64 another CPU may see a move's stores in any order, and BPF has no memory barrier before
 * Linux 5.18 there. So a reader trusts only a move whose checksum is right. One that it skips is
 * nanoseconds old, and the turn that it would have divided ends at that moment anyway. */
HOOK_INLINE __u64 hook_move_checksum(const struct hook_move *move) {
    const __u64 odd = 0x9e3779b97f4a7c15ULL;
    __u64 sum = ((move->number * odd + move->ns) * odd + move->cgroup) * odd + move->process;
    sum = sum * odd + move->thread;
    for (int i = 0; i < HOOK_ANCESTORS; i++)
        sum = sum * odd + move->ancestors[i];
    return sum;
}

/* Where the oldest move is in the ring. */
HOOK_INLINE __u32 hook_oldest_move(const struct hook_history *history) {
    __u32 oldest = 0;
    /* The numbers rise all round the ring, but for one step. The sign is taken without a branch,
     * which would multiply the paths that the verifier has to follow. */
    for (__u32 i = 1; i < HOOK_MOVES_KEPT; i++)
        oldest += i * (__u32)((history->ring[i].number - history->ring[i - 1].number) >> 63);
    return oldest;
}

HOOK_INLINE void hook_publish_move(struct hook_moves *moves, struct hook_move *move) {
    struct hook_history *history = &moves->slots[move->process % HOOK_MOVE_SLOTS];
    move->checksum = hook_move_checksum(move);
    history->ring[hook_oldest_move(history) % HOOK_MOVES_KEPT] = *move;
    moves->count = move->number;
}

HOOK_INLINE __u32 hook_take_share(__u32 *whole, __u64 share) {
    __u32 part = (__u32)((*whole * share) >> HOOK_SHARE_SHIFT);
    *whole -= part;
    return part;
}

/* The CPU passed to `cgroup` at the time `at`, which has gone by. The turn holds what its tasks did
 * up to `end`, and that is divided by time. Its counts are left for the sampler to divide. */
HOOK_INLINE void hook_divide_turn(struct hook_env *env, struct hook_cpu *cpu, __u64 at, __u64 end,
                                  __u64 cgroup, void *task, const struct hook_move *move) {
    struct hook_turn *turn = &cpu->turn;
    if (cgroup == turn->cgroup)
        return;
    if (at > turn->start_ns) {
        struct hook_activity rest = turn->activity;
        __u64 ns = at - turn->start_ns, cpu_ns = turn->cpu_ns;
        __u64 share = (ns << HOOK_SHARE_SHIFT) / (end - turn->start_ns);
        turn->cpu_ns = (cpu_ns * share) >> HOOK_SHARE_SHIFT;
        turn->activity.faults = hook_take_share(&rest.faults, share);
        turn->activity.major_faults = hook_take_share(&rest.major_faults, share);
        turn->is_read = 0;
        hook_book_turn(env, cpu, at);
        rest.switches = rest.unknown_ns = 0;
        *turn = (struct hook_turn){.start_ns = at,
                                   .cpu_ns = cpu_ns - turn->cpu_ns,
                                   .activity = rest,
                                   .kind = turn->kind,
                                   .was_divided = 1};
    }
    hook_open_tally(env, cpu, cgroup, turn->kind, task, move);
    turn->cgroup = cgroup;
}

HOOK_INLINE int hook_move_takes(struct hook_env *env, const struct hook_move *move, void *task) {
    return move->process == env_task_process(env, task) &&
           (move->thread == 0 || move->thread == env_task_thread(env, task));
}

/* Whether the move took this task between `since` and `now`. */
HOOK_INLINE int hook_was_moved(struct hook_env *env, const struct hook_move *move, void *task,
                               __u64 since, __u64 now) {
    return move->ns >= since && move->ns <= now && hook_move_takes(env, move, task) &&
           move->checksum == hook_move_checksum(move);
}

/* `task`, now in `cgroup`, came without a call of the hook. Returns when that was. */
HOOK_INLINE __u64 hook_add_missed_switch(struct hook_env *env, struct hook_cpu *cpu,
                                         const struct hook_history *history, void *task,
                                         __u64 cgroup, __u64 now) {
    __u64 run_ns = env_task_run_ns(env, task), turn_ns = hook_since(cpu->turn.start_ns, now);
    __u64 ago_ns = cgroup == 0 ? turn_ns : hook_min(run_ns + env_lag_ns(env), turn_ns);
    /* A move tells where the task went, not where it came from. */
    for (__u32 i = 0; i < HOOK_MOVES_KEPT; i++)
        if (hook_was_moved(env, &history->ring[i], task, now - ago_ns, now))
            cgroup = HOOK_UNKNOWN_CGROUP;
    /* The task before it is out of reach, so the clock stands for that one's CPU time. */
    if (cpu->turn.cgroup != 0) {
        cpu->turn.cpu_ns = turn_ns - ago_ns;
        cpu->turn.activity.unknown_ns = (__u32)cpu->turn.cpu_ns;
    }
    hook_divide_turn(env, cpu, now - ago_ns, now - ago_ns, cgroup, task, 0);
    cpu->turn.cpu_ns += hook_min(run_ns, ago_ns);
    cpu->turn.activity.unknown_ns += cgroup == 0 ? 0 : (__u32)ago_ns;
    cpu->turn.activity.switches++;
    env_task_usage(env, task, &cpu->usage);
    return now - ago_ns;
}

/* Brings the turn up to date with the running task, which is now in `cgroup`. */
HOOK_INLINE void hook_catch_up(struct hook_env *env, struct hook_cpu *cpu,
                               const struct hook_moves *moves, void *task, __u64 cgroup,
                               __u64 now) {
    const struct hook_history *history =
        &moves->slots[env_task_process(env, task) % HOOK_MOVE_SLOTS];
    __u64 arrived = cpu->turn.start_ns;
    cpu->moves_seen = moves->count;
    if (env_task_thread(env, task) == cpu->usage.thread)
        hook_add_usage(env, cpu, task);
    else
        arrived = hook_add_missed_switch(env, cpu, history, task, cgroup, now);

    __u32 oldest = hook_oldest_move(history);
    for (__u32 i = 0; i < HOOK_MOVES_KEPT; i++) {
        const struct hook_move *move = &history->ring[(oldest + i) % HOOK_MOVES_KEPT];
        if (hook_was_moved(env, move, task, arrived, now))
            hook_divide_turn(env, cpu, move->ns, now, move->cgroup, task, move);
    }
}
