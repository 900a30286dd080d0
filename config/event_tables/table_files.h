/* The JSON files at a path, and the mapfile that describes them. */
#pragma once

#include <limits.h>

#include "config/event_tables/table_types.h"

enum table_evidence {
    EVIDENCE_NONE,
    EVIDENCE_NAME,
    EVIDENCE_MAPFILE,
};

struct table_file {
    char *path;
    const char *name; /* the last part of `path` */
    bool is_at_top;   /* it is the path, or is directly in it or in its `events` folder */
    bool is_chosen, is_for_one_core_type; /* see table_choose_files() */
};

struct table_files {
    char top[PATH_MAX];           /* the real path; in a Linux tree, of the architecture's folder */
    char mapfile[PATH_MAX];       /* in `top` or just above it; empty without one */
    enum table_evidence evidence; /* on which files were chosen */
    struct table_file *at;        /* sorted */
    size_t n;
};

/* `files` starts zeroed. Failures but -ENOMEM are described. */
int table_files_list(const char *path, bool is_arm, struct table_files *files,
                     struct problem *problem);
void table_files_done(struct table_files *files);

/* As file_read_regular(), with a failure described. */
ssize_t table_file_read_text(const char *path, size_t limit, char **ret, struct problem *problem);
