#include "exporters/latest_sample.h"

#include "base/clock.h"
#include "base/log_output.h"
#include "exporters/process_metrics.h"

struct latest_sample {
    struct message message;
    struct metrics *decoded; /* points into `message`; NULL until it is needed */
    struct metrics *own;
};

struct latest_sample *latest_sample_new(void) {
    _cleanup_free_ struct latest_sample *latest = malloc(sizeof(*latest));
    if (!latest)
        return NULL;
    *latest = (struct latest_sample){.message = MESSAGE_EMPTY, .own = metrics_new()};
    return latest->own ? TAKE_PTR(latest) : NULL;
}

void latest_sample_free(struct latest_sample *latest) {
    if (!latest)
        return;
    latest_sample_replace(latest, &MESSAGE_EMPTY);
    metrics_free(latest->own);
    free(latest);
}

void latest_sample_replace(struct latest_sample *latest, struct message *message) {
    metrics_free(TAKE_PTR(latest->decoded));
    message_done(&latest->message);
    latest->message = *message;
    *message = MESSAGE_EMPTY;
}

enum sample_state latest_sample_state(const struct latest_sample *latest) {
    if (latest->message.fd < 0)
        return SAMPLE_NONE;
    return monotonic_ns() < latest->message.header.expires_ns ? SAMPLE_FRESH : SAMPLE_STALE;
}

static int decode(struct latest_sample *latest) {
    _cleanup_(metrics_freep) struct metrics *decoded = NULL;
    int r = message_map(&latest->message);
    if (r >= 0)
        r = metrics_decode(latest->message.data, latest->message.header.size, &decoded);
    if (r < 0)
        return r;
    struct process_usage usage = process_usage_read();
    metrics_clear(latest->own);
    process_metrics_add_server(latest->own, decoded, &usage, log_drops_total());
    r = metrics_error(latest->own);
    if (r >= 0)
        latest->decoded = TAKE_PTR(decoded);
    return r;
}

int latest_sample_decode(struct latest_sample *latest, const struct metrics *ret[SAMPLE_TABLES]) {
    int r = latest->decoded ? 0 : decode(latest);
    if (r < 0)
        return r;
    ret[SAMPLER_TABLE] = latest->decoded;
    ret[SERVER_TABLE] = latest->own;
    return 0;
}

static void copy_value(struct metrics *to, const struct metrics *from, const char *name) {
    struct metric_block block = metrics_find_block(from, name);
    int column = block_find_column(&block, name, NULL);
    if (column < 0)
        return;
    struct metric_family family = block_column(&block, column).family;
    metrics_add_value(to, name, family.type, metrics_value(from, name), family.help);
}

int latest_sample_describe(struct latest_sample *latest, struct metrics *table) {
    int r = latest->decoded ? 0 : decode(latest);
    if (r < 0)
        return r;
    copy_value(table, latest->decoded, "memstall_sample_interval_seconds");
    copy_value(table, latest->decoded, "memstall_last_sample_timestamp_seconds");
    process_metrics_add_version(table);
    return metrics_error(table);
}
