#include "cmd/survey/survey.h"

#include <ctype.h>

#include "base/text.h"

#define HEX "0123456789abcdefABCDEF"

/* Reads "-55" or, with a `base` of 10, "-6". */
static bool take_field(const char **text, int base, unsigned long *ret) {
    if (**text != '-' || !isxdigit((unsigned char)(*text)[1]))
        return false;
    char *end;
    *ret = strtoul(*text + 1, &end, base);
    *text = end;
    return *ret <= UINT16_MAX;
}

/* As perf prints it, in either case, with or without the stepping. */
static bool normalise_x86_id(const char *text, char *id, size_t size) {
    static const char *const vendors[] = {"GenuineIntel", "AuthenticAMD", "HygonGenuine",
                                          "CentaurHauls"};
    for (size_t i = 0; i < ARRAY_SIZE(vendors); i++) {
        if (strncasecmp(text, vendors[i], strlen(vendors[i])) != 0)
            continue;
        unsigned long family, model, stepping = 0;
        text += strlen(vendors[i]);
        if (!take_field(&text, 10, &family) || !take_field(&text, 16, &model) ||
            (*text && !take_field(&text, 16, &stepping)) || *text)
            return false;
        snprintf(id, size, "%s-%lu-%lX-%lX", vendors[i], family, model, stepping);
        return true;
    }
    return false;
}

static bool normalise_midr(const char *text, char *id, size_t size) {
    const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    size_t length = strlen(digits);
    if (length < 8 || length > 16 || strspn(digits, HEX) != length)
        return false;
    snprintf(id, size, "0x%016llx", strtoull(digits, NULL, 16));
    return true;
}

static int imagine_by_id(struct survey *survey, const char *id) {
    static const char *const hybrid[] = {"cpu_core", "cpu_atom"};
    if (catalog_match(survey->catalog, id, hybrid[0]))
        return host_imagine(id, hybrid, ARRAY_SIZE(hybrid), &survey->host);
    const char *pmu = id[0] == '0' ? "armv8_pmuv3" : "cpu";
    return host_imagine(id, &pmu, 1, &survey->host);
}

static int imagine_by_name(struct survey *survey, const char *name, struct problem *problem) {
    size_t n = catalog_size(survey->catalog);
    _cleanup_free_ const char **names = calloc(n, sizeof(*names));
    if (!names)
        return -ENOMEM;
    for (size_t i = 0; i < n; i++) {
        const struct catalog_core *core = catalog_at(survey->catalog, i);
        if (strcasecmp(name, core->microarch) == 0)
            return host_imagine(core->example_id, &core->pmu, 1, &survey->host);
        names[i] = core->microarch;
    }
    return problem_set(problem, -EDOM,
                       "--cpu: \"%s\" is not an identity such as GenuineIntel-6-55-4, a MIDR such "
                       "as 0x410fd0c0 or a microarchitecture; did you mean %s?",
                       name, text_nearest(name, names, n));
}

static int imagine(struct survey *survey, const char *cpu, struct problem *problem) {
    char id[64];
    int r = normalise_x86_id(cpu, id, sizeof(id)) || normalise_midr(cpu, id, sizeof(id))
                ? imagine_by_id(survey, id)
                : imagine_by_name(survey, cpu, problem);
    return r == -ENOMEM ? problem_set(problem, r, "out of memory") : r;
}

int survey_take(struct survey *survey, const char *cpu, struct problem *problem) {
    int r = catalog_load(&survey->catalog, problem);
    if (r >= 0)
        r = cpu ? imagine(survey, cpu, problem)
                : host_discover(survey->kernel, &survey->host, problem);
    if (r < 0)
        return r;
    return plan_build(survey->kernel, survey->host, survey->catalog, survey->config, NULL,
                      &survey->plan, problem);
}

void survey_done(struct survey *survey) {
    plan_free(survey->plan);
    host_free(survey->host);
    catalog_free(survey->catalog);
}
