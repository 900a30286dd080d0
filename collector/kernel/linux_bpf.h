/* The BPF calls of the running kernel's kernel_ops, which describes them. */
#pragma once

#include "collector/kernel/kernel.h"

/* The `k` of the hook's calls must be one of these. Only they use `hook`, which starts as NULL. */
struct linux_kernel {
    struct kernel kernel;
    struct linux_hook *hook;
};

int linux_hook_load(struct kernel *k, const struct hook_params *params);
void linux_hook_unload(struct kernel *k);
int linux_hook_set_event(struct kernel *k, int cpu, unsigned slot, int fd);
int linux_hook_set_cpu(struct kernel *k, int cpu, const struct hook_cpu *state);
int linux_hook_get_cpu(struct kernel *k, int cpu, struct hook_cpu *ret);
int linux_hook_command(struct kernel *k, int cpu, enum hook_command command, uint64_t argument);
int linux_hook_drain(struct kernel *k, unsigned buffer, kernel_entry_fn fn, void *context);
int linux_trace_mkdirs(struct kernel *k, enum hierarchy_kind hierarchy, struct mkdir_trace **ret);
