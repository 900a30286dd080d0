/* The tls_server_config section of the web configuration. */
#pragma once

#include "config/yaml.h"

enum pem_kind {
    PEM_CERT,
    PEM_KEY,
    PEM_CLIENT_CA,
    PEM_COUNT,
};

/* From the weakest to the strongest. */
enum client_auth {
    CLIENT_AUTH_NONE,
    CLIENT_AUTH_REQUEST,
    CLIENT_AUTH_REQUIRE_ANY,
    CLIENT_AUTH_VERIFY_IF_GIVEN,
    CLIENT_AUTH_REQUIRE_AND_VERIFY,
};

enum tls_version {
    TLS_1_0,
    TLS_1_1,
    TLS_1_2,
    TLS_1_3,
};

enum {
    WEB_MAX_CHOICES = 16,
};

/* A cipher suite or a curve. */
struct tls_choice {
    const char *name;   /* as the file has it */
    const char *gnutls; /* as a priority string has it */
};

struct web_tls {
    char *file[PEM_COUNT]; /* as typed; NULL if given inline or not at all */
    char *pem[PEM_COUNT];  /* given inline, or added by web_bundle_open() */
    enum client_auth client_auth;
    char **allowed_sans;
    size_t n_allowed_sans;
    enum tls_version min_version, max_version;
    bool prefer_server_order;
    const struct tls_choice *suites[WEB_MAX_CHOICES], *curves[WEB_MAX_CHOICES];
    size_t n_suites, n_curves;
};

/* `tls` starts as zero, and needs web_tls_done() also after a failure. */
int web_tls_read(const struct yml_node *section, struct web_tls *tls, struct problem *problem);
void web_tls_done(struct web_tls *tls);
