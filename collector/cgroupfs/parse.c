#include "collector/cgroupfs/parse.h"

#include <limits.h>
#include <math.h>

/* The decimal number at `text`, which must end its word. NULL gives NaN. */
static double number_at(const char *text) {
    if (!text || *text < '0' || *text > '9')
        return NAN;
    char *end;
    uint64_t value = strtoull(text, &end, 10);
    return value <= INT64_MAX && (!*end || *end == ' ' || *end == '\n') ? (double)value : NAN;
}

/* What follows `key` in the first line that starts with it, or NULL. */
static const char *after_key(const char *text, const char *key) {
    const char *at = strstr(text, key);
    while (at && at != text && at[-1] != '\n')
        at = strstr(at + 1, key);
    return at ? at + strlen(key) : NULL;
}

static double keyed_number(const char *text, const char *key) {
    return number_at(after_key(text, key));
}

/* The number that follows `label` in the rest of a line, which may be NULL. */
static double labelled_number(const char *line, const char *label) {
    const char *at = line ? memmem(line, strcspn(line, "\n"), label, strlen(label)) : NULL;
    return at ? number_at(at + strlen(label)) : NAN;
}

double parse_pressure_us(const char *text, const char *kind) {
    return labelled_number(after_key(text, kind), " total=");
}

/* In v1, only the keys with "total_" include descendants. The refaults are there since Linux 6.1.
 */
static struct memory_stat parse_v1_stat(const char *text) {
    return (struct memory_stat){
        keyed_number(text, "total_workingset_refault_anon ") +
            keyed_number(text, "total_workingset_refault_file "),
        keyed_number(text, "total_rss "),
        keyed_number(text, "total_rss_huge "),
        keyed_number(text, "total_cache "),
    };
}

/* Before Linux 5.9 only file pages' refaults were counted, under one key. */
static struct memory_stat parse_v2_stat(const char *text) {
    double refaults = keyed_number(text, "workingset_refault_anon ") +
                      keyed_number(text, "workingset_refault_file ");
    return (struct memory_stat){
        isnan(refaults) ? keyed_number(text, "workingset_refault ") : refaults,
        keyed_number(text, "anon "),
        keyed_number(text, "anon_thp "),
        keyed_number(text, "file "),
    };
}

struct memory_stat parse_memory_stat(const char *text, bool v1) {
    return v1 ? parse_v1_stat(text) : parse_v2_stat(text);
}

/* v1 has "hierarchical_total=9 N0=4 N1=5", in pages. v2 has "anon N0=4096 N1=0" and the same for
 * "file", in bytes. */
void parse_numa_stat(const char *text, bool v1, const int *nodes, size_t n_nodes,
                     double *ret_bytes) {
    const char *pages = v1 ? after_key(text, "hierarchical_total=") : NULL;
    const char *anon = v1 ? NULL : after_key(text, "anon ");
    const char *file = v1 ? NULL : after_key(text, "file ");
    for (size_t i = 0; i < n_nodes; i++) {
        char label[16];
        snprintf(label, sizeof(label), "N%d=", nodes[i]);
        ret_bytes[i] = v1 ? labelled_number(pages, label) * getpagesize()
                          : labelled_number(anon, label) + labelled_number(file, label);
    }
}

void parse_processes(const char *text, struct buffer *pids) {
    for (; *text; text = strchrnul(text, '\n'), text += *text != '\0') {
        double number = number_at(text);
        if (number > 0 && number <= INT_MAX)
            buffer_append(pids, &(pid_t){(pid_t)number}, sizeof(pid_t));
    }
}
