#include "config/duration.h"

#include <ctype.h>

#include "base/macros.h"

#define NS_PER_DAY (86400 * NS_PER_S)

static const struct {
    const char *name;
    uint64_t ns;
} units[] = {
    {"y", 365 * NS_PER_DAY}, {"w", 7 * NS_PER_DAY}, {"d", NS_PER_DAY}, {"h", 3600 * NS_PER_S},
    {"m", 60 * NS_PER_S},    {"s", NS_PER_S},       {"ms", NS_PER_MS},
};

int duration_parse(const char *text, uint64_t *ret_ns) {
    uint64_t total = 0;
    if (!*text)
        return -EINVAL;
    if (strcmp(text, "0") == 0)
        text++;
    for (size_t unit = 0; *text; unit++) {
        if (!isdigit((unsigned char)*text))
            return -EINVAL;
        char *name;
        uint64_t count = strtoull(text, &name, 10);
        size_t length = strcspn(name, "0123456789");
        while (unit < ARRAY_SIZE(units) &&
               (strlen(units[unit].name) != length || memcmp(name, units[unit].name, length) != 0))
            unit++;
        if (unit == ARRAY_SIZE(units))
            return -EINVAL;
        if (count > (INT64_MAX - total) / units[unit].ns)
            return -ERANGE;
        total += count * units[unit].ns;
        text = name + length;
    }
    *ret_ns = total;
    return 0;
}

int duration_read(const struct yml_node *node, const char *min, const char *max, uint64_t *ret_ns,
                  struct problem *problem) {
    uint64_t ns = 0, min_ns = 0, max_ns = 0;
    int r = duration_parse(node->text, &ns);
    if (r == -EINVAL)
        return yml_fail(node, problem,
                        "\"%.80s\" is not a duration; write whole numbers with units (d, h, m, s, "
                        "ms) and no spaces, as in 500ms, 15s or 1m30s",
                        node->text);
    duration_parse(min, &min_ns);
    duration_parse(max, &max_ns);
    if (r < 0 || ns < min_ns || ns > max_ns)
        return yml_fail(node, problem, "%.80s is outside the range %s to %s", node->text, min, max);
    *ret_ns = ns;
    return 0;
}
