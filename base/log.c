#include "base/log.h"

#include <stdarg.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/log_output.h"
#include "base/text.h"

enum {
    LIMIT_BURST = 5,
    LIMIT_PERIOD_S = 60,
};

static const char *const level_names[] = {
    [LOG_ERR] = "error", [LOG_WARNING] = "warn", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};

static int threshold = LOG_INFO;
static unsigned long unreported_drops; /* of this process */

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

static bool write_line(int priority, const char *message) {
    static const char no_memory[] = "out of memory while logging\n";
    _cleanup_(buffer_done) struct buffer line = {0};
    append_prefix(&line, priority);
    text_append_printable(&line, message);
    buffer_puts(&line, "\n");
    return line.failed ? log_output_write(no_memory, strlen(no_memory))
                       : log_output_write(line.data, line.size);
}

/* The report ignores the level, since the lines that it stands for had passed that. */
void log_report_drops(void) {
    if (unreported_drops == 0)
        return;
    char message[96];
    snprintf(message, sizeof(message), "dropped %lu log line%s that standard error did not take",
             unreported_drops, unreported_drops == 1 ? "" : "s");
    if (write_line(LOG_WARNING, message))
        unreported_drops = 0;
}

__attribute__((format(printf, 2, 0))) static void emit(int priority, const char *format,
                                                       va_list args) {
    if (priority > threshold)
        return;
    char message[2048];
    vsnprintf(message, sizeof(message), format, args);
    log_report_drops();
    if (unreported_drops == 0 && write_line(priority, message))
        return;
    unreported_drops++;
    log_drops_add_one();
}

void log_at(int priority, const char *format, ...) {
    va_list args;
    va_start(args, format);
    emit(priority, format, args);
    va_end(args);
}

void log_limited(struct log_limit *limit, int priority, const char *format, ...) {
    uint64_t now_ns = monotonic_ns();
    if (limit->count == 0 || now_ns - limit->since_ns >= LIMIT_PERIOD_S * NS_PER_S) {
        if (limit->count > LIMIT_BURST)
            log_at(priority, "%u messages like the next were held back",
                   limit->count - LIMIT_BURST);
        *limit = (struct log_limit){.since_ns = now_ns};
    }
    if (++limit->count > LIMIT_BURST)
        return;
    va_list args;
    va_start(args, format);
    emit(priority, format, args);
    va_end(args);
}
