#include "exporters/prometheus/negotiate.h"

#include "base/text.h"

#define UNMENTIONED (-1.0)

/* One element of a header's list, such as text/plain;version=0.0.4;q=0.5 */
struct preference {
    struct span name, version;
    double weight;
};

static bool span_is(struct span span, const char *text) {
    return span.size == strlen(text) && strncasecmp(span.data, text, span.size) == 0;
}

/* Takes the text up to one of `stops` outside quotes, less the blanks and quotes around it. */
static struct span take_until(const char **cursor, const char *stops) {
    const char *start = *cursor, *end = start;
    for (bool quoted = false; *end && (quoted || !strchr(stops, *end)); end++) {
        if (*end == '"')
            quoted = !quoted;
        else if (quoted && *end == '\\' && end[1])
            end++;
    }
    *cursor = end;
    while (start < end && strchr(" \t\"", *start))
        start++;
    while (start < end && strchr(" \t\"", end[-1]))
        end--;
    return (struct span){start, (size_t)(end - start)};
}

/* A weight that is not a number from 0 to 1 rules its element out. */
static double parse_weight(struct span text) {
    char *end;
    double weight = strtod(text.data, &end);
    return end == text.data + text.size && weight >= 0 && weight <= 1 ? weight : 0;
}

static bool next_preference(const char **cursor, struct preference *ret) {
    if (!*cursor || !**cursor)
        return false;
    *ret = (struct preference){.name = take_until(cursor, ";,"), .weight = 1};
    while (**cursor == ';') {
        ++*cursor;
        struct span key = take_until(cursor, "=;,");
        *cursor += **cursor == '=';
        struct span value = take_until(cursor, ";,");
        if (span_is(key, "q"))
            ret->weight = parse_weight(value);
        else if (span_is(key, "version"))
            ret->version = value;
    }
    *cursor += **cursor == ',';
    return true;
}

static bool offers(const struct preference *preference, const char *name, const char *version) {
    return span_is(preference->name, name) &&
           (preference->version.size == 0 || span_is(preference->version, version));
}

enum format negotiate_format(const char *accept) {
    static const char openmetrics_type[] = "application/openmetrics-text";
    double openmetrics = 0, text = UNMENTIONED, wildcard = 0;
    for (struct preference c; next_preference(&accept, &c);) {
        if (span_is(c.name, MEDIA_TYPE_TOP) && c.weight > 0)
            return FORMAT_TOP;
        /* 0.0.1 is what Prometheus called the same format before it was final. */
        if (offers(&c, openmetrics_type, "1.0.0") || offers(&c, openmetrics_type, "0.0.1"))
            openmetrics = MAX(openmetrics, c.weight);
        else if (offers(&c, "text/plain", "0.0.4"))
            text = MAX(text, c.weight);
        else if (span_is(c.name, "text/*") || span_is(c.name, "*/*"))
            wildcard = MAX(wildcard, c.weight);
    }
    if (text == UNMENTIONED)
        text = wildcard;
    return openmetrics > 0 && openmetrics >= text ? FORMAT_OPENMETRICS : FORMAT_TEXT;
}

bool negotiate_gzip(const char *accept_encoding) {
    double gzip = UNMENTIONED, identity = 0, wildcard = 0;
    for (struct preference c; next_preference(&accept_encoding, &c);) {
        if (span_is(c.name, "gzip") || span_is(c.name, "x-gzip"))
            gzip = c.weight;
        else if (span_is(c.name, "identity"))
            identity = c.weight;
        else if (span_is(c.name, "*"))
            wildcard = c.weight;
    }
    if (gzip == UNMENTIONED)
        gzip = wildcard;
    return gzip > 0 && gzip >= identity;
}

const char *format_content_type(enum format format) {
    return format == FORMAT_OPENMETRICS
               ? "application/openmetrics-text; version=1.0.0; charset=utf-8"
               : "text/plain; version=0.0.4; charset=utf-8";
}
