#include "cmd/verify/loops.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#elif !defined(__aarch64__)
#error "the workloads are written for x86-64 and arm64"
#endif

void loop_counted(uint64_t n) {
    /* Loads and stores keep to different lines, so that no store is forwarded to a load. */
    _Alignas(JOB_LINE_BYTES) uint64_t data[16] = {0};

#if defined(__x86_64__)
    __asm__ volatile("1: movq (%1), %%r8\n"
                     "movq 16(%1), %%r9\n"
                     "movq 32(%1), %%r10\n"
                     "movq 48(%1), %%r11\n"
                     "movq %0, 64(%1)\n"
                     "movq %0, 96(%1)\n"
                     "subq $1, %0\n"
                     "jnz 1b"
                     : "+&r"(n)
                     : "r"(data)
                     : "r8", "r9", "r10", "r11", "cc", "memory");
#else
    __asm__ volatile("1: ldr x9, [%1]\n"
                     "ldr x10, [%1, #16]\n"
                     "ldr x11, [%1, #32]\n"
                     "ldr x12, [%1, #48]\n"
                     "str %0, [%1, #64]\n"
                     "str %0, [%1, #96]\n"
                     "subs %0, %0, #1\n"
                     "b.ne 1b"
                     : "+&r"(n)
                     : "r"(data)
                     : "x9", "x10", "x11", "x12", "cc", "memory");
#endif
}

/* A linear congruence whose period is all of `n`, for any power of two. */
static size_t successor(size_t index, size_t n) {
    return (index * 0x2545f4914f6cdd1dULL + 0x14057b7ef767814fULL) & (n - 1);
}

void loop_link(char *memory, size_t size, void **cursors, unsigned chains) {
    size_t n = size / JOB_NODE_BYTES;

    for (size_t i = 0; i < n; i++)
        *(void **)(memory + i * JOB_NODE_BYTES) = memory + successor(i, n) * JOB_NODE_BYTES;
    for (size_t chain = 0, index = 0; chain < chains; chain++) {
        cursors[chain] = memory + index * JOB_NODE_BYTES;
        for (size_t step = 0; step < n / chains; step++)
            index = successor(index, n);
    }
}

/* In assembly, so that a step is one load and no store however this file is compiled. */
static inline __attribute__((always_inline)) void *chase_one(void *cursor, uint64_t n) {
#if defined(__x86_64__)
    __asm__ volatile("1: movq (%0), %0\n"
                     "subq $1, %1\n"
                     "jnz 1b"
                     : "+&r"(cursor), "+&r"(n)
                     :
                     : "cc", "memory");
#else
    __asm__ volatile("1: ldr %0, [%0]\n"
                     "subs %1, %1, #1\n"
                     "b.ne 1b"
                     : "+&r"(cursor), "+&r"(n)
                     :
                     : "cc", "memory");
#endif
    return cursor;
}

void loop_chase(void **cursors, unsigned chains, uint64_t n) {
    if (chains == 1 && n > 0) {
        cursors[0] = chase_one(cursors[0], n);
        return;
    }
    for (uint64_t round = 0; round < n / chains; round++)
        for (unsigned chain = 0; chain < chains; chain++)
            cursors[chain] = *(void *volatile *)cursors[chain];
}

void loop_sweep(const char *memory, size_t pages, size_t page_size, uint64_t n) {
    /* Adding the zero that was read makes each load wait for the one before. */
    for (size_t page = 0; n > 0; n--)
        page = successor(page, pages) + *(const volatile char *)(memory + page * page_size);
}

static void write_jump(char *at, const char *target, bool is_return) {
#if defined(__x86_64__)
    int32_t offset = (int32_t)(target - (at + 5));

    at[0] = (char)(is_return ? 0xc3 : 0xe9);
    memcpy(at + 1, &offset, sizeof(offset));
#else
    uint32_t code =
        is_return ? 0xd65f03c0 : 0x14000000 | ((uint32_t)((target - at) / 4) & 0x3ffffff);

    memcpy(at, &code, sizeof(code));
#endif
    __builtin___clear_cache(at, at + 8);
}

/* Each page uses another line, to spread the code over the sets of the caches. */
static char *landing(char *memory, size_t page, size_t page_size) {
    return memory + page * page_size + page * JOB_LINE_BYTES % page_size;
}

void loop_write_jumps(char *memory, size_t pages, size_t page_size) {
    for (size_t page = 0; page < pages; page++) {
        size_t next = successor(page, pages);

        write_jump(landing(memory, page, page_size), landing(memory, next, page_size), next == 0);
    }
}

uint64_t loop_read(const char *memory, size_t size) {
    uint64_t sum = 0;

    for (size_t i = 0; i < size; i += JOB_LINE_BYTES)
        sum += *(const volatile unsigned char *)(memory + i);
    return sum;
}

void loop_copy(char *to, const char *from, size_t size) {
#if defined(__x86_64__)
    /* Streaming stores bypass the caches, so each line is written to DRAM once, and at once. */
    for (size_t i = 0; i < size; i += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + i), _mm_load_si128((const __m128i *)(from + i)));
    _mm_sfence();
#else
    memcpy(to, from, size);
#endif
}
