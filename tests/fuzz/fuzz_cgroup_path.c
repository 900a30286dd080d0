/* Cgroup paths and pods' names: labels are printable, and tell the bytes that they came from. */
#include "base/text.h"
#include "collector/cgroups/naming.h"
#include "collector/cgroups/stem.h"
#include "collector/cgroups/words.h"
#include "tests/fuzz/fuzz.h"

static void require_printable(const char *label) {
    for (size_t length; *label; label += length)
        REQUIRE((length = text_printable_length(label)) > 0);
}

static void require_reversible(const char *label, const char *text) {
    for (; *text; text++) {
        const char *hex = starts_with(label, "\ufffd");
        REQUIRE(!hex || strspn(hex, HEX) >= 2);
        REQUIRE(*text == (hex ? (char)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16) : *label));
        label = hex ? hex + 2 : label + 1;
    }
    REQUIRE(!*label);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *path = fuzz_string(data, size);
    if (!*path)
        return 0;
    size_t stem = pod_stem_length(path);
    REQUIRE(stem > 0 && stem <= strlen(path));
    REQUIRE(deployment_config_length(path) < strlen(path) && length_without_uuid(path) > 0);

    struct cgroup_path parsed;
    cgroup_path_parse(path, &parsed);
    REQUIRE(parsed.kind != CGROUP_CONTAINER ||
            strspn(parsed.container_id, HEX) == CONTAINER_ID_LENGTH);
    _cleanup_(series_unrefp) struct series *series = series_new(path);
    const struct naming naming = {parsed, {.runtime = parsed.runtime}};
    REQUIRE(naming_apply(&naming, &(struct cgroup_config){0}, series) == 0);
    const struct cgroup_labels *l = &series->public.labels;
    const char *labels[] = {l->cgroup, l->workload, l->unit, l->container_id, l->uid};
    for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
        require_printable(labels[i]);
    REQUIRE(*l->workload);
    require_reversible(l->cgroup, path);
    return 0;
}
