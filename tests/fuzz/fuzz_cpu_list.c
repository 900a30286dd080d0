/* CPU lists: whatever parses is written back as a list that means the same. */
#include "base/cpuset.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *text = fuzz_string(data, size);
    struct cpuset set, again;
    if (cpuset_parse(text, &set) < 0)
        return 0;
    _cleanup_(buffer_done) struct buffer list = {0};
    cpuset_format(&set, &list);
    REQUIRE(cpuset_parse(list.size ? list.data : "", &again) == 0);
    REQUIRE(memcmp(&set, &again, sizeof(set)) == 0);
    return 0;
}
