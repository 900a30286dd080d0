#include "config/event_tables/table_choice.h"

#include "config/event_tables/event_file.h"
#include "config/event_tables/mapfile.h"
#include "config/event_tables/table_signature.h"

/* Folders of perf's that are not named as the catalog names the core type. */
static const struct {
    const char *folder, *microarchs;
} other_names[] = {
    {"neoverse-n2-v2", "neoverse-n2 neoverse-v2"},
    {"cortex-a76-n1", "neoverse-n1"},
    {"alderlaken", "alderlake-e"},
};

struct file_chooser {
    struct table_files *files;
    const struct table_cpu *cpu;
};

static bool span_is(struct span span, const char *text) {
    return span.size == strlen(text) && strncasecmp(span.data, text, span.size) == 0;
}

static struct span folder_name(const struct table_file *file) {
    const char *slash = memrchr(file->path, '/', (size_t)(file->name - 1 - file->path));
    return slash ? (struct span){slash + 1, (size_t)(file->name - 2 - slash)} : (struct span){""};
}

static bool has_intels_name(const struct table_file *file) {
    return ends_with(file->name, "_core.json") || strstr(file->name, "_uncore");
}

static void choose(struct table_file *file, const struct table_cpu *cpu,
                   bool is_for_one_core_type) {
    file->is_chosen = !strstr(file->name, "metric") &&
                      !(table_cpu_is_arm(cpu) && event_file_is_architectures(file->name));
    file->is_for_one_core_type = is_for_one_core_type;
}

static bool has_chosen(const struct table_files *files) {
    for (size_t i = 0; i < files->n; i++)
        if (files->at[i].is_chosen)
            return true;
    return false;
}

/* Intel's files are also known by name, as people put them beside the mapfile. */
static bool is_in_row(const struct table_files *files, const struct table_file *file,
                      const char *row) {
    size_t root = (size_t)(strrchr(files->mapfile, '/') - files->mapfile) + 1;
    const char *path = file->path + root;
    row += strspn(row, "./");
    if (ends_with(row, ".json"))
        return strcmp(path, row) == 0 ||
               (has_intels_name(file) && strcmp(file->name, basename(row)) == 0);
    const char *rest = starts_with(path, row);
    return rest && (rest == file->name || (rest[0] == '/' && rest + 1 == file->name));
}

/* Linux 6.1 gives Zen 4 the table of Zen 3 by a catch-all row, and 6.12 gives Zen 6 that of Zen 5.
 */
static void choose_row(void *context, const struct mapfile_row *row) {
    struct file_chooser *chooser = context;
    struct table_files *files = chooser->files;
    for (struct table_file *file = files->at; file < files->at + files->n; file++)
        if (!row->is_catch_all && is_in_row(files, file, row->path))
            choose(file, chooser->cpu, row->is_for_one_core_type);
}

static int read_mapfile(const char *path, struct file_chooser *chooser, struct problem *problem) {
    _cleanup_free_ char *text = NULL;
    ssize_t r = table_file_read_text(path, TABLES_MAX_MAPFILE_KIB << 10, &text, problem);
    return r < 0 ? (int)r : mapfile_parse(path, text, chooser->cpu, choose_row, chooser, problem);
}

int table_check_mapfile(const char *path, struct problem *problem) {
    return read_mapfile(path, &(struct file_chooser){0}, problem);
}

/* As in sapphirerapids_uncore.json, or alderlake_gracemont_core.json for one of a hybrid's cores.
 */
static void choose_by_intels_name(struct table_file *file, const struct table_cpu *cpu) {
    const char *pmu = strstr(file->name, "cove_core.")                  ? "cpu_core"
                      : starts_with(file->name, "arrowlake_crestmont_") ? "cpu_lowpower"
                      : strstr(file->name, "mont_core.")                ? "cpu_atom"
                                                                        : NULL;
    if (table_cpu_is_of_family(cpu, (struct span){file->name, strcspn(file->name, "_")}) &&
        (!pmu || strcmp(pmu, cpu->pmu) == 0))
        choose(file, cpu, pmu);
}

static void choose_by_name(struct table_file *file, const struct table_cpu *cpu, struct span name) {
    bool is_own = span_is(name, cpu->microarch);
    for (size_t i = 0; i < ARRAY_SIZE(other_names); i++)
        is_own |= span_is(name, other_names[i].folder) &&
                  text_is_among(cpu->microarch, other_names[i].microarchs);
    if (is_own || table_cpu_is_of_family(cpu, name))
        choose(file, cpu, is_own);
}

int table_choose_files(struct table_files *files, const struct table_cpu *cpu,
                       struct problem *problem) {
    struct file_chooser chooser = {files, cpu};
    int r = files->mapfile[0] ? read_mapfile(files->mapfile, &chooser, problem) : 0;
    files->evidence = EVIDENCE_MAPFILE;
    if (r < 0 || has_chosen(files))
        return r;

    files->evidence = EVIDENCE_NAME;
    struct table_file *end = files->at + files->n;
    for (struct table_file *file = files->at; cpu->microarch[0] && file < end; file++)
        if (has_intels_name(file)) {
            choose_by_intels_name(file, cpu);
        } else {
            choose_by_name(file, cpu, folder_name(file));
            choose_by_name(file, cpu,
                           (struct span){file->name, strlen(file->name) - strlen(".json")});
        }
    if (has_chosen(files))
        return 0;

    files->evidence = EVIDENCE_NONE;
    for (struct table_file *file = files->at; cpu->microarch[0] && file < end; file++)
        if (file->is_at_top && !has_intels_name(file))
            choose(file, cpu, false);
    return has_chosen(files) ? 0 : table_fail_without_evidence(files, cpu, problem);
}
