/* The labels of a cgroup's series. */
#pragma once

/* Printable UTF-8, not yet escaped for any format. Empty where they do not apply. */
struct cgroup_labels {
    const char *cgroup, *workload;
    const char *namespace, *pod, *container;
    const char *unit, *container_id, *uid;
};
