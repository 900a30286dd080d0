/* Labels that change: by a reload, or because a runtime names its container late. */
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#include "tests/support/tree_rig.h"

#define ID "8618d3540ce713dd59ed0549719643a71dd482c40c21685773e7ac1291b004f5"
#define OTHER_ID "18b2adc8507104e412c946bec11679590801f547eee513fa298054f14fbf4240"
#define CONTAINER "/docker/" ID
#define DOCKER_FILE "/var/lib/docker/containers/" ID "/config.v2.json"
#define POD "/kubepods/besteffort/pod1544eb37-e4f7-49eb-8cc4-3d01c41be77b"
#define LINK(id) "/var/log/containers/web-0_shop_app-" id ".log"

UNIT_TEST(a_container_gets_its_name_however_late_and_keeps_its_totals) {
    static const unsigned delays[][2] = {{11, 2}, {100, 16}, {5000, 32}}; /* and the most after */
    for (size_t i = 0; i < ARRAY_SIZE(delays); i++) {
        TREE_RIG;
        sim_cgroup_create(sim, CONTAINER);
        tree_configure(rig, "");
        tree_run(rig, delays[i][0]);
        struct cgroup_series *series = tree_work(rig, CONTAINER);
        void *totals = series->totals = malloc(1);
        assert_string_equal(series->labels.workload, CONTAINER);
        sim_write_file(sim, DOCKER_FILE, "{\"Name\":\"/web\"}");
        tree_run(rig, delays[i][1]);
        assert_string_equal(tree_work(rig, CONTAINER)->labels.workload, "web");
        assert_ptr_equal(tree_work(rig, CONTAINER)->totals, totals);
        assert_int_equal(cgroup_tree_size(rig->tree), 2);
    }
}

UNIT_TEST(a_container_whose_log_is_linked_late_stops_being_taken_for_a_sandbox) {
    TREE_RIG;
    sim_write_file(sim, LINK(OTHER_ID), "");
    sim_cgroup_create(sim, POD "/crio-" ID);
    tree_configure(rig, "");
    tree_run(rig, 60);
    assert_goes_to(POD "/crio-" ID, POD);
    sim_write_file(sim, LINK(ID), "");
    tree_run(rig, 32);
    assert_string_equal(tree_work(rig, POD "/crio-" ID)->labels.workload, "shop/web/app");
}

static const struct kernel_ops *real_ops;
static unsigned look_ups;

static ssize_t count_look_ups(struct kernel *k, const char *path, size_t limit, char **ret) {
    look_ups += strcmp(path, DOCKER_FILE) == 0;
    return real_ops->read_file(k, path, limit, ret);
}

UNIT_TEST(a_name_that_never_comes_is_looked_for_about_twice_a_minute) {
    static struct kernel_ops ops;
    TREE_RIG;
    ops = *sim_kernel(sim)->ops;
    ops.read_file = count_look_ups;
    real_ops = sim_kernel(sim)->ops;
    sim_kernel(sim)->ops = &ops;
    sim_cgroup_create(sim, CONTAINER);
    tree_configure(rig, "");
    tree_run(rig, 300);
    look_ups = 0;
    tree_run(rig, 3600);
    assert_in_range(look_ups, 100, 120);
    sim_write_file(sim, DOCKER_FILE, "{\"Name\":\"/web\"}");
    tree_run(rig, 32);
    look_ups = 0;
    tree_run(rig, 3600);
    assert_int_equal(look_ups, 0);
}

UNIT_TEST(a_reload_renames_a_lingering_series_and_a_path_that_returns_has_the_new_name) {
    TREE_RIG;
    sim_cgroup_create(sim, "/nginx.service");
    tree_configure(rig, "");
    struct cgroup_series *series = tree_work(rig, "/nginx.service");
    sim_cgroup_remove(sim, "/nginx.service");
    tree_run(rig, 5);
    tree_configure(rig, "workloads: [{match: nginx, name: frontend}]");
    assert_string_equal(series->labels.workload, "frontend");
    sim_cgroup_create(sim, "/nginx.service");
    tree_run(rig, 1);
    assert_ptr_equal(tree_work(rig, "/nginx.service"), series);
    tree_configure(rig, "");
    assert_string_equal(series->labels.workload, "nginx.service");
}

UNIT_TEST(a_removed_container_has_its_own_name_back_when_a_rule_goes) {
    TREE_RIG;
    sim_write_file(sim, DOCKER_FILE, "{\"Name\":\"/web\"}");
    sim_cgroup_create(sim, CONTAINER);
    tree_configure(rig, "workloads: [{match: ^/docker/, name: all}]");
    struct cgroup_series *series = tree_work(rig, CONTAINER);
    sim_cgroup_remove(sim, CONTAINER);
    sim_remove_file(sim, DOCKER_FILE);
    tree_run(rig, 5);
    tree_configure(rig, "");
    assert_string_equal(series->labels.workload, "web");
}

UNIT_TEST(a_reload_looks_for_names_under_a_new_host_root) {
    for (int removed = 0; removed < 2; removed++) {
        TREE_RIG;
        sim_write_file(sim, "/host" DOCKER_FILE, "{\"Name\":\"/web\"}");
        sim_cgroup_create(sim, CONTAINER);
        tree_configure(rig, "");
        tree_run(rig, 300);
        struct cgroup_series *series = tree_work(rig, CONTAINER);
        if (removed)
            sim_cgroup_remove(sim, CONTAINER);
        tree_run(rig, 1);
        tree_configure(rig, "host_root: /host");
        assert_string_equal(series->labels.workload, "web");
    }
}

UNIT_TEST(a_renamed_series_keeps_its_slot_for_the_new_workload) {
    TREE_RIG;
    sim_cgroup_create(sim, "/blue.service");
    tree_configure(rig, "max_count: 1");
    assert_goes_to("/blue.service", "/blue.service");
    sim_cgroup_remove(sim, "/blue.service");
    sim_cgroup_create(sim, "/green.service");
    tree_run(rig, 1);
    tree_configure(rig, "max_count: 1, min_age: 0, workloads: [{match: service, name: web}]");
    assert_goes_to("/green.service", "/green.service");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_container_gets_its_name_however_late_and_keeps_its_totals),
        cmocka_unit_test(a_container_whose_log_is_linked_late_stops_being_taken_for_a_sandbox),
        cmocka_unit_test(a_name_that_never_comes_is_looked_for_about_twice_a_minute),
        cmocka_unit_test(
            a_reload_renames_a_lingering_series_and_a_path_that_returns_has_the_new_name),
        cmocka_unit_test(a_removed_container_has_its_own_name_back_when_a_rule_goes),
        cmocka_unit_test(a_reload_looks_for_names_under_a_new_host_root),
        cmocka_unit_test(a_renamed_series_keeps_its_slot_for_the_new_workload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
