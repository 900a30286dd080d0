/* The web configuration and the files that it names, as one message. The sampler reads them, since
 * the server may have no right to; the server parses the certificates and keys. */
#pragma once

#include "base/buffer.h"
#include "exporters/http/web_config.h"

#define WEB_MAX_FILE_SIZE (1 << 20)

/* Appends the bundle to `out`. Relative paths start at the folder of `path`. */
int web_bundle_read(const char *path, struct buffer *out, struct problem *problem);

/* The configuration in a bundle, with the files' contents in `tls.pem`. Any bytes are safe. */
int web_bundle_open(const void *data, size_t size, struct web_config **ret,
                    struct problem *problem);

/* Says whether a server could use the configuration at `path`, certificates and keys included. */
int web_bundle_check(const char *path, struct problem *problem);
