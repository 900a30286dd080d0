#include "collector/perf/kvm.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

/* 1 if there is such a folder under /sys/module, 0 if not, or an error. */
static int has_folder(struct kernel *kernel, const char *module, const char *folder) {
    char path[PATH_MAX];
    uint64_t inode;
    snprintf(path, sizeof(path), "%s/module%s%s", kernel->sysfs, module, folder);
    int r = kernel->ops->inode(kernel, path, &inode);
    return r >= 0 ? 1 : r == -ENOENT ? 0 : r;
}

/* Returns a plan_guests, or an error. */
static int read_module(struct kernel *kernel, const char *module) {
    int r = has_folder(kernel, module, "/parameters");
    if (r <= 0)
        return r < 0 ? r : GUESTS_ABSENT;
    _cleanup_free_ char *value = NULL;
    r = kernel_read_text(kernel, &value, "%s/module%s/parameters/enable_mediated_pmu",
                         kernel->sysfs, module);
    if (r < 0)
        return r == -ENOENT ? GUESTS_COUNTED : r;
    return value[0] == 'Y' ? GUESTS_HIDDEN : GUESTS_COUNTED;
}

int kvm_guests(struct kernel *kernel, const struct host *host) {
    const struct host_core_type *type = &host->core_types[0];
    /* Only x86 has a mediated PMU. Where no module shows, KVM may be loaded all the same. */
    if (!type->pmu || host_core_is_arm(type) || has_folder(kernel, "", "") == 0)
        return GUESTS_COUNTED;
    int r = read_module(kernel, "/kvm_intel");
    return r == GUESTS_ABSENT ? read_module(kernel, "/kvm_amd") : r;
}
