/* A seeded host on which something slows one service, the victim, among decoys. */
#pragma once

#include "tests/sim/sim.h"

#define VICTIM "victim.service"

struct story;

/* NULL unless `kind` is one of those in cause_scenario.c. The cause begins at `onset`, a minute. */
struct story *story_new(const char *kind, uint64_t seed, int onset);
void story_free(struct story *s);
DEFINE_CLEANUP(struct story *, story_free)

struct sim *story_sim(const struct story *s);

/* Sets the host up for that minute. Call it for each in turn. */
void story_begin_minute(struct story *s, int minute);
