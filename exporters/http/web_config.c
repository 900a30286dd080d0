#include "exporters/http/web_config.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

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

void web_config_free(struct web_config *config) {
    if (!config)
        return;
    web_tls_done(&config->tls);
    for (size_t i = 0; i < WEB_HEADER_COUNT; i++)
        free(config->headers[i]);
    for (size_t i = 0; i < config->n_users; i++) {
        free(config->users[i].name);
        free(config->users[i].hash);
    }
    free(config->users);
    free(config->path);
    free(config);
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
    if (r >= 0) /* It only permits HTTP/2, and every client can do without. */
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

static int read_user(const struct yml_node *node, struct web_user *user, struct problem *problem) {
    if (strchr(node->key, ':'))
        return yml_fail(node, problem, "a user's name cannot have a colon");
    int cost = node->kind == YML_SCALAR ? bcrypt_cost(node->text) : -EINVAL;
    /* The value may be a password, so the message leaves it out. */
    if (cost < MIN_BCRYPT_COST)
        return yml_fail(node, problem, "not a bcrypt hash; make one with htpasswd -nBC 10 USER");
    if (cost > MAX_BCRYPT_COST)
        return yml_fail(node, problem, "a bcrypt cost of %d is too slow; the limit is %d", cost,
                        MAX_BCRYPT_COST);
    user->name = strdup(node->key);
    user->hash = strdup(node->text);
    return user->name && user->hash ? 0 : problem_set(problem, -ENOMEM, "out of memory");
}

static int read_users(const struct yml_node *section, struct web_config *config,
                      struct problem *problem) {
    int r = yml_mapping(section, NULL, problem);
    if (r < 0 || !section)
        return r;
    if (!(config->users = calloc(section->n_children + 1, sizeof(*config->users))))
        return problem_set(problem, -ENOMEM, "out of memory");
    for (size_t i = 0; r >= 0 && i < section->n_children; i++)
        r = read_user(section->children[i], &config->users[config->n_users++], problem);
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
        r = web_tls_read(tls, &config->tls, problem);
    if (r >= 0)
        r = read_http(yml_get(root, "http_server_config"), config, problem);
    return r < 0 ? r : read_users(yml_get(root, "basic_auth_users"), config, problem);
}

int web_config_parse(const char *path, const char *text, size_t size, struct web_config **ret,
                     struct problem *problem) {
    _cleanup_(yml_freep) struct yml_node *root = NULL;
    _cleanup_(web_config_freep) struct web_config *config = calloc(1, sizeof(*config));
    if (!config || !(config->path = strdup(path)))
        return problem_set(problem, -ENOMEM, "%s: out of memory", path);
    int r = yml_parse(path, text, size, &root, problem);
    if (r >= 0)
        r = read_sections(root, config, problem);
    if (r < 0)
        return r;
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
    if (current->tls.n_allowed_sans && !next->tls.n_allowed_sans)
        return "client_allowed_sans";
    return current->n_users && !next->n_users ? "basic authentication" : NULL;
}
