/* Authentication of requests by certificate and password, under the current web configuration. */
#pragma once

#include "exporters/http/http.h"
#include "exporters/http/passwords.h"

struct auth;

/* It grants every request until auth_configure(). */
int auth_new(sd_event *event, struct http *http, struct auth **ret);
void auth_free(struct auth *auth);
DEFINE_CLEANUP(struct auth *, auth_free)

/* Applies a bundle from web_bundle_read(). After a failure the earlier one stays. */
int auth_configure(struct auth *auth, const void *bundle, size_t size, struct problem *problem);

/* Both are NULL if there is none. */
const struct web_config *auth_config(const struct auth *auth);
struct tls *auth_tls(const struct auth *auth);

/* An enum verdict on the request's password, or -EACCES if its certificate is no longer valid.
 * With VERDICT_UNKNOWN the request has been suspended, and will come again. */
int auth_check(struct auth *auth, const struct http_request *request);
