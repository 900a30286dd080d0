/* A cgroup's pressure files, memory.stat, memory.numa_stat and cgroup.procs: each figure is NaN or
 * a whole number that is not negative, and a pressure or a process id stands in the text. */
#include <math.h>

#include "collector/cgroupfs/parse.h"
#include "tests/fuzz/fuzz.h"

static void check_figure(double value) {
    REQUIRE(isnan(value) || (isfinite(value) && value >= 0 && value == floor(value)));
}

static void check_is_quoted(const char *text, double value) {
    char digits[32];
    check_figure(value);
    snprintf(digits, sizeof(digits), "%.0f", value);
    REQUIRE(!(value < 0x1p53) || strstr(text, digits)); /* larger ones are rounded */
}

static void check_memory(const char *text, bool v1) {
    static const int nodes[] = {0, 1, 10};
    double bytes[ARRAY_SIZE(nodes)];
    struct memory_stat stat = parse_memory_stat(text, v1);
    check_figure(stat.refaults);
    check_is_quoted(text, stat.anon_bytes);
    check_is_quoted(text, stat.anon_huge_bytes);
    check_is_quoted(text, stat.file_bytes);
    parse_numa_stat(text, v1, nodes, ARRAY_SIZE(nodes), bytes);
    for (size_t i = 0; i < ARRAY_SIZE(nodes); i++)
        check_figure(bytes[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *text = fuzz_string(data, size);
    check_is_quoted(text, parse_pressure_us(text, "some"));
    check_is_quoted(text, parse_pressure_us(text, "full"));
    check_memory(text, true);
    check_memory(text, false);

    _cleanup_(buffer_done) struct buffer pids = {0};
    parse_processes(text, &pids);
    for (size_t i = 0; i < pids.size / sizeof(pid_t); i++) {
        REQUIRE(((pid_t *)pids.data)[i] > 0);
        check_is_quoted(text, ((pid_t *)pids.data)[i]);
    }
    return 0;
}
