/* Telling the service manager how the daemon is. Without one, these do nothing. */
#pragma once

#include "collector/metrics/table.h"

struct status_line {
    char text[384]; /* what was last sent */
};

void notify_ready(void);
void notify_reloading(void);
void notify_stopping(void);

/* Sums up a sample for `systemctl status`, and sends that if it has changed. */
void notify_status(struct status_line *line, const struct metrics *sample, const char *address,
                   bool reload_failed);
