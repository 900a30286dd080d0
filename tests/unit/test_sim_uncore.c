/* Counters that belong to a socket or a shared cache. */
#include "tests/support/unit.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "tests/support/rig.h"

static const char *const servers[] = {"skylakex", "sapphirerapids", "amdzen4", "amdzen5",
                                      "amdfam10h"};

/* Each socket has two caches on AMD, and two nodes on family 10h. */
#define SERVER(model) RIG(model, .sockets = 2, .cores = 4)

static void assert_all_uncore_counts(const struct rig *rig) {
    const char *model = sim_place(rig->sim, 0)->microarch;
    size_t caches = starts_with(model, "amd") ? 4 : strcmp(model, "skylakex") == 0 ? 0 : 2;
    bool has_caches = caches > 0;
    assert_int_equal(rig_rows(rig, LEVEL_SOCKET), 2);
    assert_int_equal(rig_rows(rig, LEVEL_CACHE), caches);
    for (int cpu = 0; cpu < sim_cpu_count(rig->sim); cpu++) {
        const struct sim_place *place = sim_place(rig->sim, cpu);
        assert_true(rig_uncore(rig, place->socket, -1, "dram_read_bytes").total > 0);
        assert_true(rig_uncore(rig, place->socket, -1, "dram_write_bytes").total > 0);
        assert_int_equal(rig_uncore(rig, place->socket, place->cache, "shared_l3_misses").total > 0,
                         has_caches);
        assert_true(isnan(rig_cpu(rig, cpu, "dram_read_bytes").total));
    }
    assert_true(isnan(rig_cgroup(rig, "/a", "dram_read_bytes").total));
    assert_true(isnan(rig_cgroup(rig, "/a", "shared_l3_misses").total));
}

UNIT_TEST(each_socket_and_cache_matches_the_truth) {
    for (size_t i = 0; i < ARRAY_SIZE(servers); i++) {
        for (int full = 0; full < 2; full++) {
            SERVER(servers[i]);
            rig_keep_busy(rig);
            rig_start(rig, "signals: [%s]", full ? "full" : "default");
            rig_run(rig, 5);
            assert_all_uncore_counts(rig);
            rig_assert_truth(rig, 1e-3);
        }
    }
}

/* Family 10h reads its northbridge on a core's own counters, which stop with that core. */
static void assert_sockets_match(struct rig *rig, double lost_share) {
    for (int socket = 0; socket < 2; socket++) {
        double share = rig_uncore(rig, socket, -1, "dram_read_bytes").total /
                       sim_true_socket(rig->sim, socket, SIGNAL_DRAM_READ_BYTES);
        if (!(share <= 1.001 && share >= 0.999 - lost_share))
            fail_msg("%s: socket %d shows %g of its traffic", rig->label, socket, share);
    }
}

static void move_the_reader(const char *model, uint64_t offline_ns) {
    SERVER(model);
    rig_keep_busy(rig);
    rig_start(rig, "signals: [default]");
    rig_run_for(rig, 2400 * NS_PER_MS);
    sim_set_online(sim, 4, false);
    rig_run_for(rig, offline_ns);
    sim_set_online(sim, 4, true);
    rig_run(rig, 6);
    assert_sockets_match(rig, strcmp(model, "amdfam10h") == 0 ? 0.1 : 0);
    assert_all_uncore_counts(rig);
    rig_mark(rig);
    rig_run(rig, 3);
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(nothing_is_counted_twice_when_the_reading_cpu_goes_offline) {
    for (size_t i = 0; i < ARRAY_SIZE(servers); i++) {
        move_the_reader(servers[i], 4 * NS_PER_S);
        move_the_reader(servers[i], 50 * NS_PER_MS);
    }
}

UNIT_TEST(a_socket_that_goes_offline_has_no_series_until_it_returns) {
    RIG("amdzen4", .sockets = 2);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 2);
    for (int online = 0; online < 2; online++) {
        sim_set_online(sim, 2, online);
        sim_set_online(sim, 3, online);
        rig_run(rig, 2);
        assert_int_equal(rig_uncore(rig, 1, -1, "dram_read_bytes").total > 0, online);
        assert_string_equal(rig_status(rig, "dram_read_bytes"), "counting");
    }
    rig_mark(rig);
    rig_run(rig, 3);
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(a_custom_signal_sums_the_instances_that_its_pattern_matches) {
    SERVER("skylakex");
    rig_keep_busy(rig);
    rig_start(rig, "custom_signals: [{name: reads, event: 'uncore_imc_*/event=0x4,umask=0x3/'}]");
    rig_run(rig, 3);
    assert_near(rig_uncore(rig, 1, -1, "custom_reads").total,
                sim_true_socket(sim, 1, SIGNAL_DRAM_READ_BYTES) / 64, 1e-3);
}

UNIT_TEST(without_the_pmus_there_is_no_series_and_the_status_names_the_module) {
    static const char *const cases[][2] = {{"skylakex", "intel_uncore"}, {"amdzen4", "amd_uncore"}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        RIG(cases[i][0], .sockets = 2, .no_uncore = true);
        rig_keep_busy(rig);
        rig_start(rig, "{}");
        rig_run(rig, 2);
        assert_int_equal(rig_rows(rig, LEVEL_SOCKET) + rig_rows(rig, LEVEL_CACHE), 0);
        assert_string_equal(rig_status(rig, "dram_read_bytes"), "no_pmu");
        assert_non_null(strstr(rig_report(rig, "", "dram_read_bytes").reason, cases[i][1]));
        assert_string_equal(rig_status(rig, "l3_misses"), "counting");
    }
}

UNIT_TEST(a_memory_controller_that_one_socket_lacks_is_left_out_there) {
    RIG("icelakex", .sockets = 2, .uneven_uncore = true);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 3);
    assert_all_uncore_counts(rig);
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(an_event_that_every_instance_refuses_is_unsupported) {
    RIG("icelakex", .sockets = 2);
    sim_faults(sim)->hardware_error = -EINVAL;
    rig_start(rig, "{}");
    rig_run(rig, 1);
    assert_string_equal(rig_status(rig, "dram_read_bytes"), "unsupported");
}

UNIT_TEST(linux_6_1_gives_dram_traffic_wherever_it_has_the_pmu) {
    static const char *const models[] = {"skylakex", "icelakex", "sapphirerapids", "emeraldrapids",
                                         "amdzen4",  "amdzen5",  "graniterapids"};
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        RIG(models[i], .linux_6_1 = true);
        rig_keep_busy(rig);
        rig_start(rig, "{}");
        rig_run(rig, 3);
        assert_string_equal(rig_status(rig, "dram_read_bytes"), i < 6 ? "counting" : "no_pmu");
        rig_assert_truth(rig, 1e-3);
    }
}

/* The data fabric has 4 counters up to Zen 3, and 16 from Zen 4. Zen 1 has one on each die. */
UNIT_TEST(memory_channels_that_take_turns_add_up_to_the_sockets_traffic) {
    static const struct {
        const char *model;
        double coverage;
    } cases[] = {
        {"amdzen1", 1}, {"amdzen2", 4 / 8.0}, {"amdzen3", 4 / 8.0}, {"amdzen4", 16 / 48.0}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        RIG(cases[i].model, .sockets = 2, .linux_6_1 = true);
        rig_keep_busy(rig);
        rig_start(rig, "{}");
        rig_run(rig, 4);
        for (int socket = 0; socket < 2; socket++) {
            struct count bytes = rig_uncore(rig, socket, -1, "dram_bytes");
            assert_near(bytes.total, sim_true_socket(sim, socket, SIGNAL_DRAM_BYTES), 1e-3);
            assert_near(bytes.counted_seconds, 4 * cases[i].coverage, 1e-3);
        }
        assert_int_equal(rig_report(rig, "", "dram_bytes").fidelity, FIDELITY_APPROXIMATE);
    }
}

UNIT_TEST(dram_bytes_takes_no_counter_beside_reads_and_writes) {
    static const char *const models[] = {"skylake", "graniterapids", "amdzen4", "amdfam10h"};
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        RIG(models[i]);
        rig_keep_busy(rig);
        rig_start(rig, "signals: [dram_read_bytes, dram_write_bytes]");
        unsigned before = sim_open_descriptors(sim);
        assert_int_equal(
            rig_reload(rig, "signals: [dram_read_bytes, dram_write_bytes, dram_bytes]"), 0);
        rig_run(rig, 2);
        assert_int_equal(sim_open_descriptors(sim), before);
        assert_near(rig_uncore(rig, 0, -1, "dram_bytes").total,
                    sim_true_socket(sim, 0, SIGNAL_DRAM_BYTES), 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_socket_and_cache_matches_the_truth),
        cmocka_unit_test(nothing_is_counted_twice_when_the_reading_cpu_goes_offline),
        cmocka_unit_test(a_socket_that_goes_offline_has_no_series_until_it_returns),
        cmocka_unit_test(a_custom_signal_sums_the_instances_that_its_pattern_matches),
        cmocka_unit_test(without_the_pmus_there_is_no_series_and_the_status_names_the_module),
        cmocka_unit_test(a_memory_controller_that_one_socket_lacks_is_left_out_there),
        cmocka_unit_test(an_event_that_every_instance_refuses_is_unsupported),
        cmocka_unit_test(linux_6_1_gives_dram_traffic_wherever_it_has_the_pmu),
        cmocka_unit_test(memory_channels_that_take_turns_add_up_to_the_sockets_traffic),
        cmocka_unit_test(dram_bytes_takes_no_counter_beside_reads_and_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
