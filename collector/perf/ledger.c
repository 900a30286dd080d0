#include "collector/perf/ledger.h"

#include <errno.h>
#include <string.h>

#define FULL_COVERAGE 0.9999
#define GLIMPSE_COVERAGE 0.004 /* less than that is not scaled up, or it would make a spike */
/* Work has no room for a burst if it fills this much of its CPU, in turns this short beside it. */
#define EVEN_LOAD 0.4
#define EVEN_TURN 0.01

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

/* The works of one account that share a kind of core and a window, as one lane sees them. */
struct batch {
    struct evidence evidence;
    double own_extra;  /* unobserved time at each work's own rate, where that is known */
    double unrated_ns; /* the other works' unobserved time */
    double rate, extra;
};

static double unobserved_ns(const struct work *work, const struct observation *seen) {
    return work->ns - seen->counted_ns;
}

static bool has_own_rate(const struct work *work, const struct observation *seen) {
    return seen->counted_ns >= GLIMPSE_COVERAGE * work->ns;
}

static bool is_even(const struct work *work) {
    return work->ns >= EVEN_LOAD * work->place->ns && work->longest_ns > 0 &&
           work->longest_ns <= EVEN_TURN * work->ns;
}

/* The p of estimate.h. Work in which no burst can hide is scaled by its own coverage, which is more
 * exact. That goes for a place's whole time, and for cgroup events too: the kernel's multiplexing
 * is too fine for a burst to slip through. */
static double coverage_of(const struct work *work, const struct lane *lane,
                          const struct observation *seen) {
    double coverage = lane->counted_ns / work->place->ns;
    if (work->kind != WORK_OF_CGROUP || is_even(work))
        coverage = seen->counted_ns / work->ns;
    else if (lane->planned_coverage > 0)
        coverage = lane->planned_coverage;
    return coverage >= GLIMPSE_COVERAGE ? coverage : 1;
}

static void gather(struct batch *batch, const struct work *work, const struct lane *lane,
                   const struct observation *seen) {
    struct evidence *e = &batch->evidence;
    double coverage = coverage_of(work, lane, seen);
    bool always_counted =
        lane->planned_coverage <= 0 && lane->counted_ns >= FULL_COVERAGE * work->place->ns;
    e->is_whole &= work->kind != WORK_OF_CGROUP || always_counted;
    e->ns += work->ns;
    e->count += seen->count;
    e->counted_ns += seen->counted_ns;
    e->weighted_count += seen->count / coverage;
    e->weighted_ns += seen->counted_ns / coverage;
    if (has_own_rate(work, seen))
        batch->own_extra += observed_rate(seen) * unobserved_ns(work, seen);
    else
        batch->unrated_ns += unobserved_ns(work, seen);
}

/* Threads of one cgroup may differ, so each CPU's part of the estimate goes by its own rate. */
static double share_of_extra(const struct batch *batch, const struct work *work,
                             const struct observation *seen) {
    double whole = batch->own_extra + batch->rate * batch->unrated_ns;
    double rate = has_own_rate(work, seen) ? observed_rate(seen) : batch->rate;
    if (whole > 0)
        return rate * unobserved_ns(work, seen) / whole;
    return work->ns / batch->evidence.ns;
}

/* Adds a count to both sides. `place` is where it was done. */
static void credit(const struct work *work, struct place *place, size_t lane, double count) {
    size_t column = work->place->lanes[lane].column;
    bool measured = count > 0 || cell_has_rate(&work_rates(work)->cells[column]);
    if (work->cgroup) {
        work->cgroup->cells[column].total += count;
        work->cgroup->cells[column].measured |= measured;
    }
    if (work->kind == WORK_SEEN_TWICE) {
        work->place->lanes[lane].estimated.count -= count;
        return;
    }
    place->account->cells[column].total += count;
    place->account->cells[column].measured |= measured;
    work->place->lanes[lane].estimated.count += count;
}

/* While a signal is not counted its series is absent, but its total goes on at the latest rate.
 * Otherwise a rate across the gap would be too low. */
static void fill_gap(const struct work *work, size_t lane) {
    size_t column = work->place->lanes[lane].column;
    double rate = cell_rate(&work_rates(work)->cells[column], work->is_long);
    credit(work, work->place, lane, work->place->lanes[lane].hides_guest ? 0 : work->ns * rate);
    if (work->cgroup)
        work->cgroup->cells[column].withdrawn = true;
}

/* NULL if the works are at several. */
static struct place *only_place(const struct work *works) {
    for (const struct work *work = works; work; work = work->next)
        if (work->place != works->place || work->kind != WORK_OF_CGROUP)
            return NULL;
    return works->place;
}

/* Time from before a cgroup's first observation is priced now. If it was all on one CPU it goes
 * there, and else to those where the cgroup runs now. */
static void estimate(struct batch *batch, const struct work *first, size_t lane) {
    struct cell *cell = &work_rates(first)->cells[first->place->lanes[lane].column];
    struct window *window = &cell->windows[first->is_long];
    double waiting_ns = window->has_rate ? 0 : window->ns - window->counted_ns;
    batch->extra = window_advance(window, &batch->evidence, cell_rate(cell, first->is_long));
    batch->rate = cell_rate(cell, first->is_long);
    if (!cell_has_rate(cell)) {
        struct place *place = only_place(first);
        cell->waiting_at = waiting_ns <= 0 || place == cell->waiting_at ? place : NULL;
    } else if (cell->waiting_at && window->has_rate && waiting_ns > 0) {
        double waited = MIN(batch->rate * waiting_ns, batch->extra);
        credit(first, TAKE_PTR(cell->waiting_at), lane, waited);
        batch->extra -= waited;
    }
}

/* Coverage is counted time over CPU time, so the two are booked on the same clock. */
static void book(const struct work *work, const struct batch *batches) {
    struct place *place = work->place;
    struct account *cgroup = work->kind == WORK_OF_PLACE ? NULL : work->cgroup;
    double cpu_ns = work->ns + work->cpu_offset_ns;
    double read_cpu_ns = cpu_ns * (1 - work->unread_ns / work->ns);
    if (cgroup) {
        cgroup->cells[place->time_column].counted_ns += cpu_ns;
        /* The scheduler may not have charged it yet for a brief stay. */
        cgroup->cells[place->time_column].measured = true;
    }

    for (size_t i = 0; i < place->n_lanes + place->n_closed_lanes; i++) {
        struct lane *lane = &place->lanes[i];
        if (i >= place->n_lanes || lane->withdrawn) {
            fill_gap(work, i);
            continue;
        }
        const struct observation *seen = &work->observations[i];
        credit(work, place, i,
               seen->count + batches[i].extra * share_of_extra(&batches[i], work, seen));
        if (cgroup)
            cgroup->cells[lane->column].counted_ns += read_cpu_ns * (seen->counted_ns / work->ns);
        if (work->kind != WORK_SEEN_TWICE) {
            place->account->cells[lane->column].counted_ns += seen->counted_ns;
            lane->estimated.counted_ns += seen->counted_ns;
        }
    }
}

/* Takes the account's first work off its list, with the others that are settled together with it.
 * The places of one kind of core all have the same lanes. */
static struct work *take_batch(struct account *account) {
    const struct work *first = account->works;
    struct work *taken = NULL;
    for (struct work **link = &account->works; *link;) {
        struct work *work = *link;
        if (work->is_long != first->is_long ||
            work->place->time_column != first->place->time_column) {
            link = &work->next;
            continue;
        }
        *link = work->next;
        work->next = taken;
        taken = work;
    }
    return taken;
}

static void settle_batch(const struct work *works) {
    struct batch batches[PLAN_MAX_SIGNALS];
    size_t n_lanes = works->place->n_lanes;
    for (size_t i = 0; i < n_lanes; i++)
        batches[i] = (struct batch){.evidence = {.period_ns = works->place->ns, .is_whole = true}};
    for (const struct work *work = works; work; work = work->next)
        for (size_t i = 0; i < n_lanes; i++)
            if (!work->place->lanes[i].withdrawn)
                gather(&batches[i], work, &work->place->lanes[i], &work->observations[i]);
    for (size_t i = 0; i < n_lanes; i++)
        if (batches[i].evidence.ns > 0)
            estimate(&batches[i], works, i);
    for (const struct work *work = works; work; work = work->next)
        book(work, batches);
}

/* Lists the work under its account, and adds it to its place's coverage. */
static void enter(struct work *work) {
    struct place *place = work->place;
    struct account *account = work_rates(work);
    work->next = account->works;
    account->works = work;
    place->ns += work->ns;
    for (size_t i = 0; i < place->n_lanes; i++) {
        struct observation *seen = &work->observations[i];
        seen->counted_ns = MIN(seen->counted_ns, work->ns);
        place->lanes[i].counted_ns += seen->counted_ns;
    }
}

/* The work after `work`, or the first if that is NULL; NULL at the end. */
static struct work *next_work(const struct ledger *ledger, const struct work *work) {
    size_t at = work ? ledger_position(ledger, work) + work_size(work->place) : 0;
    return at < ledger->size ? ledger_at(ledger, at) : NULL;
}

void ledger_settle(struct ledger *ledger) {
    for (struct work *work = NULL; (work = next_work(ledger, work));)
        if (work->ns > 0)
            enter(work);
    for (struct work *work = NULL; (work = next_work(ledger, work));)
        while (work_rates(work)->works)
            settle_batch(take_batch(work_rates(work)));
    ledger->size = 0;
}

void place_begin_period(struct place *place) {
    place->ns = 0;
    for (size_t i = 0; i < place->n_lanes + place->n_closed_lanes; i++) {
        place->lanes[i].counted_ns = 0;
        place->lanes[i].estimated = (struct observation){0};
    }
}
