/* The server's credentials and its rules for clients' certificates. Counted by reference, because
 * sessions go on using the old ones after a renewal. */
#pragma once

#include <gnutls/gnutls.h>

#include "exporters/http/web_config.h"

struct tls;

/* Gives NULL for a configuration without TLS. */
int tls_new(const struct web_config *config, struct tls **ret, struct problem *problem);

/* Both accept NULL. */
struct tls *tls_ref(struct tls *tls);
void tls_unref(struct tls *tls);
DEFINE_CLEANUP(struct tls *, tls_unref)

/* Call before the handshake, which then fails unless tls_verify_client() is true. */
int tls_prepare_session(struct tls *tls, gnutls_session_t session);

/* Whether the client's certificate, or its lack of one, is acceptable now. Logs a refusal. */
bool tls_verify_client(struct tls *tls, gnutls_session_t session);
