/* Which cgroups get a series, and where the work of the others goes. */
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/log.h"
#include "tests/support/tree_rig.h"

UNIT_TEST(a_series_starts_when_its_cgroup_first_runs) {
    TREE_RIG;
    sim_cgroup_create(sim, "/a");
    tree_configure(rig, "");
    tree_run(rig, 2);
    assert_int_equal(cgroup_tree_size(rig->tree), 1);
    assert_goes_to("/", "/");
    assert_goes_to("/a", "/a");
    assert_true(tree_exports(rig, "/a"));
    assert_int_equal(cgroup_tree_count(rig->tree).folded, 0);
}

UNIT_TEST(past_max_depth_work_goes_to_the_deepest_ancestor) {
    TREE_RIG;
    sim_cgroup_create(sim, "/1/2/3/4/5/6/7/8/9/10/11/12");
    tree_configure(rig, "");
    assert_goes_to("/1/2/3/4", "/1/2/3/4");
    assert_goes_to("/1/2/3/4/5/6/7/8/9/10/11/12", "/1/2/3/4");
    assert_int_equal(cgroup_tree_count(rig->tree).folded, 8);
    tree_configure(rig, "max_depth: 0");
    assert_goes_to("/1/2/3/4", "/");
    assert_int_equal(cgroup_tree_count(rig->tree).folded, 12);
}

UNIT_TEST(globs_cover_what_lies_below_their_matches) {
    static const struct {
        const char *keys, *path, *series;
    } cases[] = {
        {"include: /a", "/a/b", "/a/b"},
        {"include: /a/", "/a", "/a"},
        {"include: /a", "/ab", "/"},
        {"include: /", "/a/b", "/a/b"},
        {"include: '/a/*'", "/a", "/"},
        {"include: [/x, '*.service']", "/a/b.service/c", "/a/b.service/c"},
        {"include: '*.service'", "/a/b.scope", "/"},
        {"exclude: /a/b", "/a/b/c", "/a"},
        {"exclude: '/a/*'", "/a/b/c", "/a"},
        {"exclude: '/a/[0-9]?'", "/a/1x", "/a"},
        {"exclude: /", "/a", "/"},
        {"include: /a, exclude: /a/b", "/a/b", "/a"},
        {"include: /a/b/c, max_depth: 2", "/a/b/c", "/"},
        {"exclude: '/a/x\\x2dy.slice'", "/a/x\\x2dy.slice", "/a"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        TREE_RIG;
        sim_cgroup_create(sim, cases[i].path);
        tree_configure(rig, cases[i].keys);
        assert_goes_to(cases[i].path, cases[i].series);
    }
}

UNIT_TEST(a_new_cgroup_works_for_its_parent_until_min_age) {
    TREE_RIG;
    sim_cgroup_create(sim, "/old");
    tree_configure(rig, "min_age: 30s");
    assert_goes_to("/old/young/unseen", "/old");
    tree_run(rig, 30);
    assert_goes_to("/old/young", "/old");
    assert_int_equal(cgroup_tree_count(rig->tree).folded, 2);
    tree_run(rig, 1);
    assert_goes_to("/old/young", "/old/young");
    assert_int_equal(cgroup_tree_count(rig->tree).folded, 0);
}

UNIT_TEST(slots_go_to_the_first_that_run_and_the_rest_are_counted) {
    TREE_RIG;
    sim_cgroup_create(sim, "/idle");
    sim_cgroup_create(sim, "/a/b");
    sim_cgroup_create(sim, "/c");
    tree_configure(rig, "max_count: 2");
    assert_goes_to("/a", "/a");
    assert_goes_to("/c", "/c");
    assert_goes_to("/a/b", "/a");
    assert_goes_to("/idle", "/");
    assert_int_equal(cgroup_tree_count(rig->tree).folded, 2);
    assert_int_equal(cgroup_tree_count(rig->tree).hidden, 2);
    sim_cgroup_remove(sim, "/idle");
    tree_run(rig, 1);
    assert_int_equal(cgroup_tree_count(rig->tree).hidden, 1);
}

UNIT_TEST(a_cgroup_that_is_idle_gives_way_before_one_that_only_pauses) {
    TREE_RIG;
    static const char *const paths[] = {"/hourly", "/idle", "/new"};
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        sim_cgroup_create(sim, paths[i]);
    tree_configure(rig, "max_count: 2");
    tree_work_for(rig, "/hourly", 1);
    tree_run(rig, 600);
    tree_work(rig, "/idle");
    assert_string_equal(tree_work_for(rig, "/new", 0.5)->labels.cgroup, "/new");
    assert_true(tree_exports(rig, "/hourly"));
    assert_false(tree_exports(rig, "/idle"));
}

UNIT_TEST(a_removed_cgroup_gets_its_last_work_and_lingers) {
    TREE_RIG;
    uint64_t id = sim_cgroup_create(sim, "/a/b");
    tree_configure(rig, "linger: 20s");
    struct cgroup_series *series = tree_work(rig, "/a/b");
    series->totals = malloc(1); /* the sanitizer sees whether it is freed */
    sim_cgroup_remove(sim, "/a");
    tree_run(rig, 2);
    assert_ptr_equal(cgroup_tree_resolve(rig->tree, id, NULL, 0, 1), series);
    tree_run(rig, 18);
    assert_true(tree_exports(rig, "/a/b"));
    tree_run(rig, 1);
    assert_int_equal(cgroup_tree_size(rig->tree), 1);
    assert_ptr_equal(cgroup_tree_resolve(rig->tree, id, NULL, 0, 1), cgroup_tree_root(rig->tree));
}

UNIT_TEST(a_path_that_returns_takes_up_its_series_at_any_age) {
    TREE_RIG;
    sim_cgroup_create(sim, "/a");
    tree_configure(rig, "linger: 20s, max_count: 1");
    struct cgroup_series *series = tree_work(rig, "/a");
    for (unsigned away = 0; away < 20; away += 3) {
        sim_cgroup_remove(sim, "/a");
        tree_run(rig, away);
        sim_cgroup_create(sim, "/a");
        tree_run(rig, 1);
        assert_ptr_equal(tree_work(rig, "/a"), series);
    }
    tree_run(rig, 60);
    assert_true(tree_exports(rig, "/a"));

    sim_cgroup_remove(sim, "/a");
    tree_run(rig, 21);
    sim_cgroup_create(sim, "/a");
    tree_run(rig, 1);
    assert_goes_to("/a", "/");
}

UNIT_TEST(a_lingering_series_keeps_its_slot_for_the_same_workload) {
    TREE_RIG;
    sim_cgroup_create(sim, "/web-1.scope");
    sim_cgroup_create(sim, "/other.service");
    tree_configure(rig, "max_count: 1, min_age: 0, linger: 20s");
    assert_goes_to("/web-1.scope", "/web-1.scope");
    sim_cgroup_remove(sim, "/web-1.scope");
    sim_cgroup_create(sim, "/web-2.scope");
    tree_run(rig, 1);
    assert_goes_to("/other.service", "/");
    assert_goes_to("/web-2.scope", "/web-2.scope");

    sim_cgroup_remove(sim, "/web-2.scope");
    tree_run(rig, 21);
    assert_goes_to("/other.service", "/other.service");
}

UNIT_TEST(a_reload_keeps_what_still_qualifies_and_lets_the_rest_linger) {
    TREE_RIG;
    sim_cgroup_create(sim, "/a/b");
    sim_cgroup_create(sim, "/a/c/d");
    tree_configure(rig, "max_depth: 2");
    struct cgroup_series *a = tree_work(rig, "/a"), *b = tree_work(rig, "/a/b");
    tree_configure(rig, "exclude: /a/b, workloads: [{match: '^/a', name: renamed}]");
    assert_ptr_equal(tree_work(rig, "/a/b"), a);
    assert_string_equal(a->labels.workload, "renamed");
    assert_string_equal(tree_work(rig, "/a/c/d")->labels.workload, "renamed");
    tree_run(rig, 5);
    tree_configure(rig, "");
    assert_ptr_equal(tree_work(rig, "/a/b"), b);
}

UNIT_TEST(a_lower_max_count_takes_the_slots_of_the_least_busy) {
    TREE_RIG;
    sim_cgroup_create(sim, "/a/b/c");
    tree_configure(rig, "");
    tree_work_for(rig, "/a/b/c", 0.3);
    struct cgroup_series *least_busy = tree_work_for(rig, "/a/b", 0.1);
    tree_work_for(rig, "/a", 0.2);
    tree_configure(rig, "max_count: 2");
    for (int minute = 0; minute < 2; minute++) {
        assert_false(tree_exports(rig, "/a/b"));
        assert_goes_to("/a/b", "/a");
        tree_run(rig, 61);
    }
    tree_configure(rig, "max_count: 3");
    assert_ptr_equal(tree_work(rig, "/a/b"), least_busy);
}

static void note_leaf(void *context, UNUSED uint64_t id, const char *directory) {
    buffer_printf(context, "%s ", directory + strlen("/sys/fs/cgroup"));
}

UNIT_TEST(leaves_are_the_qualifying_cgroups_that_do_not_nest) {
    TREE_RIG;
    _cleanup_(buffer_done) struct buffer list = {0};
    sim_cgroup_create(sim, "/a/b/too-deep");
    sim_cgroup_create(sim, "/c/excluded");
    tree_configure(rig, "max_depth: 2, exclude: /c/excluded, min_age: 5s");
    cgroup_tree_set_mode(rig->tree, CGROUP_TREE_LEAVES);
    assert_true(cgroup_tree_choose_leaves(rig->tree, 10));
    sim_cgroup_create(sim, "/c/young");
    tree_run(rig, 5);
    assert_false(cgroup_tree_choose_leaves(rig->tree, 10));
    cgroup_tree_leaves(rig->tree, note_leaf, &list);
    tree_run(rig, 1);
    assert_true(cgroup_tree_choose_leaves(rig->tree, 10));
    cgroup_tree_leaves(rig->tree, note_leaf, &list);
    assert_string_equal(list.data, "/c /a/b /a/b /c/young ");
}

UNIT_TEST(a_series_is_innermost_while_it_is_live_and_no_descendant_is_exported) {
    TREE_RIG;
    sim_cgroup_create(sim, "/a/idle/idle");
    sim_cgroup_create(sim, "/a/b/c");
    sim_cgroup_create(sim, "/d");
    tree_configure(rig, "");
    const struct cgroup_series *root = cgroup_tree_root(rig->tree);
    assert_true(cgroup_tree_is_innermost(rig->tree, root));
    const struct cgroup_series *a = tree_work(rig, "/a"), *d = tree_work(rig, "/d");
    assert_false(cgroup_tree_is_innermost(rig->tree, root));
    assert_true(cgroup_tree_is_innermost(rig->tree, a));

    const struct cgroup_series *c = tree_work(rig, "/a/b/c");
    assert_false(cgroup_tree_is_innermost(rig->tree, a));
    assert_true(cgroup_tree_is_innermost(rig->tree, c));
    assert_true(cgroup_tree_is_innermost(rig->tree, d));

    sim_cgroup_remove(sim, "/a/b/c");
    tree_run(rig, 3);
    assert_false(cgroup_tree_is_innermost(rig->tree, c));
    assert_true(cgroup_tree_is_innermost(rig->tree, a));

    sim_cgroup_create(sim, "/a/b/c");
    tree_run(rig, 1);
    assert_true(cgroup_tree_is_innermost(rig->tree, c));
    assert_false(cgroup_tree_is_innermost(rig->tree, a));
}

UNIT_TEST(a_series_has_the_path_that_its_label_escapes) {
    TREE_RIG;
    sim_cgroup_create(sim, "/a\xff");
    tree_configure(rig, "");
    assert_string_equal(cgroup_tree_root(rig->tree)->path, "/");
    assert_string_equal(tree_work(rig, "/a\xff")->path, "/a\xff");
    assert_goes_to("/a\xff", "/a\uFFFDff");
}

int main(void) {
    log_set_level("error");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_starts_when_its_cgroup_first_runs),
        cmocka_unit_test(past_max_depth_work_goes_to_the_deepest_ancestor),
        cmocka_unit_test(globs_cover_what_lies_below_their_matches),
        cmocka_unit_test(a_new_cgroup_works_for_its_parent_until_min_age),
        cmocka_unit_test(slots_go_to_the_first_that_run_and_the_rest_are_counted),
        cmocka_unit_test(a_cgroup_that_is_idle_gives_way_before_one_that_only_pauses),
        cmocka_unit_test(a_removed_cgroup_gets_its_last_work_and_lingers),
        cmocka_unit_test(a_path_that_returns_takes_up_its_series_at_any_age),
        cmocka_unit_test(a_lingering_series_keeps_its_slot_for_the_same_workload),
        cmocka_unit_test(a_reload_keeps_what_still_qualifies_and_lets_the_rest_linger),
        cmocka_unit_test(a_lower_max_count_takes_the_slots_of_the_least_busy),
        cmocka_unit_test(leaves_are_the_qualifying_cgroups_that_do_not_nest),
        cmocka_unit_test(a_series_is_innermost_while_it_is_live_and_no_descendant_is_exported),
        cmocka_unit_test(a_series_has_the_path_that_its_label_escapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
