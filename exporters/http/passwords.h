/* Basic authentication against bcrypt hashes. A hash takes tens of milliseconds, so verdicts are
 * cached, and the caller chooses when to compute a new one. */
#pragma once

#include "exporters/http/web_config.h"

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_GRANTED,
    VERDICT_REFUSED,
};

enum {
    CACHED_VERDICTS = 128, /* of each kind */
};

struct passwords;

/* Release it with free(). */
int passwords_new(struct passwords **ret);

/* The verdict on an Authorization header, which may be NULL, if that needs no hashing.
 * `config` has at least one user. */
enum verdict passwords_check_cached(struct passwords *passwords, const struct web_config *config,
                                    const char *authorization);

/* The same, but hashes if it must. An unknown user takes as long as a known one. */
enum verdict passwords_check(struct passwords *passwords, const struct web_config *config,
                             const char *authorization);
