#include "collector/perf/plan/entry_choice.h"

#include <fnmatch.h>

static bool has_several_sockets(const struct host *host) {
    int first = cpuset_next(&host->online, 0);
    CPUSET_FOREACH (cpu, &host->online)
        if (host->cpus[cpu].socket != host->cpus[first].socket)
            return true;
    return false;
}

static bool has_l3_cache(const struct resolver *resolver) {
    CPUSET_FOREACH (cpu, &resolver->type->cpus)
        if (resolver->host->cpus[cpu].l3_cache >= 0)
            return true;
    return false;
}

static bool applies(const struct resolver *resolver, const struct catalog_entry *entry) {
    if (entry->only_on && fnmatch(entry->only_on, resolver->type->id, FNM_CASEFOLD) != 0)
        return false;
    switch (entry->only_with) {
    case WITH_ONE_SOCKET:
        return !has_several_sockets(resolver->host);
    case WITH_SEVERAL_SOCKETS:
        return has_several_sockets(resolver->host);
    case WITH_L3_CACHE:
        return has_l3_cache(resolver);
    case WITHOUT_L3_CACHE:
        return !has_l3_cache(resolver);
    default:
        return true;
    }
}

const struct catalog_entry *entry_first_applying(const struct resolver *resolver,
                                                 const struct catalog_entry *entry) {
    while (entry && !applies(resolver, entry))
        entry = entry->otherwise;
    return entry;
}

bool entry_is_countable(const struct resolver *resolver, const struct catalog_entry *entry) {
    for (size_t i = 0; i < entry->n_events; i++)
        if (resolver_lacks_event(resolver, entry->events[i].config))
            return false;
    return entry->n_events > 0;
}

const struct catalog_entry *entry_choose(const struct resolver *resolver,
                                         const struct catalog_entry *entry) {
    const struct catalog_entry *first = entry_first_applying(resolver, entry);
    if (first->pmu || first->n_events == 0)
        return first;
    for (entry = first; entry; entry = entry_first_applying(resolver, entry->otherwise))
        if (entry_is_countable(resolver, entry))
            return entry;
    return first;
}
