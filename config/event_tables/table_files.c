#include "config/event_tables/table_files.h"

#include <fts.h>
#include <sys/stat.h>

#include "base/file.h"

#define MAPFILE_LEVELS 4 /* from perfmon/SPR/events/FILE up to perfmon */

DEFINE_CLEANUP(FTS *, fts_close)

void table_files_done(struct table_files *files) {
    for (size_t i = 0; i < files->n; i++)
        free(files->at[i].path);
    free(TAKE_PTR(files->at));
    files->n = 0;
}

/* From the top of Linux's source, or from anywhere on the way down, to an architecture's tables. */
static void descend(char top[PATH_MAX], const char *architecture) {
    char path[PATH_MAX], mapfile[PATH_MAX];
    for (const char *way = "/tools/perf/pmu-events/arch/"; way; way = strchr(way + 1, '/')) {
        snprintf(path, sizeof(path), "%s%s%s", top, way, architecture);
        snprintf(mapfile, sizeof(mapfile), "%s/mapfile.csv", path);
        if (access(mapfile, F_OK) == 0) {
            memcpy(top, path, sizeof(path));
            return;
        }
    }
}

static void find_mapfile(struct table_files *files) {
    char folder[PATH_MAX], *slash;
    memcpy(folder, files->top, sizeof(folder));
    for (int level = 0; level < MAPFILE_LEVELS && (slash = strrchr(folder, '/')); level++) {
        snprintf(files->mapfile, sizeof(files->mapfile), "%s/mapfile.csv", folder);
        if (access(files->mapfile, F_OK) == 0)
            return;
        *slash = '\0';
    }
    files->mapfile[0] = '\0';
}

static int add_file(struct table_files *files, const FTSENT *entry) {
    struct table_file *at = reallocarray(files->at, files->n + 1, sizeof(*at));
    if (at)
        files->at = at;
    char *path = at ? strdup(entry->fts_path) : NULL;
    if (!path)
        return -ENOMEM;
    bool is_at_top = entry->fts_level <= 1 ||
                     (entry->fts_level == 2 && strcmp(entry->fts_parent->fts_name, "events") == 0);
    files->at[files->n++] = (struct table_file){path, strrchr(path, '/') + 1, is_at_top};
    return 0;
}

static int visit(struct table_files *files, FTS *walk, FTSENT *entry, struct problem *problem) {
    /* Such as .git, and the ..data of a Kubernetes volume. */
    bool is_hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
    bool is_json = !is_hidden && ends_with(entry->fts_path, ".json");
    if (entry->fts_info == FTS_D && (is_hidden || entry->fts_level == TABLES_MAX_DEPTH))
        fts_set(walk, entry, FTS_SKIP);
    bool has_failed =
        entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR;
    if (has_failed && (entry->fts_level == 0 || is_json))
        return problem_set(problem, -entry->fts_errno, "cannot read %s: %s", entry->fts_path,
                           strerror(entry->fts_errno));
    return entry->fts_info == FTS_F && is_json ? add_file(files, entry) : 0;
}

static int compare_files(const void *a, const void *b) {
    return strcmp(((const struct table_file *)a)->path, ((const struct table_file *)b)->path);
}

static int walk_top(struct table_files *files, struct problem *problem) {
    char *roots[] = {files->top, NULL};
    _cleanup_(fts_closep) FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    int r = walk ? 0 : -ENOMEM;
    size_t n_entries = 0;
    for (FTSENT *entry; r >= 0 && (entry = fts_read(walk));)
        if ((n_entries += entry->fts_info != FTS_DP) > TABLES_MAX_ENTRIES)
            r = problem_set(problem, -EFBIG,
                            "%s holds more than %d files and folders; name the tables' own folder",
                            files->top, TABLES_MAX_ENTRIES);
        else
            r = visit(files, walk, entry, problem);
    if (r >= 0 && files->n > 0)
        qsort(files->at, files->n, sizeof(*files->at), compare_files);
    return r;
}

int table_files_list(const char *path, bool is_arm, struct table_files *files,
                     struct problem *problem) {
    if (!realpath(path, files->top))
        return problem_set(problem, -errno, "cannot read %s: %s", path, strerror(errno));
    if (ends_with(files->top, "/mapfile.csv"))
        *strrchr(files->top, '/') = '\0';
    descend(files->top, is_arm ? "arm64" : "x86");
    find_mapfile(files);
    return walk_top(files, problem);
}

ssize_t table_file_read_text(const char *path, size_t limit, char **ret, struct problem *problem) {
    ssize_t size = file_read_regular(path, limit, ret);
    if (size == -EFBIG)
        return problem_set(problem, -EFBIG, "%s: larger than the limit of %zu %s", path,
                           limit >> 20 ?: limit >> 10, limit >> 20 ? "MiB" : "KiB");
    if (size < 0)
        return problem_set(problem, (int)size, "cannot read %s: %s", path, strerror((int)-size));
    return size;
}
