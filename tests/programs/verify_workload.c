/* verify_workload NAME OPERATIONS [L1 L2 L3]
 * Runs one of the workloads of `memstall verify` once, on the first CPU allowed, and prints as JSON
 * what verify expects of each operation. OPERATIONS is a power of two, or 0 for as many as verify
 * does. The workload is sized for caches of the given bytes, or else as if sysfs showed none. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cmd/verify/workloads.h"

static int fail(const char *why) {
    fprintf(stderr, "verify_workload: %s\n", why);
    return EXIT_FAILURE;
}

static void print_expectations(const struct workload *workload, const struct job *job) {
    const char *comma = "";

    printf("{\"operations\": %" PRIu64 ", \"expected\": {", job->operations);
    for (const struct expectation *e = workload->expectations; e->max > 0; e++)
        if (e->per == PER_OPERATION) {
            printf("%s\"%s\": [%g, %g]", comma, signal_definitions[e->signal].name, e->min, e->max);
            comma = ", ";
        }
    puts("}}");
}

static int run(struct runner *runner, const struct job *job) {
    struct problem problem;
    double cpu_share;

    if (runner->prepare(runner, job, &problem) < 0)
        return fail(problem.text);
    int r = runner->run(runner, &cpu_share);
    runner->release(runner);
    return r < 0 ? fail(strerror(-r)) : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    _cleanup_free_ struct runner *runner = NULL;
    struct environment env = {.near_node = -1, .far_node = -1, .free_bytes = SIZE_MAX};
    const struct workload *workload = NULL;

    for (size_t i = 0; i < n_workloads && (argc == 3 || argc == 6); i++)
        if (strcmp(workloads[i].name, argv[1]) == 0)
            workload = &workloads[i];
    if (!workload)
        return fail("usage: verify_workload NAME OPERATIONS [L1 L2 L3]");
    if (runner_new_native(&runner) < 0)
        return fail("cannot start");
    for (int level = 1; level + 2 < argc; level++)
        env.cache_bytes[level] = strtoull(argv[level + 2], NULL, 10);

    struct job job;
    env.cpu = cpuset_next(&runner->cpus, 0);
    const char *refusal = workload_make_job(workload, &env, &job);
    if (refusal)
        return fail(refusal);
    job.operations = strtoull(argv[2], NULL, 10) ?: job.operations;
    print_expectations(workload, &job);
    return run(runner, &job);
}
