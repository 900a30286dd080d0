#include "collector/cgroups/naming.h"

#include <errno.h>
#include <string.h>

int naming_look_up(struct naming *ret, const char *path, struct name_source *source) {
    *ret = (struct naming){path};
    cgroup_path_parse(path, &ret->parsed);
    if (ret->parsed.kind != CGROUP_POD && ret->parsed.kind != CGROUP_CONTAINER)
        return 0;
    int r = names_find(source, &ret->parsed, &ret->names);
    ret->is_named = r >= 0;
    return r;
}

static int keep_names(const struct naming *naming, struct series *series) {
    if (!naming->is_named)
        return 0;
    if (!series->names && !(series->names = malloc(sizeof(*series->names))))
        return -ENOMEM;
    *series->names = naming->names;
    return 0;
}

struct series *naming_new_series(const struct naming *naming, const struct cgroup_config *config) {
    _cleanup_(series_freep) struct series *series =
        identity_new_series(config, naming->path, &naming->parsed, &naming->names);
    if (!series)
        return NULL;
    series->public.path = strdup(naming->path);
    return series->public.path && keep_names(naming, series) >= 0 ? TAKE_PTR(series) : NULL;
}

int naming_relabel(const struct naming *naming, const struct cgroup_config *config,
                   struct series_set *set, struct series *series) {
    if (keep_names(naming, series) < 0)
        return -ENOMEM;
    const struct names *names = series->names ?: &naming->names;
    struct series *labelled = identity_new_series(config, naming->path, &naming->parsed, names);
    if (!labelled)
        return -ENOMEM;
    series_set_relabel(set, series, labelled);
    return 0;
}
