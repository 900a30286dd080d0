/* Socket activation. */
#pragma once

#include "base/problem.h"

/* Takes the listening socket that the service manager passed, and returns its descriptor,
 * non-blocking. -ENOENT if there is none; -EINVAL unless it is a single stream socket. */
int activation_take_socket(struct problem *problem);
