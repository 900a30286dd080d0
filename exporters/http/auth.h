/* Who may be served: the web configuration in force, clients' certificates and passwords. */
#pragma once

#include "exporters/http/http.h"
#include "exporters/http/passwords.h"

struct gate;

/* It admits everybody until gate_configure(). */
int gate_new(sd_event *event, struct http *http, struct gate **ret);
void gate_free(struct gate *gate);
DEFINE_CLEANUP(struct gate *, gate_free)

/* Puts a bundle from web_bundle_read() in force. After a failure the earlier one stays. */
int gate_configure(struct gate *gate, const void *bundle, size_t size, struct problem *problem);

/* Both are NULL if there is none. */
const struct web_config *gate_config(const struct gate *gate);
struct tls *gate_tls(const struct gate *gate);

/* An enum verdict on the request's password, or -EACCES if its certificate is no longer good.
 * With VERDICT_UNKNOWN the request has been suspended, and will come again. */
int gate_check(struct gate *gate, const struct request *request);
