/* Picking values out of JSON text in place. Each function takes a pointer to a value, and gives
 * NULL or false for NULL, for another type of value and for malformed text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

const char *json_member(const char *object, const char *key);
const char *json_first(const char *array);
const char *json_next(const char *element);

/* Copies a string that has no escapes and fits. */
bool json_plain_string(const char *value, char *ret, size_t size);
