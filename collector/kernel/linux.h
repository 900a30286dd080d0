/* Shared by the files that make up the real kernel's side of the seam. */
#pragma once

#include "collector/kernel/kernel.h"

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
int linux_hook_drain(struct kernel *k, unsigned half, kernel_entry_fn fn, void *context);
