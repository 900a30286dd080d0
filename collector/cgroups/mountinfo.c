#include "collector/cgroups/mountinfo.h"

#include <string.h>

/* The kernel writes a space, tab, newline or backslash as \ooo. */
static void unescape(char *text) {
    const char *from = text;
    while (*from) {
        if (from[0] == '\\' && strspn(from + 1, "01234567") >= 3) {
            *text++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *text++ = *from++;
        }
    }
    *text = '\0';
}

/* id parent device root point options [tag...] - type source options */
static bool parse_line(char *line, struct mount_entry *ret) {
    char *point = NULL, *field;
    for (int i = 0; i < 5; i++)
        point = strsep(&line, " ");
    do
        field = strsep(&line, " ");
    while (field && strcmp(field, "-") != 0);
    const char *type = strsep(&line, " ");
    strsep(&line, " ");
    if (!line || !point || *point != '/')
        return false;
    unescape(point);
    *ret = (struct mount_entry){point, type, line};
    return true;
}

bool mountinfo_next(char **text, struct mount_entry *ret) {
    while (*text)
        if (parse_line(strsep(text, "\n"), ret))
            return true;
    return false;
}

bool mount_has_option(const struct mount_entry *entry, const char *option) {
    for (const char *at = entry->options; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        if (length == strlen(option) && memcmp(at, option, length) == 0)
            return true;
        at += length;
    }
    return false;
}
