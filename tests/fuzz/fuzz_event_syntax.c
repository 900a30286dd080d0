/* A custom signal's event: parsed, then resolved on simulated machines, where it either has events
 * or has a reason. */
#include <errno.h>

#include "collector/perf/plan/event_syntax.h"
#include "collector/perf/plan/resolve.h"
#include "tests/fuzz/fuzz.h"
#include "tests/sim/sim.h"

static const char *const models[] = {"skylakex", "alderlake-p", "amdfam10h", "amdzen4",
                                     "neoverse-v2"};

static const struct resolver *resolver_for(size_t model) {
    static struct resolver resolvers[ARRAY_SIZE(models)];
    static struct catalog *catalog;
    struct resolver *resolver = &resolvers[model];
    if (resolver->kernel)
        return resolver;
    struct kernel *kernel = sim_kernel(sim_new(&(struct sim_machine){models[model]}));
    struct host *host;
    REQUIRE(catalog || catalog_load(&catalog, NULL) == 0);
    REQUIRE(host_discover(kernel, &host, NULL) == 0);
    REQUIRE(resolver_init(resolver, kernel, host, catalog, 0) == 0);
    return resolver;
}

static void check_resolution(const char *text, size_t model, bool parses) {
    _cleanup_(resolution_done) struct resolution res = {0};
    REQUIRE(resolve_signal(resolver_for(model), -1, text, &res) == 0);
    if (res.formula.status != STATUS_COUNTING) {
        REQUIRE(res.formula.reason[0]);
        return;
    }
    REQUIRE(parses && res.n_terms > 0 && res.formula.event[0]);
    REQUIRE((res.counted_on == ON_UNCORE) == (res.n_instances > 0));
    for (const struct resolved_term *t = res.terms; t < res.terms + res.n_terms; t++)
        REQUIRE(t->factor > 0 && !(t->event.exclude_user && t->event.exclude_kernel));
}

/* The same text as a file of a PMU's format folder. */
static void check_format(const char *text) {
    uint64_t config[EVENT_CONFIG_WORDS] = {0};
    int r = event_format_apply(text, 5, config);
    REQUIRE(__builtin_popcountll(config[0] | config[1] | config[2]) == (r == 0 ? 2 : 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *text = fuzz_string(data, size);
    struct event_spec spec;
    struct problem problem = {0};
    int r = event_spec_parse(text, &spec, &problem);
    REQUIRE(r == 0 || (r == -EINVAL && problem.text[0]));
    /* These become paths in sysfs. */
    REQUIRE(r < 0 || (!strchr(spec.pmu, '/') && !strchr(spec.text, '/')));
    for (size_t model = 0; model < ARRAY_SIZE(models); model++)
        check_resolution(text, model, r == 0);
    check_format(text);
    return 0;
}
