/* Explains the typing mistakes that libyaml either accepts or describes in terms of its own
 * grammar. */
#pragma once

#include <stddef.h>

/* The likely cause of a syntax error on `line` (from 1) of `text`, or NULL. */
const char *yml_hint_for_line(const char *text, size_t size, size_t line);

/* Why this unquoted scalar cannot be what its author meant, or NULL. */
const char *yml_hint_for_plain(const char *scalar);
