#include "collector/cgroupfs/record.h"

#include <math.h>

#include "base/hash.h"
#include "base/random.h"

int stats_record_reserve(struct stats_record **record, const char *path, size_t n_nodes) {
    bool is_new = !*record;
    if (!is_new && (*record)->n_nodes == n_nodes)
        return 0;
    struct stats_record *r = realloc(*record, sizeof(*r) + n_nodes * sizeof(double));
    if (!r)
        return -ENOMEM;
    if (is_new) {
        uint64_t seed = hash_string(HASH_START, path);
        *r = (struct stats_record){.phase = random_next(&seed) >> 1};
    }
    r->n_nodes = n_nodes;
    *record = r;
    return 0;
}

void stats_record_interrupt(struct stats_record *record) {
    record->is_interrupted = true;
    for (size_t i = 0; i < STATS_COUNTER_COUNT; i++)
        record->totals[i].seen = NAN;
}

/* Gives the increase, or NaN if that is unknown. A number that has fallen must first catch up. */
static double add_to_total(struct stats_total *total, double number) {
    double increase = number < total->seen ? 0 : number - total->seen;
    if (increase > 0)
        total->value += increase;
    total->seen = fmax(total->seen, number);
    return increase;
}

static void update_total(struct stats_record *r, enum stats_counter counter,
                         const struct stats_reading *before) {
    struct stats_total *total = &r->totals[counter];
    const struct stats_origin *origin = &r->reading.origins[stats_group_of(counter)];
    if (origin->inode != before->origins[stats_group_of(counter)].inode && !r->is_interrupted)
        total->seen = 0;
    if (origin->status == STATS_OTHER_MEMBERS)
        total->seen = NAN;
    double increase = add_to_total(total, r->reading.counters[counter]);
    bool has_period = r->period_s > 0 && !isnan(before->counters[counter]);
    total->rate = has_period ? increase / r->period_s : NAN;
}

void stats_record_update(struct stats_record *r, const struct stats_reader *reader,
                         const char *path, bool is_thorough) {
    const struct stats_reading before = r->reading;
    stats_read(reader, path, is_thorough, &r->reading, r->node_bytes);
    bool continues = before.read_ns && !r->is_interrupted;
    r->period_s = continues ? (double)(r->reading.read_ns - before.read_ns) / NS_PER_S : 0;
    for (enum stats_counter counter = 0; counter < STATS_COUNTER_COUNT; counter++)
        update_total(r, counter, &before);
    r->is_interrupted = false;
}
