/* The routes and their replies. Each is built on demand, at most once for a sample. */
#pragma once

#include "exporters/channel.h"
#include "exporters/http/http.h"
#include "exporters/http/web_config.h"

struct site;

int site_new(struct site **ret);
void site_free(struct site *site);
DEFINE_CLEANUP(struct site *, site_free)

/* Takes `message` over. */
void site_set_snapshot(struct site *site, struct message *message);

/* For its headers. `config` must last until the next call. */
void site_set_config(struct site *site, const struct web_config *config);

/* Replies stay the site's, and are valid until the next snapshot or configuration. */

/* The refusal of a request that no route would take, whoever sent it; otherwise NULL. */
struct http_reply *site_screen(struct site *site, const struct http_request *request);
struct http_reply *site_unauthorized(struct site *site);
struct http_reply *site_route(struct site *site, const struct http_request *request);
