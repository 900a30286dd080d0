/* Choosing a reply's form from the request's headers. Any text is safe; NULL means no header. */
#pragma once

#include <stdbool.h>

enum format {
    FORMAT_TEXT, /* Prometheus text 0.0.4 */
    FORMAT_OPENMETRICS,
    FORMAT_TOP, /* the text, with the METRIC_DERIVED families */
    FORMAT_COUNT,
};

/* The media type by which `memstall top` asks for FORMAT_TOP. */
#define MEDIA_TYPE_TOP "text/vnd.memstall.top"

/* FORMAT_TOP if `accept` names it. Else OpenMetrics if it names that with a weight no lower than
 * that of text; otherwise text. */
enum format negotiate_format(const char *accept);

bool negotiate_gzip(const char *accept_encoding);

const char *format_content_type(enum format format);
