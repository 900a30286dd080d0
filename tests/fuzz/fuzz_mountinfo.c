/* The mount table: each entry has an absolute mount point, and lies within the text. */
#include "collector/cgroups/hierarchy.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *text = fuzz_string(data, size);
    const char *last = text, *end = text + strlen(text);
    for (char *rest = text; rest;) {
        struct mntent entry;
        if (!mountinfo_parse_line(strsep(&rest, "\n"), &entry))
            continue;
        REQUIRE(*entry.mnt_dir == '/');
        REQUIRE(last < entry.mnt_dir && entry.mnt_dir < entry.mnt_type &&
                entry.mnt_type < entry.mnt_opts);
        REQUIRE(entry.mnt_opts + strlen(entry.mnt_opts) <= end);
        REQUIRE(!hasmntopt(&entry, "perf_event") || strstr(entry.mnt_opts, "perf_event"));
        last = entry.mnt_opts;
    }
    return 0;
}
