/* Indexes differ from one table to the next, so rows and columns are matched by hashed names. */
#pragma once

#include "base/hash.h"

static inline uint64_t key_mix(uint64_t key, uint64_t word) {
    key = (key ^ word) * 0x9e3779b97f4a7c15ULL;
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15ULL;
    return key ^ key >> 29;
}

/* As hash_string(), but eight bytes at a time, since a container's path has some 200. */
static inline uint64_t key_add(uint64_t key, const char *name) {
    size_t left = strlen(name);
    for (uint64_t word; left >= sizeof(word); name += sizeof(word), left -= sizeof(word)) {
        memcpy(&word, name, sizeof(word));
        key = key_mix(key, word);
    }
    return hash_bytes(key, name, left + 1);
}

static inline uint64_t key_of(const char *name) {
    return key_add(HASH_START, name);
}

static inline int key_compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}
