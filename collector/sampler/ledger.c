#include "collector/sampler/ledger.h"

#include <errno.h>
#include <string.h>

/* An observation may stand for 50 times its own length, or for any length once it has 10 ms. */
#define MAX_EXTRAPOLATION 50.0
#define AMPLE_EVIDENCE_NS 1e7
#define RECENT_FADE 0.75

int account_reserve(struct account **account, size_t n_cells) {
    if (*account && (*account)->n_cells >= n_cells)
        return 0;
    size_t had = *account ? sizeof(**account) + (*account)->n_cells * sizeof(struct cell) : 0;
    size_t size = sizeof(**account) + n_cells * sizeof(struct cell);
    struct account *grown = realloc(*account, size);
    if (!grown)
        return -ENOMEM;
    memset((char *)grown + had, 0, size - had);
    grown->n_cells = n_cells;
    *account = grown;
    return 0;
}

void ledger_done(struct ledger *ledger) {
    free(ledger->works);
    *ledger = (struct ledger){0};
}

static size_t work_size(const struct place *place) {
    return sizeof(struct work) + place->n_lanes * sizeof(struct observation);
}

struct work *ledger_add(struct ledger *ledger, struct place *place) {
    size_t size = work_size(place);
    if (ledger->size + size > ledger->capacity) {
        size_t capacity = 2 * ledger->capacity + size;
        char *works = realloc(ledger->works, capacity);
        if (!works)
            return NULL;
        ledger->works = works;
        ledger->capacity = capacity;
    }
    struct work *work = memset(ledger->works + ledger->size, 0, size);
    ledger->size += size;
    work->place = place;
    return work;
}

/* The account whose rates stand for this work. */
static struct account *rates_of(const struct work *work) {
    return work->kind == WORK_OF_PLACE ? work->place->account : work->cgroup;
}

static double rate(double count, double ns) {
    return ns > 0 ? count / ns : 0;
}

static bool is_enough(double observed_ns, double unobserved_ns) {
    return observed_ns >= AMPLE_EVIDENCE_NS ||
           (observed_ns > 0 && observed_ns * MAX_EXTRAPOLATION >= unobserved_ns);
}

/* Once a period, for each account that has work in it. */
static void open_period(struct account *account, uint64_t period) {
    if (account->period == period)
        return;
    account->period = period;
    for (struct cell *cell = account->cells; cell < account->cells + account->n_cells; cell++) {
        if (cell->recent_ns > 1) { /* fading for ever would end in denormals */
            cell->recent_count = cell->recent_count > 1e-9 ? cell->recent_count * RECENT_FADE : 0;
            cell->recent_ns *= RECENT_FADE;
        }
        if (is_enough(cell->evidence_ns, cell->unobserved_ns)) /* so it has been estimated */
            cell->unobserved_ns = cell->evidence_count = cell->evidence_ns = 0;
        cell->carried_ns = cell->unobserved_ns;
    }
}

/* Books time and coverage, and learns rates. */
static void enter(struct work *work) {
    struct place *place = work->place;
    struct account *account = rates_of(work);
    place->unread_ns += work->unread_ns;
    if (work->kind != WORK_OF_PLACE)
        account->cells[place->time_column].counted_ns += work->ns;

    for (size_t i = 0; i < place->n_lanes; i++) {
        const struct observation *seen = &work->observations[i];
        struct cell *cell = &account->cells[place->lanes[i].column];
        if (place->lanes[i].withdrawn)
            continue;
        cell->recent_count += seen->count;
        cell->recent_ns += seen->counted_ns;
        if (work->kind != WORK_OF_PLACE)
            cell->counted_ns += seen->counted_ns;
    }
}

/* What the work's unread time would have counted, going by its own rate or else its place's. */
static double expected_unread(const struct work *work, const struct lane *lane) {
    const struct cell *cell = &rates_of(work)->cells[lane->column];
    return work->unread_ns * (cell->recent_ns > 0
                                  ? rate(cell->recent_count, cell->recent_ns)
                                  : rate(lane->unread.count, lane->unread.counted_ns));
}

static void weigh(struct work *work) {
    for (size_t i = 0; work->unread_ns > 0 && i < work->place->n_lanes; i++)
        work->place->lanes[i].weight += expected_unread(work, &work->place->lanes[i]);
}

/* Gives the work its share of the unread counts, and adds all that it has to the evidence. */
static void share(struct work *work) {
    const struct place *place = work->place;
    for (size_t i = 0; i < place->n_lanes; i++) {
        const struct lane *lane = &place->lanes[i];
        struct observation *seen = &work->observations[i];
        struct cell *cell = &rates_of(work)->cells[lane->column];
        if (lane->withdrawn)
            continue;
        if (work->unread_ns > 0) {
            double of_time = work->unread_ns / place->unread_ns;
            double of_count =
                lane->weight > 0 ? expected_unread(work, lane) / lane->weight : of_time;
            seen->count += lane->unread.count * of_count;
            seen->counted_ns +=
                work->unread_ns * MIN(lane->unread.counted_ns / place->unread_ns, 1);
        }
        seen->counted_ns = MIN(seen->counted_ns, work->ns);
        cell->evidence_count += seen->count;
        cell->evidence_ns += seen->counted_ns;
        cell->unobserved_ns += work->ns - seen->counted_ns;
    }
}

/* The count for the time that `seen` missed, and for its part of what the account had carried.
 * Without enough evidence that is nothing yet: the time is carried on. */
static double estimate_unobserved(struct cell *cell, const struct observation *seen, double ns) {
    if (cell->unobserved_ns <= 0 || !is_enough(cell->evidence_ns, cell->unobserved_ns))
        return 0;
    /* Threads of one cgroup may differ, so a CPU's own observation comes first. */
    double pooled = rate(cell->evidence_count, cell->evidence_ns), missed = ns - seen->counted_ns;
    double own = is_enough(seen->counted_ns, missed) ? rate(seen->count, seen->counted_ns) : pooled;
    return own * missed + (seen->counted_ns > 0 ? pooled * TAKE(cell->carried_ns, 0) : 0);
}

static void credit(struct cell *cell, double count, bool measured) {
    cell->total += count;
    cell->measured |= measured;
}

static void pay(struct work *work) {
    struct place *place = work->place;
    for (size_t i = 0; i < place->n_lanes; i++) {
        struct lane *lane = &place->lanes[i];
        const struct observation *seen = &work->observations[i];
        struct cell *cell = &rates_of(work)->cells[lane->column];
        if (lane->withdrawn) {
            cell->unobserved_ns -= TAKE(cell->carried_ns, 0);
            if (work->cgroup)
                work->cgroup->cells[lane->column].withdrawn = true;
            continue;
        }
        double count = seen->count + estimate_unobserved(cell, seen, work->ns);
        bool measured = is_enough(cell->evidence_ns, cell->unobserved_ns);
        if (work->cgroup)
            credit(&work->cgroup->cells[lane->column], count, measured);
        if (work->kind == WORK_SEEN_TWICE) {
            lane->estimated.count -= count;
            continue;
        }
        credit(&place->account->cells[lane->column], count, measured);
        place->account->cells[lane->column].counted_ns += seen->counted_ns;
        lane->estimated.count += count;
        lane->estimated.counted_ns += seen->counted_ns;
    }
}

/* The work after `work`, or the first if that is NULL; NULL at the end. */
static struct work *next_work(const struct ledger *ledger, struct work *work) {
    size_t at = work ? (size_t)((char *)work - ledger->works) + work_size(work->place) : 0;
    return at < ledger->size ? (void *)(ledger->works + at) : NULL;
}

void ledger_settle(struct ledger *ledger) {
    ledger->period++;
    for (struct work *work = NULL; (work = next_work(ledger, work));) {
        open_period(rates_of(work), ledger->period);
        enter(work);
    }
    for (struct work *work = NULL; (work = next_work(ledger, work));)
        weigh(work);
    for (struct work *work = NULL; (work = next_work(ledger, work));)
        share(work);
    for (struct work *work = NULL; (work = next_work(ledger, work));)
        pay(work);
    ledger->size = 0;
}

void place_begin_period(struct place *place) {
    place->unread_ns = 0;
    for (struct lane *lane = place->lanes; lane < place->lanes + place->n_lanes; lane++)
        *lane = (struct lane){.column = lane->column, .withdrawn = lane->withdrawn};
}
