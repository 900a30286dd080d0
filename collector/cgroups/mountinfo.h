/* The lines of /proc/self/mountinfo. */
#pragma once

#include <stdbool.h>

struct mount_entry {
    const char *point; /* unescaped */
    const char *type;
    const char *options; /* of the superblock: for cgroup v1, its controllers */
};

/* Takes the next well-formed line from `*text`, which it cuts up in place. False at the end. */
bool mountinfo_next(char **text, struct mount_entry *ret);

bool mount_has_option(const struct mount_entry *entry, const char *option);
