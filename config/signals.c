#include "config/signals.h"

#include <errno.h>
#include <string.h>

const struct signal_definition signal_definitions[SIGNAL_COUNT] = {
#include "signal_definitions.inc"
};

const char *const scope_names[SCOPE_COUNT + 1] = {
    [SCOPE_CPU] = "cpu", [SCOPE_SOCKET] = "socket", [SCOPE_CACHE] = "cache"};

int signal_find(const char *name) {
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (strcmp(signal_definitions[id].name, name) == 0)
            return id;
    return -ENOENT;
}
