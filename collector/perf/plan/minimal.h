/* The `minimal` profile: as much of `default` as every core type can count without rotation. */
#pragma once

#include "collector/perf/plan/resolver.h"
#include "config/ratios.h"

/* Adds the profile to `wanted`. `resolvers` has one for each of the host's core types. */
int minimal_choose(const struct resolver *resolvers, const struct config *config,
                   const struct plan_limits *limits, const struct ratios *ratios,
                   bool wanted[SIGNAL_COUNT]);
