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

/* The verdict on an Authorization header, which may be NULL; VERDICT_UNKNOWN if it needs a hash and
 * `may_hash` is false. An unknown user takes as long as a known one. `config` has a user. */
enum verdict passwords_check(struct passwords *passwords, const struct web_config *config,
                             const char *header, bool may_hash);
