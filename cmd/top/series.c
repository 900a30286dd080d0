#include "cmd/top/series.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *skip_name(char *at) {
    while (isalnum((unsigned char)*at) || *at == '_' || *at == ':')
        at++;
    return at;
}

/* Returns what follows the closing quote, or NULL. */
static char *unescape(char *at) {
    char *out = at;
    for (; *at != '"'; at++) {
        char c = *at;
        if (c == '\\')
            c = *++at == 'n' ? '\n' : *at;
        if (!c)
            return NULL;
        *out++ = c;
    }
    *out = '\0';
    return at + 1;
}

/* Returns what follows the closing brace, or NULL. */
static char *parse_labels(char *at, struct series_line *line) {
    while (at && *at != '}') {
        char *end = skip_name(at);
        if (end == at || end[0] != '=' || end[1] != '"' || line->n_labels == SERIES_MAX_LABELS)
            return NULL;
        *end = '\0';
        line->labels[line->n_labels++] = (struct label){at, end + 2};
        at = unescape(end + 2);
        if (at && *at == ',')
            at++;
    }
    return at ? at + 1 : NULL;
}

static int parse_line(char *text, struct series_line *line) {
    line->name = text;
    line->n_labels = 0;
    char *name_end = skip_name(text), *end;
    char *value = *name_end == '{' ? parse_labels(name_end + 1, line) : name_end;
    if (name_end == text || !value || *value != ' ')
        return -EBADMSG;
    line->value = strtod(value, &end);
    if (end == value || (*end && *end != ' '))
        return -EBADMSG;
    *name_end = '\0';
    line->labels[line->n_labels] = (struct label){0};
    return 1;
}

int series_line_next(char **text, struct series_line *ret) {
    while (**text) {
        char *line = *text, *newline = strchr(line, '\n');
        if (!newline)
            return -EBADMSG;
        *newline = '\0';
        *text = newline + 1;
        if (*line && *line != '#')
            return parse_line(line, ret);
    }
    return 0;
}

const char *series_line_label(const struct series_line *line, const char *name) {
    for (size_t i = 0; i < line->n_labels; i++)
        if (strcmp(line->labels[i].name, name) == 0)
            return line->labels[i].value;
    return "";
}
