#include "cmd/top/client.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "base/clock.h"
#include "base/file.h"

#define MAX_BODY_BYTES ((size_t)CLIENT_MAX_BODY_MIB << 20)

static int add_authorization(struct buffer *request, const struct client_options *options,
                             struct problem *problem) {
    _cleanup_free_ char *password = NULL;
    _cleanup_close_ int fd = open(options->password_file, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    ssize_t r = fd < 0 ? -errno : file_read_fd(fd, 4096, &password);
    if (!password)
        return problem_set(problem, (int)r, "%s: %s", options->password_file, strerror((int)-r));

    _cleanup_(buffer_done) struct buffer pair = {0};
    gnutls_datum_t encoded;
    buffer_printf(&pair, "%s:%.*s", options->user, (int)strcspn(password, "\r\n"), password);
    if (pair.failed || gnutls_base64_encode2(
                           &(gnutls_datum_t){(unsigned char *)pair.data, pair.size}, &encoded) < 0)
        return problem_set(problem, -ENOMEM, "out of memory");
    buffer_printf(request, "Authorization: Basic %.*s\r\n", (int)encoded.size, encoded.data);
    gnutls_free(encoded.data);
    return 0;
}

static int load_credentials(struct client *c, const struct client_options *o,
                            struct problem *problem) {
    if (gnutls_certificate_allocate_credentials(&c->credentials) < 0)
        return problem_set(problem, -ENOMEM, "out of memory");
    /* A host may have no CAs at all; the handshake then says what to do. */
    if (!o->ca_file)
        gnutls_certificate_set_x509_system_trust(c->credentials);
    else if (gnutls_certificate_set_x509_trust_file(c->credentials, o->ca_file,
                                                    GNUTLS_X509_FMT_PEM) <= 0)
        return problem_set(problem, -EINVAL, "cannot read a PEM certificate from %s", o->ca_file);
    int code = o->cert_file ? gnutls_certificate_set_x509_key_file(c->credentials, o->cert_file,
                                                                   o->key_file, GNUTLS_X509_FMT_PEM)
                            : 0;
    if (code < 0)
        return problem_set(problem, -EINVAL, "cannot use %s with %s: %s", o->cert_file, o->key_file,
                           gnutls_strerror(code));
    return 0;
}

int client_init(struct client *c, const struct client_options *o, struct problem *problem) {
    int r = url_parse(o->url, &c->url, problem);
    if (r < 0)
        return r;
    if (!o->user != !o->password_file)
        return problem_set(problem, -EINVAL, "--user and --password-file go together");
    if (!o->cert_file != !o->key_file)
        return problem_set(problem, -EINVAL, "--cert-file and --key-file go together");
    if (!c->url.tls && (o->ca_file || o->cert_file))
        return problem_set(problem, -EINVAL, "--ca-file and --cert-file need an https:// --url");

    /* In HTTP/1.0 no server or proxy may answer in chunks. */
    buffer_printf(&c->request,
                  "GET %s HTTP/1.0\r\nHost: %s\r\nAccept: text/plain\r\n"
                  "User-Agent: memstall-top/" MEMSTALL_VERSION "\r\n",
                  c->url.path, c->url.authority);
    c->has_password = o->user;
    if (c->has_password)
        r = add_authorization(&c->request, o, problem);
    buffer_puts(&c->request, "\r\n");
    if (c->request.failed)
        return problem_set(problem, -ENOMEM, "out of memory");
    return r == 0 && c->url.tls ? load_credentials(c, o, problem) : r;
}

void client_done(struct client *c) {
    buffer_done(&c->request);
    if (c->credentials)
        gnutls_certificate_free_credentials(c->credentials);
}

int reply_head_parse(const char *text, struct reply_head *ret) {
    static const char version[] = "HTTP/1.", length_header[] = "\r\nContent-Length:";
    size_t size = strnlen(text, CLIENT_MAX_HEAD_BYTES);
    if (memcmp(text, version, MIN(size, strlen(version))) != 0)
        return -EBADMSG;
    const char *end = memmem(text, size, "\r\n\r\n", 4);
    if (!end)
        return size < CLIENT_MAX_HEAD_BYTES ? -EAGAIN : -EBADMSG;
    const char *status = text + sizeof(version);
    if (status[0] != ' ' || strspn(status + 1, "0123456789") != 3)
        return -EBADMSG;

    *ret = (struct reply_head){strtoul(status, NULL, 10), (size_t)(end - text) + 4, -1};
    for (const char *line = text; line < end; line++)
        if (strncasecmp(line, length_header, strlen(length_header)) == 0)
            ret->body_size = MIN(strtoull(line + strlen(length_header), NULL, 10), SSIZE_MAX);
    return 0;
}

/* Leaves the body in `text`, unless the status is a refusal. */
static int receive(struct stream *stream, struct reply_head *head, struct buffer *text) {
    for (;;) {
        if (!buffer_reserve(text, 64 * 1024))
            return -ENOMEM;
        ssize_t n = stream_read(stream, text->data + text->size, text->capacity - text->size - 1);
        if (n < 0)
            return (int)n;
        if (n == 0)
            return head->size && head->body_size < 0 ? 0 : -ECONNRESET;
        text->size += (size_t)n;
        text->data[text->size] = '\0';
        if (text->size > MAX_BODY_BYTES)
            return -EFBIG;
        if (!head->size) {
            int r = reply_head_parse(text->data, head);
            if (r == -EAGAIN)
                continue;
            if (r < 0 || head->status != 200)
                return r;
            text->size -= head->size;
            memmove(text->data, text->data + head->size, text->size + 1);
        }
        if (head->body_size > (ssize_t)MAX_BODY_BYTES)
            return -EFBIG;
        if (head->body_size >= 0 && text->size >= (size_t)head->body_size)
            return 0;
    }
}

static int fail_exchange(const struct client *c, int error, bool had_head,
                         struct problem *problem) {
    const char *where = c->url.authority;
    if (error == -EFBIG)
        return problem_set(problem, error, "%s sent more than the limit of %d MiB", where,
                           CLIENT_MAX_BODY_MIB);
    if (error == -ETIMEDOUT)
        return problem_set(problem, error, "%s did not answer within %d s", where,
                           CLIENT_TIMEOUT_S);
    if (had_head || error == -ENOMEM)
        return problem_set(problem, error, "the reply from %s was cut short: %s", where,
                           strerror(-error));
    return problem_set(problem, error, "%s did not answer in HTTP; %s", where,
                       c->url.tls ? "it may want a client certificate: give --cert-file"
                                  : "if it serves TLS, give an https:// --url");
}

static int fail_status(const struct client *c, unsigned status, struct problem *problem) {
    const char *where = c->url.authority;
    if (status == 401)
        return problem_set(problem, -EACCES, "%s %s", where,
                           c->has_password ? "refused the user or the password"
                                           : "needs a password; give --user and --password-file");
    if (status == 503)
        return problem_set(problem, -EAGAIN, "%s has no fresh sample", where);
    return problem_set(problem, -EPROTO, "%s answered %s with HTTP status %u%s", where, c->url.path,
                       status, status == 403 ? "; it may want a valid --cert-file" : "");
}

int client_fetch(const struct client *c, struct waiter waiter, char **ret,
                 struct problem *problem) {
    _cleanup_(stream_done) struct stream stream = {
        .fd = -1, .waiter = waiter, .until_us = monotonic_us() + CLIENT_TIMEOUT_S * 1000000ULL};
    _cleanup_(buffer_done) struct buffer text = {0};
    struct reply_head head = {0};
    int r = stream_open(&stream, &c->url, c->credentials, problem);
    if (r < 0)
        return r;
    r = stream_write(&stream, c->request.data, c->request.size);
    if (r == 0)
        r = receive(&stream, &head, &text);
    if (r < 0)
        return fail_exchange(c, r, head.size, problem);
    if (head.status != 200)
        return fail_status(c, head.status, problem);
    *ret = buffer_take(&text);
    return 0;
}
