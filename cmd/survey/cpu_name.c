#include "cmd/survey/cpu_name.h"

#include <ctype.h>

#include "base/log.h"

#define ID_SIZE sizeof(((struct host_core_type *)NULL)->id)
#define MAX_MODEL 0xff
#define MAX_STEPPING 0xf

/* Reads a field such as "-55". */
static bool take_field(const char **text, int base, unsigned long max, unsigned long *ret) {
    if (**text != '-' || !isxdigit((unsigned char)(*text)[1]))
        return false;
    char *end;
    *ret = strtoul(*text + 1, &end, strncasecmp(*text + 1, "0x", 2) == 0 ? 16 : base);
    *text = end;
    return *ret <= max;
}

/* In either case, with or without the stepping. The model and stepping are in `base`. */
static bool read_x86_id(const char *text, int base, char id[ID_SIZE]) {
    static const char *const vendors[] = {"GenuineIntel", "AuthenticAMD", "HygonGenuine",
                                          "CentaurHauls"};
    for (size_t i = 0; i < ARRAY_SIZE(vendors); i++) {
        if (strncasecmp(text, vendors[i], strlen(vendors[i])) != 0)
            continue;
        unsigned long family, model, stepping = 0;
        text += strlen(vendors[i]);
        if (!take_field(&text, 10, UINT16_MAX, &family) ||
            !take_field(&text, base, MAX_MODEL, &model) ||
            (*text && !take_field(&text, base, MAX_STEPPING, &stepping)) || *text)
            return false;
        snprintf(id, ID_SIZE, "%s-%lu-%lX-%lX", vendors[i], family, model, stepping);
        return true;
    }
    return false;
}

static const struct catalog_core *first_x86_core(const struct catalog *catalog, const char *id) {
    return catalog_match(catalog, id, "cpu_core") ?: catalog_match(catalog, id, "cpu");
}

/* perf writes the model in hex, and /proc/cpuinfo and lscpu in decimal. Where the digits could be
 * either, the catalog decides, and then perf's way. */
static bool normalise_x86_id(const struct catalog *catalog, const char *text, char id[ID_SIZE]) {
    char decimal[ID_SIZE];
    bool is_hex = read_x86_id(text, 16, id);
    if (!read_x86_id(text, 10, decimal))
        return is_hex;
    const struct catalog_core *as_hex = is_hex ? first_x86_core(catalog, id) : NULL;
    const struct catalog_core *as_decimal = first_x86_core(catalog, decimal);
    if (!is_hex || (as_decimal && !as_hex))
        memcpy(id, decimal, ID_SIZE);
    else if (as_decimal && as_decimal != as_hex)
        log_warning("--cpu: %s is read in hex, as perf writes it; if it is decimal, as in "
                    "/proc/cpuinfo, the CPU is %s (%s)",
                    id, as_decimal->microarch, decimal);
    return true;
}

static bool normalise_midr(const char *text, char id[ID_SIZE]) {
    const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    if (strlen(digits) < 8 || strlen(digits) > 16 || !consists_of(digits, HEX_DIGITS))
        return false;
    snprintf(id, ID_SIZE, "0x%016llx", strtoull(digits, NULL, 16));
    return true;
}

static int imagine_by_id(const struct catalog *catalog, const char *id, struct host **ret) {
    static const char *const hybrid[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    const char *pmus[ARRAY_SIZE(hybrid)] = {id[0] == '0' ? "armv8_pmuv3" : "cpu"};
    size_t n = 0;
    for (size_t i = 0; i < ARRAY_SIZE(hybrid); i++)
        if (catalog_match(catalog, id, hybrid[i]))
            pmus[n++] = hybrid[i];
    return host_imagine(id, pmus, MAX(n, 1), ret);
}

static int fail_unknown_cpu(const struct catalog *catalog, const char *name,
                            struct problem *problem) {
    _cleanup_(buffer_done) struct buffer names = {0};
    for (size_t i = 0; i < catalog_size(catalog); i++) {
        const struct catalog_core *core = catalog_at(catalog, i);
        buffer_append(&names, &core->microarch, sizeof(const char *));
        for (size_t j = 0; j < core->n_products; j++)
            buffer_append(&names, &core->products[j], sizeof(const char *));
    }
    struct guess guess = text_guess(name, (void *)names.data, names.size / sizeof(const char *));
    return problem_set(problem, -EDOM,
                       "--cpu: \"%.80s\" is not an identity such as GenuineIntel-6-55-4, a MIDR "
                       "such as 0x410fd0c0, a microarchitecture or a product; %sdocs/signals.md "
                       "lists the names",
                       name, guess.text);
}

static int imagine(const struct catalog *catalog, const char *name, struct host **ret,
                   struct problem *problem) {
    char id[ID_SIZE];
    if (normalise_x86_id(catalog, name, id) || normalise_midr(name, id))
        return imagine_by_id(catalog, id, ret);
    for (size_t i = 0; i < catalog_size(catalog); i++) {
        const struct catalog_core *core = catalog_at(catalog, i);
        if (strcasecmp(name, core->microarch) == 0)
            return host_imagine(core->example_id, &core->pmu, 1, ret);
    }
    const struct catalog_core *core = catalog_by_product(catalog, name);
    if (!core)
        return fail_unknown_cpu(catalog, name, problem);
    /* A hybrid's E-core has an example that is a hybrid, but a product that has only E-cores. */
    return strcmp(core->pmu, "cpu_atom") == 0 ? host_imagine(core->example_id, &core->pmu, 1, ret)
                                              : imagine_by_id(catalog, core->example_id, ret);
}

int cpu_name_imagine(const struct catalog *catalog, const char *name, struct host **ret,
                     struct problem *problem) {
    int r = imagine(catalog, name, ret, problem);
    return r == -ENOMEM ? problem_set(problem, r, "out of memory") : r;
}
