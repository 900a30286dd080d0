#include "exporters/site.h"

#include <errno.h>

#include "base/log.h"
#include "exporters/feed.h"
#include "exporters/snapshot_text.h"
#include "exporters/status/page.h"

enum notice {
    NOTICE_HEALTHY,
    NOTICE_READY,
    NOTICE_WAITING,
    NOTICE_STALE,
    NOTICE_FAILED,
    NOTICE_UNAUTHORIZED,
    NOTICE_NOT_FOUND,
    NOTICE_BAD_METHOD,
    NOTICE_HAS_BODY,
    NOTICE_COUNT,
};

struct header {
    const char *name, *value;
};

static const struct {
    unsigned status;
    const char *text;
    struct header header;
} notices[NOTICE_COUNT] = {
    [NOTICE_HEALTHY] = {200, "memstall is healthy.\n"},
    [NOTICE_READY] = {200, "memstall is ready.\n"},
    [NOTICE_WAITING] = {503, "The first sample has not been taken yet.\n"},
    [NOTICE_STALE] = {503, "The sampler has stopped sending samples; the last one is stale.\n"},
    [NOTICE_FAILED] = {500, "The reply could not be built; see memstall's log.\n"},
    [NOTICE_UNAUTHORIZED] = {401,
                             "A valid user and password are needed.\n",
                             {"WWW-Authenticate", "Basic realm=\"memstall\", charset=\"UTF-8\""}},
    [NOTICE_NOT_FOUND] = {404, "Not found. The routes are /, /metrics, /-/healthy and /-/ready.\n"},
    [NOTICE_BAD_METHOD] = {405, "Only GET and HEAD are allowed.\n", {"Allow", "GET, HEAD"}},
    [NOTICE_HAS_BODY] = {413, "A request must have no body.\n"},
};

struct site {
    const struct web_config *config;
    struct feed feed;
    struct trends *trends;
    struct http_reply notices[NOTICE_COUNT];
    struct http_reply metrics[FORMAT_COUNT][2]; /* plain and compressed */
    size_t last_size[2];                        /* of those, to reserve room at once */
    struct http_reply page;
    struct log_limit failure_log, stale_log;
};

static bool add_header(struct MHD_Response *response, const char *name, const char *value) {
    return !name || !value || MHD_add_response_header(response, name, value) == MHD_YES;
}

/* Takes the memory of `body` over. Without memory for all of it, `reply` stays empty. */
static void build(const struct site *site, struct http_reply *reply, unsigned status,
                  struct buffer *body, const struct header *headers, size_t n_headers) {
    if (body->failed)
        return;
    *reply = (struct http_reply){.status = status, .size = body->size};
    reply->response =
        MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_MUST_FREE);
    if (!reply->response)
        return;
    *body = (struct buffer){0};

    bool complete = true;
    for (size_t i = 0; i < n_headers; i++)
        complete &= add_header(reply->response, headers[i].name, headers[i].value);
    for (size_t i = 0; site->config && i < WEB_HEADER_COUNT; i++)
        complete &= add_header(reply->response, web_header_names[i], site->config->headers[i]);
    if (!complete)
        http_reply_done(reply);
}

static struct http_reply *notice(struct site *site, enum notice which) {
    struct http_reply *reply = &site->notices[which];
    if (reply->response)
        return reply;
    _cleanup_(buffer_done) struct buffer body = {0};
    buffer_puts(&body, notices[which].text);
    struct header headers[] = {{"Content-Type", "text/plain; charset=utf-8"},
                               notices[which].header};
    build(site, reply, notices[which].status, &body, headers, ARRAY_SIZE(headers));
    return reply;
}

static struct http_reply *failure(struct site *site, const char *what, int error) {
    log_limited(&site->failure_log, LOG_ERR, "cannot build %s: %s", what, strerror(-error));
    return notice(site, NOTICE_FAILED);
}

static struct http_reply *serve_metrics(struct site *site, const struct http_request *request) {
    enum format format = negotiate_format(http_header(request, MHD_HTTP_HEADER_ACCEPT));
    bool compress = negotiate_gzip(http_header(request, MHD_HTTP_HEADER_ACCEPT_ENCODING));
    struct http_reply *reply = &site->metrics[format][compress];
    if (reply->response)
        return reply;

    const struct snapshot *snapshot;
    _cleanup_(buffer_done) struct buffer body = {0};
    buffer_reserve(&body, site->last_size[compress] + site->last_size[compress] / 8);
    int r = feed_snapshot(&site->feed, &snapshot);
    if (r >= 0)
        r = metrics_render(snapshot, format, compress, &body);
    if (r < 0)
        return failure(site, "the metrics", r);
    site->last_size[compress] = body.size;
    struct header headers[] = {{"Content-Type", format_content_type(format)},
                               {"Content-Encoding", compress ? "gzip" : NULL},
                               {"Vary", "Accept, Accept-Encoding"}};
    build(site, reply, MHD_HTTP_OK, &body, headers, ARRAY_SIZE(headers));
    return reply;
}

/* Adds a point to the trends, and renders the page if there is a `body` for it. */
static int update_page(struct site *site, struct buffer *body) {
    const struct snapshot *snapshot;
    _cleanup_(metrics_freep) struct metrics *m = metrics_new();
    int r = m ? feed_snapshot(&site->feed, &snapshot) : -ENOMEM;
    if (r < 0)
        return r;
    snapshot_emit(snapshot, m);
    snapshot_emit_process(snapshot, m);
    r = metrics_error(m) ?: trends_record(site->trends, m);
    return r < 0 || !body ? r : page_render(m, site->trends, body);
}

static struct http_reply *serve_page(struct site *site, const struct http_request *request) {
    (void)request;
    if (site->page.response)
        return &site->page;

    _cleanup_(buffer_done) struct buffer body = {0};
    int r = update_page(site, &body);
    if (r < 0)
        return failure(site, "the status page", r);
    struct header headers[] = {{"Content-Type", "text/html; charset=utf-8"},
                               {"Content-Security-Policy", PAGE_SECURITY_POLICY},
                               {"Cache-Control", "no-store"}};
    build(site, &site->page, MHD_HTTP_OK, &body, headers, ARRAY_SIZE(headers));
    return &site->page;
}

static struct http_reply *serve_ready(struct site *site, const struct http_request *request) {
    (void)request;
    return notice(site, NOTICE_READY);
}

static struct http_reply *serve_healthy(struct site *site, const struct http_request *request) {
    (void)request;
    return notice(site, NOTICE_HEALTHY);
}

struct http_reply *site_route(struct site *site, const struct http_request *request) {
    static const struct {
        const char *path;
        bool needs_sample;
        struct http_reply *(*serve)(struct site *site, const struct http_request *request);
    } routes[] = {
        {"/metrics", true, serve_metrics},
        {"/", true, serve_page},
        {"/-/ready", true, serve_ready},
        {"/-/healthy", false, serve_healthy},
    };
    for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
        if (strcmp(request->path, routes[i].path) != 0)
            continue;
        enum feed_state state = feed_state(&site->feed);
        if (state == FEED_STALE) {
            log_limited(&site->stale_log, LOG_ERR, "no sample is arriving; answering with 503");
            return notice(site, NOTICE_STALE);
        }
        if (state == FEED_WAITING && routes[i].needs_sample)
            return notice(site, NOTICE_WAITING);
        return routes[i].serve(site, request);
    }
    return notice(site, NOTICE_NOT_FOUND);
}

struct http_reply *site_screen(struct site *site, const struct http_request *request) {
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return notice(site, NOTICE_BAD_METHOD);
    return request->has_body ? notice(site, NOTICE_HAS_BODY) : NULL;
}

struct http_reply *site_unauthorized(struct site *site) {
    return notice(site, NOTICE_UNAUTHORIZED);
}

static void forget_sample_replies(struct site *site) {
    for (int format = 0; format < FORMAT_COUNT; format++) {
        http_reply_done(&site->metrics[format][false]);
        http_reply_done(&site->metrics[format][true]);
    }
    http_reply_done(&site->page);
}

void site_set_snapshot(struct site *site, struct message *message) {
    forget_sample_replies(site);
    feed_replace(&site->feed, message);

    if (trends_are_due(site->trends))
        update_page(site, NULL); /* a failure only leaves a gap in the plots */
}

void site_set_config(struct site *site, const struct web_config *config) {
    site->config = config;
    forget_sample_replies(site);
    for (int i = 0; i < NOTICE_COUNT; i++)
        http_reply_done(&site->notices[i]);
}

int site_new(struct site **ret) {
    _cleanup_free_ struct site *site = calloc(1, sizeof(*site));
    if (!site || trends_new(&site->trends) < 0)
        return -ENOMEM;
    site->feed.message = MESSAGE_EMPTY;
    *ret = TAKE_PTR(site);
    return 0;
}

void site_free(struct site *site) {
    if (!site)
        return;
    site_set_config(site, NULL);
    feed_done(&site->feed);
    trends_free(site->trends);
    free(site);
}
