#include "collector/perf/catalog/arena.h"

#include "base/macros.h"

#define BLOCK_SIZE 16384U

struct arena_block {
    struct arena_block *next;
    size_t left;
    uint64_t data[];
};

void *arena_calloc(struct arena *arena, size_t n, size_t size) {
    size_t words = howmany(n * size, sizeof(uint64_t));
    struct arena_block *block = arena->blocks;
    if (!block || block->left < words) {
        size_t capacity = MAX(words, BLOCK_SIZE / sizeof(uint64_t));
        block = calloc(1, sizeof(*block) + capacity * sizeof(uint64_t));
        arena->failed |= !block;
        if (!block)
            return NULL;
        block->left = capacity;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->left -= words;
    return block->data + block->left;
}

const char *arena_strdup(struct arena *arena, const char *text) {
    if (!text)
        return NULL;
    char *copy = arena_calloc(arena, strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

void arena_done(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
