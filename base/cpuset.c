#include "base/cpuset.h"

#include <ctype.h>

static void skip_space(const char **p) {
    while (isspace((unsigned char)**p))
        (*p)++;
}

static bool accept_char(const char **p, char c) {
    if (**p != c)
        return false;
    (*p)++;
    return true;
}

static int parse_number(const char **p) {
    skip_space(p);
    if (!isdigit((unsigned char)**p))
        return -EINVAL;
    char *end;
    unsigned long n = strtoul(*p, &end, 10);
    *p = end;
    skip_space(p);
    return n < CPUSET_SIZE ? (int)n : -ERANGE;
}

static int parse_range(const char **p, struct cpuset *set) {
    int first = parse_number(p), last = first, used = 1, stride = 1;
    if (first >= 0 && accept_char(p, '-')) {
        last = parse_number(p);
        if (last >= 0 && accept_char(p, ':')) {
            used = parse_number(p);
            stride = accept_char(p, '/') ? parse_number(p) : -EINVAL;
        }
    }
    int error = MIN(MIN(first, last), MIN(used, stride));
    if (error < 0)
        return error;
    if (last < first || stride == 0 || used > stride)
        return -EINVAL;
    for (int cpu = first; cpu <= last; cpu++)
        if ((cpu - first) % stride < used)
            cpuset_add(set, cpu);
    return 0;
}

int cpuset_parse(const char *text, struct cpuset *ret) {
    struct cpuset set = {0};
    skip_space(&text);
    for (bool more = *text; more; more = accept_char(&text, ',')) {
        int r = parse_range(&text, &set);
        if (r < 0)
            return r;
    }
    if (*text)
        return -EINVAL;
    *ret = set;
    return 0;
}

int cpuset_parse_mask(const char *text, struct cpuset *ret) {
    struct cpuset set = {0};
    size_t word = 0;
    for (const char *c = text; *c; c++)
        word += *c == ',';
    do {
        size_t digits = strspn(text, "0123456789abcdefABCDEF");
        if (digits == 0 || digits > 8 || (word > 0 && text[digits] != ','))
            return -EINVAL;
        uint64_t bits = strtoul(text, NULL, 16);
        if (word < CPUSET_SIZE / 32)
            set.words[word / 2] |= bits << (word % 2 * 32);
        else if (bits)
            return -ERANGE;
        text += digits + (word > 0);
    } while (word-- > 0);
    skip_space(&text);
    if (*text)
        return -EINVAL;
    *ret = set;
    return 0;
}

void cpuset_format(const struct cpuset *set, struct buffer *b) {
    const char *separator = "";
    CPUSET_FOREACH (cpu, set) {
        int first = cpu;
        while (cpuset_has(set, cpu + 1))
            cpu++;
        buffer_printf(b, "%s%d", separator, first);
        if (cpu > first)
            buffer_printf(b, "-%d", cpu);
        separator = ",";
    }
}

int cpuset_next(const struct cpuset *set, int from) {
    for (; from < CPUSET_SIZE; from = (from / 64 + 1) * 64) {
        uint64_t rest = set->words[from / 64] >> (from % 64);
        if (rest)
            return from + __builtin_ctzll(rest);
    }
    return -1;
}

unsigned cpuset_count(const struct cpuset *set) {
    unsigned count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
        count += (unsigned)__builtin_popcountll(set->words[i]);
    return count;
}

void cpuset_unite(struct cpuset *set, const struct cpuset *other) {
    for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
        set->words[i] |= other->words[i];
}

void cpuset_intersect(struct cpuset *set, const struct cpuset *other) {
    for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
        set->words[i] &= other->words[i];
}

void cpuset_subtract(struct cpuset *set, const struct cpuset *other) {
    for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
        set->words[i] &= ~other->words[i];
}
