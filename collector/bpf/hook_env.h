/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the hook needs of its surroundings, which are the kernel or the simulator. */
#pragma once

#include "collector/bpf/hook_abi.h"

#define HOOK_INLINE static inline __attribute__((always_inline, unused))

/* The file that includes hook.h supplies these. A task is whatever that file takes it to be. */
struct hook_env;
struct hook_reading {
    __u64 count, enabled_ns, running_ns;
};
static __u64 env_now(struct hook_env *env);
static const volatile struct hook_params *env_params(struct hook_env *env);
static long env_read(struct hook_env *env, __u32 slot, struct hook_reading *ret);
/* Calls hook_read_turn() for this CPU. */
static void env_read_turn(struct hook_env *env, __u64 now);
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

HOOK_INLINE __u64 hook_since(__u64 before, __u64 after) {
    return after > before ? after - before : 0;
}
