/* A snapshot as bytes, for the way from the sampler to the server. Both run the same binary on the
 * same machine, so the form has no version and uses the machine's byte order.
 *
 * It is a run of 64-bit words, the first of which gives their size, then NUL-terminated strings. */
#pragma once

#include "collector/snapshot/snapshot.h"

/* Returns the encoded size. As with snprintf, `data` is of use only if that is within `capacity`.
 */
size_t snapshot_encode(const struct snapshot *snapshot, void *data, size_t capacity);

/* Checks and decodes any bytes: -EBADMSG unless they are a snapshot. `data` must be aligned to 8
 * bytes and outlive the result, whose strings and values point into it. Release it with free().
 *
 * Indexes and enums are in range, and signal names can be part of a metric's name. Other strings
 * may hold any bytes, and doubles any value. */
int snapshot_decode(const void *data, size_t size, struct snapshot **ret);
