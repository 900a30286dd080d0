/* --web.config.file, in the format of Prometheus's exporter-toolkit. */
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
    WEB_HEADER_COUNT = 5,
};

/* A cipher suite or a curve. */
struct tls_choice {
    const char *name;   /* as the file has it */
    const char *gnutls; /* as a priority string has it */
};

/* The tls_server_config section. */
struct web_tls {
    const char *file[PEM_COUNT]; /* as typed; NULL if given inline or not at all */
    char *pem[PEM_COUNT];        /* given inline, or added by web_bundle_open() */
    enum client_auth client_auth;
    const struct yml_node *allowed_sans; /* names, for yml_item(); NULL to allow any */
    enum tls_version min_version, max_version;
    bool prefer_server_order;
    const struct tls_choice *suites[WEB_MAX_CHOICES], *curves[WEB_MAX_CHOICES];
    size_t n_suites, n_curves;
};

/* Its constant strings point into `root`. */
struct web_config {
    struct yml_node *root;
    const char *path;
    bool has_tls;
    struct web_tls tls;
    char *headers[WEB_HEADER_COUNT]; /* by web_header_names; NULL if not set */
    struct yml_node **users;         /* each one's key is a name, and its text a bcrypt hash */
    size_t n_users;
};

extern const char *const web_header_names[WEB_HEADER_COUNT + 1]; /* ends in NULL */

/* Checks the text, and opens no file. `path` stands for it in messages. */
int web_config_parse(const char *path, const char *text, size_t size, struct web_config **ret,
                     struct problem *problem);

/* The protection that `current` has and `next` lacks, or NULL. A file caught while it is being
 * written can be valid and say nothing, so such a change must wait for a restart. */
const char *web_config_lost_protection(const struct web_config *current,
                                       const struct web_config *next);

void web_config_free(struct web_config *config);
DEFINE_CLEANUP(struct web_config *, web_config_free)
