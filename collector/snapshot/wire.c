/* One walk over the snapshot serves for encoding and for decoding, so they cannot drift apart.
 * It writes to the snapshot only when decoding. */
#include "collector/snapshot/wire.h"

#include <errno.h>
#include <string.h>

#include "base/macros.h"

#define WORD sizeof(uint64_t)

struct wire {
    bool decoding, failed;
    char *data;
    size_t word, words_end; /* offsets into `data`: the next word, and where they end */
    size_t text, size;      /* the same for strings */
};

static void *take_words(struct wire *w, size_t size) {
    if (w->failed || size > w->words_end - w->word) {
        w->failed = true;
        return NULL;
    }
    w->word += size;
    return w->data + w->word - size;
}

static inline void move_word(struct wire *w, void *field) {
    void *word = take_words(w, WORD);
    if (word)
        memcpy(w->decoding ? field : word, w->decoding ? word : field, WORD);
}

/* For an integer, enum or bool of any width. Decoding fails outside `min` to `max`. */
#define MOVE_INTEGER(w, field, min, max)                                                           \
    do {                                                                                           \
        int64_t value_ = (int64_t)(field);                                                         \
        move_word(w, &value_);                                                                     \
        if (!(w)->decoding)                                                                        \
            break;                                                                                 \
        if (value_ < (int64_t)(min) || value_ > (int64_t)(max))                                    \
            (w)->failed = true;                                                                    \
        else                                                                                       \
            (field) = (__typeof__(field))value_;                                                   \
    } while (0)
#define MOVE_INT(w, field) MOVE_INTEGER(w, field, INT32_MIN, INT32_MAX)
#define MOVE_INDEX(w, field, count) MOVE_INTEGER(w, field, 0, (int64_t)(count)-1)
#define MOVE_BOOL(w, field) MOVE_INTEGER(w, field, false, true)

static inline void move_string(struct wire *w, const char **field) {
    if (w->decoding) {
        w->failed |= w->text == w->size;
        *field = w->failed ? "" : w->data + w->text;
    }
    /* Most labels are empty, and this is the hot spot. */
    size_t size = **field ? strlen(*field) + 1 : 1;
    if (!w->decoding && w->text + size <= w->size) {
        if (size == 1)
            w->data[w->text] = '\0';
        else
            memcpy(w->data + w->text, *field, size);
    }
    if (!w->decoding || !w->failed)
        w->text += size;
}

static void move_values(struct wire *w, const struct snapshot *s, struct snapshot_value **field) {
    size_t size = s->n_signals * sizeof(**field);
    void *words = take_words(w, size);
    if (w->decoding)
        *field = words;
    else if (words && size)
        memcpy(words, *field, size);
}

static void move_counts(struct wire *w, struct snapshot *s) {
    /* These bounds keep a forged count from allocating much more than the message's size. */
    size_t most = w->words_end / WORD;
    MOVE_INTEGER(w, s->n_signals, 0, most);
    MOVE_INTEGER(w, s->n_core_types, 0, most / MAX(s->n_signals, 1));
    MOVE_INTEGER(w, s->n_cpus, 0, most);
    MOVE_INTEGER(w, s->n_cgroups, 0, most);
    MOVE_INTEGER(w, s->n_uncore, 0, most);
}

static void move_health(struct wire *w, struct snapshot_health *h, struct snapshot_process *p) {
    void *words[] = {
        &h->samples,           &h->samples_missed,     &h->cgroups_folded,
        &h->cgroups_hidden,    &h->hidden_seconds,     &h->interval_seconds,
        &h->timestamp_seconds, &h->sampling_seconds,   &h->attribution_seconds,
        &h->overflow_seconds,  &p->start_time_seconds, &p->cpu_seconds,
        &p->resident_bytes,    &p->virtual_bytes,      &p->open_fds,
        &p->max_fds,
    };
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        move_word(w, words[i]);
    MOVE_BOOL(w, h->cgroup_view_is_partial);
    MOVE_BOOL(w, p->last_reload_successful);
}

static void move_signal(struct wire *w, struct snapshot_signal *signal) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    move_string(w, &signal->name);
    move_string(w, &signal->help);
    MOVE_INDEX(w, signal->scope, SCOPE_COUNT);
    if (w->decoding && (!signal->name[0] || signal->name[strspn(signal->name, allowed)]))
        w->failed = true;
}

static void move_core_type(struct wire *w, const struct snapshot *s, struct snapshot_core_type *t) {
    move_string(w, &t->microarch);
    for (size_t i = 0; i < s->n_signals; i++) {
        struct snapshot_source *source = &t->formulas[i];
        MOVE_INDEX(w, source->status, STATUS_COUNT);
        MOVE_INDEX(w, source->fidelity, FIDELITY_COUNT);
        MOVE_BOOL(w, source->leads_group);
        move_string(w, &source->reason);
        move_string(w, &source->event);
        move_string(w, &source->note);
        move_string(w, &source->group);
    }
}

static void move_cpu(struct wire *w, const struct snapshot *s, struct snapshot_cpu *cpu) {
    MOVE_INT(w, cpu->cpu);
    MOVE_INT(w, cpu->core);
    MOVE_INT(w, cpu->socket);
    MOVE_INT(w, cpu->numa_node);
    MOVE_INDEX(w, cpu->core_type, s->n_core_types);
    move_word(w, &cpu->enabled_seconds);
    move_word(w, &cpu->attribution_seconds);
    move_values(w, s, &cpu->values);
}

static void move_cgroup(struct wire *w, const struct snapshot *s, struct snapshot_cgroup *row) {
    move_string(w, &row->labels.cgroup);
    move_string(w, &row->labels.workload);
    move_string(w, &row->labels.namespace);
    move_string(w, &row->labels.pod);
    move_string(w, &row->labels.container);
    move_string(w, &row->labels.unit);
    move_string(w, &row->labels.container_id);
    move_string(w, &row->labels.uid);
    MOVE_INDEX(w, row->core_type, s->n_core_types);
    move_word(w, &row->cpu_seconds);
    move_values(w, s, &row->values);
}

static void move_unit(struct wire *w, const struct snapshot *s, struct snapshot_unit *unit) {
    MOVE_INTEGER(w, unit->scope, SCOPE_SOCKET, SCOPE_CACHE);
    MOVE_INT(w, unit->socket);
    MOVE_INT(w, unit->cache);
    move_word(w, &unit->enabled_seconds);
    move_values(w, s, &unit->values);
    if (w->decoding && s->n_core_types == 0)
        w->failed = true;
}

static void move_contents(struct wire *w, struct snapshot *s) {
    move_string(w, &s->cgroup_mode);
    move_health(w, &s->health, &s->process);
    for (size_t i = 0; i < s->n_signals; i++)
        move_signal(w, &s->signals[i]);
    for (size_t i = 0; i < s->n_core_types; i++)
        move_core_type(w, s, &s->core_types[i]);
    for (size_t i = 0; i < s->n_cpus; i++)
        move_cpu(w, s, &s->cpus[i]);
    for (size_t i = 0; i < s->n_cgroups; i++)
        move_cgroup(w, s, &s->cgroups[i]);
    for (size_t i = 0; i < s->n_uncore; i++)
        move_unit(w, s, &s->uncore[i]);
}

/* Room for the words. Beside its values, a cgroup has two and any other row at most FEW. */
static size_t words_needed(const struct snapshot *s) {
    enum {
        FEW = 8,
        HEAD = 32
    };
    size_t values = s->n_signals * sizeof(struct snapshot_value) / WORD;
    return HEAD + s->n_signals * (1 + s->n_core_types) * FEW +
           (s->n_cpus + s->n_uncore) * (values + FEW) + s->n_cgroups * (values + 2);
}

size_t snapshot_encode(const struct snapshot *snapshot, void *data, size_t capacity) {
    struct snapshot s = *snapshot;
    size_t words_end = words_needed(&s) * WORD;
    struct wire w = {.failed = words_end > capacity,
                     .data = data,
                     .words_end = words_end,
                     .text = words_end,
                     .size = capacity};
    move_word(&w, &(uint64_t){words_end});
    move_counts(&w, &s);
    move_contents(&w, &s);
    return w.text;
}

/* One block for the snapshot and the arrays that `counts` calls for. */
static struct snapshot *allocate(const struct snapshot *counts) {
    struct snapshot s = *counts;
    size_t n_sources = s.n_core_types * s.n_signals;
    struct snapshot *block = calloc(
        1, sizeof(s) + s.n_signals * sizeof(*s.signals) + s.n_core_types * sizeof(*s.core_types) +
               s.n_cpus * sizeof(*s.cpus) + s.n_cgroups * sizeof(*s.cgroups) +
               s.n_uncore * sizeof(*s.uncore) + n_sources * sizeof(struct snapshot_source));
    if (!block)
        return NULL;
    s.signals = (void *)(block + 1);
    s.core_types = (void *)(s.signals + s.n_signals);
    s.cpus = (void *)(s.core_types + s.n_core_types);
    s.cgroups = (void *)(s.cpus + s.n_cpus);
    s.uncore = (void *)(s.cgroups + s.n_cgroups);
    struct snapshot_source *formulas = (void *)(s.uncore + s.n_uncore);
    for (size_t i = 0; i < s.n_core_types; i++)
        s.core_types[i].formulas = formulas + i * s.n_signals;
    *block = s;
    return block;
}

int snapshot_decode(const void *data, size_t size, struct snapshot **ret) {
    struct wire w = {.decoding = true, .data = (char *)data, .words_end = size, .size = size};
    struct snapshot counts = {0};
    MOVE_INTEGER(&w, w.words_end, WORD, size);
    w.text = w.words_end;
    move_counts(&w, &counts);
    if (w.failed || w.data[size - 1] != '\0') /* so every string ends within the data */
        return -EBADMSG;

    _cleanup_free_ struct snapshot *s = allocate(&counts);
    if (!s)
        return -ENOMEM;
    move_contents(&w, s);
    if (w.failed || w.text != size)
        return -EBADMSG;
    *ret = TAKE_PTR(s);
    return 0;
}
