/* Plans for particular machines. test_plan_properties.c has what holds for all. */
#include <errno.h>

#include "tests/support/planned.h"
#include "tests/support/unit.h"

#define EIGHT_EVENTS                                                                               \
    "signals: [l1i_misses, itlb_misses, dtlb_misses, dtlb_l2_hits, dispatch_stall_cycles, "        \
    "memory_stall_cycles]\n"

static size_t turns(const struct planned *p) {
    return rotating_group_count(&p->plan->core_types[0]);
}

UNIT_TEST(smt_the_watchdog_and_the_free_counter_each_cost_turns) {
    static const struct {
        bool smt, watchdog;
        const char *max_counters;
        size_t turns;
    } cases[] = {{false, false, "all", 0}, {false, false, "auto", 2}, {false, true, "all", 2},
                 {true, false, "all", 2},  {true, true, "all", 3},    {true, true, "auto", 4},
                 {false, false, "4", 2}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        PLANNED(p, "skylakex", .smt = cases[i].smt, .watchdog = cases[i].watchdog);
        planned_make(&p, NULL, EIGHT_EVENTS "max_counters: %s", cases[i].max_counters);
        assert_int_equal(turns(&p), cases[i].turns);
    }
}

UNIT_TEST(smt_that_only_the_kernel_turned_off_still_splits_the_counters) {
    PLANNED(p, "skylakex");
    sim_write_file(p.sim, "/sys/devices/system/cpu/smt/control", "off\n");
    planned_make(&p, NULL, EIGHT_EVENTS "max_counters: all");
    assert_int_equal(turns(&p), 2);
}

UNIT_TEST(two_events_of_one_counter_are_kept_apart_and_the_plan_says_so) {
    PLANNED(p, "broadwellx");
    planned_make(&p, NULL, "signals: [fill_buffer_occupancy_cycles, fill_buffer_busy_cycles]");
    assert_int_equal(turns(&p), 2);
    assert_string_equal(planned_source(&p, "fill_buffer_busy_cycles")->caveat,
                        "not counted at the same time as fill_buffer_occupancy_cycles: too few of "
                        "the CPU's counters can take the events");
}

UNIT_TEST(a_custom_event_has_the_constraints_of_the_catalogs_like_one) {
    PLANNED(p, "broadwellx");
    planned_make(&p, NULL,
                 "signals: [fill_buffer_busy_cycles]\n"
                 "custom_signals: [{name: deep, event: 'cpu/event=0x48,umask=1,cmask=6/'}]");
    assert_int_equal(turns(&p), 2);
}

UNIT_TEST(three_offcore_events_do_not_share_two_registers) {
    PLANNED(p, "sapphirerapids");
    planned_make(&p, NULL,
                 "signals: [cycles]\ncustom_signals:\n"
                 "- {name: first, event: 'cpu/event=0x2a,umask=1,config1=0x10001/'}\n"
                 "- {name: second, event: 'cpu/event=0x2a,umask=1,config1=0x10002/'}\n"
                 "- {name: third, event: 'cpu/event=0x2a,umask=1,config1=0x10004/'}\n");
    assert_int_equal(turns(&p), 2);
}

UNIT_TEST(what_does_not_fit_names_the_obstacle) {
    PLANNED(zen, "amdzen4");
    planned_make(&zen, NULL, "max_counters: 2");
    assert_says(planned_source(&zen, "l3_misses")->reason,
                "3 general counters in all, and max_counters is 2");
    assert_int_equal(planned_source(&zen, "instructions")->status, STATUS_COUNTING);
}

UNIT_TEST(with_half_of_haswells_counters_two_events_share_them_with_cycles) {
    PLANNED(p, "haswellx", .smt = true, .watchdog = true);
    planned_make(&p, NULL, "signals: [default]");
    assert_int_equal(planned_source(&p, "dtlb_misses")->status, STATUS_COUNTING);
    assert_says(planned_source(&p, "dtlb_misses")->caveat, "the kernel multiplexes it");
    assert_says(planned_source(&p, "dtlb_misses")->caveat, "kernel.nmi_watchdog=0");
    assert_int_equal(planned_source(&p, "l3_local_dram_loads")->group,
                     planned_source(&p, "l3_remote_dram_loads")->group);

    planned_make(&p, NULL, "max_counters: 2");
    assert_says(planned_source(&p, "dtlb_misses")->reason, "max_counters is 2");
}

UNIT_TEST(stalls_in_slots_share_a_group_with_their_whole) {
    static const char *const models[] = {"icelakex", "sierraforest", "amdzen5", "neoverse-v2"};
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        PLANNED(p, models[i], .smt = true, .watchdog = true);
        planned_make(&p, NULL, "signals: [full]");
        int group = planned_source(&p, "dispatch_stall_cycles")->group;
        assert_true(group > 0);
        assert_int_equal(planned_source(&p, "dispatch_cycles")->group, group);
    }
}

UNIT_TEST(the_minimal_profile_never_takes_turns) {
    for (size_t machine = 0; sim_model_name(machine / 4); machine++) {
        PLANNED(p, sim_model_name(machine / 4), .smt = machine & 1, .watchdog = machine & 2);
        planned_make(&p, NULL, "signals: [minimal]");
        for (size_t type = 0; type < p.plan->n_core_types; type++)
            assert_int_equal(rotating_group_count(&p.plan->core_types[type]), 0);
        assert_int_equal(planned_source(&p, "cycles")->status, STATUS_COUNTING);
        assert_int_equal(planned_source(&p, "page_faults")->status, STATUS_COUNTING);
    }
    PLANNED(p, "amdzen4", .watchdog = true);
    planned_make(&p, NULL, "signals: [minimal]");
    assert_int_equal(planned_source(&p, "l3_misses")->status, STATUS_COUNTING);
}

UNIT_TEST(the_kernels_signals_alone_take_no_counter) {
    PLANNED(p, "skylakex");
    planned_make(&p, NULL, "signals: [page_faults, migrations]");
    assert_int_equal(p.plan->n_signals, 2);
    assert_int_equal(p.plan->core_types[0].n_groups, 1);
    assert_false(p.plan->core_types[0].groups[0].hardware);
}

UNIT_TEST(limits_that_the_sampler_learns_split_groups_and_keep_the_indices) {
    PLANNED(p, "sapphirerapids");
    planned_make(&p, NULL, "signals: [default]");
    size_t refused = planned_index(&p, "l2_misses");
    struct plan_limits limits = {{{.max_group_events = 1, .split_base = true}}};
    limits.refused[0][refused] = ENOENT;
    planned_make(&p, &limits, "signals: [default]");

    const struct group_set *set = &p.plan->core_types[0];
    for (size_t g = 0; g < set->n_groups; g++)
        if (set->groups[g].hardware)
            assert_int_equal(set->groups[g].n_events, set->formulas[set->groups[g].lead].n_terms);
    assert_int_equal(set->formulas[refused].status, STATUS_UNSUPPORTED);
    assert_says(planned_source(&p, "l2_misses")->reason,
                "the kernel refuses MEM_LOAD_RETIRED.L2_MISS");
    assert_says(planned_source(&p, "l3_local_dram_loads")->caveat, "did not run so large a group");
}

UNIT_TEST(a_pause_plans_only_the_kernels_signals) {
    PLANNED(p, "skylakex");
    planned_make(&p, &(struct plan_limits){.paused = true}, "signals: [default]");
    assert_int_equal(planned_source(&p, "cycles")->status, STATUS_PAUSED);
    assert_int_equal(planned_source(&p, "dram_read_bytes")->status, STATUS_PAUSED);
    assert_int_equal(planned_source(&p, "page_faults")->status, STATUS_COUNTING);
    assert_int_equal(p.plan->core_types[0].n_groups, 1);
    assert_int_equal(p.plan->n_uncore, 0);
}

UNIT_TEST(each_memory_controller_is_planned_once_on_each_cpu_of_its_mask) {
    PLANNED(p, "skylakex", .sockets = 2);
    planned_make(&p, NULL, "signals: [dram_read_bytes, dram_write_bytes]");
    assert_int_equal(p.plan->core_types[0].n_groups, 0);
    assert_int_equal(p.plan->n_uncore, 12);
    for (size_t i = 0; i < p.plan->n_uncore; i++) {
        const struct group_set *unit = &p.plan->uncore[i];
        assert_int_equal(unit->pmu[strlen("uncore_imc_")] - '0', i / 2);
        assert_int_equal(unit->socket, i % 2);
        assert_int_equal(cpuset_count(&unit->cpus), 1);
        assert_int_equal(sim_place(p.sim, cpuset_next(&unit->cpus, 0))->socket, unit->socket);
        assert_int_equal(unit->n_groups, 1);
        assert_near(unit->formulas[0].terms[0].factor, 64, 0);
    }
}

UNIT_TEST(a_sum_that_would_lack_a_unit_is_not_planned) {
    PLANNED(p, "skylakex", .sockets = 2);
    sim_remove_file(p.sim, "/sys/devices/uncore_imc_3/events/cas_count_write");
    planned_make(&p, NULL, "signals: [default]");
    assert_int_equal(planned_source(&p, "dram_read_bytes")->status, STATUS_COUNTING);
    assert_says(planned_source(&p, "dram_write_bytes")->reason, "uncore_imc_3 has no event");

    planned_make(&p, NULL, "cpus: {exclude: '0'}");
    assert_says(planned_source(&p, "dram_read_bytes")->reason, "CPU 0, which is in cpus.exclude");
    assert_int_equal(p.plan->n_uncore, 0);
}

UNIT_TEST(a_missing_module_is_named_and_a_loaded_one_is_not_offered) {
    PLANNED(p, "amdzen4", .no_uncore = true);
    planned_make(&p, NULL, "signals: [default]");
    assert_int_equal(planned_source(&p, "dram_read_bytes")->status, STATUS_NO_PMU);
    assert_says(planned_source(&p, "dram_read_bytes")->reason, "`modprobe amd_uncore`");

    sim_write_file(p.sim, "/sys/module/amd_uncore/refcnt", "0\n");
    planned_make(&p, NULL, "signals: [default]");
    assert_says(planned_source(&p, "dram_read_bytes")->reason, "amd_uncore is loaded");
}

UNIT_TEST(an_unknown_cpu_gets_generic_cycles_and_says_why_it_lacks_a_signal) {
    static const char *const models[] = {"skylakex", "amdzen4", "alderlake-p", "neoverse-v2"};
    for (size_t m = 0; m < ARRAY_SIZE(models); m++) {
        PLANNED(p, models[m], .unknown_cpu = true);
        planned_make(&p, NULL, "signals: [full]");
        for (size_t type = 0; type < p.plan->n_core_types; type++) {
            const struct group_set *set = &p.plan->core_types[type];
            assert_says(set->microarch, "generic");
            for (size_t id = SIGNAL_LOADS; id < SIGNAL_COUNT; id++)
                if (!signal_is_software((int)id))
                    assert_says(set->formulas[id].status == STATUS_COUNTING
                                    ? set->formulas[id].note
                                    : set->formulas[id].reason,
                                "not in the catalog");
            const struct plan_event *event = planned_event(set, SIGNAL_INSTRUCTIONS);
            assert_int_equal((uint32_t)event->config, m == 3 ? 0x08 : PERF_COUNT_HW_INSTRUCTIONS);
            /* A generic event must say which kind of core it is for. */
            assert_int_equal(event->config >> 32,
                             m == 2 ? p.survey.host->core_types[type].pmu->type : 0);
        }
        assert_int_equal(p.plan->n_uncore, 0);
    }
}

UNIT_TEST(on_arm_only_advertised_events_are_trusted) {
    PLANNED(p, "neoverse-n1");
    planned_make(&p, NULL, "signals: [full]");
    assert_int_equal(planned_source(&p, "l1d_misses")->status, STATUS_COUNTING);
    assert_int_equal(planned_source(&p, "loads")->status, STATUS_COUNTING);

    /* What an emulator offers. */
    sim_remove_file(p.sim, "/sys/devices/armv8_pmuv3_0/events");
    sim_write_file(p.sim, "/sys/devices/armv8_pmuv3_0/events/cpu_cycles", "event=0x0011\n");
    sim_write_file(p.sim, "/sys/devices/armv8_pmuv3_0/events/inst_retired", "event=0x0008\n");
    planned_make(&p, NULL, "signals: [full]");
    for (size_t id = 0; id < SIGNAL_PAGE_FAULTS; id++)
        assert_int_equal(p.plan->core_types[0].formulas[id].status == STATUS_COUNTING,
                         id <= SIGNAL_INSTRUCTIONS || id == SIGNAL_DISPATCH_CYCLES);
    assert_says(planned_source(&p, "l1d_misses")->reason, "does not advertise");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(smt_the_watchdog_and_the_free_counter_each_cost_turns),
        cmocka_unit_test(smt_that_only_the_kernel_turned_off_still_splits_the_counters),
        cmocka_unit_test(two_events_of_one_counter_are_kept_apart_and_the_plan_says_so),
        cmocka_unit_test(a_custom_event_has_the_constraints_of_the_catalogs_like_one),
        cmocka_unit_test(three_offcore_events_do_not_share_two_registers),
        cmocka_unit_test(what_does_not_fit_names_the_obstacle),
        cmocka_unit_test(with_half_of_haswells_counters_two_events_share_them_with_cycles),
        cmocka_unit_test(stalls_in_slots_share_a_group_with_their_whole),
        cmocka_unit_test(the_minimal_profile_never_takes_turns),
        cmocka_unit_test(the_kernels_signals_alone_take_no_counter),
        cmocka_unit_test(limits_that_the_sampler_learns_split_groups_and_keep_the_indices),
        cmocka_unit_test(a_pause_plans_only_the_kernels_signals),
        cmocka_unit_test(each_memory_controller_is_planned_once_on_each_cpu_of_its_mask),
        cmocka_unit_test(a_sum_that_would_lack_a_unit_is_not_planned),
        cmocka_unit_test(a_missing_module_is_named_and_a_loaded_one_is_not_offered),
        cmocka_unit_test(an_unknown_cpu_gets_generic_cycles_and_says_why_it_lacks_a_signal),
        cmocka_unit_test(on_arm_only_advertised_events_are_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
