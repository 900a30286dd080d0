#include "collector/cgroups/path.h"

#include <stdio.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"
#define UUID_LENGTH 36
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* Kubernetes draws generated names from these, so that they spell no words. */
#define POD_RANDOM "bcdfghjklmnpqrstvwxz2456789"
/* A Deployment's template hash is a 32-bit number, with each digit mapped to one of these. */
#define POD_TEMPLATE_HASH "456789bcdf"
#define POD_RANDOM_LENGTH 5
#define POD_MAX_LENGTH 63

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length > strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static bool consists_of(const char *text, const char *alphabet) {
    return text && *text && !text[strspn(text, alphabet)];
}

static bool is_uuid(const char *text) {
    return strlen(text) == UUID_LENGTH && consists_of(text, HEX "-") && text[8] == '-' &&
           text[23] == '-';
}

static bool is_random_id(const char *text) {
    return is_uuid(text) || (strlen(text) >= 16 && consists_of(text, HEX));
}

/* Accept=yes sockets number their instances and add the peer: 7-1234-0, 7-[::1]:22-[::1]:4000. */
static bool is_connection(const char *instance) {
    const char *peer = instance + strspn(instance, DIGITS);
    return peer > instance && *peer == '-' &&
           (strchr(peer, ':') || (consists_of(peer, DIGITS "-_") && strchr(peer + 1, '-')));
}

/* systemd-run's own names: run-1234, run-u12, run-r<128 bits>, run-p1234-i5678. */
static bool is_run_id(const char *id) {
    return id && (consists_of(id + (*id == 'u'), DIGITS) || (*id == 'r' && is_random_id(id + 1)) ||
                  (*id == 'p' && strstr(id, "-i") && consists_of(id + 1, DIGITS "-i")));
}

static size_t unit_stem_length(const char *stem, bool is_scope) {
    size_t length = strlen(stem);
    const char *at = strchr(stem, '@'), *dash = strrchr(stem, '-');
    if (at && (is_connection(at + 1) || is_random_id(at + 1)))
        return (size_t)(at + 1 - stem);
    if (is_run_id(after(stem, "run-")))
        return strlen("run");
    if (!is_scope)
        return length;
    if (after(stem, "session-"))
        return strlen("session");
    if (length > UUID_LENGTH + 1 && is_uuid(stem + length - UUID_LENGTH))
        return length - UUID_LENGTH - 1;
    if (dash && dash > stem && (consists_of(dash + 1, DIGITS) || is_random_id(dash + 1)))
        return (size_t)(dash - stem);
    return length;
}

void unit_strip_instance(char *unit) {
    char *dot = strrchr(unit, '.');
    if (!dot)
        return;
    *dot = '\0';
    size_t length = unit_stem_length(unit, strcmp(dot + 1, "scope") == 0);
    *dot = '.';
    memmove(unit + length, dot, strlen(dot) + 1);
}

/* Drops a last "-word" of `min` to `max` characters from `alphabet`, if the name has one. */
static bool drop_word(const char *name, size_t *length, const char *alphabet, size_t min,
                      size_t max) {
    const char *dash = memrchr(name, '-', *length);
    if (!dash || dash == name)
        return false;
    size_t size = *length - (size_t)(dash + 1 - name);
    if (size < min || size > max || strspn(dash + 1, alphabet) < size)
        return false;
    *length -= size + 1;
    return true;
}

size_t pod_stem_length(const char *pod) {
    size_t length = strlen(pod);
    /* A long name is cut to make room for the random part, so the hyphen before that may be gone,
     * and some or all of the hash. */
    bool cut = length == POD_MAX_LENGTH && pod[length - POD_RANDOM_LENGTH - 1] != '-' &&
               consists_of(pod + length - POD_RANDOM_LENGTH, POD_RANDOM);
    if (cut) {
        length -= POD_RANDOM_LENGTH;
        if (!drop_word(pod, &length, POD_TEMPLATE_HASH, 1, 10))
            drop_word(pod, &length, DIGITS, 1, 10);
        return length;
    }
    if (!drop_word(pod, &length, POD_RANDOM, POD_RANDOM_LENGTH, POD_RANDOM_LENGTH)) {
        drop_word(pod, &length, DIGITS, 1, 10); /* a StatefulSet's ordinal */
        return length;
    }
    /* A CronJob's jobs are numbered by the minute; an indexed job's pods add their index. */
    size_t before_index = length;
    drop_word(pod, &before_index, DIGITS, 1, 5);
    if (drop_word(pod, &before_index, DIGITS, 8, 10))
        return before_index;
    drop_word(pod, &length, POD_TEMPLATE_HASH, 6, 10);
    return length;
}

void label_append(struct buffer *b, const char *text) {
    while (*text) {
        size_t length = after(text, REPLACEMENT_CHARACTER) ? 0 : text_printable_length(text);
        if (length)
            buffer_append(b, text, length);
        else
            buffer_printf(b, REPLACEMENT_CHARACTER "%02x", (unsigned char)*text);
        text += MAX(length, 1);
    }
}

/* kubepods/[QOS/]podUID, or kubepods-[QOS-]podUID.slice with underscores for the hyphens. A static
 * pod has a hash of 32 digits for a UID. */
static bool parse_pod(const char *name, struct cgroup_path *p) {
    const char *in_slice = ends_with(name, ".slice") ? strstr(name, "-pod") : NULL;
    const char *uid = after(in_slice ? in_slice + 1 : name, "pod");
    size_t length = uid ? strspn(uid, HEX "-_") : 0;
    if (length < 32 || length > POD_UID_LENGTH ||
        strcmp(uid + length, in_slice ? ".slice" : "") != 0)
        return false;
    for (size_t i = 0; i < length; i++)
        p->pod_uid[i] = uid[i] == '_' ? '-' : uid[i];
    p->pod_uid[length] = '\0';
    return true;
}

static bool is_container_id(const char *id) {
    return id && strspn(id, HEX) == CONTAINER_ID_LENGTH &&
           (!id[CONTAINER_ID_LENGTH] || strcmp(id + CONTAINER_ID_LENGTH, ".scope") == 0);
}

static bool parse_container(const char *parent, const char *name, struct cgroup_path *p) {
    static const struct {
        const char *prefix;
        enum runtime runtime;
    } forms[] = {
        {"cri-containerd-", RUNTIME_CONTAINERD},
        {"crio-", RUNTIME_CRIO},
        {"docker-", RUNTIME_DOCKER},
        {"libpod-", RUNTIME_PODMAN},
        {"libpod-payload-", RUNTIME_PODMAN}, /* inside a service, with --cgroups=split */
        {"", RUNTIME_UNKNOWN},
    };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        const char *id = after(name, forms[i].prefix);
        if (!is_container_id(id))
            continue;
        p->runtime = strcmp(parent, "docker") == 0 ? RUNTIME_DOCKER : forms[i].runtime;
        if (p->runtime == RUNTIME_UNKNOWN && !*p->pod_uid)
            return false;
        memcpy(p->container_id, id, CONTAINER_ID_LENGTH);
        return true;
    }
    return false;
}

/* Undoes systemd's \xNN, within `length` bytes. */
static void unescape_unit(const char *text, size_t length, char *ret) {
    for (const char *end = text + length; text < end;) {
        bool escaped = end - text >= 4 && after(text, "\\x") && strspn(text + 2, HEX) >= 2;
        *ret++ = escaped ? (char)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16) : *text;
        text += escaped ? 4 : 1;
    }
    *ret = '\0';
}

/* machine-qemu\x2dN\x2dNAME.scope or qemu-N-NAME.libvirt-qemu, where N changes at each start. */
static bool parse_machine(const char *name, struct cgroup_path *p) {
    const char *dot = strrchr(name, '.'), *in_scope = after(name, "machine-");
    char machine[NAME_MAX + 1];
    if (in_scope && ends_with(in_scope, ".scope"))
        unescape_unit(in_scope, (size_t)(dot - in_scope), machine);
    else if (dot && dot > name && after(dot, ".libvirt-"))
        snprintf(machine, sizeof(machine), "%.*s", (int)(dot - name), name);
    else
        return false;

    const char *number = after(machine, "qemu-") ?: after(machine, "lxc-");
    size_t digits = number ? strspn(number, DIGITS) : 0;
    snprintf(p->workload, sizeof(p->workload), "%s",
             digits && number[digits] == '-' ? number + digits + 1 : machine);
    return true;
}

/* slurmstepd.scope/job_N or its opaque id on v2; slurm/uid_N/job_N on v1. */
static bool parse_job(const char *parent, const char *name, struct cgroup_path *p) {
    bool numbered = consists_of(after(name, "job_"), DIGITS);
    bool opaque =
        strlen(name) == 14 && consists_of(after(name, "s"), DIGITS "ABCDEFGHJKMNPQRSTVWXYZ");
    if (!(strstr(parent, "slurmstepd.scope") && (numbered || opaque)) &&
        !(consists_of(after(parent, "uid_"), DIGITS) && numbered))
        return false;
    snprintf(p->workload, sizeof(p->workload), "slurm/%s", name);
    return true;
}

/* A unit's own subgroups belong to it. A slice only holds units, so it passes nothing on. */
static void parse_unit(const char *name, struct cgroup_path *p) {
    static const char *const types[] = {".service", ".scope", ".slice",
                                        ".socket",  ".mount", ".swap"};
    if (ends_with(p->unit, ".slice"))
        *p->unit = *p->workload = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
        if (!ends_with(name, types[i]))
            continue;
        /* systemd puts an underscore before a name that could clash with a kernel file. */
        snprintf(p->unit, sizeof(p->unit), "%s", name + (*name == '_'));
        memcpy(p->workload, p->unit, sizeof(p->unit));
        unit_strip_instance(p->workload);
    }
    if (!p->user && after(name, "user-") && ends_with(name, ".slice"))
        p->user = strtoul(after(name, "user-"), NULL, 10);
}

static enum cgroup_kind parse_component(const char *parent, const char *name,
                                        struct cgroup_path *p) {
    if (p->kind != CGROUP_PLAIN && p->kind != CGROUP_POD)
        return CGROUP_PART;
    if (after(name, "crio-conmon-") || after(name, "libpod-conmon-"))
        return CGROUP_PART;
    parse_unit(name, p);
    if (parse_pod(name, p)) {
        *p->workload = '\0';
        return CGROUP_POD;
    }
    if (parse_container(parent, name, p)) {
        *p->workload = '\0';
        return CGROUP_CONTAINER;
    }
    if (parse_machine(name, p))
        return CGROUP_MACHINE;
    return parse_job(parent, name, p) ? CGROUP_JOB : CGROUP_PLAIN;
}

void cgroup_path_parse(const char *path, struct cgroup_path *ret) {
    char parent[NAME_MAX + 1] = "", name[NAME_MAX + 1];
    *ret = (struct cgroup_path){0};
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        snprintf(name, sizeof(name), "%.*s", (int)MIN(length, NAME_MAX), path);
        ret->kind = parse_component(parent, name, ret);
        ret->depth++;
        memcpy(parent, name, strlen(name) + 1);
        path += length;
    }
}
