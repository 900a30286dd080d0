#include "collector/sampler/ledger.h"

#include <errno.h>
#include <string.h>

#include "base/prefetch.h"

/* An observation may stand for 50 times its own length, or for any length once it has 10 ms. */
#define MAX_EXTRAPOLATION 50.0
#define AMPLE_EVIDENCE_NS 1e7
#define RECENT_FADE 0.75
#define LOOK_AHEAD 4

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

void account_prefetch(const struct account *account) {
    if (account)
        prefetch(account->cells, account->n_cells * sizeof(struct cell));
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

static void fade(struct observation *o) {
    if (o->counted_ns > 1) /* fading for ever would end in denormals */
        *o = (struct observation){o->count > 1e-9 ? o->count * RECENT_FADE : 0,
                                  o->counted_ns * RECENT_FADE};
}

static bool is_enough(double observed_ns, double unobserved_ns) {
    return observed_ns >= AMPLE_EVIDENCE_NS ||
           (observed_ns > 0 && observed_ns * MAX_EXTRAPOLATION >= unobserved_ns);
}

static bool can_estimate(const struct cell *cell) {
    return is_enough(cell->evidence.counted_ns, cell->unobserved_ns);
}

static void drop_pending(struct cell *cell) {
    cell->evidence = (struct observation){0};
    cell->unobserved_ns = cell->carried_ns = 0;
}

/* Once a period, for each account that has work in it. */
static void open_period(struct account *account, uint64_t period) {
    if (account->period == period)
        return;
    account->period = period;
    for (struct cell *cell = account->cells; cell < account->cells + account->n_cells; cell++) {
        fade(&cell->recent);
        if (can_estimate(cell)) /* so that has been done */
            drop_pending(cell);
        cell->carried_ns = cell->evidence.counted_ns + cell->unobserved_ns;
    }
}

/* Books time and coverage, and learns rates. */
static void enter(struct work *work) {
    struct place *place = work->place;
    struct account *account = rates_of(work);
    place->unread_ns += work->unread_ns;
    if (work->kind != WORK_OF_PLACE)
        account->cells[place->time_column].counted_ns += work->ns;

    double read_ns = work->ns - work->unread_ns;
    double reading_share = work->reading_ns < read_ns ? work->reading_ns / read_ns : 0;
    for (size_t i = 0; i < place->n_lanes; i++) {
        const struct lane *lane = &place->lanes[i];
        const struct observation *seen = &work->observations[i];
        struct cell *cell = &account->cells[lane->column];
        if (lane->withdrawn) {
            drop_pending(cell); /* nothing is carried across a gap */
            continue;
        }
        /* These rates stand for turns that hold no reading. */
        double reading_ns = seen->counted_ns * reading_share;
        cell->recent.count += MAX(seen->count - reading_ns * observed_rate(&lane->footprint), 0);
        cell->recent.counted_ns += seen->counted_ns - reading_ns;
        if (work->kind != WORK_OF_PLACE)
            cell->counted_ns += seen->counted_ns;
    }
}

/* What the work's unread time would have counted, going by its own rate or else its place's. */
static double expected_unread(const struct work *work, const struct lane *lane) {
    const struct cell *cell = &rates_of(work)->cells[lane->column];
    return work->unread_ns *
           observed_rate(cell->recent.counted_ns > 0 ? &cell->recent : &lane->unread);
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
        cell->evidence.count += seen->count;
        cell->evidence.counted_ns += seen->counted_ns;
        cell->unobserved_ns += work->ns - seen->counted_ns;
    }
}

/* The count for `ns` of work, of which `seen` was observed, and for its part of the time that the
 * account has carried. */
static double estimate(const struct cell *cell, const struct observation *seen, double ns) {
    if (cell->unobserved_ns <= 0)
        return seen->count;
    double pooled = observed_rate(&cell->evidence), missed_ns = ns - seen->counted_ns;
    double pending_ns = cell->evidence.counted_ns + cell->unobserved_ns;
    double period_ns = pending_ns - cell->carried_ns;
    double carried_ns = period_ns > ns ? cell->carried_ns * ns / period_ns : cell->carried_ns;
    /* Threads of one cgroup may differ, so a CPU's own observation comes first, unless it is both
     * thin and much thinner than the others. */
    bool is_typical = 4 * seen->counted_ns * pending_ns >= cell->evidence.counted_ns * ns;
    double own =
        is_typical || is_enough(seen->counted_ns, missed_ns) ? observed_rate(seen) : pooled;
    return seen->count + own * missed_ns + pooled * carried_ns;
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
        const struct cell *cell = &rates_of(work)->cells[lane->column];
        if (lane->withdrawn) {
            if (work->cgroup)
                work->cgroup->cells[lane->column].withdrawn = true;
            continue;
        }
        /* Without enough evidence nothing is paid yet: the work is carried on. */
        bool measured = can_estimate(cell);
        double count = measured ? estimate(cell, seen, work->ns) : 0;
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

/* Thousands of accounts do not stay in the cache from one pass to the next. So a pass asks early
 * for an account's head, and a few works later for the cells that the head counts. */
struct pass {
    struct work *work, *near, *far;
};

static void pass_advance(const struct ledger *ledger, struct pass *p) {
    p->work = next_work(ledger, p->work);
    if (p->near && (p->near = next_work(ledger, p->near)))
        account_prefetch(rates_of(p->near));
    if (p->far && (p->far = next_work(ledger, p->far)))
        __builtin_prefetch(rates_of(p->far));
}

static struct work *nth_work(const struct ledger *ledger, int n) {
    struct work *work = next_work(ledger, NULL);
    while (work && n-- > 0)
        work = next_work(ledger, work);
    return work;
}

void ledger_settle(struct ledger *ledger) {
    const struct pass start = {nth_work(ledger, 0), nth_work(ledger, LOOK_AHEAD),
                               nth_work(ledger, 2 * LOOK_AHEAD)};
    bool has_unread = false;
    ledger->period++;
    for (struct pass p = start; p.work; pass_advance(ledger, &p)) {
        open_period(rates_of(p.work), ledger->period);
        enter(p.work);
        has_unread |= p.work->unread_ns > 0;
    }
    for (struct pass p = start; has_unread && p.work; pass_advance(ledger, &p))
        weigh(p.work);
    for (struct pass p = start; p.work; pass_advance(ledger, &p))
        share(p.work);
    for (struct pass p = start; p.work; pass_advance(ledger, &p))
        pay(p.work);
    ledger->size = 0;
}

void place_begin_period(struct place *place) {
    place->unread_ns = 0;
    for (struct lane *lane = place->lanes; lane < place->lanes + place->n_lanes; lane++) {
        fade(&lane->footprint);
        lane->unread = lane->estimated = (struct observation){0};
        lane->weight = 0;
    }
}
