#include "collector/cgroups/stem.h"

#include "collector/cgroups/words.h"

/* Kubernetes draws generated names from these, so that they spell no words. */
#define POD_RANDOM "bcdfghjklmnpqrstvwxz2456789"
/* A Deployment's template hash is a 32-bit number, with each digit mapped to one of these. */
#define POD_TEMPLATE_HASH "456789bcdf"
#define POD_RANDOM_LENGTH 5
#define POD_MAX_LENGTH 63

static bool is_uuid(const char *text) {
    return starts_with_uuid(text) && !text[UUID_LENGTH];
}

/* A container's id is random too, but it is all that tells one container from another. */
static bool is_random_id(const char *text) {
    size_t length = strlen(text);
    return is_uuid(text) ||
           (length >= 16 && length != CONTAINER_ID_LENGTH && consists_of(text, HEX));
}

static bool is_process_id(const char *text) {
    return consists_of(text, DIGITS) && strlen(text) != CONTAINER_ID_LENGTH;
}

size_t length_without_uuid(const char *name) {
    size_t length = strlen(name);
    bool has_uuid = length > UUID_LENGTH + 1 && is_uuid(name + length - UUID_LENGTH);
    return has_uuid ? length - UUID_LENGTH - 1 : length;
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
    if (is_run_id(starts_with(stem, "run-")))
        return strlen("run");
    if (!is_scope)
        return length;
    if (starts_with(stem, "session-"))
        return strlen("session");
    if (length_without_uuid(stem) < length)
        return length_without_uuid(stem);
    if (dash && dash > stem && (is_process_id(dash + 1) || is_random_id(dash + 1)))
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

/* Knative's Deployments are SERVICE-00007-deployment. A long pod's name may lack the last letters.
 */
static size_t length_without_knative_revision(const char *name, size_t length) {
    static const char ending[] = "-deployment";
    const char *dash = memrchr(name, '-', length);
    if (!dash)
        return length;
    size_t stem = (size_t)(dash - name), kept = length - stem;
    bool was_cut = length == POD_MAX_LENGTH - POD_RANDOM_LENGTH;
    bool has_ending = (was_cut || kept == strlen(ending)) && strncmp(dash, ending, kept) == 0;
    return has_ending && drop_word(name, &stem, DIGITS, 5, 5) ? stem : length;
}

size_t deployment_config_length(const char *pod) {
    size_t length = strlen(pod);
    bool fits = drop_word(pod, &length, POD_RANDOM, POD_RANDOM_LENGTH, POD_RANDOM_LENGTH) &&
                drop_word(pod, &length, DIGITS, 1, 5);
    return fits ? length : 0;
}

/* The length of the name of the Deployment, StatefulSet, DaemonSet, Job or CronJob. */
static size_t controller_length(const char *pod) {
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

size_t pod_stem_length(const char *pod) {
    return length_without_knative_revision(pod, controller_length(pod));
}
