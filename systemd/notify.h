/* Telling the service manager how the daemon is. Without one, these do nothing. */
#pragma once

#include "collector/snapshot/snapshot.h"

struct status_line {
    char text[384]; /* what was last sent */
};

void notify_ready(void);
void notify_reloading(void);
void notify_stopping(void);

/* Sums up a snapshot for `systemctl status`, and sends that if it has changed. */
void notify_status(struct status_line *line, const struct snapshot *snapshot, const char *address);
