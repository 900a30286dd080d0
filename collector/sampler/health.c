#include "collector/sampler/health.h"

#include <string.h>

/* The kernel hands counters round every few milliseconds, so sharing never looks like this. */
#define STARVED_AFTER_NS (80 * NS_PER_MS)
#define STARVED_BELOW 100 /* one part in so many of the enabled time */

/* The slowest real core does a thousand times this; broken virtual PMUs report a few thousand. */
#define LEAST_PLAUSIBLE_PER_S 1e5
#define BUSY_ENOUGH_NS (50 * NS_PER_MS)

/* `line` follows "cpu". Time at rest is kept exactly; the busy fields are only sampled by ticks. */
static void note_stat_line(struct sampler *s, char *line, uint64_t tick_ns, bool starting) {
    enum {
        IDLE = 3,
        IOWAIT = 4,
        STEAL = 7
    };
    unsigned long cpu = strtoul(line, &line, 10);
    struct station *station = cpu < s->n_stations ? s->stations[cpu] : NULL;
    if (!station || !station->is_started || (starting && station->rest_ns))
        return;
    uint64_t rest = 1; /* 0 stands for no reading */
    for (int field = 0; field <= STEAL; field++) {
        uint64_t ticks = strtoull(line, &line, 10);
        if (field == IDLE || field == IOWAIT || field == STEAL)
            rest += ticks * tick_ns;
    }
    uint64_t before = TAKE(station->rest_ns, rest);
    if (before)
        station->busy_ns = (int64_t)station->span_ns - (int64_t)(rest - before);
}

static int read_stat(struct sampler *s, bool starting) {
    _cleanup_free_ char *text = NULL;
    int r = kernel_read_text(s->kernel, &text, "%s/stat", s->kernel->procfs);
    uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    for (char *line = text; line && (line = strstr(line, "\ncpu")); line++)
        note_stat_line(s, line + strlen("\ncpu"), tick_ns, starting);
    return r;
}

void health_start_busy_time(struct sampler *s) {
    read_stat(s, true);
}

void health_read_busy_time(struct sampler *s) {
    STATION_FOREACH (station, s)
        station->busy_ns = 0;
    if (read_stat(s, false) < 0)
        STATION_FOREACH (station, s)
            station->rest_ns = 0;
}

bool health_group_is_starved(const struct station *station, size_t group) {
    return station->health[group].waited_ns >= STARVED_AFTER_NS;
}

static void judge_starvation(struct station *station) {
    for (size_t g = 0; g < station->site->n_groups; g++) {
        const struct group_times *t = &station->times[g];
        if (t->running_ns > t->enabled_ns / STARVED_BELOW)
            station->health[g] = (struct group_health){.has_run = true};
        else
            station->health[g].waited_ns += t->enabled_ns;
    }
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        const struct recipe *recipe = &station->recipes[i];
        size_t g = (size_t)recipe->source->group;
        if (health_group_is_starved(station, g))
            station->starved |= 1ULL << recipe->signal;
        else if (station->health[g].has_run)
            station->starved &= ~(1ULL << recipe->signal);
    }
}

/* Takes no counter of its own: the witness is instructions, or else cycles. */
static void judge_plausibility(const struct plan *plan, struct station *station) {
    struct observation seen[PLAN_MAX_SIGNALS], witness = {0};
    station_observe(station, station->words, seen);
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        int id = plan->signals[station->recipes[i].signal].id;
        if (id == SIGNAL_CYCLES || id == SIGNAL_INSTRUCTIONS)
            witness = seen[i];
    }
    double span = (double)station->span_ns, busy = MIN((double)station->busy_ns, span);
    if (witness.counted_ns <= span / 4 || station->is_broken)
        return;
    double count = witness.count * span / witness.counted_ns;
    if (busy >= BUSY_ENOUGH_NS && busy >= span / 5)
        station->is_implausible = count < LEAST_PLAUSIBLE_PER_S * busy / NS_PER_S;
    else if (count >= LEAST_PLAUSIBLE_PER_S * MAX(span, BUSY_ENOUGH_NS) / NS_PER_S)
        station->is_implausible = false;
}

enum signal_status health_of_signal(const struct station *station, size_t signal) {
    if (station->starved >> signal & 1)
        return STATUS_STARVED;
    const struct plan_group *group = &station->site->groups[station->site->sources[signal].group];
    return station->is_implausible && group->hardware ? STATUS_IMPLAUSIBLE : STATUS_COUNTING;
}

void health_judge(const struct plan *plan, struct station *station) {
    _Static_assert(PLAN_MAX_SIGNALS <= 64, "`starved` has a bit for each signal");
    judge_starvation(station);
    judge_plausibility(plan, station);
    for (size_t i = 0; i < station->place.n_lanes; i++)
        station->place.lanes[i].withdrawn =
            health_of_signal(station, station->recipes[i].signal) != STATUS_COUNTING;
}
