#include "systemd/notify.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "base/clock.h"

void notify_ready(void) {
    sd_notify(0, "READY=1");
}

void notify_reloading(void) {
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, monotonic_us());
}

void notify_stopping(void) {
    sd_notify(0, "STOPPING=1\nSTATUS=Stopping");
}

static size_t signals_with_status(const struct snapshot *s, enum signal_status status) {
    size_t n = 0;
    for (size_t i = 0; i < s->n_signals; i++) {
        bool found = false;
        for (size_t type = 0; type < s->n_core_types; type++)
            found |= s->core_types[type].formulas[i].status == status;
        n += found;
    }
    return n;
}

void notify_status(struct status_line *line, const struct snapshot *s, const char *address) {
    struct status_line now;
    snprintf(now.text, sizeof(now.text),
             "Counting %zu of %zu signals on %zu CPU%s, cgroup mode %s, listening on %s%s%s",
             signals_with_status(s, STATUS_COUNTING), s->n_signals, s->n_cpus,
             s->n_cpus == 1 ? "" : "s", s->cgroup_mode, address,
             signals_with_status(s, STATUS_PAUSED) ? "; PMU released" : "",
             s->process.last_reload_successful ? "" : "; last reload failed");
    if (strcmp(now.text, line->text) != 0 && sd_notifyf(0, "STATUS=%s", now.text) >= 0)
        *line = now;
}
