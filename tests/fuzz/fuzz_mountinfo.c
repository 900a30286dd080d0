/* The mount table: each entry has an absolute mount point, and lies within the text. */
#include "collector/cgroups/mountinfo.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *text = fuzz_string(data, size);
    const char *last = text, *end = text + strlen(text);
    struct mount_entry entry;
    for (char *rest = text; mountinfo_next(&rest, &entry); last = entry.options) {
        REQUIRE(*entry.point == '/');
        REQUIRE(last < entry.point && entry.point < entry.type && entry.type < entry.options);
        REQUIRE(entry.options + strlen(entry.options) <= end);
        REQUIRE(!mount_has_option(&entry, "perf_event") || strstr(entry.options, "perf_event"));
    }
    return 0;
}
