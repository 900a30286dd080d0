/* Where a daemon's metrics are. */
#pragma once

#include <stdbool.h>

#include "config/listen_address.h"

struct url {
    bool tls;
    struct listen_address address;
    char authority[272]; /* as typed, for the Host header and for messages */
    char path[512];
};

/* Takes an http or https URL, with or without /metrics, or just a host, host:port or :port. */
int url_parse(const char *text, struct url *ret, struct problem *problem);
