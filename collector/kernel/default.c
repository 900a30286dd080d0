#include "collector/kernel/kernel.h"

int kernel_new(const char *procfs, const char *sysfs, struct kernel **ret) {
    return kernel_new_linux(procfs, sysfs, ret);
}
