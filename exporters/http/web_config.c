#include "exporters/http/web_config.h"

#include <ctype.h>

/* Each step doubles the time of a hash; at this cost, one holds the server up for seconds. */
enum {
    MIN_BCRYPT_COST = 4,
    MAX_BCRYPT_COST = 16,
};

const char *const web_header_names[WEB_HEADER_COUNT + 1] = {
    "X-Frame-Options",  "X-Content-Type-Options",    "Content-Security-Policy",
    "X-XSS-Protection", "Strict-Transport-Security", NULL,
};

/* For the headers that take only certain values. */
static const char *const *const header_values[WEB_HEADER_COUNT] = {
    (const char *const[]){"deny", "sameorigin", NULL},
    (const char *const[]){"nosniff", NULL},
};

static const struct {
    const char *text, *file;
} pem_keys[PEM_COUNT] = {
    [PEM_CERT] = {"cert", "cert_file"},
    [PEM_KEY] = {"key", "key_file"},
    [PEM_CLIENT_CA] = {"client_ca", "client_ca_file"},
};

static const struct tls_choice suites[] = {
    {"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "AES-128-GCM"},
    {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "AES-128-GCM"},
    {"TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "AES-256-GCM"},
    {"TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "AES-256-GCM"},
    {"TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256", "CHACHA20-POLY1305"},
    {"TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256", "CHACHA20-POLY1305"},
    {NULL},
};

static const struct tls_choice curves[] = {
    {"X25519", "GROUP-X25519"},
    {"CurveP256", "GROUP-SECP256R1"},
    {"CurveP384", "GROUP-SECP384R1"},
    {"CurveP521", "GROUP-SECP521R1"},
    {NULL},
};

void web_config_free(struct web_config *config) {
    if (!config)
        return;
    for (int kind = 0; kind < PEM_COUNT; kind++)
        free(config->tls.pem[kind]);
    for (size_t i = 0; i < WEB_HEADER_COUNT; i++)
        free(config->headers[i]);
    yml_free(config->root);
    free(config);
}

/* As in the toolkit, an empty string means that the key is not set. */
static const struct yml_node *get_set(const struct yml_node *section, const char *key) {
    const struct yml_node *node = yml_get(section, key);
    return node && node->kind == YML_SCALAR && !node->text[0] ? NULL : node;
}

static int read_pem(const struct yml_node *section, enum pem_kind kind, struct web_tls *tls,
                    struct problem *problem) {
    const struct yml_node *text = get_set(section, pem_keys[kind].text);
    const struct yml_node *file = get_set(section, pem_keys[kind].file);
    if (text && file)
        return yml_fail(text, problem, "give this or %s, not both", pem_keys[kind].file);
    if (!text && !file && kind != PEM_CLIENT_CA)
        return yml_fail(section, problem, "%s or %s is missing", pem_keys[kind].file,
                        pem_keys[kind].text);
    return text ? yml_strdup(text, &tls->pem[kind], problem)
                : yml_string(file, &tls->file[kind], problem);
}

static int read_client_auth(const struct yml_node *section, struct web_tls *tls,
                            struct problem *problem) {
    static const char *const names[] = {
        [CLIENT_AUTH_NONE] = "NoClientCert",
        [CLIENT_AUTH_REQUEST] = "RequestClientCert",
        [CLIENT_AUTH_REQUIRE_ANY] = "RequireAnyClientCert",
        [CLIENT_AUTH_VERIFY_IF_GIVEN] = "VerifyClientCertIfGiven",
        [CLIENT_AUTH_REQUIRE_AND_VERIFY] = "RequireAndVerifyClientCert",
        "RequireClientCert", /* the toolkit's old name for RequireAnyClientCert */
        NULL,
    };
    const struct yml_node *node = get_set(section, "client_auth_type");
    unsigned choice = CLIENT_AUTH_NONE;
    int r = yml_choice(node, names, &choice, problem);
    if (r < 0)
        return r;
    tls->client_auth = choice > CLIENT_AUTH_REQUIRE_AND_VERIFY ? CLIENT_AUTH_REQUIRE_ANY : choice;

    bool verifies = tls->client_auth >= CLIENT_AUTH_VERIFY_IF_GIVEN;
    bool has_ca = tls->pem[PEM_CLIENT_CA] || tls->file[PEM_CLIENT_CA];
    if (verifies && !has_ca)
        return yml_fail(node, problem, "%s needs client_ca_file or client_ca", names[choice]);
    if (has_ca && !verifies)
        return yml_fail(node ?: section, problem,
                        "with %s no client would be checked against the client CA; set "
                        "client_auth_type to RequireAndVerifyClientCert",
                        names[choice]);
    return 0;
}

static int read_allowed_sans(const struct yml_node *list, struct web_tls *tls,
                             struct problem *problem) {
    if (!list)
        return 0;
    if (tls->client_auth != CLIENT_AUTH_REQUIRE_AND_VERIFY)
        return yml_fail(list, problem,
                        "a client could avoid or forge these names; set client_auth_type to "
                        "RequireAndVerifyClientCert");
    if (yml_count(list) == 0)
        return yml_fail(list, problem, "an empty list would admit nobody");
    for (size_t i = 0; i < yml_count(list); i++) {
        const char *name = "";
        int r = yml_string(yml_item(list, i), &name, problem);
        if (r < 0)
            return r;
        if (!*name)
            return yml_fail(list, problem, "a name is empty");
    }
    tls->allowed_sans = list;
    return 0;
}

static int read_versions(const struct yml_node *section, struct web_tls *tls,
                         struct problem *problem) {
    static const char *const names[] = {"TLS10", "TLS11", "TLS12", "TLS13", NULL};
    unsigned min = TLS_1_2, max = TLS_1_3;
    int r = yml_choice(yml_get(section, "min_version"), names, &min, problem);
    if (r >= 0)
        r = yml_choice(yml_get(section, "max_version"), names, &max, problem);
    if (r >= 0 && max < min)
        return yml_fail(yml_get(section, "max_version"), problem, "%s is below min_version, %s",
                        names[max], names[min]);
    tls->min_version = min;
    tls->max_version = max;
    return r;
}

static int read_choices(const struct yml_node *list, const struct tls_choice *known,
                        const struct tls_choice **chosen, size_t *n, struct problem *problem) {
    const char *names[WEB_MAX_CHOICES] = {0};
    for (size_t i = 0; known[i].name; i++)
        names[i] = known[i].name;
    unsigned seen = 0;
    for (size_t i = 0; i < yml_count(list); i++) {
        unsigned index = 0;
        if (!yml_item(list, i))
            return yml_fail(list, problem, "a name is empty");
        int r = yml_choice(yml_item(list, i), names, &index, problem);
        if (r < 0)
            return r;
        if (!(seen >> index & 1))
            chosen[(*n)++] = &known[index];
        seen |= 1U << index;
    }
    return 0;
}

static int read_tls(const struct yml_node *section, struct web_tls *tls, struct problem *problem) {
    static const char *const keys[] = {
        "cert",
        "cert_file",
        "key",
        "key_file",
        "client_ca",
        "client_ca_file",
        "client_auth_type",
        "client_allowed_sans",
        "min_version",
        "max_version",
        "cipher_suites",
        "prefer_server_cipher_suites",
        "curve_preferences",
        NULL,
    };
    tls->prefer_server_order = true;
    int r = yml_mapping(section, keys, problem);
    for (int kind = 0; r >= 0 && kind < PEM_COUNT; kind++)
        r = read_pem(section, kind, tls, problem);
    if (r >= 0)
        r = read_client_auth(section, tls, problem);
    if (r >= 0)
        r = read_allowed_sans(yml_get(section, "client_allowed_sans"), tls, problem);
    if (r >= 0)
        r = read_versions(section, tls, problem);
    if (r >= 0)
        r = read_choices(yml_get(section, "cipher_suites"), suites, tls->suites, &tls->n_suites,
                         problem);
    if (r >= 0)
        r = read_choices(yml_get(section, "curve_preferences"), curves, tls->curves, &tls->n_curves,
                         problem);
    if (r >= 0)
        r = yml_bool(yml_get(section, "prefer_server_cipher_suites"), &tls->prefer_server_order,
                     problem);
    return r;
}

static int read_header(const struct yml_node *node, const char *const *values, char **ret,
                       struct problem *problem) {
    int r = yml_strdup(node, ret, problem);
    char *text = *ret;
    if (r < 0 || !text)
        return r;
    /* A long policy is often a folded YAML block, which ends in a newline. */
    for (size_t n = strlen(text); n > 0 && isspace((unsigned char)text[n - 1]);)
        text[--n] = '\0';
    if (!text[0]) {
        free(TAKE_PTR(*ret));
        return 0;
    }
    if (strlen(text) > 2048)
        return yml_fail(node, problem, "the value is longer than 2048 bytes");
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            return yml_fail(node, problem, "the value must be one line of text");
    return values ? yml_choice(node, values, &(unsigned){0}, problem) : 0;
}

static int read_http(const struct yml_node *section, struct web_config *config,
                     struct problem *problem) {
    const struct yml_node *headers = yml_get(section, "headers");
    int r = yml_mapping(section, (const char *const[]){"http2", "headers", NULL}, problem);
    if (r >= 0) /* `http2` is checked and ignored: every client can use HTTP/1.1. */
        r = yml_bool(yml_get(section, "http2"), &(bool){false}, problem);
    if (r >= 0)
        r = yml_mapping(headers, web_header_names, problem);
    for (size_t i = 0; r >= 0 && i < WEB_HEADER_COUNT; i++)
        r = read_header(yml_get(headers, web_header_names[i]), header_values[i],
                        &config->headers[i], problem);
    return r;
}

/* The cost in a hash such as $2y$10$ and 53 characters; -EINVAL for anything else. */
static int bcrypt_cost(const char *hash) {
    static const char digits[] = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    if (strlen(hash) != 60 || strncmp(hash, "$2", 2) != 0 || !strchr("aby", hash[2]) ||
        hash[3] != '$' || strspn(hash + 4, "0123456789") != 2 || hash[6] != '$' ||
        hash[7 + strspn(hash + 7, digits)])
        return -EINVAL;
    return (hash[4] - '0') * 10 + hash[5] - '0';
}

static int check_user(const struct yml_node *node, struct problem *problem) {
    if (strchr(node->key, ':'))
        return yml_fail(node, problem, "a user's name cannot have a colon");
    int cost = node->kind == YML_SCALAR ? bcrypt_cost(node->text) : -EINVAL;
    /* The value may be a password, so the message leaves it out. */
    if (cost < MIN_BCRYPT_COST)
        return yml_fail(node, problem, "not a bcrypt hash; make one with htpasswd -nBC 10 USER");
    if (cost > MAX_BCRYPT_COST)
        return yml_fail(node, problem, "a bcrypt cost of %d is too slow; the limit is %d", cost,
                        MAX_BCRYPT_COST);
    return 0;
}

static int read_users(const struct yml_node *section, struct web_config *config,
                      struct problem *problem) {
    int r = yml_mapping(section, NULL, problem);
    if (r < 0 || !section)
        return r;
    config->users = section->children;
    config->n_users = section->n_children;
    for (size_t i = 0; r >= 0 && i < config->n_users; i++)
        r = check_user(config->users[i], problem);
    return r;
}

static int read_sections(const struct yml_node *root, struct web_config *config,
                         struct problem *problem) {
    static const char *const keys[] = {"tls_server_config", "http_server_config",
                                       "basic_auth_users", "rate_limit", NULL};
    const struct yml_node *tls = yml_get(root, "tls_server_config");
    const struct yml_node *rate_limit = yml_get(root, "rate_limit");
    config->has_tls = tls && !(tls->kind == YML_MAPPING && tls->n_children == 0);
    int r = yml_mapping(root, keys, problem);
    if (r >= 0 && rate_limit)
        r = yml_fail(rate_limit, problem, "not supported; remove it, or limit requests in a proxy");
    if (r >= 0 && config->has_tls)
        r = read_tls(tls, &config->tls, problem);
    if (r >= 0)
        r = read_http(yml_get(root, "http_server_config"), config, problem);
    return r < 0 ? r : read_users(yml_get(root, "basic_auth_users"), config, problem);
}

int web_config_parse(const char *path, const char *text, size_t size, struct web_config **ret,
                     struct problem *problem) {
    _cleanup_(web_config_freep) struct web_config *config = calloc(1, sizeof(*config));
    if (!config)
        return problem_set(problem, -ENOMEM, "%s: out of memory", path);
    int r = yml_parse(path, text, size, &config->root, problem);
    if (r >= 0)
        r = read_sections(config->root, config, problem);
    if (r < 0)
        return r;
    config->path = config->root->file;
    *ret = TAKE_PTR(config);
    return 0;
}

const char *web_config_lost_protection(const struct web_config *current,
                                       const struct web_config *next) {
    if (current->has_tls && !next->has_tls)
        return "TLS";
    if (current->tls.client_auth >= CLIENT_AUTH_REQUIRE_ANY &&
        next->tls.client_auth < current->tls.client_auth)
        return "the check of clients' certificates";
    if (current->tls.allowed_sans && !next->tls.allowed_sans)
        return "client_allowed_sans";
    return current->n_users && !next->n_users ? "basic authentication" : NULL;
}
