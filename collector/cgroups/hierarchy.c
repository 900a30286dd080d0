#include "collector/cgroups/hierarchy.h"

#include <limits.h>

struct choice {
    struct cgroup_hierarchy hierarchy;
    int rank; /* 0 while there is none */
};

/* The best mount of v2, and of each v1 hierarchy that matters. */
struct choices {
    struct choice v2, perf_event, cpuacct, memory, pids, systemd;
};

/* The kernel writes a space, tab, newline or backslash as \ooo. */
static void unescape(char *text) {
    const char *from = text;
    while (*from) {
        if (from[0] == '\\' && strspn(from + 1, "01234567") >= 3) {
            *text++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *text++ = *from++;
        }
    }
    *text = '\0';
}

/* id parent device root point options [tag...] - type source options */
bool mountinfo_parse_line(char *line, struct mntent *ret) {
    char *point = NULL, *field;
    for (int i = 0; i < 5; i++)
        point = strsep(&line, " ");
    do
        field = strsep(&line, " ");
    while (field && strcmp(field, "-") != 0);
    char *type = strsep(&line, " ");
    strsep(&line, " ");
    if (!line || !point || *point != '/')
        return false;
    unescape(point);
    *ret = (struct mntent){.mnt_dir = point, .mnt_type = type, .mnt_opts = line};
    return true;
}

static bool has_file(struct kernel *kernel, const char *directory, const char *name) {
    char path[PATH_MAX];
    uint64_t inode;
    snprintf(path, sizeof(path), "%s/%s", directory, name);
    return kernel->ops->inode(kernel, path, &inode) >= 0;
}

/* What follows `directory` in `path`; NULL if that lies elsewhere. */
static const char *below(const char *path, const char *directory) {
    size_t length = strlen(directory);
    while (length > 0 && directory[length - 1] == '/')
        length--;
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length : NULL;
}

/* A mount may be hidden by a later one, and inside a cgroup namespace mountinfo calls any subtree
 * "/". So the directory's own files decide what it is: some exist only at the real root, some
 * everywhere else. */
static void consider(struct kernel *kernel, const char *prefix, const char *point, bool v1,
                     struct choice *best) {
    struct cgroup_hierarchy h = {.v1 = v1};
    if (snprintf(h.mount, sizeof(h.mount), "%s%s", prefix, point) >= (int)sizeof(h.mount) ||
        !has_file(kernel, h.mount, v1 ? "tasks" : "cgroup.controllers"))
        return;
    h.partial = v1 ? !has_file(kernel, h.mount, "release_agent")
                   : has_file(kernel, h.mount, "cgroup.events");
    int rank = 1 + (below(h.mount, kernel->sysfs) != NULL) + 2 * !h.partial;
    if (rank > best->rank)
        *best = (struct choice){h, rank};
}

static void consider_mount(struct kernel *kernel, const char *point, bool v1, struct choice *best) {
    consider(kernel, "", point, v1, best);
    const char *in_sysfs = below(point, "/sys");
    if (in_sysfs)
        consider(kernel, kernel->sysfs, in_sysfs, v1, best);
}

static void consider_mounts(struct kernel *kernel, char *text, struct choices *best) {
    const struct {
        const char *option;
        struct choice *best;
    } v1[] = {{"perf_event", &best->perf_event},
              {"cpuacct", &best->cpuacct},
              {"memory", &best->memory},
              {"pids", &best->pids},
              {"name=systemd", &best->systemd}};
    while (text) {
        struct mntent entry;
        if (!mountinfo_parse_line(strsep(&text, "\n"), &entry))
            continue;
        bool is_v1 = strcmp(entry.mnt_type, "cgroup") == 0;
        if (strcmp(entry.mnt_type, "cgroup2") == 0)
            consider_mount(kernel, entry.mnt_dir, false, &best->v2);
        for (size_t i = 0; is_v1 && i < ARRAY_SIZE(v1); i++)
            if (hasmntopt(&entry, v1[i].option))
                consider_mount(kernel, entry.mnt_dir, true, v1[i].best);
    }
}

/* systemd makes no cgroups in the perf_event hierarchy, so there all its services would be "/". It
 * does in these two, and so do the container runtimes. */
static struct choice choose_v1(const struct choices *best, enum cgroup_hierarchy_use use) {
    struct choice chosen = best->perf_event;
    chosen.hierarchy.kind = HIERARCHY_PERF_EVENT;
    const struct choice *filled = best->memory.rank ? &best->memory : &best->pids;
    if (use == CGROUP_FOR_WORKLOADS && best->systemd.rank && filled->rank >= MAX(chosen.rank, 1)) {
        chosen = *filled;
        chosen.hierarchy.kind = filled == &best->memory ? HIERARCHY_MEMORY : HIERARCHY_PIDS;
    }
    return chosen;
}

/* The controller serves v2 unless a v1 hierarchy has it, even one that is not mounted here. */
static bool perf_event_is_on_v2(struct kernel *kernel) {
    static const char row_start[] = "\nperf_event\t";
    _cleanup_free_ char *text = NULL;
    if (kernel_read_text(kernel, &text, "%s/cgroups", kernel->procfs) < 0)
        return true;
    const char *row = strstr(text, row_start);
    return !row || row[strlen(row_start)] == '0';
}

static void add_other_mounts(const struct choices *best, struct cgroup_hierarchy *h) {
    /* v1's perf_event keeps no CPU time, but runtimes make the same paths in every hierarchy. */
    const struct choice *cpu = h->v1 && best->cpuacct.rank ? &best->cpuacct : &best->v2;
    const struct choice *memory = best->memory.rank ? &best->memory : &best->v2;
    memcpy(h->cpu_mount, cpu->hierarchy.mount, sizeof(h->cpu_mount));
    memcpy(h->memory_mount, memory->hierarchy.mount, sizeof(h->memory_mount));
    memcpy(h->pressure_mount, best->v2.hierarchy.mount, sizeof(h->pressure_mount));
    h->cpu_v1 = cpu->hierarchy.v1;
    h->memory_v1 = memory->hierarchy.v1;
}

int cgroup_hierarchy_find(struct kernel *kernel, enum cgroup_hierarchy_use use,
                          struct cgroup_hierarchy *ret, struct problem *problem) {
    _cleanup_free_ char *text = NULL;
    int r = kernel_read_text(kernel, &text, "%s/self/mountinfo", kernel->procfs);
    if (r < 0)
        return problem_set(problem, r, "cannot read %s/self/mountinfo: %s; check --path.procfs",
                           kernel->procfs, strerror(-r));

    struct choices best = {0};
    consider_mounts(kernel, text, &best);
    const struct choice v1 = choose_v1(&best, use), v2 = best.v2;
    if (!v1.rank && !v2.rank)
        return problem_set(problem, -ENOENT,
                           "neither cgroup v2 nor a v1 hierarchy with perf_event is mounted; mount "
                           "one or, in a container, the host's /sys/fs/cgroup");
    if (use == CGROUP_FOR_PERF_EVENTS && !v1.rank && !perf_event_is_on_v2(kernel))
        return problem_set(problem, -ENOENT,
                           "the perf_event controller belongs to a cgroup v1 hierarchy that is not "
                           "mounted here; mount the host's /sys/fs/cgroup/perf_event");
    /* On a v1 host, network agents mount v2 outside sysfs for their own ends; no task is in it. */
    bool use_v1 = !v2.rank || best.perf_event.rank > (use == CGROUP_FOR_PERF_EVENTS ? 0 : v2.rank);
    *ret = use_v1 ? v1.hierarchy : v2.hierarchy;
    add_other_mounts(&best, ret);
    return 0;
}
