/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The scheduler hook's logic. hook.bpf.c runs it in the kernel, and the simulator in tests.
 *
 * A turn is an unbroken stretch of one cgroup, or of idle, on one CPU. Every turn is timed, which
 * is cheap. Reading the counters is not, so a turn's counts are taken only while the CPU's budget
 * lasts; those of the other turns pile up in one tally, for the sampler to share out.
 *
 * Every entry point runs on the CPU whose state it is given, with preemption off. */
#pragma once

#include "collector/bpf/hook_budget.h"
#include "collector/bpf/hook_turns.h"

#define HOOK_TIMING_ODDS 64 /* switches without a reading are timed by sample */
#define HOOK_ALL_GROUPS 0xffU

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
    if (!tally)
        return;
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

/* Takes the reading that ends the owner's turn. It is called through env_read_turn(). */
HOOK_INLINE void hook_read_turn(struct hook_env *env, struct hook_cpu *cpu, __u64 now) {
    struct hook_tally *tally = cpu->turn_is_read ? hook_tally_of(env, cpu, cpu->owner)
                                                 : env_spare(env, cpu->half, HOOK_UNREAD);
    if (tally) /* tested out here, or the compiler would add to it first, which the verifier forbids
                */
        hook_read(env, cpu, tally, hook_since(cpu->last_read_ns, now), HOOK_ALL_GROUPS);
    cpu->last_read_ns = now;
}

/* Ends the turn, and begins that of `next`, which is in `incoming`. */
HOOK_INLINE void hook_change_turn(struct hook_env *env, struct hook_cpu *cpu, void *next,
                                  __u64 incoming, __u64 now) {
    hook_end_turn(env, cpu, now);
    struct hook_tally *begun = hook_open_tally(env, cpu, incoming, next, 0);
    __u32 wanted = hook_wants_reading(cpu, begun, now);
    cpu->has_skipped |= !wanted;
    if (cpu->turn_is_read || wanted) {
        env_read_turn(env, now);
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
        hook_end_turn(env, cpu, now);
        env_read_turn(env, now);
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
