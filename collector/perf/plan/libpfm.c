#include "collector/perf/plan/libpfm.h"

#include <perfmon/pfmlib_perf_event.h>

#include "base/library.h"
#include "collector/perf/plan/event_modifiers.h"
#include "collector/perf/plan/libpfm_corrections.h"

#define FULL_NAME_SIZE (EVENT_MAX_TEXT + 80) /* with its table */

static struct {
    LIBRARY_FUNCTION(pfm_initialize);
    LIBRARY_FUNCTION(pfm_strerror);
    LIBRARY_FUNCTION(pfm_get_os_event_encoding);
    LIBRARY_FUNCTION(pfm_find_event);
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
        LIBRARY_SYMBOL(pfm, pfm_find_event),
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

/* The unit mask at or after `*cursor`, among the attributes of the event `index`. */
static bool next_unit_mask(int index, int *cursor, pfm_event_attr_info_t *mask) {
    do
        *mask = (pfm_event_attr_info_t){.size = sizeof(*mask)};
    while (pfm.pfm_get_event_attr_info(index, (*cursor)++, PFM_OS_NONE, mask) == PFM_SUCCESS &&
           mask->type != PFM_ATTR_UMASK);
    return mask->name && mask->type == PFM_ATTR_UMASK;
}

static bool has_unit_mask(const char *event, const char *name) {
    pfm_event_attr_info_t mask;
    for (int index = pfm.pfm_find_event(event), cursor = 0; next_unit_mask(index, &cursor, &mask);)
        if (strcasecmp(mask.name, name) == 0)
            return true;
    return false;
}

/* libpfm4 would drop or misread some modifiers, so it gets only the event and its unit masks. Some
 * of those, such as I, look like modifiers; after a name with a dot, as perf writes it, they are.
 */
static void split_name(const char *table, const char *name, char text[FULL_NAME_SIZE],
                       char modifiers[EVENT_MAX_TEXT + 1]) {
    char copy[EVENT_MAX_TEXT + 1], event[FULL_NAME_SIZE], *rest = copy;
    snprintf(copy, sizeof(copy), "%s", name);
    snprintf(event, sizeof(event), "%s%s%s", table ?: "", table ? "::" : "", strsep(&rest, ":"));
    memcpy(text, event, sizeof(event));
    modifiers[0] = '\0';
    bool is_uncore = table && strstr(table, "_unc_"); /* whose t is a threshold, for example */
    for (const char *part; (part = strsep(&rest, ":"));) {
        struct event_modifiers parsed;
        bool is_modifier = !is_uncore && event_modifiers_parse(part, &parsed, NULL) != -EINVAL &&
                           (strchr(event, '.') || !has_unit_mask(event, part));
        char *to = is_modifier ? modifiers : text;
        size_t used = strlen(to), size = is_modifier ? EVENT_MAX_TEXT + 1 : FULL_NAME_SIZE;
        snprintf(to + used, size - used, ":%s", part);
    }
}

/* *spelled_out has the table, and every unit mask and modifier, with aliases replaced. */
static int encode_text(const char *text, struct perf_event_attr *attr, char **spelled_out) {
    *attr = (struct perf_event_attr){.size = sizeof(*attr)};
    pfm_perf_encode_arg_t encoding = {.attr = attr, .fstr = spelled_out, .size = sizeof(encoding)};
    return pfm.pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
}

static bool has_part(const char *text, const char *part) {
    for (const char *at = text; (at = strcasestr(at, part)); at++)
        if ((at == text || strchr(":.", at[-1])) && strchr(":.", at[strlen(part)]))
            return true;
    return false;
}

/* Gives the vendor's encoding to an event that libpfm4 has wrong, under any of its names. */
static int correct(const char *text, const char *spelled_out, struct perf_event_attr *attr,
                   struct problem *problem) {
    char table[64], name[FULL_NAME_SIZE];
    snprintf(table, sizeof(table), "%.*s", (int)strcspn(spelled_out, ":"), spelled_out);
    for (const struct libpfm_correction *c = libpfm_corrections; c->tables; c++) {
        _cleanup_free_ char *wrong = NULL;
        snprintf(name, sizeof(name), "%s::%s:%s", table, c->event, c->unit_mask);
        if (!text_is_among(table, c->tables) ||
            encode_text(name, &(struct perf_event_attr){0}, &wrong) != PFM_SUCCESS)
            continue;
        if (strcmp(wrong, spelled_out) == 0) {
            attr->config = c->config;
            attr->config1 = c->config1;
            return 0;
        }
        if (has_part(text, c->event) && has_part(text, c->unit_mask))
            return problem_set(problem, -EINVAL,
                               "libpfm4 has %s.%s wrong, so it cannot be combined with more; write "
                               "the event in terms, as cpu/event=.../",
                               c->event, c->unit_mask);
    }
    return 0;
}

/* A NULL `table` stands for those that libpfm4 detects on this machine. */
static int encode_from(const char *table, const char *name, struct libpfm_event *ret,
                       struct problem *problem) {
    char text[FULL_NAME_SIZE];
    _cleanup_free_ char *spelled_out = NULL;
    struct perf_event_attr attr;
    split_name(table, name, text, ret->modifiers);
    int r = encode_text(text, &attr, &spelled_out);
    if (r == PFM_ERR_NOMEM)
        return -ENOMEM;
    if (r == PFM_ERR_NOTFOUND)
        return -ENOENT;
    if (r != PFM_SUCCESS)
        return problem_set(problem, -EINVAL, "libpfm4 refuses %s: %s", text, pfm.pfm_strerror(r));
    r = correct(text, spelled_out, &attr, problem);
    /* Only these are taken. It also sets exclude_guest, which would make VMs look idle. */
    ret->type = attr.type;
    ret->config = attr.config;
    ret->config1 = attr.config1;
    return r;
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
static int encode_for(const struct resolver *resolver, const char *name, struct libpfm_event *event,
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
    return r == -ENOENT ? encode_from("perf", name, event, problem) : r;
}

int libpfm_encode(const struct resolver *resolver, const char *name, struct libpfm_event *event,
                  struct problem *problem) {
    struct problem cause;
    if (libpfm_load(&cause) < 0)
        return problem_set(problem, -ENOENT, "%s", cause.text);
    int r = encode_for(resolver, name, event, problem);
    if (r != -ENOENT)
        return r;
    const struct catalog_core *known = resolver->known;
    if (known && !(known->libpfm_pmu && libpfm_has_table(known->libpfm_pmu)))
        return problem_set(problem, r, "libpfm4 has no table for %s, so it cannot encode %s",
                           known->microarch, name);
    return problem_set(problem, r, "libpfm4 knows no event %s on this CPU", name);
}

static void list_event(const char *table, int index, libpfm_event_fn fn, void *context) {
    pfm_event_info_t event = {.size = sizeof(event)};
    if (pfm.pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    bool has_masks = false;
    pfm_event_attr_info_t mask;
    for (int cursor = 0; next_unit_mask(index, &cursor, &mask);) {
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
