/* Loads the scheduler hook at several sizes, up to the largest that a plan can ask for. Prints a
 * line for each: events, cgroup version, and the most instructions that the verifier went through
 * for one program, or why the kernel refused. */
#include <stdio.h>
#include <string.h>

#include "collector/kernel/kernel.h"

static long most_verified(struct kernel *k) {
    static const char field[] = "verified_insns:";
    long most = 0;
    for (int fd = 0; fd < 64; fd++) {
        _cleanup_free_ char *info = NULL;
        if (kernel_read_text(k, &info, "/proc/self/fdinfo/%d", fd) >= 0 && strstr(info, field))
            most = MAX(most, strtol(strstr(info, field) + strlen(field), NULL, 10));
    }
    return most;
}

int main(void) {
    static const __u32 sizes[] = {2, 32, HOOK_MAX_EVENTS};
    _cleanup_(kernel_freep) struct kernel *k = NULL;
    if (kernel_new_linux("/proc", "/sys", &k) < 0)
        return 1;
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
        for (enum hierarchy_kind kind = 0; kind < HIERARCHY_KIND_COUNT; kind++) {
            __u32 groups = MIN(sizes[i], HOOK_MAX_GROUPS), counts = sizes[i] + groups;
            struct hook_params params = {.n_cpus = 1,
                                         .n_events = sizes[i],
                                         .n_values = counts + HOOK_SLICE_TIMES * groups,
                                         .max_entries = 64,
                                         .hierarchy = kind,
                                         .slice_index = counts};
            int r = k->ops->hook_load(k, &params);
            printf("%u v%u ", sizes[i], kind == HIERARCHY_V2 ? 2 : 1);
            if (r < 0)
                printf("%s\n", strerror(-r));
            else
                printf("%ld\n", most_verified(k));
            k->ops->hook_unload(k);
        }
    return 0;
}
