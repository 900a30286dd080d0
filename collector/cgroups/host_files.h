/* Reading the host's files, below `cgroups.host_root`, and taking names out of them. Users write
 * some of these files, so all that is read has a limit. */
#pragma once

#include <jansson.h>
#include <limits.h>

#include "base/buffer.h"
#include "collector/cgroups/path.h"
#include "collector/kernel/kernel.h"

/* What the files of the kubelet and the runtimes say of a container or a pod. A name has only
 * letters, digits, '.', '_', '~' and '-'; it is empty where unknown. */
struct names {
    enum runtime runtime;
    bool is_sandbox;
    bool kubelet_omits_it;     /* it has log links for other containers, but none for this one */
    bool is_deployment_config; /* OpenShift put a version number in the pod's name */
    char namespace[NAME_MAX + 1], pod[NAME_MAX + 1], container[NAME_MAX + 1];
    /* For a container in no pod: the name that outlasts a deploy, or two with a slash between. */
    char workload[WORKLOAD_SIZE];
};

/* The reads of one round of look-ups. Set the first three fields, and zero the rest. */
struct host_files {
    struct kernel *kernel;
    const struct kernel_ops *ops; /* the kernel's, which a hung look-up may outlive */
    const char *host_root;
    size_t bytes_read;
    uint64_t wait_until_ns; /* for look-ups in the background; 0 before the first */
    int error;              /* why the current look-up should be tried again, or 0 */
    char denied[PATH_MAX];  /* the first file that could not be read for want of permission */
    char *last_text;        /* of the last JSON file, which may list many containers */
    json_t *last_json;
};

void host_files_done(struct host_files *files);

/* The text of a file; NULL if it cannot be had. */
char *host_read(struct host_files *files, const char *format, ...) PRINTF_LIKE(2);

/* Takes over what host_read() gave, and parses it. NULL for NULL, and JSON's null for text that is
 * malformed or past a limit. The result is valid until the next call. */
json_t *host_parse_json(struct host_files *files, char *text);

/* Appends the entries of a directory to `listing`, as "/one/two/". The first takes a path as this
 * process sees it, and the second one on the host. */
void list_entries(struct host_files *files, const char *directory, struct buffer *listing);
void host_list(struct host_files *files, const char *directory, struct buffer *listing);

/* Steps through a listing, which this changes. Start with its text in `*rest`; NULL at the end. */
const char *next_entry(char **rest);

/* Fails for NULL, and for text that is empty, too long or has a character that no name has. */
bool copy_name(const char *text, char ret[NAME_MAX + 1]);
