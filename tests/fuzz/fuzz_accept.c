/* Accept and Accept-Encoding: a client never gets a form that it did not name. */
#include "exporters/prometheus/negotiate.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *header = fuzz_string(data, size);
    if (negotiate_format(header) != FORMAT_TEXT)
        REQUIRE(strcasestr(header, "application/openmetrics-text"));
    if (negotiate_gzip(header))
        REQUIRE(strcasestr(header, "gzip") || strchr(header, '*'));
    return 0;
}
