/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the hook needs of its surroundings, which are the kernel or the simulator. */
#pragma once

#include "collector/kernel/bpf/hook_abi.h"

#define HOOK_INLINE static inline __attribute__((always_inline, unused))

/* The file that includes hook.h supplies these. A task is whatever that file takes it to be. */
struct hook_env;
struct hook_reading {
    __u64 count, enabled_ns, running_ns;
};
static __u64 env_now(struct hook_env *env);
static const volatile struct hook_params *env_params(struct hook_env *env);
/* Only a leader's times are read: they cost a look at the clock. */
static long env_read(struct hook_env *env, __u32 slot, int is_leader, struct hook_reading *ret);
/* Calls hook_read_run() for this CPU. */
static void env_read_run(struct hook_env *env, __u64 now);
/* This CPU's entries. A new one is zero; NULL if the buffer is full. */
static struct hook_entry *env_find(struct hook_env *env, __u32 buffer, __u64 cgroup, __u32 kind);
static struct hook_entry *env_create(struct hook_env *env, __u32 buffer, __u64 cgroup, __u32 kind);
static struct hook_entry *env_reserved(struct hook_env *env, __u32 buffer, enum hook_kind kind);
static struct hook_moves *env_moves(struct hook_env *env);
/* These four give zeros for the idle task. */
static __u64 env_task_cgroup(struct hook_env *env, void *task);
static __u32 env_task_thread(struct hook_env *env, void *task);
static __u32 env_task_process(struct hook_env *env, void *task);
static void env_task_usage(struct hook_env *env, void *task, struct hook_usage *ret);
static void env_task_ancestors(struct hook_env *env, void *task, __u64 *ret);
/* The CPU time that the scheduler has charged to the task since it was picked. */
static __u64 env_task_on_cpu_ns(struct hook_env *env, void *task);
/* How far the scheduler's accounting of the running task may be behind the clock. */
static __u64 env_lag_ns(struct hook_env *env);

HOOK_INLINE __u64 hook_since(__u64 before, __u64 after) {
    return after > before ? after - before : 0;
}

HOOK_INLINE __u64 hook_min(__u64 a, __u64 b) {
    return a < b ? a : b;
}
