#include "collector/cgroupfs/branches.h"

#include <math.h>

#include "collector/cgroupfs/parse.h"

/* A total that cannot be read is NaN, and so never stands still. */
static void read_branch(struct branch *b, struct kernel *kernel, const struct kernel_mount *mount) {
    char texts[BRANCH_RESOURCE_COUNT][PRESSURE_BYTES] = {0};
    struct kernel_file files[] = {
        [BRANCH_MEMORY] = {"memory.pressure", texts[BRANCH_MEMORY], PRESSURE_BYTES},
        [BRANCH_IO] = {"io.pressure", texts[BRANCH_IO], PRESSURE_BYTES}};
    uint64_t inode;
    kernel->ops->read_files(kernel, mount, b->name, files, ARRAY_SIZE(files), &inode);
    b->read_ns = kernel_now(kernel);
    for (size_t i = 0; i < BRANCH_RESOURCE_COUNT; i++) {
        double total_us = parse_pressure_us(texts[i], "some");
        if (total_us != b->totals_us[i])
            b->quiet_since_ns[i] = b->read_ns;
        b->totals_us[i] = total_us;
    }
}

/* The branch with the first `length` bytes of `path` as its name. A new one replaces the oldest. */
static struct branch *find_or_add(struct branches *branches, const char *path, size_t length) {
    struct branch *oldest = branches->all;
    for (struct branch *b = branches->all; b < branches->all + MAX_BRANCHES; b++) {
        if (strncmp(b->name, path, length) == 0 && !b->name[length])
            return b;
        oldest = b->read_ns < oldest->read_ns ? b : oldest;
    }
    *oldest = (struct branch){.totals_us = {NAN, NAN}};
    memcpy(oldest->name, path, length);
    return oldest;
}

const struct branch *branches_find(struct branches *branches, struct kernel *kernel,
                                   const struct kernel_mount *mount, const char *path,
                                   uint64_t fresh_ns) {
    const char *end = strchr(path + 1, '/');
    if (!end || end - path > NAME_MAX + 1)
        return NULL;
    struct branch *b = find_or_add(branches, path, (size_t)(end - path));
    if (b->read_ns < fresh_ns)
        read_branch(b, kernel, mount);
    return b;
}
