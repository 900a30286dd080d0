#include "cmd/top/url.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "config/config.h"

#define METRICS "/metrics"

static bool skip_prefix(const char **text, const char *prefix) {
    if (strncasecmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    *text += strlen(prefix);
    return true;
}

static bool set_path(struct url *url, const char *path) {
    size_t length = strlen(path), suffix = strlen(METRICS);
    for (size_t i = 0; i < length; i++)
        if (!isgraph((unsigned char)path[i]) || path[i] == '?' || path[i] == '#')
            return false;
    while (length > 0 && path[length - 1] == '/')
        length--;
    if (length >= suffix && strncmp(path + length - suffix, METRICS, suffix) == 0)
        length -= suffix;
    return snprintf(url->path, sizeof(url->path), "%.*s" METRICS, (int)length, path) <
           (int)sizeof(url->path);
}

static bool set_address(struct url *url, const char *text, size_t length, const char *port) {
    char full[sizeof(url->authority) + 8];
    if (length == 0 || snprintf(url->authority, sizeof(url->authority), "%s%.*s",
                                text[0] == ':' && text[1] != ':' ? "localhost" : "", (int)length,
                                text) >= (int)sizeof(url->authority))
        return false;
    bool has_port = memchr(text, ':', length) && text[length - 1] != ']';
    snprintf(full, sizeof(full), "%s%s", url->authority, has_port ? "" : port);
    return listen_address_parse(full, &url->address, NULL) == 0 && url->address.port != 0;
}

int url_parse(const char *text, struct url *ret, struct problem *problem) {
    const char *rest = text, *port = strrchr(CONFIG_DEFAULT_LISTEN, ':');
    struct url url = {.tls = skip_prefix(&rest, "https://")};
    if (url.tls || skip_prefix(&rest, "http://"))
        port = url.tls ? ":443" : ":80";
    if (strchr(rest, '@'))
        return problem_set(problem, -EINVAL,
                           "a password in the URL would show in ps; use --user and "
                           "--password-file");
    size_t length = strcspn(rest, "/");
    if (!set_address(&url, rest, length, port) || !set_path(&url, rest + length))
        return problem_set(problem, -EINVAL,
                           "\"%.200s\" is not a URL such as http://" CONFIG_DEFAULT_LISTEN, text);
    *ret = url;
    return 0;
}
