/* The part of a name that survives a restart or a deploy. */
#pragma once

#include <stddef.h>

/* Shortens a unit's name, in place, by the part that differs each time it is started. */
void unit_strip_instance(char *unit);

/* The length of a pod's name without the suffixes that its controllers added. */
size_t pod_stem_length(const char *pod);
