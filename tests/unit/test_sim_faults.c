/* Fails each call through the kernel seam, and each of the sampler's allocations, in turn.
 * LeakSanitizer and the rig check what is left behind. */
#include "tests/support/unit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "collector/perf/catalog/catalog.h"
#include "tests/sim/workloads.h"
#include "tests/support/failing.h"
#include "tests/support/rig.h"

static const struct kernel_ops *real_ops;

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameter lists */
#define SEAM(type, name, parameters, arguments)                                                    \
    static type faulty_##name parameters {                                                         \
        if (fails(SEAM_CALLS))                                                                     \
            return -EIO;                                                                           \
        ARM(false);                                                                                \
        return real_ops->name arguments;                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define K struct kernel *k
SEAM(ssize_t, read_file, (K, const char *path, size_t limit, char **ret), (k, path, limit, ret))
SEAM(int, read_files,
     (K, const struct kernel_mount *mount, const char *path, struct kernel_file *files, size_t n,
      uint64_t *ret),
     (k, mount, path, files, n, ret))
SEAM(int, inode, (K, const char *path, uint64_t *ret), (k, path, ret))
SEAM(int, open_directory, (K, const char *path), (k, path))
SEAM(int, watch_open, (K), (k))
SEAM(int, watch_add, (K, int fd, const char *path, uint32_t mask), (k, fd, path, mask))
SEAM(int, watch_remove, (K, int fd, int watch), (k, fd, watch))
SEAM(int, perf_open, (K, const struct perf_event_attr *attr, int cpu, int leader, int cgroup),
     (k, attr, cpu, leader, cgroup))
SEAM(int, perf_enable, (K, int fd, bool enable), (k, fd, enable))
SEAM(ssize_t, read, (K, int fd, void *data, size_t size), (k, fd, data, size))
SEAM(int, raise_descriptor_limit, (K, uint64_t *ret), (k, ret))
SEAM(int, hook_load, (K, const struct hook_params *params), (k, params))
SEAM(int, hook_set_event, (K, int cpu, unsigned slot, int fd), (k, cpu, slot, fd))
SEAM(int, hook_set_cpu, (K, int cpu, const struct hook_cpu *state), (k, cpu, state))
SEAM(int, hook_get_cpu, (K, int cpu, struct hook_cpu *ret), (k, cpu, ret))
SEAM(int, hook_command, (K, int cpu, enum hook_command command, uint64_t argument),
     (k, cpu, command, argument))

/* These two call back into the product, which must stay armed. */
static int faulty_list_directory(K, const char *path, kernel_dirent_fn fn, void *context) {
    return fails(SEAM_CALLS) ? -EIO : real_ops->list_directory(k, path, fn, context);
}

static int faulty_hook_drain(K, unsigned half, kernel_entry_fn fn, void *context) {
    return fails(SEAM_CALLS) ? -EIO : real_ops->hook_drain(k, half, fn, context);
}

static void inject_into(struct kernel *k, struct kernel_ops *ops) {
    *ops = *k->ops;
    real_ops = k->ops;
    k->ops = ops;
#define USE(name) ops->name = faulty_##name
    USE(read_file), USE(list_directory), USE(inode), USE(open_directory), USE(watch_open);
    USE(watch_add), USE(watch_remove), USE(perf_open), USE(perf_enable), USE(read);
    USE(raise_descriptor_limit), USE(hook_load), USE(hook_set_event), USE(hook_set_cpu);
    USE(hook_get_cpu), USE(hook_command), USE(hook_drain), USE(read_files);
}

/* The simulator catches up first, so that none of its own allocations is the one to fail. */
#define FAULTY(rig, call)                                                                          \
    ({                                                                                             \
        sim_true_cpu((rig)->sim, SIM_ALL, SIGNAL_CYCLES);                                          \
        ARM(true);                                                                                 \
        call;                                                                                      \
    })

static void take_samples(struct rig *rig, unsigned n) {
    while (n > 0) {
        sim_advance_to(rig->sim, collector_deadline(rig->collector));
        if (!FAULTY(rig, collector_run(rig->collector)))
            continue;
        if (FAULTY(rig, collector_emit(rig->collector, rig->metrics)) >= 0)
            rig_check_table(rig);
        n--;
    }
}

static void live_through_everything(struct rig *rig, struct config **next) {
    take_samples(rig, 1);
    sim_spawn(rig->sim, &(struct sim_work){"/new"});
    sim_cgroup_remove(rig->sim, "/brief");
    for (int online = 0; online < 2; online++) {
        sim_set_online(rig->sim, 1, online);
        take_samples(rig, 1);
    }
    if (FAULTY(rig, collector_reconfigure(rig->collector, *next, &rig->problem)) >= 0) {
        config_free(rig->config);
        rig->config = TAKE_PTR(*next);
    }
    take_samples(rig, 1);
    FAULTY(rig, collector_pause(rig->collector, true));
    FAULTY(rig, collector_pause(rig->collector, false));
    take_samples(rig, 1);
}

static const enum signal_id always_counted[] = {SIGNAL_CYCLES, SIGNAL_L3_MISSES, SIGNAL_L2_MISSES,
                                                SIGNAL_PAGE_FAULTS};

static bool is_back(const struct rig *rig, const char *mode) {
    return strcmp(rig_mode(rig), mode) == 0 && rig_has_cgroup(rig, "/b");
}

/* One failure costs a CPU at most two of its seven periods, and invents nothing. Once what was
 * refused has been tried again, every signal counts as if nothing had happened. */
static void assert_recovery(struct rig *rig, const char *mode) {
    rig_run(rig, 3);
    double share =
        rig_cpu(rig, 0, "page_faults").total / sim_true_cpu(rig->sim, 0, SIGNAL_PAGE_FAULTS);
    if (!(share > 0.7 && share <= 1.01))
        fail_msg("%s: CPU 0 shows %g of its page faults", rig->label, share);
    for (int wait = 0; wait < 4 && !is_back(rig, mode); wait++) {
        sim_advance(rig->sim, 31 * NS_PER_S);
        rig_run(rig, 3);
    }
    if (rig_rows(rig, LEVEL_CPU) != 2 || strcmp(rig_mode(rig), mode) != 0)
        fail_msg("%s: %zu CPUs in mode %s", rig->label, rig_rows(rig, LEVEL_CPU), rig_mode(rig));

    double before[ARRAY_SIZE(always_counted)], true_before[ARRAY_SIZE(always_counted)];
    for (size_t i = 0; i < ARRAY_SIZE(always_counted); i++) {
        before[i] = rig_cgroup(rig, "/b", signal_definitions[always_counted[i]].name).total;
        true_before[i] = sim_true_cgroup(rig->sim, "/b", SIM_ALL, always_counted[i]);
    }
    rig_run(rig, 2);
    for (size_t i = 0; i < ARRAY_SIZE(always_counted); i++) {
        const char *name = signal_definitions[always_counted[i]].name;
        share = (rig_cgroup(rig, "/b", name).total - before[i]) /
                (sim_true_cgroup(rig->sim, "/b", SIM_ALL, always_counted[i]) - true_before[i]);
        if (!(fabs(share - 1) < 0.01))
            fail_msg("%s: /b gains %g of its %s", rig->label, share, name);
    }
}

static struct config *configuration(const char *mode, const char *more_signals) {
    char yaml[256];
    snprintf(yaml, sizeof(yaml),
             "{interval: 100ms, max_counters: 1, cgroups: {mode: %s, min_age: 0s}, signals: "
             "[l3_misses, l2_misses, page_faults, dram_read_bytes%s]}",
             mode, more_signals);
    return rig_parse(yaml);
}

static void run_once(const char *mode, unsigned long failing) {
    struct kernel_ops ops;
    _cleanup_(config_freep) struct config *next = configuration(mode, ", l1d_misses");
    RIG("skylake");
    snprintf(rig->label, sizeof(rig->label), "mode %s, %s %lu fails", mode,
             fault.target == SEAM_CALLS ? "call" : "allocation", failing);
    rig_keep_busy(rig);
    sim_spawn(sim, &(struct sim_work){"/brief"});
    free(workloads_start(sim, 2)); /* a service and a pod, to be named */
    rig->config = configuration(mode, "");
    inject_into(sim_kernel(sim), &ops);
    fail_call(fault.target, failing);
    if (FAULTY(rig, collector_new(sim_kernel(sim), rig->config, &rig->collector, &rig->problem)) <
        0) {
        assert_true(fault.has_fired && rig->problem.text[0]);
        return;
    }
    live_through_everything(rig, &next);
    assert_recovery(rig, mode);
}

static void fail_each(enum target target, const char *mode) {
    fault.target = target;
    unsigned long n = 0;
    do
        run_once(mode, n++);
    while (fault.has_fired);
    print_message("mode %s: %lu failures\n", mode, n - 1);
    assert_true(n > 100);
}

UNIT_TEST(each_call_through_the_seam_may_fail) {
    fail_each(SEAM_CALLS, "bpf");
    fail_each(SEAM_CALLS, "perf");
}

UNIT_TEST(each_allocation_may_fail) {
    fail_each(ALLOCATIONS, "bpf");
    fail_each(ALLOCATIONS, "perf");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_through_the_seam_may_fail),
        cmocka_unit_test(each_allocation_may_fail),
    };
    /* The runs share a catalog. Its allocations are failed in test_allocations.c. */
    struct catalog *catalog;
    return catalog_load(&catalog, NULL) < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
