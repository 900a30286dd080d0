/* A hybrid host, whose memory files are in a v1 hierarchy that the tests fill in themselves. */
#include "tests/support/unit.h"

#include "base/text.h"
#include "cmd/doctor/cgroup_files.h"
#include "tests/support/rig_stats.h"

#define V1 "/v1/memory"
#define CONFIG "{signals: [page_faults], cgroups: {min_age: 0, kernel_stats_interval: 1s}}"
#define CONTAINER "/docker/0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void mount_v1(struct sim *sim) {
    sim_write_file(sim, "/proc/self/mountinfo",
                   "35 24 0:30 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
                   "36 24 0:31 / " V1 " rw - cgroup cgroup rw,memory\n");
    sim_write_file(sim, V1 "/tasks", "");
    sim_write_file(sim, V1 "/release_agent", "");
}

static void write_v1(struct sim *sim, const char *path, const char *name, const char *text) {
    char file[256];
    snprintf(file, sizeof(file), V1 "%s/%s", path, name);
    sim_write_file(sim, file, text);
}

static void set_refaults(struct sim *sim, const char *path, int refaults) {
    char text[256];
    snprintf(text, sizeof(text),
             "rss 1\ntotal_cache 0\ntotal_rss 4096\ntotal_rss_huge 0\n"
             "total_workingset_refault_anon 0\ntotal_workingset_refault_file %d\n",
             refaults);
    write_v1(sim, path, "memory.stat", text);
}

/* Starts a task in a v2 cgroup, and gives that cgroup's list of processes. */
static char *start_work(struct sim *sim, const char *path) {
    char *processes = NULL;
    sim_spawn(sim, &(struct sim_work){path, .burst_ns = 100 * NS_PER_US, .busy = 0.01});
    assert_int_equal(
        kernel_read_text(sim_kernel(sim), &processes, "/sys/fs/cgroup%s/cgroup.procs", path), 0);
    return processes;
}

static void start_in_both(struct sim *sim, const char *path, int refaults) {
    _cleanup_free_ char *processes = start_work(sim, path);
    write_v1(sim, path, "cgroup.procs", processes);
    set_refaults(sim, path, refaults);
}

static void lay_out_every_case(struct sim *sim) {
    mount_v1(sim);
    start_in_both(sim, "/same", 7);
    free(start_work(sim, "/v2-only"));
    start_in_both(sim, "/other", 7);
    write_v1(sim, "/other", "cgroup.procs", "999\n");
    start_in_both(sim, "/empty-in-v1", 7);
    write_v1(sim, "/empty-in-v1", "cgroup.procs", "");
    start_in_both(sim, "/stranger-below", 7);
    write_v1(sim, "/stranger-below/deep/er", "cgroup.procs", "999\n");
    write_v1(sim, "/stranger-below/deep", "cgroup.procs", "");

    _cleanup_free_ char *processes = start_work(sim, "/same-below");
    write_v1(sim, "/same-below", "cgroup.procs", "");
    write_v1(sim, "/same-below/inner", "cgroup.procs", processes);
    set_refaults(sim, "/same-below", 7);
}

UNIT_TEST(memory_counts_only_where_the_path_has_the_same_processes) {
    RIG("amdzen4");
    lay_out_every_case(sim);
    rig_start(rig, CONFIG);
    rig_run(rig, 2);
    assert_near(rig_refaults(rig, "/same"), 7, 0);
    assert_near(rig_memory(rig, "/same-below", "anon"), 4096, 0);
    const char *const others[] = {"/v2-only", "/other", "/empty-in-v1", "/stranger-below"};
    for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
        assert_true(isnan(rig_refaults(rig, others[i])) &&
                    isnan(rig_memory(rig, others[i], "anon")));
        assert_true(rig_pressure(rig, others[i], "cpu") > 0);
    }
}

/* Among many cgroups, the processes are compared when the figures move. */
UNIT_TEST(a_strangers_refaults_are_never_counted) {
    RIG("amdzen4");
    mount_v1(sim);
    for (int i = 0; i < 200; i++)
        start_in_both(sim, (char[]){'/', (char)('a' + i % 26), (char)('a' + i / 26), '\0'}, 0);
    _cleanup_free_ char *processes = start_work(sim, "/a");
    rig_start(rig, CONFIG);
    for (int round = 0; round < 4; round++) {
        write_v1(sim, "/a", "cgroup.procs", processes);
        set_refaults(sim, "/a", 10 + 1000 * round);
        rig_run(rig, 2);
        assert_near(rig_refaults(rig, "/a"), 10, 0);
        write_v1(sim, "/a", "cgroup.procs", "999\n");
        set_refaults(sim, "/a", 1010 + 1000 * round);
        rig_run(rig, 1);
        assert_true(isnan(rig_refaults(rig, "/a")));
    }
}

UNIT_TEST(a_v1_cgroup_that_is_made_anew_carries_on) {
    RIG("amdzen4");
    mount_v1(sim);
    start_in_both(sim, "/a", 500);
    rig_start(rig, CONFIG);
    rig_run(rig, 2);
    sim_remove_file(sim, V1 "/a");
    start_in_both(sim, "/a", 20);
    rig_run(rig, 2);
    assert_near(rig_refaults(rig, "/a"), 520, 0);
}

static const struct kernel_ops *honest;
static const char *v2_processes; /* NULL to add a new process to each list */

static ssize_t read_other_processes(struct kernel *k, const char *path, size_t limit, char **ret) {
    static int next_pid = 5000;
    if (!ends_with(path, "cgroup.procs"))
        return honest->read_file(k, path, limit, ret);
    if (v2_processes)
        return asprintf(ret, "%s", starts_with(path, V1) ? "" : v2_processes);
    return asprintf(ret, "1\n%d\n", next_pid++);
}

static void interpose(struct sim *sim, const char *processes) {
    static struct kernel_ops ops;
    ops = *(honest = sim_kernel(sim)->ops);
    ops.read_file = read_other_processes;
    sim_kernel(sim)->ops = &ops;
    v2_processes = processes;
}

UNIT_TEST(processes_that_come_and_go_are_no_difference) {
    RIG("amdzen4");
    mount_v1(sim);
    start_in_both(sim, "/build", 7);
    interpose(sim, NULL);
    rig_start(rig, CONFIG);
    rig_run(rig, 2);
    assert_near(rig_refaults(rig, "/build"), 7, 0);
}

/* v2 lists them as 0, and v1 not at all: cgroup_procs_show() and pidlist_array_load(). */
UNIT_TEST(where_no_process_is_visible_only_containers_are_trusted) {
    RIG("amdzen4");
    mount_v1(sim);
    start_in_both(sim, "/unit.service", 7);
    start_in_both(sim, CONTAINER, 7);
    interpose(sim, "0\n0\n");
    rig_start(rig, CONFIG);
    rig_run(rig, 13); /* a container waits for its name */
    assert_near(rig_refaults(rig, CONTAINER), 7, 0);
    assert_true(isnan(rig_refaults(rig, "/unit.service")));
}

/* Each phrase must be in the report, whose lines are joined again. */
static void assert_doctor_says(struct sim *sim, const char *yaml, const char *const *phrases) {
    _cleanup_(config_freep) struct config *config = rig_parse(yaml);
    _cleanup_(buffer_done) struct buffer words = {0};
    struct cgroup_hierarchy hierarchy;
    struct findings f = {0};
    assert_int_equal(cgroup_hierarchy_find(sim_kernel(sim), CGROUP_FOR_WORKLOADS, &hierarchy, NULL),
                     0);
    doctor_check_cgroup_files(sim_kernel(sim), &hierarchy, &config->cgroups, &f);
    for (char *rest = f.text.data, *word; (word = strtok_r(rest, " \n", &rest));)
        buffer_printf(&words, "%s ", word);
    buffer_done(&f.text);
    for (; *phrases; phrases++)
        if (!strstr(words.data ?: "", *phrases))
            fail_msg("no \"%s\" in: %s", *phrases, words.data);
}

#define PHRASES(...) ((const char *const[]){__VA_ARGS__, NULL})

UNIT_TEST(the_doctor_says_why_on_a_hybrid_host) {
    RIG("amdzen4", .sockets = 2);
    lay_out_every_case(sim);
    write_v1(sim, "/same", "memory.stat", "total_rss 1\n");
    sim_remove_file(sim, "/sys/fs/cgroup/other/cpu.pressure");
    sim_write_file(sim, "/sys/fs/cgroup/other/cgroup.pressure", "0\n");
    sim_remove_file(sim, "/sys/fs/cgroup/same/cpu.pressure");
    assert_doctor_says(
        sim, "{}",
        PHRASES("ok pressure read for 4 of 6 cgroups",
                "ok memory read for 2 of 6 cgroups, in /v1/memory",
                "such as /other: cgroup.pressure is 0", "such as /same: the kernel keeps none",
                "such as /v2-only: the memory hierarchy has no such path",
                "warn memory no series for 3 of 6 cgroups", "that path has other processes",
                "warn refaults no series for 1 of 6", "warn huge pages", "no memory.numa_stat"));
}

UNIT_TEST(the_doctor_says_why_on_other_hosts) {
    RIG("amdzen4");
    free(start_work(sim, "/a"));
    sim_remove_file(sim, "/sys/fs/cgroup/a/memory.stat");
    assert_doctor_says(sim, "{}", PHRASES("such as /a: the memory controller is off"));
    assert_doctor_says(sim, "{cgroups: {kernel_stats_interval: off}}", PHRASES("interval is off"));
    _cleanup_(sim_freep) struct sim *v1 = sim_new(&(struct sim_machine){.cgroups = SIM_CGROUP_V1});
    assert_doctor_says(v1, "{}", PHRASES("only cgroup v2 has it", "no hierarchy with the memory"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_counts_only_where_the_path_has_the_same_processes),
        cmocka_unit_test(a_strangers_refaults_are_never_counted),
        cmocka_unit_test(a_v1_cgroup_that_is_made_anew_carries_on),
        cmocka_unit_test(processes_that_come_and_go_are_no_difference),
        cmocka_unit_test(where_no_process_is_visible_only_containers_are_trusted),
        cmocka_unit_test(the_doctor_says_why_on_a_hybrid_host),
        cmocka_unit_test(the_doctor_says_why_on_other_hosts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
