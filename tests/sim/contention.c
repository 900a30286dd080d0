/* Speed sets traffic, traffic sets misses and latency, and those set speed. This iterates to the
 * state in which they agree. The origin of each mechanism is beside it. */
#include "tests/sim/contention.h"

#include <math.h>

#include "tests/sim/internal.h"

#define MAX_CONTENDERS 256
#define MAX_NODES 16
#define ROUNDS 60
#define LINE_BYTES 64

/* Round figures for a server. */
#define L3_NS 14.0
#define DRAM_NS 80.0
#define OTHER_NODE_NS 55.0
#define WALK_CYCLES 31
#define PREFETCHES_AT_ONCE 10
#define WALK_LINES 0.2  /* page-table lines that a walk brings into L2 */
#define HUGE_WALKS 0.03 /* the walks that remain in memory on huge pages */

/* Fitted to the streaming antagonists in tests/unit/test_sim_contention.c. An L3 that resists scans
 * evicts lines that were never hit first (Jaleel et al., RRIP), so they stay this much as long. */
#define STREAM_STAY 0.004
#define QUEUE_NS 25.0

/* A task, or something unseen, and its present state. */
struct contender {
    const struct sim_program *program;
    struct sim_task *task;
    const struct cpu *cpu;
    double busy;
    double cpi, stall_cpi;
    double program_lines; /* a nanosecond, by all of its program's contenders in its cache */
    double miss_share;
};

struct contention {
    struct sim *sim;
    struct contention_limits limits;
    struct contender contenders[MAX_CONTENDERS];
    size_t n_contenders;
    double queue_ns[MAX_NODES];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `r` is being declared */
#define CONTENDER_FOREACH(r, c)                                                                    \
    for (struct contender *r = (c)->contenders; r < (c)->contenders + (c)->n_contenders; r++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct contention *contention_new(struct sim *sim, const struct contention_limits *limits) {
    if (sim->machine.sockets * sim->machine.nodes > MAX_NODES)
        sim_abort("too many nodes for contention");
    struct contention *c = sim_alloc(sizeof(*c));
    c->sim = sim;
    c->limits =
        (struct contention_limits){limits->l3_megabytes ?: 8, limits->gigabytes_second ?: 30};
    return c;
}

void contention_free(struct contention *c) {
    free(c);
}

static void add_contender(struct contention *c, struct contender contender) {
    if (c->n_contenders == MAX_CONTENDERS)
        sim_abort("too many tasks for contention");
    c->contenders[c->n_contenders++] = contender;
}

struct sim_task *contention_spawn(struct contention *c, const struct sim_work *work,
                                  const struct sim_program *program) {
    struct sim_task *task = sim_spawn(c->sim, work);
    add_contender(c, (struct contender){program, task});
    return task;
}

void contention_add_unseen(struct contention *c, int cpu, const struct sim_program *program) {
    add_contender(c, (struct contender){program, .cpu = &c->sim->cpus[cpu], .busy = 1});
}

void contention_stop(struct contention *c, const struct sim_program *program) {
    for (size_t i = c->n_contenders; i-- > 0;) {
        if (c->contenders[i].program != program)
            continue;
        if (c->contenders[i].task)
            sim_task_exit(c->sim, c->contenders[i].task);
        c->contenders[i] = c->contenders[--c->n_contenders];
    }
}

/* Bursts preempt, and the other tasks of a CPU share what is left. */
static double busy_share(const struct cpu *cpu, const struct sim_task *task) {
    double bursts = 0, n_steady = 0;
    for (const struct sim_task *t = cpu->tasks; t; t = t->next) {
        bursts += t->work.burst_ns ? t->work.busy : 0;
        n_steady += !t->work.burst_ns;
    }
    return task->work.burst_ns ? task->work.busy / MAX(bursts, 1) : MAX(1 - bursts, 0) / n_steady;
}

static double walks_pki(const struct sim_program *p) {
    return p->walks_pki * (1 - p->huge_share + HUGE_WALKS * p->huge_share);
}

static double demand_pki(const struct sim_program *p) {
    return p->lines_pki * (1 - p->prefetched) + WALK_LINES * walks_pki(p);
}

static double prefetch_pki(const struct sim_program *p) {
    return p->lines_pki * p->prefetched;
}

static double lines_a_ns(const struct contender *r) {
    double instructions = r->busy * cpu_ghz(r->cpu) / r->cpi;
    return instructions * (demand_pki(r->program) + prefetch_pki(r->program)) / 1000;
}

/* Under random replacement every line stays about equally long, so a program holds its fill rate
 * times that `stay_ns`. A region misses in the part of it that is not held:
 *
 *     held = lines * miss * stay    and    miss = 1 - held / size
 *
 * Solving those gives the miss curve below. Returns the lines that the contender holds. */
static double hold_lines(struct contender *r, double stay_ns) {
    double streamed = 1, missed = 0;
    for (size_t i = 0; i < ARRAY_SIZE(r->program->regions); i++) {
        const struct sim_region *region = &r->program->regions[i];
        double size = region->megabytes * (1 << 20) / LINE_BYTES;
        if (size > 0)
            missed += region->share * size / (size + r->program_lines * region->share * stay_ns);
        streamed -= region->share;
    }
    r->miss_share = missed + streamed;
    return lines_a_ns(r) * (missed + STREAM_STAY * streamed) * stay_ns;
}

/* Bisects for the stay at which the cache is just full, as in Che's approximation of LRU. */
static void share_cache(struct contention *c, int cache) {
    double capacity = c->limits.l3_megabytes * (1 << 20) / LINE_BYTES, low = 1e3, high = 1e10;
    while (high > low * 1.001) {
        double stay_ns = sqrt(low * high), held = 0;
        CONTENDER_FOREACH (r, c)
            held += r->cpu->place.cache == cache ? hold_lines(r, stay_ns) : 0;
        *(held > capacity ? &high : &low) = stay_ns;
    }
}

static void share_caches(struct contention *c) {
    CONTENDER_FOREACH (r, c) {
        r->program_lines = 0;
        CONTENDER_FOREACH (other, c)
            if (other->program == r->program && other->cpu->place.cache == r->cpu->place.cache)
                r->program_lines += lines_a_ns(other);
    }
    for (unsigned cache = 0; cache < c->sim->machine.sockets * c->sim->machine.caches; cache++)
        share_cache(c, (int)cache);
}

static int node_count(const struct contention *c) {
    return (int)(c->sim->machine.sockets * c->sim->machine.nodes);
}

static double share_on(const struct contention *c, const struct sim_program *p, int node) {
    return (node == p->node ? 1 - p->away_share : 0) +
           (node == (p->node + 1) % node_count(c) ? p->away_share : 0);
}

/* The wait of an M/D/1 queue (Pollaczek and Khinchine). Each round moves a part of the way to it,
 * on a scale that reaches no limit, since a full queue slows those that fill it. */
static void queue_at_dram(struct contention *c, int node) {
    double bytes_a_ns = 0, *wait = &c->queue_ns[node];
    CONTENDER_FOREACH (r, c)
        bytes_a_ns += lines_a_ns(r) * r->miss_share * share_on(c, r->program, node) * LINE_BYTES;
    double load = bytes_a_ns / c->limits.gigabytes_second;
    *wait += 0.5 * (load * (QUEUE_NS / 2 + *wait) - *wait); /* wait = QUEUE load / 2(1 - load) */
}

static void set_speed(const struct contention *c, struct contender *r) {
    const struct sim_program *p = r->program;
    double dram_ns = DRAM_NS + OTHER_NODE_NS * (1 - share_on(c, p, r->cpu->place.node));
    for (int node = 0; node < node_count(c); node++)
        dram_ns += share_on(c, p, node) * c->queue_ns[node];
    double line_cycles = cpu_ghz(r->cpu) * (L3_NS + r->miss_share * (dram_ns - L3_NS));
    double waits_pki = demand_pki(p) / (p->parallelism ?: 1) + prefetch_pki(p) / PREFETCHES_AT_ONCE;
    r->stall_cpi = (waits_pki * line_cycles + walks_pki(p) * WALK_CYCLES) / 1000;
    r->cpi = sqrt(r->cpi * (p->core_cpi + r->stall_cpi));
}

/* In a profile, zero would mean the default. */
static double nonzero(double value) {
    return MAX(value, 1e-9);
}

static void set_profile(struct contention *c, const struct contender *r) {
    const struct sim_program *p = r->program;
    const struct sim_profile profile = {
        .ipc = 1 / r->cpi,
        .l3_mpki = nonzero(demand_pki(p) * r->miss_share),
        .dtlb_mpki = nonzero(walks_pki(p)),
        .remote_share = nonzero(1 - share_on(c, p, r->cpu->place.node)),
        .page_faults = r->task->work.profile.page_faults,
        .l2_mpki = nonzero(demand_pki(p)),
        .prefetch_pki = prefetch_pki(p),
        .stall_share = nonzero(r->stall_cpi / (p->core_cpi + r->stall_cpi)),
    };
    sim_task_set_profile(c->sim, r->task, &profile);
}

void contention_settle(struct contention *c) {
    cpus_catch_up(c->sim);
    memset(c->queue_ns, 0, sizeof(c->queue_ns));
    CONTENDER_FOREACH (r, c) {
        r->cpi = r->program->core_cpi;
        if (r->task) {
            r->cpu = &c->sim->cpus[r->task->work.cpu];
            r->busy = busy_share(r->cpu, r->task);
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        share_caches(c);
        CONTENDER_FOREACH (r, c)
            set_speed(c, r);
        for (int node = 0; node < node_count(c); node++)
            queue_at_dram(c, node);
    }
    CONTENDER_FOREACH (r, c)
        if (r->task)
            set_profile(c, r);
}
