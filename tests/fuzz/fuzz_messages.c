/* The two messages from the sampler to the server. A snapshot that decodes must also render.
 *
 * Random bytes seldom make a snapshot, and a stored one would go stale with the format. So the
 * input is also read as edits to a fresh, valid message: two bytes of offset, then the new byte. */
#include <errno.h>

#include "collector/snapshot/wire.h"
#include "exporters/http/web_bundle.h"
#include "exporters/snapshot_text.h"
#include "tests/fuzz/fuzz.h"

static int decode_and_render(const void *data, size_t size) {
    _cleanup_free_ void *aligned = malloc(MAX(size, 1));
    _cleanup_free_ struct snapshot *snapshot = NULL;
    REQUIRE(aligned);
    int r = snapshot_decode(memcpy(aligned, data, size), size, &snapshot);
    REQUIRE(r == 0 || r == -EBADMSG);
    for (int format = 0; r == 0 && format < FORMAT_COUNT; format++) {
        _cleanup_(buffer_done) struct buffer text = {0};
        REQUIRE(metrics_render(snapshot, (enum format)format, false, &text) == 0);
        REQUIRE(strlen(text.data) == text.size && text.data[text.size - 1] == '\n');
    }
    return r;
}

static void encode_example(struct buffer *out) {
    struct snapshot_signal signals[] = {{"cycles", "Cycles.", SCOPE_CPU},
                                        {"dram_read_bytes", "Bytes.", SCOPE_SOCKET}};
    struct snapshot_source source = {STATUS_COUNTING, FIDELITY_DIRECT, "", "E", "", "cycles", true};
    struct snapshot_source formulas[] = {source, source};
    struct snapshot_value values[] = {{1e9, 0.5}, {4096, 1}};
    struct cgroup_labels labels = {"/a", "ns/pod/c", "ns", "pod", "c", "a.scope", "id", "uid"};
    struct snapshot snapshot = {
        .cgroup_mode = "bpf",
        .signals = signals,
        .core_types = &(struct snapshot_core_type){"generic", formulas},
        .cpus = &(struct snapshot_cpu){.enabled_seconds = 1, .values = values},
        .cgroups = &(struct snapshot_cgroup){labels, .cpu_seconds = 1, .values = values},
        .uncore = &(struct snapshot_unit){SCOPE_SOCKET, .enabled_seconds = 1, .values = values},
        .n_signals = ARRAY_SIZE(signals),
        .n_core_types = 1,
        .n_cpus = 1,
        .n_cgroups = 1,
        .n_uncore = 1,
    };
    REQUIRE(buffer_reserve(out, 4096));
    out->size = snapshot_encode(&snapshot, out->data, out->capacity);
    REQUIRE(out->size <= out->capacity);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    web_bundle_open(data, size, &config, NULL);
    decode_and_render(data, size);

    _cleanup_(buffer_done) struct buffer message = {0};
    encode_example(&message);
    for (size_t i = 0; i + 3 <= size; i += 3)
        message.data[(data[i] << 8 | data[i + 1]) % message.size] = (char)data[i + 2];
    int r = decode_and_render(message.data, message.size);
    REQUIRE(r == 0 || size >= 3);
    return 0;
}
