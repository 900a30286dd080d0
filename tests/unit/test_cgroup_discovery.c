/* Finding the hierarchy, and every cgroup in it. */
#include "tests/support/unit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/random.h"
#include "tests/support/tree_rig.h"

#define V2(point) "35 24 0:30 / " point " rw,relatime shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1(point, controllers) "36 35 0:31 / " point " rw - cgroup cgroup rw," controllers "\n"
#define PERF_V1 "/sys/fs/cgroup/perf_event"

struct layout {
    const char *mountinfo;
    const char *files; /* that exist, with a | between them */
    const char *for_bpf, *for_perf;
};

static const char *hierarchy_in(struct sim *sim, enum cgroup_hierarchy_use use, char ret[600]) {
    struct cgroup_hierarchy h;
    struct problem problem;
    if (cgroup_hierarchy_find(sim_kernel(sim), use, &h, &problem) == -ENOENT)
        return strstr(problem.text, "; mount ") ? "none" : "no remedy";
    snprintf(ret, 600, "v%d %s%s", 2 - h.v1, h.mount, h.partial ? " partial" : "");
    return ret;
}

#define V1_FILES(point) point "/tasks|" point "/release_agent"
#define V2_PART(point) point "/cgroup.controllers|" point "/cgroup.events"

UNIT_TEST(the_right_hierarchy_is_found_in_every_layout) {
    static const struct layout layouts[] = {
        {V2("/sys/fs/cgroup"), "/sys/fs/cgroup/cgroup.controllers", "v2 /sys/fs/cgroup"},
        {V1("/sys/fs/cgroup/cpu", "cpu") V1(PERF_V1, "perf_event"),
         V1_FILES("/sys/fs/cgroup/cpu") "|" V1_FILES(PERF_V1), "v1 " PERF_V1},
        {V1("/cg", "net_cls,perf_event,pids"), V1_FILES("/cg"), "v1 /cg"},
        {V1("/cg", "name=perf_event"), V1_FILES("/cg"), "none"},
        {"", "", "none"},
        /* As on RHEL 8, and the same with cgroup_disable=memory. */
        {V1("/sys/s", "name=systemd") V1("/sys/p", "pids") V1("/sys/m", "memory")
             V1(PERF_V1, "perf_event"),
         V1_FILES("/sys/s") "|" V1_FILES("/sys/p") "|" V1_FILES("/sys/m") "|" V1_FILES(PERF_V1),
         "v1 /sys/m", "v1 " PERF_V1},
        {V1("/sys/s", "name=systemd") V1("/sys/p", "pids") V1(PERF_V1, "perf_event"),
         V1_FILES("/sys/s") "|" V1_FILES("/sys/p") "|" V1_FILES(PERF_V1), "v1 /sys/p",
         "v1 " PERF_V1},
        /* Hybrid, with the controller on either side. */
        {V2("/sys/fs/cgroup/unified") V1(PERF_V1, "perf_event"),
         "/sys/fs/cgroup/unified/cgroup.controllers|" V1_FILES(PERF_V1),
         "v2 /sys/fs/cgroup/unified", "v1 " PERF_V1},
        {V1("/sys/fs/cgroup/cpu", "cpu") V2("/sys/fs/cgroup/unified"),
         "/sys/fs/cgroup/unified/cgroup.controllers", "v2 /sys/fs/cgroup/unified"},
        /* A network agent's own mount, on a v1 host and on a v2 one. */
        {V1(PERF_V1, "perf_event") V2("/run/cilium/cgroupv2"),
         "/run/cilium/cgroupv2/cgroup.controllers|" V1_FILES(PERF_V1), "v1 " PERF_V1},
        {V2("/run/cilium/cgroupv2") V2("/sys/fs/cgroup"),
         "/run/cilium/cgroupv2/cgroup.controllers|/sys/fs/cgroup/cgroup.controllers",
         "v2 /sys/fs/cgroup"},
        /* Containers. */
        {V2("/sys/fs/cgroup"), V2_PART("/sys/fs/cgroup"), "v2 /sys/fs/cgroup partial"},
        {V1(PERF_V1, "perf_event"), PERF_V1 "/tasks", "v1 " PERF_V1 " partial"},
        {V2("/sys/fs/cgroup") V2("/the\\040host"),
         V2_PART("/sys/fs/cgroup") "|/the host/cgroup.controllers", "v2 /the host"},
        {V2("/hidden/by/a/later/mount"), "", "none"},
        {"broken\n1 2 3\n\n" V2("/cg"), "/cg/cgroup.controllers", "v2 /cg"},
    };
    for (const struct layout *l = layouts; l < layouts + ARRAY_SIZE(layouts); l++) {
        _cleanup_(sim_freep) struct sim *sim =
            sim_new(&(struct sim_machine){.cgroups = SIM_CGROUP_NONE});
        _cleanup_free_ char *files = strdup(l->files);
        char found[600];
        sim_write_file(sim, "/proc/self/mountinfo", l->mountinfo);
        for (char *rest = files, *file; (file = strtok_r(rest, "|", &rest));)
            sim_write_file(sim, file, "");
        assert_string_equal(hierarchy_in(sim, CGROUP_FOR_WORKLOADS, found), l->for_bpf);
        assert_string_equal(hierarchy_in(sim, CGROUP_FOR_PERF_EVENTS, found),
                            l->for_perf ?: l->for_bpf);
    }
}

UNIT_TEST(the_fallback_has_no_use_for_v2_while_v1_holds_its_controller) {
    TREE_RIG;
    char found[600];
    sim_write_file(sim, "/proc/cgroups", "#subsys_name\ncpu\t0\t1\t1\nperf_event\t10\t1\t1\n");
    assert_string_equal(hierarchy_in(sim, CGROUP_FOR_WORKLOADS, found), "v2 /sys/fs/cgroup");
    assert_string_equal(hierarchy_in(sim, CGROUP_FOR_PERF_EVENTS, found), "none");
}

UNIT_TEST(a_hosts_tree_is_looked_for_under_path_sysfs) {
    TREE_RIG;
    char found[600];
    sim_write_file(sim, "/sys/fs/cgroup/cgroup.events", "");
    sim_write_file(sim, "/host/sys/fs/cgroup/cgroup.controllers", "");
    sim_kernel(sim)->sysfs = "/host/sys";
    assert_string_equal(hierarchy_in(sim, CGROUP_FOR_WORKLOADS, found), "v2 /host/sys/fs/cgroup");
}

#define N_PATHS (3 + 9 + 27)

/* Every path of up to three of a, b and c, parents first. */
static const char *path_at(size_t index, char ret[8]) {
    char *at = ret + 7;
    *at = '\0';
    for (size_t rest = index + 1; rest > 0; rest = (rest - 1) / 3) {
        *--at = (char)('a' + (rest - 1) % 3);
        *--at = '/';
    }
    return at;
}

static bool exists(struct sim *sim, const char *path) {
    char directory[64];
    uint64_t id;
    snprintf(directory, sizeof(directory), "/sys/fs/cgroup%s", path);
    return sim_kernel(sim)->ops->inode(sim_kernel(sim), directory, &id) == 0;
}

static void change_at_random(struct tree_rig *rig, uint64_t *seed) {
    char text[8];
    const char *path = path_at((size_t)(random_unit(seed) * N_PATHS), text);
    if (random_unit(seed) < 0.4) {
        sim_cgroup_remove(rig->sim, path);
        return;
    }
    const char *series = tree_work_for(rig, path, pow(random_unit(seed), 4))->labels.cgroup;
    assert_memory_equal(series, path, strlen(series)); /* itself, or an ancestor */
    assert_true(tree_exports(rig, series));
}

static void assert_all_are_found(struct tree_rig *rig) {
    size_t n = 0;
    for (size_t i = 0; i < N_PATHS; i++) {
        char text[8];
        const char *path = path_at(i, text);
        if (exists(rig->sim, path)) {
            assert_goes_to(path, path);
            n++;
        }
    }
    assert_int_equal(cgroup_tree_count(rig->tree).live, n);
}

UNIT_TEST(every_cgroup_is_found_however_few_watches_and_events_there_are) {
    static const struct sim_faults faults[] = {{0},
                                               {.max_watches = 1},
                                               {.max_watches = 9},
                                               {.max_queued = 2},
                                               {.max_watches = 5, .max_queued = 3}};
    for (uint64_t round = 0; round < 20 * ARRAY_SIZE(faults); round++) {
        TREE_RIG;
        uint64_t seed = round;
        *sim_faults(sim) = faults[round % ARRAY_SIZE(faults)];
        tree_configure(rig, "min_age: 0, linger: 3s");
        for (int second = 0; second < 30; second++) {
            for (int n = (int)(20 * random_unit(&seed)); n > 0; n--)
                change_at_random(rig, &seed);
            tree_run(rig, 1);
            assert_all_are_found(rig);
        }
    }
}

UNIT_TEST(any_changes_and_reloads_keep_the_series_bounded_and_give_them_all_back) {
    static const char *const configs[] = {
        "max_count: 5, min_age: 0, linger: 4s", "max_count: 2, min_age: 2s, linger: 0",
        "max_count: 5, min_age: 0, max_depth: 1", "max_count: 4, min_age: 0, exclude: '/*/b'"};
    for (uint64_t round = 0; round < 100; round++) {
        TREE_RIG;
        uint64_t seed = round;
        tree_configure(rig, configs[0]);
        for (int step = 0; step < 400; step++) {
            double choice = random_unit(&seed);
            if (choice < 0.03)
                tree_configure(rig, configs[step % ARRAY_SIZE(configs)]);
            else if (choice < 0.2)
                tree_run(rig, 1);
            else
                change_at_random(rig, &seed);
            assert_in_range(cgroup_tree_size(rig->tree), 1, 1 + 2 * 5);
            assert_in_range(cgroup_tree_count(rig->tree).folded, 0,
                            cgroup_tree_count(rig->tree).live);
            assert_in_range(cgroup_tree_count(rig->tree).hidden, 0,
                            cgroup_tree_count(rig->tree).folded);
        }
        for (size_t i = 0; i < 3; i++)
            sim_cgroup_remove(sim, path_at(i, (char[8]){0}));
        tree_run(rig, 62);
        assert_int_equal(cgroup_tree_size(rig->tree), 1);
    }
}

UNIT_TEST(a_path_too_long_for_a_system_call_works_for_its_ancestor) {
    TREE_RIG;
    char path[18 * 251 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof(path); i++)
        path[i] = i % 251 ? 'x' : '/';
    sim_cgroup_create(sim, path);
    tree_configure(rig, "max_depth: 64");
    assert_int_equal(strlen(tree_work(rig, path)->labels.cgroup), 16 * 251);
}

int main(void) {
    log_set_level("error");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_right_hierarchy_is_found_in_every_layout),
        cmocka_unit_test(the_fallback_has_no_use_for_v2_while_v1_holds_its_controller),
        cmocka_unit_test(a_hosts_tree_is_looked_for_under_path_sysfs),
        cmocka_unit_test(every_cgroup_is_found_however_few_watches_and_events_there_are),
        cmocka_unit_test(any_changes_and_reloads_keep_the_series_bounded_and_give_them_all_back),
        cmocka_unit_test(a_path_too_long_for_a_system_call_works_for_its_ancestor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
