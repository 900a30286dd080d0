/* Basic authentication against bcrypt hashes. A hash takes tens of milliseconds, so verdicts are
 * remembered, and the caller chooses when to work out a new one. */
#pragma once

#include <stdint.h>

#include "exporters/http/web_config.h"

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_GRANTED,
    VERDICT_REFUSED,
};

enum {
    PASSWORD_DIGEST_SIZE = 32,
    REMEMBERED_VERDICTS = 128,
};

struct digest_ring {
    uint8_t digests[REMEMBERED_VERDICTS][PASSWORD_DIGEST_SIZE];
    size_t n_added;
};

/* Holds keyed digests of user, hash and password, never a password. A verdict so outlasts a
 * renewal that leaves its user alone, and wrong passwords cannot push out a right one. */
struct passwords {
    uint8_t secret[PASSWORD_DIGEST_SIZE];
    struct digest_ring granted, refused;
};

int passwords_init(struct passwords *passwords);

/* The verdict on an Authorization header, which may be NULL, if that needs no hashing.
 * `config` has at least one user. */
enum verdict passwords_recall(struct passwords *passwords, const struct web_config *config,
                              const char *authorization);

/* The same, but hashes if it must. An unknown user takes as long as a known one. */
enum verdict passwords_decide(struct passwords *passwords, const struct web_config *config,
                              const char *authorization);
