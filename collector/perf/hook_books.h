/* The sampler's side of the scheduler hook: giving it counters, and booking its tallies. */
#pragma once

#include "collector/perf/state.h"

/* Loads a hook that suits the plan in use. */
int hook_books_load(struct sampler *s);

/* Whether the loaded hook has room for the plan, and has not overflowed while it could grow. */
bool hook_books_fits(const struct sampler *s);

/* Hands an open station's counters to the hook, or takes them away so that they can close. */
int hook_books_start(struct sampler *s, struct station *station);
void hook_books_forget(struct sampler *s, struct station *station);

/* Flushes every CPU, stops those that are retiring, and enters the period's work. */
void hook_books_collect(struct sampler *s);
