/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The scheduler hook's logic. hook.bpf.c runs it in the kernel, and the simulator in tests.
 *
 * A turn is an unbroken stretch of one cgroup, or of idle, on one CPU. Every turn is timed, which
 * is cheap. Reading the counters is not, so a turn's counts are taken only while the CPU's budget
 * lasts; those of the other turns pile up in one tally, for the sampler to share out.
 *
 * Every entry point runs on the CPU whose state it is given, with preemption off. */
#pragma once

#include "collector/bpf/hook_abi.h"

#define HOOK_INLINE static inline __attribute__((always_inline, unused))

/* What the including file supplies. A task is whatever that file takes it to be. */
struct hook_env;
struct hook_reading {
    __u64 count, enabled_ns, running_ns;
};
static __u64 env_now(struct hook_env *env);
static const volatile struct hook_params *env_params(struct hook_env *env);
static long env_read(struct hook_env *env, __u32 slot, struct hook_reading *ret);
/* This CPU's tallies. A new one is zero; NULL if the half is full. */
static struct hook_tally *env_find(struct hook_env *env, __u32 half, __u64 cgroup);
static struct hook_tally *env_create(struct hook_env *env, __u32 half, __u64 cgroup);
static struct hook_tally *env_spare(struct hook_env *env, __u32 half, enum hook_spare spare);
static struct hook_moves *env_moves(struct hook_env *env);
/* These three give 0 for the idle task. */
static __u64 env_task_cgroup(struct hook_env *env, void *task);
static __u32 env_task_thread(struct hook_env *env, void *task);
static __u32 env_task_process(struct hook_env *env, void *task);
static void env_task_ancestors(struct hook_env *env, void *task, __u64 *ret);
/* The longest that the task may have run since it was picked. */
static __u64 env_task_run_ns(struct hook_env *env, void *task);

#define HOOK_CREDIT_SPAN_NS 500000000ULL /* how much unused budget can be saved up */
#define HOOK_WINDOW_READS 32             /* the shortest window */
#define HOOK_WINDOW_ODDS 256             /* a window that is due opens at one switch in so many */
#define HOOK_LONG_TURN 4                 /* times the CPU's mean turn */
#define HOOK_TIMING_ODDS 64              /* switches without a reading are timed by sample */
#define HOOK_ALL_GROUPS 0xffU

HOOK_INLINE __u64 hook_since(__u64 before, __u64 after) {
    return after > before ? after - before : 0;
}

HOOK_INLINE __u32 hook_random(struct hook_cpu *cpu) {
    cpu->random = cpu->random * 1664525U + 1013904223U;
    return cpu->random >> 16;
}

HOOK_INLINE void hook_add_word(struct hook_env *env, struct hook_tally *tally, __u64 word,
                               __u64 amount) {
    __asm__ volatile("" : "+r"(word)); /* the verifier must see the check on the very index */
    if (tally && word < env_params(env)->tally_words)
        tally->words[word] += amount;
}

/* How much of a span the group counted. The kernel's clock for events is not quite ours, so a
 * steady group that lost no time gets the whole span: exact counts must stay exact. */
HOOK_INLINE __u64 hook_counted_ns(const struct hook_slot *slot, const struct hook_reading *now,
                                  __u64 span) {
    __u64 enabled = hook_since(slot->enabled_ns, now->enabled_ns);
    __u64 running = hook_since(slot->running_ns, now->running_ns);
    if (!slot->rotates && running && running >= enabled)
        return span;
    return running < span ? running : span;
}

/* False if the slot is not in use, not enabled or not readable. */
HOOK_INLINE int hook_read_slot(struct hook_env *env, struct hook_cpu *cpu, __u32 i,
                               struct hook_reading *ret) {
    if (i >= cpu->n_slots || (cpu->slots[i].rotates && cpu->slots[i].group != cpu->active_group))
        return 0;
    if (env_read(env, i, ret) >= 0)
        return 1;
    cpu->failed_reads++;
    return 0;
}

/* Reads the enabled groups, or only one, and adds what they have counted since the last reading to
 * `tally`, which may be NULL. */
HOOK_INLINE void hook_read(struct hook_env *env, struct hook_cpu *cpu, struct hook_tally *tally,
                           __u64 span, __u32 only) {
    for (__u32 i = 0; i < HOOK_MAX_EVENTS && i < env_params(env)->n_slots; i++) {
        struct hook_slot *slot = &cpu->slots[i];
        struct hook_reading now;
        if ((only != HOOK_ALL_GROUPS && slot->group != only) || !hook_read_slot(env, cpu, i, &now))
            continue;
        hook_add_word(env, tally, slot->word, hook_since(slot->count, now.count));
        slot->count = now.count;
        if (!slot->is_leader)
            continue;
        hook_add_word(env, tally, slot->word - 1U, hook_counted_ns(slot, &now, span));
        slot->enabled_ns = now.enabled_ns;
        slot->running_ns = now.running_ns;
    }
}

/* A turn that is read is not quite like one that is not: it also holds a reading. The difference
 * of two readings with nothing between them shows what that adds. They leave the slots alone. */
HOOK_INLINE void hook_take_footprint(struct hook_env *env, struct hook_cpu *cpu) {
    struct hook_tally *tally = env_spare(env, cpu->half, HOOK_FOOTPRINT);
    for (__s64 sign = -1; sign <= 1; sign += 2) {
        for (__u32 i = 0; i < HOOK_MAX_EVENTS && i < env_params(env)->n_slots; i++) {
            const struct hook_slot *slot = &cpu->slots[i];
            struct hook_reading now;
            if (!hook_read_slot(env, cpu, i, &now))
                continue;
            hook_add_word(env, tally, slot->word, (__u64)sign * now.count);
            if (slot->is_leader)
                hook_add_word(env, tally, slot->word - 1U, (__u64)sign * now.running_ns);
        }
    }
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

/* Books the turn's time, and gives the owner's tally. */
HOOK_INLINE struct hook_tally *hook_end_turn(struct hook_env *env, struct hook_cpu *cpu,
                                             __u64 now) {
    struct hook_tally *tally = hook_tally_of(env, cpu, cpu->owner);
    __u64 ns = hook_since(cpu->turn_start_ns, now);
    cpu->turn_start_ns = now;
    cpu->half_turns++;
    if (tally) {
        tally->ns += ns;
        tally->unread_ns += cpu->turn_is_read ? 0 : ns;
        tally->turns++;
    }
    return tally;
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

/* The `i`th oldest move in the task's slot, if it moved this task, is news to this CPU, and came
 * between `since` and `now`. */
HOOK_INLINE const struct hook_move *hook_missed_move(struct hook_env *env,
                                                     const struct hook_cpu *cpu,
                                                     const struct hook_moves *moves, void *task,
                                                     __u32 i, __u64 since, __u64 now) {
    const struct hook_history *slot = &moves->slots[env_task_process(env, task) % HOOK_MOVE_SLOTS];
    const struct hook_move *move = &slot->ring[(slot->count + i) % HOOK_MOVES_KEPT];
    int is_news = move->number > cpu->moves_seen && move->ns >= since && move->ns <= now;
    return is_news && hook_move_takes(env, move, task) ? move : 0;
}

/* Replays what befell the running task, now in `cgroup`, while this CPU's hook was not looking. The
 * kernel may have left the switch to it unreported, and other CPUs may have moved it since. */
HOOK_INLINE void hook_catch_up(struct hook_env *env, struct hook_cpu *cpu,
                               const struct hook_moves *moves, void *task, __u64 cgroup,
                               __u64 now) {
    __u64 count = moves->count, arrived = cpu->turn_start_ns;
    if (env_task_thread(env, task) != cpu->thread) {
        __u64 picked = hook_since(env_task_run_ns(env, task), now);
        arrived = picked > arrived ? picked : arrived;
        /* A move tells where the task went, not where it came from. */
        for (__u32 i = 0; i < HOOK_MOVES_KEPT; i++)
            if (hook_missed_move(env, cpu, moves, task, i, arrived, now))
                cgroup = HOOK_UNKNOWN_CGROUP;
        hook_divide_turn(env, cpu, arrived, cgroup, task, 0);
        cpu->thread = env_task_thread(env, task);
    }
    for (__u32 i = 0; i < HOOK_MOVES_KEPT; i++) {
        const struct hook_move *move = hook_missed_move(env, cpu, moves, task, i, arrived, now);
        if (move)
            hook_divide_turn(env, cpu, move->ns, move->cgroup, task, move);
    }
    cpu->moves_seen = count;
}

/* Takes the reading that ends a turn, whose tally is `ended`. */
HOOK_INLINE void hook_read_turn(struct hook_env *env, struct hook_cpu *cpu,
                                struct hook_tally *ended, __u64 now) {
    struct hook_tally *tally = cpu->turn_is_read ? ended : env_spare(env, cpu->half, HOOK_UNREAD);
    hook_read(env, cpu, tally, hook_since(cpu->last_read_ns, now), HOOK_ALL_GROUPS);
    cpu->last_read_ns = now;
}

/* Ends the turn, and begins that of `next`, which is in `incoming`. */
HOOK_INLINE void hook_change_turn(struct hook_env *env, struct hook_cpu *cpu, void *next,
                                  __u64 incoming, __u64 now) {
    struct hook_tally *ended = hook_end_turn(env, cpu, now);
    struct hook_tally *begun = hook_open_tally(env, cpu, incoming, next, 0);
    __u32 wanted = hook_wants_reading(cpu, begun, now);
    cpu->has_skipped |= !wanted;
    if (cpu->turn_is_read || wanted) {
        hook_read_turn(env, cpu, ended, now);
        __u64 cost = hook_since(now, env_now(env));
        hook_pay(cpu, cost);
        if (wanted && begun) {
            begun->reading_ns += cost;
            begun->groups_read |= hook_group_bit(cpu);
        }
    } else if (hook_random(cpu) % HOOK_TIMING_ODDS == 0) {
        cpu->spent_ns += HOOK_TIMING_ODDS * hook_since(now, env_now(env));
    }
    cpu->owner = incoming;
    cpu->thread = env_task_thread(env, next);
    cpu->turn_is_read = wanted;
}

HOOK_INLINE void hook_on_switch(struct hook_env *env, struct hook_cpu *cpu, void *previous,
                                void *next) {
    const struct hook_moves *moves = env_moves(env);
    if (!cpu->started || !moves)
        return;
    __u64 outgoing = env_task_cgroup(env, previous), incoming = env_task_cgroup(env, next);
    int is_behind = outgoing != cpu->owner || moves->count != cpu->moves_seen;
    if (!is_behind && incoming == cpu->owner) {
        cpu->thread = env_task_thread(env, next);
        return;
    }
    __u64 now = env_now(env);
    if (is_behind)
        hook_catch_up(env, cpu, moves, previous, outgoing, now);
    hook_change_turn(env, cpu, next, incoming, now);
}

/* `running` has just made the move, whose number and time are left to this function. A task that
 * moves itself ends its turn here, with a reading; any other's CPU finds the move later. */
HOOK_INLINE void hook_on_move(struct hook_env *env, struct hook_cpu *cpu, void *running,
                              struct hook_move *move) {
    struct hook_moves *moves = env_moves(env);
    if (!moves)
        return;
    move->ns = env_now(env);
    move->number = moves->count + 1;
    if (cpu->started && hook_move_takes(env, move, running)) {
        hook_catch_up(env, cpu, moves, running, HOOK_UNKNOWN_CGROUP, move->ns);
        hook_change_turn(env, cpu, running, move->cgroup, move->ns);
        cpu->moves_seen = move->number;
    }
    struct hook_history *slot = &moves->slots[move->process % HOOK_MOVE_SLOTS];
    slot->ring[slot->count % HOOK_MOVES_KEPT] = *move;
    __asm__ volatile("" ::: "memory"); /* the move first, then the counts that tell of it */
    slot->count++;
    moves->count = move->number;
}

HOOK_INLINE void hook_start(struct hook_cpu *cpu, __u64 now) {
    cpu->started = cpu->in_window = 1;
    cpu->turn_start_ns = cpu->last_read_ns = cpu->credited_ns = now;
    cpu->window_credit_ns = cpu->long_turn_credit_ns = hook_credit_limit(cpu);
    cpu->random = (__u32)now;
}

/* `task` is the one that the command has interrupted. */
HOOK_INLINE void hook_on_command(struct hook_env *env, struct hook_cpu *cpu, void *task,
                                 enum hook_command command, __u64 argument) {
    const struct hook_moves *moves = env_moves(env);
    if (!moves)
        return;
    __u64 now = env_now(env), running = env_task_cgroup(env, task);
    if (command == HOOK_START) {
        hook_start(cpu, now);
        cpu->moves_seen = moves->count;
    } else if (cpu->started) {
        hook_catch_up(env, cpu, moves, task, running, now);
        hook_read_turn(env, cpu, hook_end_turn(env, cpu, now), now);
    }
    if (command == HOOK_STOP)
        cpu->started = 0;
    if (!cpu->started)
        return;

    if (command == HOOK_ROTATE) {
        cpu->active_group = (__u32)argument;
    } else {
        cpu->half = argument & 1;
        cpu->half_start_ns = now;
        cpu->half_turns = 0;
    }
    /* What newly enabled groups have counted so far belongs to nobody in particular. */
    if (command != HOOK_FLIP)
        hook_read(env, cpu, 0, 0, command == HOOK_START ? HOOK_ALL_GROUPS : cpu->active_group);
    if (cpu->has_skipped)
        hook_take_footprint(env, cpu);
    cpu->has_skipped = 0;

    cpu->owner = running;
    cpu->thread = env_task_thread(env, task);
    cpu->turn_is_read = hook_wants_reading(cpu, hook_open_tally(env, cpu, running, task, 0), now);
    cpu->spent_ns += hook_since(now, env_now(env));
}
