#include "tests/support/sim_runner.h"

#include <errno.h>
#include <stdio.h>

#include "tests/sim/internal.h"
#include "tests/support/unit.h"

#define GHZ 2.6
#define FILL_BUFFERS 12
#define TLB_ENTRIES 2048

/* The simulated caches hold 32 KiB, 1 MiB and 32 MiB. */
static void model_chase(const struct sim_runner *r, double *each) {
    static const double latencies[] = {5, 14, 50, 250};
    const struct job *job = &r->job;
    bool handover = job->kind == JOB_HANDOVER;
    int level =
        handover ? 3 : (job->size > 32 << 10) + (job->size > 1 << 20) + (job->size > 32 << 20);
    bool far = job->node >= 0 && job->node != sim_place(r->sim, job->cpu)->node;
    double cycles = each[SIGNAL_CYCLES] = latencies[level] / MIN(job->chains, FILL_BUFFERS);

    each[SIGNAL_LOADS] = 1;
    each[SIGNAL_L1D_MISSES] = level >= 1;
    each[SIGNAL_L2_MISSES] = each[SIGNAL_L3_ACCESSES] = level >= 2;
    each[SIGNAL_L2_FILLS] = 1.2 * each[SIGNAL_L2_MISSES]; /* with prefetches made in vain */
    each[SIGNAL_L3_MISSES] = level == 3;
    each[handover ? SIGNAL_L3_REMOTE_CACHE_LOADS
         : far    ? SIGNAL_L3_REMOTE_DRAM_LOADS
                  : SIGNAL_L3_LOCAL_DRAM_LOADS] = level == 3;
    if (far) /* the kernel's own data is local, and the chase pushes it out of the caches */
        each[SIGNAL_L3_LOCAL_DRAM_LOADS] = 0.001;
    each[far ? SIGNAL_DRAM_REMOTE_REQUESTS : SIGNAL_DRAM_LOCAL_REQUESTS] = level == 3;
    each[SIGNAL_DISPATCH_STALL_CYCLES] = cycles - 1;
    for (int missed = 0; missed <= level && level > 0; missed++)
        each[SIGNAL_MEMORY_STALL_CYCLES + missed] = cycles * (0.95 - 0.05 * missed);
    each[SIGNAL_FILL_BUFFER_BUSY_CYCLES] = level >= 1 ? cycles : 0;
    each[SIGNAL_FILL_BUFFER_OCCUPANCY_CYCLES] = level >= 1 ? latencies[level] : 0;
    each[SIGNAL_FILL_BUFFER_FULL_CYCLES] = job->chains > FILL_BUFFERS ? cycles * 0.8 : 0;
}

/* What one operation does. */
static void model_operation(const struct sim_runner *r, double *each) {
    each[SIGNAL_CYCLES] = 40;
    each[SIGNAL_INSTRUCTIONS] = 5;
    switch (r->job.kind) {
    case JOB_LOOP:
        each[SIGNAL_CYCLES] = 3;
        each[SIGNAL_INSTRUCTIONS] = 8;
        each[SIGNAL_LOADS] = 4;
        each[SIGNAL_STORES] = 2;
        each[SIGNAL_L1D_ACCESSES] = 6;
        break;
    case JOB_CHASE:
    case JOB_HANDOVER:
        model_chase(r, each);
        break;
    case JOB_TLB_SWEEP:
        each[r->job.size > TLB_ENTRIES ? SIGNAL_DTLB_MISSES : SIGNAL_DTLB_L2_HITS] = 1;
        each[SIGNAL_DTLB_WALK_CYCLES] = 28 * each[SIGNAL_DTLB_MISSES];
        break;
    case JOB_JUMPS:
        each[SIGNAL_L1I_MISSES] = each[SIGNAL_ITLB_MISSES] = 1;
        break;
    case JOB_READ:
        each[SIGNAL_L2_FILLS] = each[SIGNAL_DRAM_LOCAL_REQUESTS] = 1;
        each[SIGNAL_DRAM_READ_BYTES] = JOB_LINE_BYTES;
        break;
    case JOB_COPY:
        each[SIGNAL_DRAM_READ_BYTES] = JOB_LINE_BYTES * (1 + r->has_memory_directory);
        each[SIGNAL_DRAM_WRITE_BYTES] = JOB_LINE_BYTES;
        each[SIGNAL_SHARED_L3_ACCESSES] = each[SIGNAL_SHARED_L3_MISSES] = 1;
        each[SIGNAL_DRAM_LOCAL_REQUESTS] = 2;
        break;
    case JOB_TOUCH:
        each[SIGNAL_PAGE_FAULTS] = 1;
        each[SIGNAL_CYCLES] = 2600;
        break;
    case JOB_PING_PONG:
    case JOB_HOP:
        each[SIGNAL_MIGRATIONS] = r->job.kind == JOB_HOP;
        each[SIGNAL_CYCLES] = 26000;
        break;
    }
    each[SIGNAL_DISPATCH_CYCLES] = each[SIGNAL_CYCLES];
}

/* Starts the job's task, and gives the time that its operations take. */
static struct sim_task *spawn(struct sim_runner *r, const char *cgroup, uint64_t *ret_ns) {
    const struct sim_work work = {cgroup, .cpu = r->job.cpu};
    double each[SIGNAL_COUNT] = {0};

    model_operation(r, each);
    double ns = each[SIGNAL_CYCLES] / GHZ;
    each[r->wrong_signal] *= r->wrong_factor;
    if (r->wrong_signal == SIGNAL_DRAM_BYTES) { /* it is counted as the sum of these */
        each[SIGNAL_DRAM_READ_BYTES] *= r->wrong_factor;
        each[SIGNAL_DRAM_WRITE_BYTES] *= r->wrong_factor;
    }
    each[SIGNAL_DRAM_BYTES] = each[SIGNAL_DRAM_READ_BYTES] + each[SIGNAL_DRAM_WRITE_BYTES];
    struct sim_task *task = r->job.kind == JOB_PING_PONG
                                ? sim_spawn_storm(r->sim, &work, &work, (uint64_t)(ns / 2))
                                : sim_spawn(r->sim, &work);
    for (int signal = 0; signal < SIGNAL_COUNT; signal++)
        task->rates[signal] = each[signal] / ns;
    *ret_ns = (uint64_t)(ns * (double)r->job.operations);
    return task;
}

static int run(struct runner *runner, double *cpu_share) {
    struct sim_runner *r = (struct sim_runner *)runner;
    uint64_t ns;
    struct sim_task *task = spawn(r, NULL, &ns);

    sim_advance(r->sim, ns);
    sim_task_exit(r->sim, task);
    *cpu_share = r->cpu_share;
    return 0;
}

struct sim_worker {
    struct worker worker;
    struct sim_runner *owner;
    char cgroup[32];
    struct sim_task *task;
    uint64_t end_ns;
};

static int start_passes(struct worker *worker, unsigned passes) {
    struct sim_worker *w = (struct sim_worker *)worker;
    uint64_t ns;

    w->task = spawn(w->owner, w->cgroup, &ns);
    if (w->owner->workers_made <= w->owner->disturbed_workers)
        ns *= 2;
    w->end_ns = sim_now(w->owner->sim) + passes * ns;
    return 0;
}

static int wait_for_passes(struct worker *worker, uint64_t ns, double *cpu_share) {
    struct sim_worker *w = (struct sim_worker *)worker;
    struct sim *sim = w->owner->sim;

    sim_advance_to(sim, MIN(sim_now(sim) + ns, w->end_ns));
    if (sim_now(sim) < w->end_ns)
        return 0;
    sim_task_exit(sim, w->task);
    *cpu_share = w->owner->worker_share;
    return 1;
}

static void free_worker(struct worker *worker) {
    struct sim_worker *w = (struct sim_worker *)worker;

    sim_cgroup_remove(w->owner->sim, w->cgroup);
    free(w);
}

static int new_worker(struct runner *runner, UNUSED const char *mount, struct worker **ret,
                      struct problem *problem) {
    struct sim_runner *r = (struct sim_runner *)runner;

    assert_int_equal(r->prepared, 1);
    if (r->refuses_cgroups)
        return problem_set(problem, -EACCES, "no cgroup may be made");
    struct sim_worker *w = sim_alloc(sizeof(*w));
    *w = (struct sim_worker){{w->cgroup, start_passes, wait_for_passes, free_worker}, r};
    snprintf(w->cgroup, sizeof(w->cgroup), "/memstall-verify-%u", ++r->workers_made);
    sim_cgroup_create(r->sim, w->cgroup);
    *ret = &w->worker;
    return 0;
}

static int prepare(struct runner *runner, const struct job *job, struct problem *problem) {
    struct sim_runner *r = (struct sim_runner *)runner;

    assert_true(cpuset_has(&runner->cpus, job->cpu));
    assert_int_equal(r->prepared++, 0);
    r->job = *job;
    cpuset_add(&r->used_cpus, job->cpu);
    if (job->kind == JOB_HOP || job->kind == JOB_HANDOVER)
        cpuset_add(&r->used_cpus, job->other_cpu);
    return r->refuses_memory && job->size ? problem_set(problem, -ENOMEM, "no memory") : 0;
}

static void release(struct runner *runner) {
    ((struct sim_runner *)runner)->prepared--;
}

static void sleep_for(struct runner *runner, uint64_t ns) {
    sim_advance(((struct sim_runner *)runner)->sim, ns);
}

static bool set_priority(UNUSED struct runner *runner, UNUSED int priority) {
    return true;
}

struct sim_runner sim_runner_on(struct sim_machine machine) {
    struct sim_runner r = {{.prepare = prepare,
                            .release = release,
                            .run = run,
                            .sleep = sleep_for,
                            .set_priority = set_priority,
                            .new_worker = new_worker},
                           sim_new(&machine),
                           .wrong_factor = 1,
                           .cpu_share = 1,
                           .worker_share = 1,
                           .config = ""};

    sim_write_file(r.sim, "/proc/meminfo", "MemTotal: 67108864 kB\nMemAvailable:   33554432 kB\n");
    for (int cpu = 0; cpu < sim_cpu_count(r.sim); cpu++)
        cpuset_add(&r.runner.cpus, cpu);
    return r;
}

struct verify_report *sim_runner_verify(struct sim_runner *r) {
    _cleanup_(config_freep) struct config *config = NULL;
    struct verify_report *report = NULL;
    struct problem problem;

    assert_int_equal(config_parse("test", r->config, strlen(r->config), &config, &problem), 0);
    if (verify_run(sim_kernel(r->sim), &r->runner, config, &report, &problem) < 0)
        fail_msg("%s", problem.text);
    assert_int_equal(r->prepared, 0);
    assert_int_equal(sim_open_descriptors(r->sim), 0);
    sim_free(r->sim);
    return report;
}

void assert_verdict(const struct verify_report *report, size_t core, int signal,
                    enum verify_verdict wanted) {
    _cleanup_(buffer_done) struct buffer table = {0};

    if (report->cores[core].signals[signal].verdict == wanted)
        return;
    verify_format_table(report, &table);
    fputs(table.data, stderr);
    fail_msg("%s on %s has the wrong verdict", signal_definitions[signal].name,
             report->cores[core].microarch);
}
