#include "exporters/http/passwords.h"

#include <crypt.h>
#include <gnutls/crypto.h>
#include <strings.h>

enum {
    MAX_CREDENTIALS = 1024, /* bytes of "user:password" */
    PASSWORD_DIGEST_SIZE = 32,
};

struct digest_ring {
    uint8_t digests[CACHED_VERDICTS][PASSWORD_DIGEST_SIZE];
    size_t n_added;
};

/* Holds keyed digests of user, hash and password, never a password. So a verdict outlasts a
 * reload that leaves its user alone. With two rings, wrong passwords cannot evict a right one. */
struct passwords {
    uint8_t secret[PASSWORD_DIGEST_SIZE];
    struct digest_ring granted, refused;
};

struct attempt {
    char credentials[MAX_CREDENTIALS + 1]; /* the user's name, a NUL, the password */
    const char *password;
    const char *hash; /* the user's, or for an unknown user somebody else's */
    bool is_known;
    uint8_t digest[PASSWORD_DIGEST_SIZE];
};

int passwords_new(struct passwords **ret) {
    _cleanup_free_ struct passwords *passwords = calloc(1, sizeof(*passwords));
    if (!passwords || getentropy(passwords->secret, sizeof(passwords->secret)) < 0)
        return -errno;
    *ret = TAKE_PTR(passwords);
    return 0;
}

static void attempt_done(struct attempt *attempt) {
    explicit_bzero(attempt, sizeof(*attempt));
}

static bool parse_header(const char *header, struct attempt *attempt) {
    static const char scheme[] = "Basic ";
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return false;
    header += strlen(scheme);
    gnutls_datum_t encoded = {(unsigned char *)header, strlen(header)}, plain;
    if (gnutls_base64_decode2(&encoded, &plain) < 0)
        return false;
    if (plain.size > 0 && plain.size <= MAX_CREDENTIALS && !memchr(plain.data, '\0', plain.size))
        memcpy(attempt->credentials, plain.data, plain.size);
    gnutls_free(plain.data);

    char *colon = strchr(attempt->credentials, ':');
    if (!colon)
        return false;
    *colon = '\0';
    attempt->password = colon + 1;
    return true;
}

static bool digest(const struct passwords *passwords, const char *text, uint8_t *ret) {
    return gnutls_hmac_fast(GNUTLS_MAC_SHA256, passwords->secret, sizeof(passwords->secret), text,
                            strlen(text), ret) == 0;
}

static bool prepare(const struct passwords *passwords, const struct web_config *config,
                    const char *header, struct attempt *attempt) {
    if (!parse_header(header, attempt) || !digest(passwords, attempt->credentials, attempt->digest))
        return false;
    /* Users' hashes may differ in cost. An unknown name always gets the same user's hash, so that
     * the time of the reply does not tell it from a known name. */
    attempt->hash = config->users[attempt->digest[0] % config->n_users]->text;
    for (size_t i = 0; i < config->n_users; i++)
        if (strcmp(config->users[i]->key, attempt->credentials) == 0) {
            attempt->hash = config->users[i]->text;
            attempt->is_known = true;
        }

    char text[2 * MAX_CREDENTIALS];
    snprintf(text, sizeof(text), "%d%s:%s:%s", attempt->is_known, attempt->hash,
             attempt->credentials, attempt->password);
    bool done = digest(passwords, text, attempt->digest);
    explicit_bzero(text, sizeof(text));
    return done;
}

/* Without the secret, the time that memcmp takes over a digest tells nothing. */
static bool ring_has(const struct digest_ring *ring, const uint8_t *wanted) {
    for (size_t i = 0; i < MIN(ring->n_added, CACHED_VERDICTS); i++)
        if (memcmp(ring->digests[i], wanted, PASSWORD_DIGEST_SIZE) == 0)
            return true;
    return false;
}

static bool hash_matches(const struct attempt *attempt) {
    struct crypt_data scratch = {0};
    size_t size = strlen(attempt->hash);
    const char *result = crypt_rn(attempt->password, attempt->hash, &scratch, sizeof(scratch));
    return result && strlen(result) == size && gnutls_memcmp(result, attempt->hash, size) == 0;
}

enum verdict passwords_check(struct passwords *passwords, const struct web_config *config,
                             const char *header, bool may_hash) {
    _cleanup_(attempt_done) struct attempt attempt = {0};
    if (!prepare(passwords, config, header, &attempt))
        return VERDICT_REFUSED;
    if (ring_has(&passwords->granted, attempt.digest))
        return VERDICT_GRANTED;
    if (ring_has(&passwords->refused, attempt.digest))
        return VERDICT_REFUSED;
    if (!may_hash)
        return VERDICT_UNKNOWN;

    bool granted = hash_matches(&attempt) && attempt.is_known;
    struct digest_ring *ring = granted ? &passwords->granted : &passwords->refused;
    memcpy(ring->digests[ring->n_added++ % CACHED_VERDICTS], attempt.digest, PASSWORD_DIGEST_SIZE);
    return granted ? VERDICT_GRANTED : VERDICT_REFUSED;
}
