#include "collector/perf/kvm.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "collector/perf/proc_stat.h"

/* Guest time is sampled by ticks, so a machine that seldom runs shows only now and then. */
#define GUEST_REMEMBERED_NS (60 * NS_PER_S)

/* 1 if there is such a folder under /sys/module, 0 if not, or an error. */
static int has_folder(struct kernel *kernel, const char *module, const char *folder) {
    char path[PATH_MAX];
    uint64_t inode;
    snprintf(path, sizeof(path), "%s/module%s%s", kernel->sysfs, module, folder);
    int r = kernel->ops->inode(kernel, path, &inode);
    return r >= 0 ? 1 : r == -ENOENT ? 0 : r;
}

/* Returns a plan_guests, or an error. */
static int read_module(struct kernel *kernel, const char *module) {
    int r = has_folder(kernel, module, "/parameters");
    if (r <= 0)
        return r < 0 ? r : GUESTS_ABSENT;
    _cleanup_free_ char *value = NULL;
    r = kernel_read_text(kernel, &value, "%s/module%s/parameters/enable_mediated_pmu",
                         kernel->sysfs, module);
    if (r < 0)
        return r == -ENOENT ? GUESTS_COUNTED : r;
    return value[0] == 'Y' ? GUESTS_HIDDEN : GUESTS_COUNTED;
}

enum plan_guests kvm_guests(struct sampler *s) {
    const struct host_core_type *type = &s->host->core_types[0];
    if (s->guests_are_refused)
        return GUESTS_HIDDEN;
    /* Only x86 has a mediated PMU. Where no module shows, KVM may be loaded all the same. */
    if (!type->pmu || host_core_is_arm(type) || has_folder(s->kernel, "", "") == 0)
        return GUESTS_COUNTED;
    int r = read_module(s->kernel, "/kvm_intel");
    if (r == GUESTS_ABSENT)
        r = read_module(s->kernel, "/kvm_amd");
    return r < 0 ? s->limits.guests : (enum plan_guests)r;
}

static void note_guest_time(struct station *station, const struct cpu_times *times) {
    /* The first reading cannot tell when that time was, so it counts as recent. */
    if (TAKE(station->guest_ns, times->guest_ns) != times->guest_ns)
        station->guest_until_ns = station->read_ns + GUEST_REMEMBERED_NS;
    station->has_hidden_guest = station->read_ns < station->guest_until_ns;
}

void kvm_note_period(struct sampler *s) {
    enum plan_guests planned = s->plan->core_types[0].guests, now = kvm_guests(s);
    s->needs_plan |= now != planned;
    /* KVM may have been loaded, and a machine started, within this period. */
    bool are_hidden = planned != GUESTS_COUNTED && now != GUESTS_ABSENT;
    /* A CPU of which /proc/stat says nothing may have run one. */
    STATION_FOREACH (station, s)
        station->has_hidden_guest = are_hidden;
    if (are_hidden)
        proc_stat_read(s, note_guest_time);
}
