#include "exporters/http/gate.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "exporters/channel.h"
#include "exporters/http/tls.h"
#include "exporters/http/web_bundle.h"

enum {
    /* A connection can outlive its certificate, so that is checked again this often. */
    VETTING_PERIOD_S = 10,
    PEER_BUCKETS = 1024,
    FAILURES_REMEMBERED = 1000,
    /* After a hash, others are served for at least this fraction of the time that it took. */
    REST_DIVISOR = 4,
};

struct gate {
    struct http *http;
    struct web_config *config;
    struct tls *tls;
    uint64_t generation;
    struct passwords passwords;
    sd_event_source *hashing;
    uint64_t rest_until_us;
    uint16_t failures[PEER_BUCKETS]; /* wrong passwords, by a hash of the peer */
    unsigned n_failures;
    struct log_limit refusal_log;
};

const struct web_config *gate_config(const struct gate *gate) {
    return gate->config;
}

struct tls *gate_tls(const struct gate *gate) {
    return gate->tls;
}

static uint16_t *failures_of(struct gate *gate, const struct connection *c) {
    return &gate->failures[hash_bytes(HASH_START, &c->peer, sizeof(c->peer)) % PEER_BUCKETS];
}

static void note_failure(struct gate *gate, const struct connection *c) {
    if (++gate->n_failures % FAILURES_REMEMBERED == 0)
        memset(gate->failures, 0, sizeof(gate->failures));
    ++*failures_of(gate, c);
}

/* The longest waiting among the peers that were wrong least often: guessers queue behind others. */
static struct connection *next_in_line(struct gate *gate) {
    struct connection *best = NULL;
    CONNECTIONS_FOREACH (c, http_connections(gate->http)) {
        if (!c->is_suspended)
            continue;
        int lead = best ? *failures_of(gate, best) - *failures_of(gate, c) : 1;
        if (lead > 0 || (lead == 0 && c->last_turn < best->last_turn))
            best = c;
    }
    return best;
}

static void schedule_hashing(struct gate *gate) {
    sd_event_source_set_time(gate->hashing, gate->rest_until_us);
    sd_event_source_set_enabled(gate->hashing, SD_EVENT_ONESHOT);
}

static int on_hashing_turn(sd_event_source *source, uint64_t due, void *context) {
    (void)source, (void)due;
    struct gate *gate = context;
    struct request request = {next_in_line(gate)};
    if (!request.connection)
        return 0;
    uint64_t start = monotonic_us();
    const char *header = http_header(&request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (passwords_decide(&gate->passwords, gate->config, header) == VERDICT_REFUSED)
        note_failure(gate, request.connection);
    http_resume(gate->http, request.connection);

    uint64_t end = monotonic_us();
    gate->rest_until_us = end + (end - start) / REST_DIVISOR;
    schedule_hashing(gate);
    return 0;
}

static bool certificate_is_good(struct gate *gate, struct connection *c) {
    time_t now = time(NULL);
    if (c->vetted_generation == gate->generation && labs(now - c->vetted_at) < VETTING_PERIOD_S)
        return true;
    if (!tls_admits(gate->tls, http_tls_session(c)))
        return false;
    c->vetted_generation = gate->generation;
    c->vetted_at = now;
    return true;
}

int gate_check(struct gate *gate, const struct request *request) {
    if (gate->tls && !certificate_is_good(gate, request->connection))
        return -EACCES;
    if (!gate->config || gate->config->n_users == 0)
        return VERDICT_GRANTED;

    const char *header = http_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    enum verdict verdict = passwords_recall(&gate->passwords, gate->config, header);
    if (verdict == VERDICT_REFUSED && header)
        log_limited(&gate->refusal_log, LOG_WARNING, "refused a request: wrong user or password");
    if (verdict == VERDICT_UNKNOWN) {
        http_suspend(request->connection);
        schedule_hashing(gate);
    }
    return verdict;
}

int gate_configure(struct gate *gate, const void *bundle, size_t size, struct problem *problem) {
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    int r = web_bundle_open(bundle, size, &config, problem);
    if (r < 0)
        return r;
    const char *lost = gate->config ? web_config_lost_protection(gate->config, config) : NULL;
    if (lost)
        return problem_set(problem, -EPERM, "%s: %s can only be turned off by a restart",
                           config->path, lost);
    struct tls *tls;
    r = tls_new(config, &tls, problem);
    if (r < 0)
        return r;

    tls_unref(TAKE(gate->tls, tls));
    web_config_free(gate->config);
    gate->config = TAKE_PTR(config);
    gate->generation++;
    return 0;
}

int gate_new(sd_event *event, struct http *http, struct gate **ret) {
    _cleanup_(gate_freep) struct gate *gate = calloc(1, sizeof(*gate));
    if (!gate)
        return -ENOMEM;
    gate->http = http;
    int r = passwords_init(&gate->passwords);
    if (r >= 0)
        r = sd_event_add_time(event, &gate->hashing, CLOCK_MONOTONIC, UINT64_MAX, 1,
                              on_hashing_turn, gate);
    if (r < 0)
        return r;
    *ret = TAKE_PTR(gate);
    return 0;
}

void gate_free(struct gate *gate) {
    if (!gate)
        return;
    sd_event_source_disable_unref(gate->hashing);
    tls_unref(gate->tls);
    web_config_free(gate->config);
    free(gate);
}
