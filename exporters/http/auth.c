#include "exporters/http/auth.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/timer.h"
#include "exporters/http/tls.h"
#include "exporters/http/web_bundle.h"

enum {
    /* A connection can outlive its certificate, so that is checked again this often. */
    VERIFY_PERIOD_S = 10,
    PEER_BUCKETS = 1024,
    FAILURES_REMEMBERED = 1000,
    /* After a hash, others are served for at least this fraction of the time that it took. */
    PAUSE_DIVISOR = 4,
};

struct auth {
    struct http *http;
    struct web_config *config;
    struct tls *tls;
    uint64_t generation; /* counts the configurations */
    struct passwords *passwords;
    sd_event_source *hash_timer;
    uint64_t next_hash_ns;
    uint16_t failures[PEER_BUCKETS]; /* wrong passwords, by a hash of the peer */
    unsigned n_failures;
    struct log_limit refusal_log;
};

const struct web_config *auth_config(const struct auth *auth) {
    return auth->config;
}

struct tls *auth_tls(const struct auth *auth) {
    return auth->tls;
}

static uint16_t *failures_of(struct auth *auth, const struct connection *c) {
    return &auth->failures[hash_bytes(HASH_START, &c->peer, sizeof(c->peer)) % PEER_BUCKETS];
}

static void note_failure(struct auth *auth, const struct connection *c) {
    if (++auth->n_failures % FAILURES_REMEMBERED == 0)
        memset(auth->failures, 0, sizeof(auth->failures));
    ++*failures_of(auth, c);
}

/* The request that has waited longest, among the peers that sent the fewest wrong passwords. So a
 * peer that guesses passwords cannot hold up the others. */
static struct connection *next_to_hash(struct auth *auth) {
    struct connection *best = NULL;
    CONNECTIONS_FOREACH (c, http_connections(auth->http)) {
        if (!c->is_suspended)
            continue;
        int lead = best ? *failures_of(auth, best) - *failures_of(auth, c) : 1;
        if (lead > 0 || (lead == 0 && c->sequence < best->sequence))
            best = c;
    }
    return best;
}

static int on_hash_timer(UNUSED sd_event_source *source, UNUSED uint64_t us, void *context) {
    struct auth *auth = context;
    struct http_request request = {next_to_hash(auth)};
    if (!request.connection)
        return 0;
    uint64_t start = monotonic_ns();
    const char *header = http_header(&request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (passwords_check(auth->passwords, auth->config, header, true) == VERDICT_REFUSED)
        note_failure(auth, request.connection);
    http_resume(auth->http, request.connection);

    uint64_t end = monotonic_ns();
    auth->next_hash_ns = end + (end - start) / PAUSE_DIVISOR;
    timer_set(auth->hash_timer, auth->next_hash_ns);
    return 0;
}

static bool certificate_is_valid(struct auth *auth, struct connection *c) {
    time_t now = time(NULL);
    if (c->verified_generation == auth->generation && labs(now - c->verified_at) < VERIFY_PERIOD_S)
        return true;
    if (!tls_verify_client(auth->tls, http_tls_session(c)))
        return false;
    c->verified_generation = auth->generation;
    c->verified_at = now;
    return true;
}

int auth_check(struct auth *auth, const struct http_request *request) {
    if (auth->tls && !certificate_is_valid(auth, request->connection))
        return -EACCES;
    if (!auth->config || auth->config->n_users == 0)
        return VERDICT_GRANTED;

    const char *header = http_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    enum verdict verdict = passwords_check(auth->passwords, auth->config, header, false);
    if (verdict == VERDICT_REFUSED && header)
        log_limited(&auth->refusal_log, LOG_WARNING, "refused a request: wrong user or password");
    if (verdict == VERDICT_UNKNOWN) {
        http_suspend(request->connection);
        timer_set(auth->hash_timer, auth->next_hash_ns);
    }
    return verdict;
}

int auth_configure(struct auth *auth, const void *bundle, size_t size, struct problem *problem) {
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    int r = web_bundle_open(bundle, size, &config, problem);
    if (r < 0)
        return r;
    const char *lost = auth->config ? web_config_lost_protection(auth->config, config) : NULL;
    if (lost)
        return problem_set(problem, -EPERM, "%s: %s can only be turned off by a restart",
                           config->path, lost);
    struct tls *tls;
    r = tls_new(config, &tls, problem);
    if (r < 0)
        return r;

    tls_unref(auth->tls);
    auth->tls = tls;
    web_config_free(auth->config);
    auth->config = TAKE_PTR(config);
    auth->generation++;
    return 0;
}

int auth_new(sd_event *event, struct http *http, struct auth **ret) {
    _cleanup_(auth_freep) struct auth *auth = calloc(1, sizeof(*auth));
    if (!auth)
        return -ENOMEM;
    auth->http = http;
    int r = passwords_new(&auth->passwords);
    if (r >= 0)
        r = timer_new(event, &auth->hash_timer, on_hash_timer, auth);
    if (r < 0)
        return r;
    *ret = TAKE_PTR(auth);
    return 0;
}

void auth_free(struct auth *auth) {
    if (!auth)
        return;
    sd_event_source_disable_unref(auth->hash_timer);
    free(auth->passwords);
    tls_unref(auth->tls);
    web_config_free(auth->config);
    free(auth);
}
