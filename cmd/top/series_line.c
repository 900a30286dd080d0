#include "cmd/top/series_line.h"

#include <ctype.h>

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
    for (size_t n = 0; at && *at != '}'; n++) {
        char *end = skip_name(at);
        if (end == at || end[0] != '=' || end[1] != '"' || n == SERIES_MAX_LABELS)
            return NULL;
        *end = '\0';
        line->labels[n] = (struct label){at, end + 2};
        at = unescape(end + 2);
        if (at && *at == ',')
            at++;
    }
    return at ? at + 1 : NULL;
}

int series_line_parse(char *text, struct series_line *line) {
    *line = (struct series_line){text};
    char *name_end = skip_name(text), *end;
    char *value = *name_end == '{' ? parse_labels(name_end + 1, line) : name_end;
    if (name_end == text || !value || *value != ' ')
        return -EBADMSG;
    line->value = strtod(value, &end);
    if (end == value || (*end && *end != ' '))
        return -EBADMSG;
    *name_end = '\0';
    return 0;
}

const char *series_line_label(const struct series_line *line, const char *name) {
    for (const struct label *label = line->labels; label->name; label++)
        if (strcmp(label->name, name) == 0)
            return label->value;
    return "";
}
