#include "collector/perf/plan/libpfm.h"

#include <perfmon/pfmlib_perf_event.h>

#include "base/library.h"
#include "collector/perf/plan/event_syntax.h"

static struct {
    LIBRARY_FUNCTION(pfm_initialize);
    LIBRARY_FUNCTION(pfm_strerror);
    LIBRARY_FUNCTION(pfm_get_os_event_encoding);
    LIBRARY_FUNCTION(pfm_get_pmu_info);
    LIBRARY_FUNCTION(pfm_get_event_info);
    LIBRARY_FUNCTION(pfm_get_event_attr_info);
    LIBRARY_FUNCTION(pfm_get_event_next);
} pfm;

int libpfm_load(struct problem *problem) {
    static const struct library_symbol symbols[] = {
        LIBRARY_SYMBOL(pfm, pfm_initialize),
        LIBRARY_SYMBOL(pfm, pfm_strerror),
        LIBRARY_SYMBOL(pfm, pfm_get_os_event_encoding),
        LIBRARY_SYMBOL(pfm, pfm_get_pmu_info),
        LIBRARY_SYMBOL(pfm, pfm_get_event_info),
        LIBRARY_SYMBOL(pfm, pfm_get_event_attr_info),
        LIBRARY_SYMBOL(pfm, pfm_get_event_next),
        {0},
    };
    int r = library_load("libpfm.so.4", "libpfm4", symbols, problem);
    if (r < 0)
        return r;
    /* The catalog knows better which table a CPU needs: libpfm4 4.13 takes most Zen 4 models for
     * Zen 3. It offers no other way to use a table that it has not detected. */
    if (setenv("LIBPFM_ENCODE_INACTIVE", "1", 1) < 0 || pfm.pfm_initialize() != PFM_SUCCESS)
        return problem_set(problem, -EINVAL, "libpfm4 cannot start");
    return 0;
}

/* Whether libpfm4's own detection is the best guide to this CPU's table. */
static bool may_detect(const struct resolver *resolver) {
    return !resolver->known && resolver->host->n_core_types == 1 && !resolver->host->imagined;
}

/* A NULL `table` stands for those that libpfm4 detects on this machine. */
static int encode_from(const char *table, const char *name, struct plan_event *event,
                       struct problem *problem) {
    char text[EVENT_MAX_TEXT + 80];
    snprintf(text, sizeof(text), "%s%s%s", table ?: "", table ? "::" : "", name);
    /* perf's word for the counter mask is the one that people know. */
    char *mask = strstr(text, ":cmask=");
    if (mask)
        memmove(mask + 2, mask + 6, strlen(mask + 6) + 1);
    struct perf_event_attr attr = {.size = sizeof(attr)};
    pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};
    int r = pfm.pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    if (r == PFM_ERR_NOMEM)
        return -ENOMEM;
    if (r == PFM_ERR_NOTFOUND)
        return -ENOENT;
    if (r != PFM_SUCCESS)
        return problem_set(problem, -EINVAL,
                           "libpfm4 refuses %s: %s; `memstall events --native` lists the names",
                           text, pfm.pfm_strerror(r));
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
        if (pfm.pfm_get_pmu_info((pfm_pmu_t)(*cursor)++, info) == PFM_SUCCESS)
            return true;
    }
    return false;
}

static bool find_table(const char *table, pfm_pmu_info_t *info) {
    for (int cursor = 0; next_table(&cursor, info);)
        if (strcasecmp(info->name, table) == 0)
            return true;
    return false;
}

bool libpfm_has_table(const char *table) {
    pfm_pmu_info_t info;
    return libpfm_load(NULL) == 0 && find_table(table, &info);
}

/* A table of another CPU would encode the name as some unrelated event of this one. */
static int encode_for(const struct resolver *resolver, const char *name, struct plan_event *event,
                      struct problem *problem) {
    const char *own = resolver->known ? resolver->known->libpfm_pmu : NULL;
    const char *separator = strstr(name, "::");
    if (separator) {
        char table[64];
        pfm_pmu_info_t info;
        snprintf(table, sizeof(table), "%.*s", (int)(separator - name), name);
        bool of_any_core = starts_with(table, "perf") || strstr(table, "_unc_");
        if ((own && strcasecmp(table, own) == 0) ||
            ((may_detect(resolver) || of_any_core) && find_table(table, &info) && info.is_present))
            return encode_from(table, separator + 2, event, problem);
        return problem_set(problem, -EINVAL, "libpfm4's table %s is not for this CPU", table);
    }
    int r = own || may_detect(resolver) ? encode_from(own, name, event, problem) : -ENOENT;
    if (r == -ENOENT)
        r = encode_from("perf", name, event, problem);
    return r == -ENOENT ? encode_from("perf_raw", name, event, problem) : r;
}

int libpfm_encode(const struct resolver *resolver, const char *name, struct plan_event *event,
                  struct problem *problem) {
    struct problem cause;
    if (libpfm_load(&cause) < 0)
        return problem_set(problem, -ENOENT, "%s, or write the event in terms, as cpu/event=.../",
                           cause.text);
    int r = encode_for(resolver, name, event, problem);
    if (r != -ENOENT)
        return r;
    const struct catalog_core *known = resolver->known;
    if (known && !(known->libpfm_pmu && libpfm_has_table(known->libpfm_pmu)))
        return problem_set(problem, r,
                           "libpfm4 has no table for %s, so it cannot encode %s; write the event "
                           "in terms, as cpu/event=.../",
                           known->microarch, name);
    return problem_set(problem, r,
                       "libpfm4 knows no event %s on this CPU; `memstall events --native` lists "
                       "the names",
                       name);
}

static void list_event(const char *table, int index, libpfm_event_fn fn, void *context) {
    pfm_event_info_t event = {.size = sizeof(event)};
    if (pfm.pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    bool has_masks = false;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};
        if (pfm.pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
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

void libpfm_list(const struct resolver *resolver, libpfm_event_fn fn, void *context) {
    const char *table = !resolver ? "perf" : resolver->known ? resolver->known->libpfm_pmu : NULL;
    pfm_pmu_info_t info;
    if ((!table && !may_detect(resolver)) || libpfm_load(NULL) < 0)
        return;
    for (int cursor = 0; next_table(&cursor, &info);) {
        if (table ? strcmp(info.name, table) != 0
                  : !info.is_present || info.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = info.first_event; index >= 0; index = pfm.pfm_get_event_next(index))
            list_event(info.name, index, fn, context);
    }
}
