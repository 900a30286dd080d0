#include "tests/support/sample_snapshot.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"

static void *allocate(size_t n, size_t size) {
    void *memory = calloc(n + 1, size);
    if (!memory)
        abort();
    return memory;
}

static struct snapshot_value *random_values(size_t n, uint64_t *seed) {
    struct snapshot_value *values = allocate(n, sizeof(*values));
    for (size_t i = 0; i < n; i++)
        values[i] = (struct snapshot_value){floor(pow(10, 3 + 9 * random_unit(seed))),
                                            1000 * random_unit(seed)};
    return values;
}

static struct cgroup_labels service_labels(size_t number) {
    enum {
        SIZE = 64
    };
    char *path = allocate(SIZE, 1);
    snprintf(path, SIZE, "/system.slice/worker-%zu.service", number);
    const char *unit = strrchr(path, '/') + 1;
    return (struct cgroup_labels){path, unit, "", "", "", unit, "", ""};
}

struct snapshot *sample_snapshot_new(size_t n_cpus, size_t n_cgroups, size_t n_signals,
                                     size_t group_size) {
    uint64_t seed = 1;
    struct snapshot *s = allocate(1, sizeof(*s));
    *s = (struct snapshot){
        .cgroup_mode = "bpf",
        .health = {.samples = 1000, .interval_seconds = 1, .timestamp_seconds = 1.8e9},
        .signals = allocate(n_signals, sizeof(*s->signals)),
        .core_types = allocate(1, sizeof(*s->core_types)),
        .cpus = allocate(n_cpus, sizeof(*s->cpus)),
        .cgroups = allocate(n_cgroups, sizeof(*s->cgroups)),
        .n_signals = n_signals,
        .n_core_types = 1,
        .n_cpus = n_cpus,
        .n_cgroups = n_cgroups,
    };
    struct snapshot_source *formulas = allocate(n_signals, sizeof(*formulas));
    s->core_types[0] = (struct snapshot_core_type){"skylakex", formulas};
    for (size_t i = 0; i < n_signals; i++) {
        const struct signal_definition *signal = &signal_definitions[i];
        const char *group = signal_definitions[i - i % group_size].name;
        s->signals[i] = (struct snapshot_signal){signal->name, signal->help, SCOPE_CPU};
        formulas[i] = (struct snapshot_source){STATUS_COUNTING, FIDELITY_DIRECT,    "", "EVENT", "",
                                               group,           i % group_size == 0};
    }
    for (int i = 0; i < (int)n_cpus; i++)
        s->cpus[i] = (struct snapshot_cpu){
            i, i / 2, 0, 0, 0, 1000.000123, random_unit(&seed), random_values(n_signals, &seed)};
    for (size_t i = 0; i < n_cgroups; i++) {
        s->cgroups[i] = (struct snapshot_cgroup){service_labels(i), 0, 1000 * random_unit(&seed)};
        s->cgroups[i].values = random_values(n_signals, &seed);
    }
    return s;
}

void sample_snapshot_free(struct snapshot *s) {
    for (size_t i = 0; i < s->n_cpus; i++)
        free(s->cpus[i].values);
    for (size_t i = 0; i < s->n_cgroups; i++) {
        free((char *)s->cgroups[i].labels.cgroup);
        free(s->cgroups[i].values);
    }
    free(s->core_types[0].formulas);
    free(s->core_types);
    free(s->signals);
    free(s->cpus);
    free(s->cgroups);
    free(s);
}

#define NONE                                                                                       \
    { NAN, NAN }

enum {
    N_VARIED_SIGNALS = 6
};

struct varied {
    struct snapshot snapshot;
    struct snapshot_signal signals[N_VARIED_SIGNALS];
    struct snapshot_source formulas[2][N_VARIED_SIGNALS];
    struct snapshot_value values[8][N_VARIED_SIGNALS];
    struct snapshot_core_type core_types[2];
    struct snapshot_cpu cpus[2];
    struct snapshot_cgroup cgroups[4];
    struct snapshot_unit uncore[2];
};

static struct varied v;

/* clang-format off */
static const struct varied pristine = {
    .snapshot = {"bpf",
                 {.samples = 60, .samples_missed = 1, .cgroups_folded = 7, .cgroups_hidden = 2,
                  .hidden_seconds = 1.25, .interval_seconds = 0.5,
                  .timestamp_seconds = 1800000000.25, .sampling_seconds = 0.03,
                  .attribution_seconds = 0.002},
                 {.last_reload_successful = true, .start_time_seconds = 1799999970,
                  .cpu_seconds = 0.25, .resident_bytes = 4096000, .virtual_bytes = 8192000,
                  .open_fds = 30, .max_fds = 1024},
                 v.signals, v.core_types, v.cpus, v.cgroups, v.uncore, N_VARIED_SIGNALS, 2, 2, 4, 2},
    .signals = {
        {"cycles", "Core cycles.", SCOPE_CPU},
        {"instructions", "Instructions.", SCOPE_CPU},
        {"l3_misses", "Misses.", SCOPE_CPU},
        {"custom_odd", "A \"quoted\" <b>help</b> with a \\ and\na second line.", SCOPE_CPU},
        {"dram_read_bytes", "Bytes read.", SCOPE_SOCKET},
        {"shared_l3_misses", "Shared misses.", SCOPE_CACHE},
    },
    .formulas = {{
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CYCLES", "", "cycles", true},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "RETIRED", "", "cycles", false},
        {STATUS_COUNTING, FIDELITY_APPROXIMATE, "", "A + B", "Includes prefetches.", "l3_misses", true},
        {STATUS_STARVED, FIDELITY_DIRECT, "another program holds the counters", "cpu/event=1/", "",
         "custom_odd", true},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CAS_READ", "", "dram_read_bytes", true},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "L3_MISS", "", "shared_l3_misses", true},
    }, {
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CYCLES", "", "cycles", true},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "RETIRED", "", "cycles", false},
        {STATUS_UNSUPPORTED, FIDELITY_UNSUPPORTED, "this core has no such event", "", "", "", false},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "cpu/event=1/", "", "custom_odd", true},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CAS_READ", "", "dram_read_bytes", true},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "L3_MISS", "", "shared_l3_misses", true},
    }},
    .values = {
        {{9007199254740992, 30}, {2000, 30}, {30, 10.125}, NONE, NONE, NONE},
        {{500, 30}, {0, 30}, NONE, {4, 29.5}, NONE, NONE},
        {{100, 1.5}, {200, 1.5}, {3, 0.5}, NONE, NONE, NONE},
        {{300, 20}, {600, 20}, {9, 7}, NONE, NONE, NONE},
        {{400, 2}, {100, 2}, NONE, {1, 2}, NONE, NONE},
        {{1, 1e-9}, {2, 1e-9}, {0, 0}, NONE, NONE, NONE},
        {NONE, NONE, NONE, NONE, {64000, 30}, NONE},
        {NONE, NONE, NONE, NONE, NONE, {77, 15}},
    },
    .core_types = {{"big", v.formulas[0]}, {"little", v.formulas[1]}},
    .cpus = {{0, 0, 0, 0, 0, 30, 0.002, v.values[0]}, {2, 8, 0, -1, 1, 30, NAN, v.values[1]}},
    .cgroups = {
        {{"/", "/", "", "", "", "", "", ""}, 0, 1.5, v.values[2]},
        {{"/kubepods/pod1/c0ffee", "shop/cart/app", "shop", "cart-5d9-x", "app", "",
          "containerd://c0ffee", "1"}, 0, 20, v.values[3]},
        {{"/kubepods/pod1/c0ffee", "shop/cart/app", "shop", "cart-5d9-x", "app", "",
          "containerd://c0ffee", "1"}, 1, 2, v.values[4]},
        {{"/a\\x2db\"<script>\xc3\xa9\xff", "<script>\"a\"&b", "", "", "", "a\\x2db.scope", "", ""},
         0, 1e-9, v.values[5]},
    },
    .uncore = {{SCOPE_SOCKET, 1, 0, 30, v.values[6]}, {SCOPE_CACHE, 1, 3, 30, v.values[7]}},
};
/* clang-format on */

struct snapshot *sample_snapshot_varied(void) {
    v = pristine;
    return &v.snapshot;
}
