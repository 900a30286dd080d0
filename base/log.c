#include "base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/text.h"

enum {
    LIMIT_BURST = 5,
    LIMIT_PERIOD_S = 60,
};

static const char *const level_names[] = {
    [LOG_ERR] = "error", [LOG_WARNING] = "warn", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};

static int threshold = LOG_INFO;

int log_set_level(const char *name) {
    for (size_t i = 0; i < ARRAY_SIZE(level_names); i++)
        if (level_names[i] && strcmp(name, level_names[i]) == 0) {
            threshold = (int)i;
            return 0;
        }
    return -EINVAL;
}

const char *log_get_level(void) {
    return level_names[threshold];
}

static bool stderr_is_journal(void) {
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat st;
    char own[48];
    if (!stream || fstat(STDERR_FILENO, &st) < 0)
        return false;
    snprintf(own, sizeof(own), "%ju:%ju", (uintmax_t)st.st_dev, (uintmax_t)st.st_ino);
    return strcmp(stream, own) == 0;
}

static void append_prefix(struct buffer *line, int priority) {
    if (stderr_is_journal()) {
        buffer_printf(line, "<%d>", priority);
        return;
    }
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof(stamp), "%FT%TZ", gmtime_r(&now, &(struct tm){0}));
    buffer_printf(line, "%s %-5s ", stamp, level_names[priority]);
}

__attribute__((format(printf, 2, 0))) static void emit(int priority, const char *format,
                                                       va_list args) {
    if (priority > threshold)
        return;
    char message[2048];
    vsnprintf(message, sizeof(message), format, args);

    _cleanup_(buffer_done) struct buffer line = {0};
    append_prefix(&line, priority);
    text_append_printable(&line, message);
    buffer_puts(&line, "\n");
    fputs(line.failed ? "out of memory while logging\n" : line.data, stderr);
}

void log_at(int priority, const char *format, ...) {
    va_list args;
    va_start(args, format);
    emit(priority, format, args);
    va_end(args);
}

void log_limited(struct log_limit *limit, int priority, const char *format, ...) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (limit->count == 0 || now.tv_sec - limit->since_s >= LIMIT_PERIOD_S) {
        if (limit->count > LIMIT_BURST)
            log_at(priority, "%u messages like the next were held back",
                   limit->count - LIMIT_BURST);
        *limit = (struct log_limit){.since_s = now.tv_sec};
    }
    if (++limit->count > LIMIT_BURST)
        return;
    va_list args;
    va_start(args, format);
    emit(priority, format, args);
    va_end(args);
}
