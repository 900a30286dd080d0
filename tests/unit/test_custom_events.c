/* What a custom signal's event comes to on a simulated machine. */
#include "collector/perf/plan/libpfm.h"
#include "tests/support/planned.h"
#include "tests/support/unit.h"

#define IMC "/sys/devices/uncore_imc_0/events/"

static const struct formula *plan_custom(struct planned *p, const char *event) {
    planned_make(p, NULL, "signals: [page_faults]\ncustom_signals: [{name: x, event: '%s'}]",
                 event);
    return planned_source(p, "custom_x");
}

/* As the first site that counts it would open it. */
static const struct plan_event *encoded(struct planned *p, const char *event) {
    plan_custom(p, event);
    return planned_event(p->plan->n_uncore ? p->plan->uncore : p->plan->core_types,
                         planned_index(p, "custom_x"));
}

static double unit_factor(const struct planned *p) {
    return p->plan->uncore[0].formulas[planned_index(p, "custom_x")].terms[0].factor;
}

static void assert_refused(struct planned *p, const char *event, const char *reason) {
    const struct formula *formula = plan_custom(p, event);
    assert_int_not_equal(formula->status, STATUS_COUNTING);
    assert_int_equal(formula->fidelity, FIDELITY_UNSUPPORTED);
    assert_says(formula->reason, reason);
    assert_int_equal(planned_source(p, "page_faults")->status, STATUS_COUNTING);
}

static void need_x86_tables(void) {
    if (!libpfm_has_table("skx")) {
        print_message("this build of libpfm4 has no x86 tables\n");
        skip();
    }
}

UNIT_TEST(terms_are_encoded_by_the_pmus_formats) {
    PLANNED(intel, "skylakex");
    assert_int_equal(encoded(&intel, "cpu/event=0x48,umask=1,cmask=6,inv/")->config, 0x6800148);
    assert_int_equal(encoded(&intel, "cpu/umask=2,config=0x148/")->config, 0x248);
    assert_int_equal(encoded(&intel, "cpu/cmask=2,INSTRUCTIONS/")->config, 0x20000c0);
    assert_int_equal(encoded(&intel, "cpu/event=0xb7,umask=1,config1=0x10001/")->config1, 0x10001);
    assert_true(encoded(&intel, "cpu/event=0xc0/u")->exclude_kernel);
    assert_refused(&intel, "cpu/event=0x1a0/", "does not fit cpu's field (config:0-7)");
    assert_refused(&intel, "cpu/event=1,mask=2/", "no term \"mask\"");
    assert_refused(&intel, "cpu/cpu-cycles,instructions/", "are two events");
    assert_refused(&intel, "gpu/event=1/", "no PMU matches gpu");

    PLANNED(amd, "amdzen5");
    assert_int_equal(encoded(&amd, "cpu/event=0x1a0,umask=0x1e/")->config, 0x100001ea0);
}

UNIT_TEST(a_named_event_takes_its_scale_and_unit_from_sysfs) {
    PLANNED(p, "skylakex");
    assert_int_equal(encoded(&p, "uncore_imc/cas_count_write/")->config, 0xc04);
    assert_near(unit_factor(&p), 64, 0);
    encoded(&p, "uncore_imc/event=4,umask=0xc/");
    assert_near(unit_factor(&p), 1, 0);

    sim_write_file(p.sim, IMC "energy", "event=0x02,umask=?\n");
    sim_write_file(p.sim, IMC "energy.scale", "2.3283064365386962890625e-10\n");
    sim_write_file(p.sim, IMC "energy.unit", "Joules\n");
    assert_int_equal(encoded(&p, "uncore_imc_0/energy,umask=3/")->config, 0x302);
    assert_near(unit_factor(&p), 0x1p-32, 0);
    assert_refused(&p, "uncore_imc_0/energy/", "needs a value for the term umask");
    sim_write_file(p.sim, IMC "energy.scale", "-1\n");
    assert_refused(&p, "uncore_imc_0/energy,umask=3/", "unusable scale");
    sim_write_file(p.sim, IMC "energy.snapshot", "1\n");
    assert_refused(&p, "uncore_imc_0/energy,umask=3/", "is a level");
}

UNIT_TEST(a_shared_pmu_goes_by_its_name_its_family_or_a_pattern) {
    static const struct {
        const char *event;
        size_t uncore;
    } cases[] = {{"uncore_imc_4/cas_count_read/", 2},
                 {"uncore_imc/cas_count_read/", 12},
                 {"imc/cas_count_read/", 12},
                 {"uncore_*/cas_count_read/", 12},
                 {"uncore_imc_[0-2]/cas_count_read/", 6}};
    PLANNED(p, "skylakex", .sockets = 2);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        plan_custom(&p, cases[i].event);
        assert_int_equal(p.plan->n_uncore, cases[i].uncore);
        assert_int_equal(p.plan->signals[planned_index(&p, "custom_x")].scope, SCOPE_SOCKET);
        assert_int_equal(p.plan->n_signals, 2);
    }
    assert_refused(&p, "uncore_imc/cas_count_read/u", "takes no modifiers");
    assert_refused(&p, "uncore_imc/nothing/", "no event \"nothing\"");
    assert_refused(&p, "uncore_upi/event=1/", "modprobe intel_uncore");
}

UNIT_TEST(what_counts_for_a_cache_or_a_node_is_never_planned_on_each_cpu) {
    PLANNED(zen, "amdzen4");
    assert_int_equal(encoded(&zen, "amd_l3/event=4,umask=1/")->config, 0x104);
    assert_int_equal(zen.plan->uncore[0].scope, SCOPE_CACHE);

    PLANNED(opteron, "amdfam10h", .sockets = 2, .cores = 4);
    static const char *const events[] = {"cpu/event=0x4e1,umask=0xf7/", "r07e0"};
    for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
        assert_int_equal(plan_custom(&opteron, events[i])->group, -1);
        assert_int_equal(opteron.plan->n_uncore, 4);
    }
}

UNIT_TEST(libpfm4s_names_take_their_modifiers) {
    need_x86_tables();
    PLANNED(p, "skylakex");
    assert_int_equal(encoded(&p, "L1D_PEND_MISS:PENDING:c=6")->config, 0x6000148);
    assert_int_equal(encoded(&p, "skx::l1d_pend_miss:pending:c=6:i:e")->config, 0x6840148);
    assert_int_equal(encoded(&p, "L2_RQSTS.MISS:cmask=2")->config, 0x2003f24);
    assert_int_equal(encoded(&p, "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE")->config1, 0x10001);
    const struct plan_event *event = encoded(&p, "BR_MISP_RETIRED:ALL_BRANCHES:u");
    assert_true(event->config == 0xc5 && event->exclude_kernel && !event->exclude_user);
    event = encoded(&p, "BR_MISP_RETIRED:ALL_BRANCHES");
    assert_true(event->type == PERF_TYPE_RAW && !event->exclude_kernel && !event->exclude_user);
    assert_refused(&p, "BR_MISP_RETIRED:NOTHING", "libpfm4 refuses");
    assert_refused(&p, "NOTHING", "knows no event NOTHING");
    assert_refused(&p, "icx::L2_RQSTS:MISS", "table icx is not for this CPU");
}

UNIT_TEST(what_libpfm4_has_wrong_is_intels_event_under_each_of_its_names) {
    need_x86_tables();
    PLANNED(spr, "sapphirerapids");
    assert_int_equal(encoded(&spr, "topdown.memory_bound_slots")->config, 0x10a4);
    assert_int_equal(encoded(&spr, "spr::TOPDOWN:u:BAD_SPEC_SLOTS:c=2")->config, 0x20004a4);
    assert_int_equal(encoded(&spr, "TOPDOWN:SLOTS")->config, 0x400);
    assert_int_equal(encoded(&spr, "uops_retired.ms")->config1, 8);
    assert_refused(&spr, "UOPS_RETIRED:MS:intx", "libpfm4 has UOPS_RETIRED.MS wrong");
    PLANNED(icx, "icelakex");
    assert_int_equal(encoded(&icx, "mem_load_misc_retired.uc")->config, 0x4d4);
    assert_int_equal(encoded(&icx, "MEM_LOAD_MISC_RETIRED")->config, 0x4d4);
    PLANNED(hsw, "haswellx");
    assert_int_equal(encoded(&hsw, "L2_RQSTS:PF_MISS")->config, 0x3024);
    assert_int_equal(encoded(&hsw, "UOPS_RETIRED:ALL")->config, 0x1c2);
}

UNIT_TEST(a_letter_after_a_name_is_a_unit_mask_a_modifier_or_refused) {
    need_x86_tables();
    PLANNED(p, "haswellx");
    assert_int_equal(encoded(&p, "L2_LINES_IN:I")->config, 0x1f1);
    assert_int_equal(encoded(&p, "l2_lines_in.e:S")->config, 0x4f1);
    assert_int_equal(encoded(&p, "l2_lines_in.s:c1:i")->config, 0x18002f1);
    assert_int_equal(encoded(&p, "l2_lines_in.s:e=1")->config, 0x402f1);
    assert_int_equal(encoded(&p, "L1D")->config, 0x151);
    assert_refused(&p, "l2_lines_in.s:e", "may be perf's \"exclusive\"");
    assert_refused(&p, "cycle_activity.cycles_no_execute:I", "\"not idle\" to perf");
    assert_refused(&p, "cache-misses:mg", "guests and their host alike");
    assert_refused(&p, "PERF_COUNT_HW_CACHE_MISSES:mh", "guests and their host alike");
    assert_refused(&p, "cycles:H", "guests and their host alike");
}

UNIT_TEST(what_would_open_but_count_something_else_is_refused) {
    PLANNED(p, "skylakex");
    assert_refused(&p, "cache-misses:c=2", "cannot be set on a generic event");
    assert_refused(&p, "cpu/LLC-misses,cmask=2/", "cannot be set on a generic event");
    assert_refused(&p, "L2-load-misses", "for the last level, not for L2");
    assert_refused(&p, "r0300:c1", "only a fixed counter counts this event");
    assert_refused(&p, "cpu/event=0xcd,umask=1,ldlat=30/pp", "load-latency");
    assert_refused(&p, "cpu/minor-faults/", "not an event of the core's PMU");
    assert_refused(&p, "ocr.demand_data_rd.l3_miss", "set event_tables");
}

UNIT_TEST(a_cpu_that_libpfm4_lacks_has_the_catalogs_names_and_no_other_cpus) {
    PLANNED(p, "amdzen5");
    assert_int_equal(encoded(&p, "ls_alloc_mab_count:c=6")->config, 0x600005f);
    assert_int_equal(encoded(&p, "LS_ALLOC_MAB_COUNT:cmask=6")->config, 0x600005f);
    assert_int_equal(encoded(&p, "de_no_dispatch_per_slot:backend_stalls")->config, 0x100001ea0);
    assert_near(planned_source(&p, "custom_x")->terms[0].factor, 1, 0);
    if (!libpfm_has_table("amd64_fam1ah_zen5"))
        assert_refused(&p, "RETIRED_BRANCH_INSTRUCTIONS", "no table for amdzen5");
    PLANNED(atom, "sierraforest");
    assert_refused(&atom, "UNHALTED_REFERENCE_CYCLES", "no table for sierraforest");
}

UNIT_TEST(a_generic_cache_event_is_approximate_and_says_what_it_counts) {
    PLANNED(p, "amdzen4");
    assert_int_equal(encoded(&p, "cache-misses")->type, PERF_TYPE_HARDWARE);
    assert_int_equal(planned_source(&p, "custom_x")->fidelity, FIDELITY_APPROXIMATE);
    assert_says(planned_source(&p, "custom_x")->note, "L2 on AMD");
    assert_int_equal(encoded(&p, "minor-faults")->type, PERF_TYPE_SOFTWARE);
    assert_int_equal(planned_source(&p, "custom_x")->fidelity, FIDELITY_DIRECT);
}

UNIT_TEST(a_preset_is_our_signal_on_every_core_or_says_what_to_use) {
    static const char *const presets[][2] = {{"PAPI_MEM_SCY", "memory_stall_cycles"},
                                             {"PAPI_RES_STL", "dispatch_stall_cycles"},
                                             {"PAPI_LD_INS", "loads"}};
    unsigned counted = 0;
    for (size_t m = 0; sim_model_name(m); m++) {
        PLANNED(p, sim_model_name(m));
        for (size_t i = 0; i < ARRAY_SIZE(presets); i++) {
            planned_make(&p, NULL, "signals: [%s]\ncustom_signals: [{name: x, event: %s}]",
                         presets[i][1], presets[i][0]);
            const struct formula *ours = planned_source(&p, presets[i][1]),
                                 *preset = planned_source(&p, "custom_x");
            assert_true(preset->status == STATUS_COUNTING || strlen(preset->reason) > 20);
            assert_string_equal(preset->event, ours->event);
            assert_int_equal(preset->fidelity, ours->fidelity);
            assert_int_equal(preset->group, ours->group);
            assert_memory_equal(preset->terms, ours->terms, sizeof(ours->terms));
            counted += preset->status == STATUS_COUNTING;
        }
    }
    assert_true(counted >= 60);
}

UNIT_TEST(a_preset_or_a_signal_takes_modifiers_that_keep_its_meaning) {
    PLANNED(p, "icelakex");
    assert_int_equal(encoded(&p, "PAPI_BR_MSP")->config, 0xc5);
    assert_true(encoded(&p, "PAPI_LD_INS:k")->exclude_user);
    assert_true(encoded(&p, "l3_misses:u")->exclude_kernel);
    assert_int_equal(encoded(&p, "fill_buffer_occupancy_cycles:c=6")->config, 0x6000148);
    assert_string_equal(planned_source(&p, "custom_x")->event, "L1D_PEND_MISS.PENDING:c=6");
    assert_refused(&p, "PAPI_MEM_SCY:c=2", "a counter mask or a factor of its own");
    assert_refused(&p, "PAPI_RES_STL:c=2", "a counter mask or a factor of its own");
    assert_refused(&p, "PAPI_L1_DCA:c=2", "needs a single event");
    assert_refused(&p, "PAPI_CA_SNP", "events --native");
}

UNIT_TEST(on_a_hybrid_each_kind_of_core_gets_its_own_pmu) {
    PLANNED(p, "alderlake-p");
    const struct plan_event *event = encoded(&p, "cpu/event=0xc5/");
    size_t x = planned_index(&p, "custom_x");
    assert_int_not_equal(planned_event(&p.plan->core_types[1], x)->type, event->type);
    assert_refused(&p, "cpu_atom/event=0xc5/", "has the PMU cpu_core, not cpu_atom");
    assert_int_equal(planned_event(&p.plan->core_types[1], x)->config, 0xc5);
    assert_int_equal(encoded(&p, "cpu_core/mem_load_retired.l3_miss/")->config, 0x20d1);
    assert_int_equal(p.plan->core_types[1].formulas[x].status, STATUS_UNSUPPORTED);
}

UNIT_TEST(on_arm_a_custom_event_must_be_advertised_too) {
    PLANNED(p, "neoverse-v2");
    assert_refused(&p, "armv8_pmuv3/event=0x10/", "does not advertise");
    sim_write_file(p.sim, "/sys/devices/armv8_pmuv3_0/events/br_mis_pred", "event=0x0010\n");
    assert_int_equal(encoded(&p, "armv8_pmuv3/event=0x10/")->config, 0x10);
    assert_int_equal(encoded(&p, "BR_MIS_PRED:u")->config, 0x10);
    assert_refused(&p, "loads:c=2", "an x86 core's PMU");
}

UNIT_TEST(without_a_pmu_a_core_event_says_so) {
    PLANNED(p, "skylakex", .no_pmu = true);
    assert_int_equal(plan_custom(&p, "cpu/event=0xc0/")->status, STATUS_NO_PMU);
    assert_int_equal(plan_custom(&p, "PAPI_LD_INS")->status, STATUS_NO_PMU);
    assert_int_equal(encoded(&p, "software/config=5/")->config, PERF_COUNT_SW_PAGE_FAULTS_MIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_are_encoded_by_the_pmus_formats),
        cmocka_unit_test(a_named_event_takes_its_scale_and_unit_from_sysfs),
        cmocka_unit_test(a_shared_pmu_goes_by_its_name_its_family_or_a_pattern),
        cmocka_unit_test(what_counts_for_a_cache_or_a_node_is_never_planned_on_each_cpu),
        cmocka_unit_test(libpfm4s_names_take_their_modifiers),
        cmocka_unit_test(what_libpfm4_has_wrong_is_intels_event_under_each_of_its_names),
        cmocka_unit_test(a_letter_after_a_name_is_a_unit_mask_a_modifier_or_refused),
        cmocka_unit_test(what_would_open_but_count_something_else_is_refused),
        cmocka_unit_test(a_cpu_that_libpfm4_lacks_has_the_catalogs_names_and_no_other_cpus),
        cmocka_unit_test(a_generic_cache_event_is_approximate_and_says_what_it_counts),
        cmocka_unit_test(a_preset_is_our_signal_on_every_core_or_says_what_to_use),
        cmocka_unit_test(a_preset_or_a_signal_takes_modifiers_that_keep_its_meaning),
        cmocka_unit_test(on_a_hybrid_each_kind_of_core_gets_its_own_pmu),
        cmocka_unit_test(on_arm_a_custom_event_must_be_advertised_too),
        cmocka_unit_test(without_a_pmu_a_core_event_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
