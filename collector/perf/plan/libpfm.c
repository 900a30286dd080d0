#include "collector/perf/plan/libpfm.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>

#include "collector/perf/plan/event_syntax.h"

static bool start(void) {
    /* The catalog knows better which table a CPU needs: libpfm4 4.13 takes most Zen 4 models for
     * Zen 3. It offers no other way to use a table that it has not detected. */
    return setenv("LIBPFM_ENCODE_INACTIVE", "1", 1) == 0 && pfm_initialize() == PFM_SUCCESS;
}

int libpfm_encode(const char *table, const char *name, struct plan_event *event,
                  struct problem *problem) {
    if (!start())
        return problem_set(problem, -EINVAL, "libpfm4 cannot start");
    char text[EVENT_MAX_TEXT + 80];
    snprintf(text, sizeof(text), "%s%s%s", table ?: "", table ? "::" : "", name);
    /* perf's word for the counter mask is the one that people know. */
    char *mask = strstr(text, ":cmask=");
    if (mask)
        memmove(mask + 2, mask + 6, strlen(mask + 6) + 1);
    struct perf_event_attr attr = {.size = sizeof(attr)};
    pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};
    int r = pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    if (r == PFM_ERR_NOMEM)
        return -ENOMEM;
    if (r == PFM_ERR_NOTFOUND)
        return -ENOENT;
    if (r != PFM_SUCCESS)
        return problem_set(problem, -EINVAL,
                           "libpfm4 refuses %s: %s; `memstall events --native` lists the names",
                           text, pfm_strerror(r));
    if (attr.exclude_user && attr.exclude_kernel)
        return problem_set(problem, -EINVAL, "%s counts in neither user nor kernel mode", name);
    /* Only these are taken. It also sets exclude_guest, which would make VMs look idle. */
    event->type = attr.type;
    event->config = attr.config;
    event->config1 = attr.config1;
    event->config2 = attr.config2;
    event->exclude_user = attr.exclude_user;
    event->exclude_kernel = attr.exclude_kernel;
    return 0;
}

static bool next_table(int *cursor, pfm_pmu_info_t *info) {
    while (*cursor < PFM_PMU_MAX) {
        *info = (pfm_pmu_info_t){.size = sizeof(*info)};
        if (pfm_get_pmu_info((pfm_pmu_t)(*cursor)++, info) == PFM_SUCCESS)
            return true;
    }
    return false;
}

static bool find_table(const char *table, pfm_pmu_info_t *info) {
    if (!start())
        return false;
    for (int cursor = 0; next_table(&cursor, info);)
        if (strcasecmp(info->name, table) == 0)
            return true;
    return false;
}

bool libpfm_has_table(const char *table) {
    pfm_pmu_info_t info;
    return find_table(table, &info);
}

bool libpfm_detects(const char *table) {
    pfm_pmu_info_t info;
    return find_table(table, &info) && info.is_present;
}

static void list_event(const char *table, int index, libpfm_event_fn fn, void *context) {
    pfm_event_info_t event = {.size = sizeof(event)};
    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    bool has_masks = false;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        char name[EVENT_MAX_TEXT + 1];
        snprintf(name, sizeof(name), "%s:%s", event.name, mask.name);
        fn(context, table, name, mask.desc ?: "");
        has_masks = true;
    }
    if (!has_masks)
        fn(context, table, event.name, event.desc ?: "");
}

void libpfm_list(const char *table, libpfm_event_fn fn, void *context) {
    pfm_pmu_info_t info;
    if (!start())
        return;
    for (int cursor = 0; next_table(&cursor, &info);) {
        if (table ? strcmp(info.name, table) != 0
                  : !info.is_present || info.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = info.first_event; index >= 0; index = pfm_get_event_next(index))
            list_event(info.name, index, fn, context);
    }
}
