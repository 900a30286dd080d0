/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The cgroup hierarchies that the BPF programs can follow. */
#pragma once

enum hierarchy_kind {
    HIERARCHY_V2,
    /* The v1 hierarchy that has this controller. */
    HIERARCHY_PERF_EVENT,
    HIERARCHY_MEMORY,
    HIERARCHY_PIDS,
    HIERARCHY_KIND_COUNT,
};
