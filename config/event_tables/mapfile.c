#include "config/event_tables/mapfile.h"

#include <regex.h>

#define MAX_PATTERN 127
#define PATTERN_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:()|[]+*?"
#define MIDR_REVISION_BITS 0xf0000fULL /* with the variant */

/* perf's mapfile has the first four. */
enum column {
    COLUMN_PATTERN,
    COLUMN_VERSION,
    COLUMN_PATH,
    COLUMN_TYPE,
    COLUMN_CORE_TYPE,
    COLUMN_NATIVE_MODEL,
    COLUMN_ROLE,
    COLUMN_COUNT,
};

/* A spreadsheet may have put quotes around a field. No field holds a comma. */
static void split_row(char *line, const char *columns[COLUMN_COUNT]) {
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        char *field = line ? text_trim(strsep(&line, ",")) : NULL;
        if (field && field[0] == '"' && ends_with(field, "\"")) {
            *strrchr(field, '"') = '\0';
            field++;
        }
        columns[i] = field ?: "";
    }
}

/* Repeated groups and repeated repetitions can take regcomp() exponential time. */
static bool compile(const char *pattern, regex_t *ret) {
    for (const char *c = pattern; *c; c++)
        if (strchr(")+*?", c[0]) && c[1] && strchr("+*?", c[1]))
            return false;
    char whole[MAX_PATTERN + sizeof("^()$")];
    snprintf(whole, sizeof(whole), "^(%s)$", pattern);
    return strlen(pattern) <= MAX_PATTERN && consists_of(pattern, PATTERN_CHARACTERS) &&
           regcomp(ret, whole, REG_EXTENDED | REG_NOSUB | REG_ICASE) == 0;
}

/* Whether it matches `id` with its last `n_cut` fields replaced by `end`. */
static bool matches(const regex_t *pattern, const char *id, int n_cut, const char *end) {
    char start[sizeof(((struct table_cpu *)NULL)->id)], text[sizeof(start) + 8];
    snprintf(start, sizeof(start), "%s", id);
    for (char *hyphen; n_cut-- > 0 && (hyphen = strrchr(start, '-'));)
        *hyphen = '\0';
    snprintf(text, sizeof(text), "%s%s", start, end);
    return regexec(pattern, text, 0, NULL, 0) == 0;
}

/* A row is for its own revision of an Arm core, and for later ones. */
static bool matches_midr(const char *pattern, const char *id) {
    uint64_t first = strtoull(pattern, NULL, 16), midr = strtoull(id, NULL, 16);
    return starts_with(pattern, "0x") && !((first ^ midr) & ~MIDR_REVISION_BITS) && midr >= first;
}

static bool has_role(const char *role, const struct table_cpu *cpu) {
    const char *pmu = strcasecmp(role, "Core") == 0            ? "cpu_core"
                      : strcasecmp(role, "Atom") == 0          ? "cpu_atom"
                      : strcasecmp(role, "LowPower_Atom") == 0 ? "cpu_lowpower"
                                                               : "";
    return !role[0] || strcmp(pmu, cpu->pmu) == 0;
}

/* 1 if the row is for `cpu`, which may be NULL. A pattern may leave out the stepping. */
static int read_row(const char *const columns[COLUMN_COUNT], const struct table_cpu *cpu,
                    struct mapfile_row *row) {
    regex_t pattern;
    if (!columns[COLUMN_PATH][0] || !compile(columns[COLUMN_PATTERN], &pattern))
        return -EINVAL;
    bool is_ours = false;
    *row = (struct mapfile_row){columns[COLUMN_PATH], columns[COLUMN_ROLE][0]};
    if (cpu && table_cpu_is_arm(cpu)) {
        is_ours = matches_midr(columns[COLUMN_PATTERN], cpu->id);
    } else if (cpu && cpu->id[0]) {
        is_ours = matches(&pattern, cpu->id, 0, "") || matches(&pattern, cpu->id, 1, "");
        /* No model has three digits. */
        row->is_catch_all =
            matches(&pattern, cpu->id, 2, "-FFF") || matches(&pattern, cpu->id, 2, "-FFF-0");
    }
    regfree(&pattern);
    return is_ours && has_role(columns[COLUMN_ROLE], cpu) &&
           (text_is_among(columns[COLUMN_TYPE], "core hybridcore") ||
            starts_with(columns[COLUMN_TYPE], "uncore"));
}

int mapfile_parse(const char *path, char *text, const struct table_cpu *cpu, mapfile_row_fn fn,
                  void *context, struct problem *problem) {
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    bool has_folder = false;
    for (unsigned number = 1; text; number++) {
        const char *columns[COLUMN_COUNT];
        char *line = text_trim(strsep(&text, line_end));
        if (line[0] == '#' || !line[0])
            continue;
        split_row(line, columns);
        struct mapfile_row row;
        int r = read_row(columns, cpu, &row);
        if (r < 0)
            return problem_set(problem, r,
                               "%s:%u: expected a CPU or a simple pattern, a version, a path and a "
                               "type, with commas between, as in GenuineIntel-6-8F,v1,"
                               "sapphirerapids,core",
                               path, number);
        if (r > 0 && !has_folder)
            fn(context, &row);
        /* perf takes a CPU's first row, and Intel all of them. */
        has_folder |= r > 0 && !ends_with(row.path, ".json");
    }
    return 0;
}
