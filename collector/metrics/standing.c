#include "collector/metrics/standing.h"

#include <time.h>

const char *const trouble_symbols[TROUBLE_COUNT] = {"", "\u25b2", "!"};

/* How much a cgroup deserves to be the focus: first by its trouble, then by the size of that. */
struct claim {
    enum trouble trouble;
    double size;
};

static struct claim claim_of(const struct rates_member *member, const struct marks *marks) {
    if (cgroup_is_thrashing(member->details))
        return (struct claim){TROUBLE_THRASHING, member->details.digest[DIGEST_REFAULTS]};
    struct marked_ratios risen = marks_of_cgroup(marks, member);
    struct claim claim = {risen.n ? TROUBLE_RISEN : TROUBLE_NONE,
                          risen.n ? 0 : fmax(member->seconds, 0)};
    for (const struct marked_ratio *r = risen.items; r < risen.items + risen.n; r++)
        claim.size = fmax(claim.size, r->now / r->usual - 1);
    return claim;
}

static struct claim strongest_claim(const struct rates_row *row, const struct marks *marks) {
    struct claim best = {TROUBLE_NONE, 0};
    for (size_t i = 0; i < row->n_members; i++) {
        struct claim claim = claim_of(&row->members[i], marks);
        if (claim.trouble > best.trouble ||
            (claim.trouble == best.trouble && claim.size > best.size))
            best = claim;
    }
    return best;
}

/* Among replicas that are much alike, it picks the same one each time. */
static const struct rates_member *find_focus(const struct rates_row *row, const struct marks *marks,
                                             struct claim best) {
    size_t focus = SIZE_MAX;
    for (size_t i = 0; i < row->n_members; i++) {
        struct claim claim = claim_of(&row->members[i], marks);
        if (claim.trouble == best.trouble && claim.size >= best.size / 2 &&
            (focus == SIZE_MAX || row->members[i].key < row->members[focus].key))
            focus = i;
    }
    return &row->members[focus == SIZE_MAX ? 0 : focus];
}

struct standing standing_of(const struct rates_row *row, const struct marks *marks) {
    struct claim best = strongest_claim(row, marks);
    struct standing s = {.row = row, .focus = find_focus(row, marks, best)};
    if (*s.focus->name) /* only a sum has one */
        s.risen = marks_of_workload(marks, s.focus);
    s.trouble = MAX(best.trouble, s.risen.n ? TROUBLE_RISEN : TROUBLE_NONE);
    s.is_only_in_focus = row->n_members > 1 && (s.trouble == TROUBLE_THRASHING || !s.risen.n);
    if (!s.risen.n)
        s.risen = marks_of_cgroup(marks, s.focus);
    return s;
}

enum trouble standing_blames(const struct standing *s, const struct measure *measure) {
    if (measure->kind == MEASURE_REFAULTS ||
        (measure->kind == MEASURE_PRESSURE && measure->field != DIGEST_CPU_PRESSURE))
        return s->trouble == TROUBLE_THRASHING ? TROUBLE_THRASHING : TROUBLE_NONE;
    for (size_t i = 0; i < s->risen.n; i++)
        if (measure->ratio == s->risen.items[i].ratio)
            return TROUBLE_RISEN;
    return TROUBLE_NONE;
}

static void put_thrashing(struct buffer *out, const double *digest) {
    static const struct {
        enum digest_field field;
        const char *name;
    } waits[] = {{DIGEST_IO_PRESSURE, "I/O"}, {DIGEST_MEMORY_PRESSURE, "memory"}};
    buffer_printf(out, "%s refaults/s", QUANTITY(digest[DIGEST_REFAULTS], ""));
    for (size_t i = 0; i < ARRAY_SIZE(waits); i++)
        if (!isnan(digest[waits[i].field]))
            buffer_printf(out, ", %s pressure %.0f%%", waits[i].name, 100 * digest[waits[i].field]);
}

static void put_since(struct buffer *out, const struct marked_ratios *risen, double now) {
    double since = NAN;
    for (size_t i = 0; i < risen->n; i++)
        since = fmin(since, risen->items[i].since);
    char stamp[16];
    struct tm parts;
    if (!(fabs(since) < 1e12 && since <= now) || !gmtime_r(&(time_t){since}, &parts))
        return;
    strftime(stamp, sizeof(stamp), "%T", &parts);
    double age = now - since;
    buffer_printf(out, " since %s UTC (%.0f %s)", stamp, age < 120 ? age : age / 60,
                  age < 120 ? "s" : "min");
}

static void put_rises(struct buffer *out, const struct marked_ratios *risen, bool brief) {
    for (const struct marked_ratio *r = risen->items; r < risen->items + risen->n; r++) {
        const char *unit = r->ratio->is_share && !brief ? "%" : "";
        buffer_printf(out, "%s%s %s \u2192 %s", r == risen->items ? "" : "; ",
                      brief ? r->ratio->top_title : r->ratio->title, QUANTITY(r->usual, unit),
                      QUANTITY(r->now, unit));
    }
}

void standing_put_trouble(struct buffer *out, const struct standing *s, double now, bool brief) {
    if (s->trouble == TROUBLE_NONE)
        return;
    if (s->is_only_in_focus)
        buffer_printf(out, "has a %s that ", *standing_pod(s) ? "pod" : "cgroup");
    if (s->trouble == TROUBLE_THRASHING) {
        buffer_puts(out, "is thrashing: ");
        put_thrashing(out, s->focus->details.digest);
        return;
    }
    buffer_puts(out, "is above its usual level");
    put_since(out, &s->risen, now);
    buffer_puts(out, ": ");
    put_rises(out, &s->risen, brief);
}

const char *standing_pod(const struct standing *s) {
    return label_set_get(s->focus->labels, "pod");
}

/* A cgroup that did not run may be that of a pod which has gone. */
void standing_put_pods(struct buffer *out, const struct standing *s) {
    const char *shown = standing_pod(s);
    size_t others = 0;
    for (size_t i = 0; *shown && i < s->row->n_members; i++) {
        const char *pod = label_set_get(s->row->members[i].labels, "pod");
        others += s->row->members[i].seconds > 0 && *pod && strcmp(pod, shown) != 0;
    }
    buffer_puts(out, shown);
    if (others)
        buffer_printf(out, " +%zu", others);
}

bool standing_has_neighbours(const struct standing *s) {
    return s->focus->details.neighbourhood->neighbours[0].name;
}
