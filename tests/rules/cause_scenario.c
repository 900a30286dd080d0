/* Every workload has noise of its own, a daily swing in load, and misses that follow its load. The
 * ranges are those of Google's 2011 cluster trace: noise of 3% to 63% at five minutes, 7% in the
 * middle, and misses that swing by up to 25% in a day. */
#include "tests/rules/cause_scenario.h"

#include <math.h>

#include "base/random.h"
#include "tests/sim/cgroup_stats.h"
#include "tests/sim/contention.h"

#define CACHE_CPUS 6 /* in each of two caches; the victim is in the first */
#define NOISE_MINUTES 5
#define BURST_NS (400 * NS_PER_MS)
#define ANON_BYTES 4e9

/* Its CPU, too. */
enum role {
    ROLE_VICTIM,
    ROLE_CULPRIT,
    ROLE_SPINNER,   /* starts at the onset, and misses nothing */
    ROLE_FELLOW,    /* suffers as the victim does, and misses more */
    ROLE_STREAMER,  /* has always made much traffic */
    ROLE_BYSTANDER, /* is always there, and may get busier at the onset */
    ROLE_FAR_HOG,   /* starts at the onset, in the other cache */
    N_ROLES,
};

static const char *const paths[N_ROLES] = {
    ("/system.slice/" VICTIM),        "/system.slice/culprit.service",
    "/system.slice/spinner.service",  "/system.slice/fellow.service",
    "/system.slice/streamer.service", "/system.slice/bystander.service",
    "/system.slice/far-hog.service",
};

/* Logarithms of factors, which wander. */
enum drift {
    DRIFT_LOAD,
    DRIFT_LINES,
    DRIFT_DATA,
    DRIFT_WALKS,
    DRIFT_PLACEMENT,
    N_DRIFTS,
};

struct actor {
    struct sim_program before, after, now;
    double busy_before, busy_after; /* zero while it is absent */
    int onset;
    bool is_unseen;
    double noise, load_exponent, phase, drifts[N_DRIFTS];
};

struct story {
    struct sim *sim;
    struct contention *contention;
    uint64_t random;
    double l3_megabytes;
    struct actor actors[N_ROLES];
};

static double between(struct story *s, double low, double high) {
    return low + (high - low) * random_unit(&s->random);
}

/* Each factor of two is as likely as the next. */
static double about(struct story *s, double low, double high) {
    return exp(between(s, log(low), log(high)));
}

static bool chance(struct story *s, double probability) {
    return random_unit(&s->random) < probability;
}

static double normal(struct story *s) {
    double radius = sqrt(-2 * log(1 - random_unit(&s->random)));
    return radius * cos(between(s, 0, 2 * M_PI));
}

static struct sim_program draw_service(struct story *s) {
    struct sim_program p = {between(s, 0.4, 1)};
    p.lines_pki = about(s, 4, 25);
    p.prefetched = between(s, 0.1, 0.5);
    p.parallelism = between(s, 1.2, 3);
    p.regions[0].megabytes = s->l3_megabytes * about(s, 0.05, 0.3);
    p.regions[0].share = between(s, 0.5, 0.75);
    p.regions[1].megabytes = s->l3_megabytes * about(s, 0.3, 2);
    p.regions[1].share = 1 - p.regions[0].share - between(s, 0.02, 0.1);
    p.walks_pki = about(s, 0.5, 4);
    p.huge_share = between(s, 0, 0.9);
    p.away_share = between(s, 0, 0.15);
    return p;
}

static struct sim_program draw_hog(struct story *s, double prefetched) {
    struct sim_program p = {0.4, about(s, 30, 100), prefetched, .parallelism = 8};
    p.regions[0] = (struct sim_region){s->l3_megabytes * about(s, 1, 6), 1};
    return p;
}

static struct actor *cast(struct story *s, enum role role, struct sim_program program,
                          double busy_before, double busy_after) {
    struct actor *a = &s->actors[role];
    a->before = a->after = program;
    a->busy_before = busy_before;
    a->busy_after = busy_after;
    return a;
}

static void cast_service(struct story *s, enum role role, double low, double high) {
    double busy = between(s, low, high);
    cast(s, role, draw_service(s), busy, busy);
}

static void cast_decoys(struct story *s) {
    if (chance(s, 0.5))
        cast(s, ROLE_SPINNER, (struct sim_program){0.3, 0.01, .regions = {{0.01, 1}}}, 0, 0.9);
    if (chance(s, 0.5))
        cast_service(s, ROLE_FELLOW, 0.3, 0.7);
    if (chance(s, 0.25))
        cast(s, ROLE_STREAMER, (struct sim_program){0.5, about(s, 10, 40), 0.5, 4}, 0.5, 0.5);
    cast_service(s, ROLE_BYSTANDER, 0.05, 0.3);
    if (chance(s, 0.25))
        s->actors[ROLE_BYSTANDER].busy_after *= between(s, 1.5, 3);
    if (chance(s, 0.5))
        cast(s, ROLE_FAR_HOG, draw_hog(s, 0.2), 0, 0.9);
    struct actor *far = &s->actors[ROLE_FAR_HOG];
    far->after.node = sim_place(s->sim, ROLE_FAR_HOG)->node;
}

/* A release that touches more lines, and half of the time more data too. */
static void regress(struct story *s, struct actor *victim) {
    double factor = about(s, 1.3, 2.5), growth = chance(s, 0.5) ? between(s, 1, 1.5) : 1;
    victim->after.lines_pki *= factor;
    victim->after.walks_pki *= between(s, 1, factor);
    victim->after.regions[1].megabytes *= growth;
}

/* One in three has been there all along, at a small load. */
static struct actor *cast_culprit(struct story *s, double prefetched) {
    double busy_before = chance(s, 0.33) ? 0.02 : 0, busy_after = between(s, 0.5, 0.9);
    return cast(s, ROLE_CULPRIT, draw_hog(s, prefetched), busy_before, busy_after);
}

static bool cast_cause(struct story *s, const char *kind) {
    struct actor *victim = &s->actors[ROLE_VICTIM];
    if (strcmp(kind, "workload") == 0) {
        regress(s, victim);
    } else if (strcmp(kind, "neighbour") == 0) {
        cast_culprit(s, between(s, 0, 0.6));
    } else if (strcmp(kind, "prefetcher") == 0) {
        cast_culprit(s, 0.999);
    } else if (strcmp(kind, "huge_pages") == 0) {
        victim->before.huge_share = between(s, 0.5, 0.95);
        victim->after.huge_share = victim->before.huge_share * between(s, 0, 0.5);
    } else if (strcmp(kind, "remote_memory") == 0) {
        victim->after.away_share = between(s, 0.35, 1);
    } else if (strcmp(kind, "unseen") == 0) { /* a hog in another virtual machine */
        cast(s, ROLE_CULPRIT, draw_hog(s, 0.3), 0, 1)->is_unseen = true;
    } else if (strcmp(kind, "outgrown") == 0) { /* its data outgrows the L3, and L2 shows nothing */
        for (size_t i = 0; i < ARRAY_SIZE(victim->after.regions); i++)
            victim->after.regions[i].megabytes *= between(s, 2, 5);
    } else {
        return strcmp(kind, "nobody") == 0;
    }
    return true;
}

/* Two sockets, or one with two caches, which may share their node. */
static void build_host(struct story *s, bool needs_two_nodes) {
    static const struct sim_machine machines[] = {
        {"skylakex", .sockets = 2, .cores = CACHE_CPUS, .caches = 1, .watchdog = true},
        {"sapphirerapids", .sockets = 2, .cores = CACHE_CPUS, .caches = 1},
        {"amdzen4", .cores = 2 * CACHE_CPUS, .nodes = 2, .caches = 2, .watchdog = true},
        {"amdzen3", .cores = 2 * CACHE_CPUS, .nodes = 1, .caches = 2},
    };
    struct sim_machine machine =
        machines[random_next(&s->random) % (ARRAY_SIZE(machines) - needs_two_nodes)];
    machine.seed = random_next(&s->random);
    machine.no_uncore = true;
    s->sim = sim_new(&machine);
    s->l3_megabytes = about(s, 8, 32);
    s->contention =
        contention_new(s->sim, &(struct contention_limits){s->l3_megabytes, between(s, 15, 40)});
}

static void draw_noise(struct story *s, struct actor *a) {
    double noise = 0.07 * exp(0.8 * normal(s));
    a->noise = MIN(MAX(noise, 0.03), 0.63) * 1.16; /* five minutes' mean varies that much less */
    a->load_exponent = between(s, -0.45, 0.2);
    a->phase = between(s, 0, 2 * M_PI);
    for (size_t i = 0; i < N_DRIFTS; i++)
        a->drifts[i] = a->noise * normal(s);
}

struct story *story_new(const char *kind, uint64_t seed, int onset) {
    _cleanup_(story_freep) struct story *s = calloc(1, sizeof(*s));
    if (!s)
        return NULL;
    s->random = seed;
    build_host(s, strcmp(kind, "remote_memory") == 0);
    cast_service(s, ROLE_VICTIM, 0.25, 0.65);
    cast_decoys(s);
    for (struct actor *a = s->actors; a < s->actors + N_ROLES; a++) {
        draw_noise(s, a);
        a->onset = onset + (a > &s->actors[ROLE_CULPRIT] ? (int)between(s, -3, 3) : 0);
    }
    return cast_cause(s, kind) ? TAKE_PTR(s) : NULL;
}

void story_free(struct story *s) {
    if (!s)
        return;
    contention_free(s->contention);
    sim_free(s->sim);
    free(s);
}

struct sim *story_sim(const struct story *s) {
    return s->sim;
}

/* Sets `now`, and returns the share of its CPU that the actor uses. */
static double wander(struct story *s, struct actor *a, int minute) {
    double kept = exp(-1.0 / NOISE_MINUTES), factors[N_DRIFTS];
    for (size_t i = 0; i < N_DRIFTS; i++) {
        a->drifts[i] = kept * a->drifts[i] + sqrt(1 - kept * kept) * a->noise * normal(s);
        factors[i] = exp(a->drifts[i]);
    }
    double load = (1 + 0.5 * sin(2 * M_PI * minute / 1440 + a->phase)) * factors[DRIFT_LOAD];
    a->now = minute < a->onset ? a->before : a->after;
    a->now.lines_pki *= factors[DRIFT_LINES] * pow(load, a->load_exponent);
    a->now.regions[1].megabytes *= factors[DRIFT_DATA];
    a->now.walks_pki *= factors[DRIFT_WALKS] * pow(load, a->load_exponent);
    a->now.huge_share = pow(a->now.huge_share, factors[DRIFT_PLACEMENT]);
    a->now.away_share = MIN(a->now.away_share * factors[DRIFT_PLACEMENT], 1);
    return MIN(load * (minute < a->onset ? a->busy_before : a->busy_after), 0.98);
}

static void start(struct story *s, enum role role, double busy) {
    const struct sim_program *program = &s->actors[role].now;
    const struct sim_work work = {paths[role], (int)role, .burst_ns = BURST_NS, .busy = busy};
    contention_spawn(s->contention, &work, program);
    struct sim_memory *memory = sim_cgroup_memory(s->sim, paths[role]);
    memory->anon_bytes = ANON_BYTES;
    memory->anon_huge_bytes = ANON_BYTES * program->huge_share;
    memory->remote_share = program->node ? 1 - program->away_share : program->away_share;
}

void story_begin_minute(struct story *s, int minute) {
    for (enum role role = 0; role < N_ROLES; role++) {
        struct actor *a = &s->actors[role];
        contention_stop(s->contention, &a->now);
        double busy = wander(s, a, minute);
        if (busy > 0 && a->is_unseen)
            contention_add_unseen(s->contention, (int)role, &a->now);
        else if (busy > 0)
            start(s, role, busy);
    }
    contention_settle(s->contention);
}
