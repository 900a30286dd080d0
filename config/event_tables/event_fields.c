#include "config/event_tables/event_fields.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>

#define MSR_SECOND_OFFCORE 0x1a7
#define UNCORE_FIXED_EVENT 0xff
#define MAX_COUNTERS 32

/* The fields that are read by name below. */
#define SPECIAL_FIELDS                                                                             \
    "EventCode ExtSel UMask UMaskExt ConfigCode MSRIndex MSRValue FILTER_VALUE SampleAfterValue"

/* Those that are one term each. */
static const struct {
    const char *field, *term;
} plain_fields[] = {
    {"CounterMask", "cmask"},       {"EdgeDetect", "edge"},   {"Invert", "inv"},
    {"AnyThread", "any"},           {"Equal", "eq"},          {"PortMask", "ch_mask"},
    {"FCMask", "fc_mask"},          {"RdWrMask", "rdwrmask"}, {"EnAllCores", "enallcores"},
    {"EnAllSlices", "enallslices"}, {"SliceId", "sliceid"},   {"ThreadMask", "threadmask"},
};

static const struct {
    uint64_t msr;
    const char *term;
} extra_registers[] = {
    {0x1a6, "offcore_rsp"},
    {MSR_SECOND_OFFCORE, "offcore_rsp"},
    {0x3f6, "ldlat"},
    {0x3f7, "frontend"},
};

/* Intel gives its fixed counters' events placeholders for codes. These are the codes by which Linux
 * reaches those counters, from the constraint tables of arch/x86/events/intel/core.c. */
static const struct {
    const char *names, *terms;
} fixed_events[] = {
    {"INST_RETIRED.ANY", "event=0xc0"},
    {"INST_RETIRED.PREC_DIST", "event=0,umask=0x1"},
    {"CPU_CLK_UNHALTED.THREAD CPU_CLK_UNHALTED.THREAD_ANY CPU_CLK_UNHALTED.CORE", "event=0x3c"},
    {"CPU_CLK_UNHALTED.REF_TSC CPU_CLK_UNHALTED.REF", "event=0,umask=0x3"},
    {"TOPDOWN.SLOTS", "event=0,umask=0x4"},
    {"TOPDOWN_BAD_SPECULATION.ALL", "event=0x73"},
    {"TOPDOWN_FE_BOUND.ALL", "event=0x9c,umask=0x1"},
    {"TOPDOWN_RETIRING.ALL", "event=0xc2,umask=0x2"},
};

/* Any other unit X is the PMU uncore_x. */
static const struct {
    const char *unit, *pmu;
} units[] = {
    {"L3PMC", "amd_l3"},      {"DFPMC", "amd_df"},      {"UMCPMC", "amd_umc"},
    {"CBO", "uncore_cbox"},   {"SBO", "uncore_sbox"},   {"QPI LL", "uncore_qpi"},
    {"UPI LL", "uncore_upi"}, {"iMPH-U", "uncore_arb"},
};

struct field_reader {
    const json_t *fields;
    struct event_text *text;
};

static const char *text_of(const struct field_reader *r, const char *field) {
    return json_string_value(json_object_get(r->fields, field)) ?: "";
}

/* The first obstacle stays. */
PRINTF_LIKE(2) static void refuse(struct field_reader *r, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!r->text->obstacle[0])
        vsnprintf(r->text->obstacle, sizeof(r->text->obstacle), format, args);
    va_end(args);
}

/* Reads one number of a list such as "0xB7, 0xBB", and the comma after it. */
static bool take_number(const char **text, uint64_t *ret) {
    const char *start = *text + strspn(*text, " ");
    char *end;
    errno = 0;
    *ret = strtoull(start, &end, strncasecmp(start, "0x", 2) == 0 ? 16 : 10);
    end += strspn(end, " ");
    *text = end + (*end == ',');
    return isdigit((unsigned char)*start) && !errno && (!*end || *end == ',');
}

/* The field's number at `index`, or its last. An absent field is 0. */
static uint64_t number_at(struct field_reader *r, const char *field, unsigned index) {
    const json_t *value = json_object_get(r->fields, field);
    if (!value || json_is_null(value) || (json_is_integer(value) && json_integer_value(value) >= 0))
        return (uint64_t)json_integer_value(value);
    const char *text = json_string_value(value) ?: "?";
    uint64_t number = 0;
    for (unsigned i = 0; i <= index && *text; i++)
        if (!take_number(&text, &number)) {
            refuse(r, "its %s is not a number", field);
            return 0;
        }
    return number;
}

static uint64_t number_of(struct field_reader *r, const char *field) {
    return number_at(r, field, 0);
}

/* 0 unless the field is a list of general counters. */
static uint32_t counters_of(const struct field_reader *r, const char *field) {
    uint32_t mask = 0;
    uint64_t counter;
    for (const char *text = text_of(r, field); *text; mask |= 1U << counter)
        if (!take_number(&text, &counter) || counter >= MAX_COUNTERS)
            return 0;
    return mask;
}

static void add_text(struct field_reader *r, const char *terms) {
    size_t used = strlen(r->text->terms), room = sizeof(r->text->terms) - used;
    if ((size_t)snprintf(r->text->terms + used, room, "%s%s", used ? "," : "", terms) >= room)
        refuse(r, "its terms are too long");
}

static void add_term(struct field_reader *r, const char *name, uint64_t value) {
    char term[64];
    snprintf(term, sizeof(term), "%s=%#" PRIx64, name, value);
    if (value || !r->text->terms[0])
        add_text(r, term);
}

/* `extension` holds the bits above the low eight. */
static uint64_t extended(struct field_reader *r, uint64_t low, uint64_t extension) {
    if (extension >> 56)
        refuse(r, "its code or unit mask has more than 64 bits");
    return low | extension << 8;
}

/* Where a code or a unit mask is a list, each goes with one of the two offcore registers. */
static void add_selector(struct field_reader *r) {
    unsigned index = number_of(r, "MSRIndex") == MSR_SECOND_OFFCORE;
    /* An I/O event's UMaskExt only repeats its PortMask and FCMask. */
    bool has_io_masks = number_of(r, "PortMask") || number_of(r, "FCMask");
    if (json_object_get(r->fields, "ConfigCode"))
        add_term(r, "config", number_of(r, "ConfigCode"));
    else
        add_term(r, "event", extended(r, number_at(r, "EventCode", index), number_of(r, "ExtSel")));
    add_term(
        r, "umask",
        extended(r, number_at(r, "UMask", index), has_io_masks ? 0 : number_of(r, "UMaskExt")));
}

static void add_fixed_event(struct field_reader *r, const char *name) {
    char upper[64] = "";
    for (size_t i = 0; name[i] && i < sizeof(upper) - 1; i++)
        upper[i] = (char)toupper((unsigned char)name[i]);
    for (size_t i = 0; i < ARRAY_SIZE(fixed_events); i++)
        if (text_is_among(upper, fixed_events[i].names)) {
            add_text(r, fixed_events[i].terms);
            return;
        }
    refuse(r, "it has no code but a fixed counter's, which memstall does not know");
}

static void add_extra_register(struct field_reader *r) {
    uint64_t msr = number_of(r, "MSRIndex"), value = number_of(r, "MSRValue");
    for (size_t i = 0; i < ARRAY_SIZE(extra_registers); i++)
        if (extra_registers[i].msr == msr) {
            add_term(r, extra_registers[i].term, value);
            return;
        }
    if (msr || value)
        refuse(r, "it needs the register %#" PRIx64 ", which memstall does not know", msr);
}

/* perf's Filter is terms. Intel's names a register, for which only Filter1 has a value. */
static void add_filter(struct field_reader *r) {
    const char *filter = text_of(r, "Filter");
    if (strchr(filter, '='))
        add_text(r, filter);
    else if (strcmp(filter, "Filter1") == 0 && number_of(r, "FILTER_VALUE") <= UINT32_MAX)
        add_term(r, "config1", number_of(r, "FILTER_VALUE") << 32);
    else if (strcasestr(filter, "filter") || strcasestr(filter, "match"))
        refuse(r, "it needs a value in %.60s, which the table does not give; write it in terms",
               filter);
}

static bool is_plain_field(const char *field) {
    for (size_t i = 0; i < ARRAY_SIZE(plain_fields); i++)
        if (strcmp(field, plain_fields[i].field) == 0)
            return true;
    return false;
}

/* The tables write encodings in hex, and little else. To drop one would count another event. */
static void check_unknown_fields(struct field_reader *r) {
    const char *field;
    const json_t *value;
    json_object_foreach((json_t *)r->fields, field, value) {
        const char *text = json_string_value(value) ?: "";
        uint64_t number;
        if (strncasecmp(text, "0x", 2) == 0 && take_number(&text, &number) && number != 0 &&
            !is_plain_field(field) && !text_is_among(field, SPECIAL_FIELDS))
            refuse(r, "it has the field %.40s, which memstall does not know", field);
    }
}

static void add_code(struct field_reader *r, const struct table_cpu *cpu, const char *name) {
    bool is_fixed = strncasecmp(text_of(r, "Counter"), "fixed", 5) == 0;
    bool has_code =
        json_object_get(r->fields, "EventCode") || json_object_get(r->fields, "ConfigCode");
    if (r->text->pmu[0] && strcmp(text_of(r, "CounterType"), "FREERUN") == 0)
        refuse(r, "this table has no code for a free-running counter; use its name in sysfs");
    else if (r->text->pmu[0] && is_fixed)
        add_term(r, "event", UNCORE_FIXED_EVENT);
    else if (!r->text->pmu[0] && starts_with(cpu->id, "GenuineIntel-") &&
             (is_fixed || number_of(r, "EventCode") == 0))
        add_fixed_event(r, name);
    else if (has_code || r->text->pmu[0])
        add_selector(r);
    else if (text_of(r, "ArchStdEvent")[0])
        refuse(r, "its code is in arm64/common-and-microarch.json or recommended.json, which are "
                  "not in its folder or above it");
    else
        refuse(r, "it has no EventCode");
}

/* Leaves `pmu` empty for an event of this core type. False for another core type's. */
static bool find_pmu(const char *unit, const struct table_cpu *cpu, bool is_for_one_core_type,
                     char *pmu, size_t size) {
    if (!unit[0] || text_is_among(unit, "cpu core default_core"))
        return !cpu->is_hybrid || is_for_one_core_type;
    if (starts_with(unit, "cpu_"))
        return strcmp(unit, cpu->pmu) == 0;
    snprintf(pmu, size, "uncore_%s", unit);
    for (char *c = pmu; *c; c++) /* a PMU's name is also a pattern */
        *c = isalnum((unsigned char)*c) ? (char)tolower((unsigned char)*c) : '_';
    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (strcmp(unit, units[i].unit) == 0)
            snprintf(pmu, size, "%s", units[i].pmu);
    return true;
}

bool event_fields_read(const json_t *fields, const struct table_cpu *cpu, bool is_for_one_core_type,
                       struct event_text *text, struct table_event *ret) {
    struct field_reader r = {fields, text};
    const char *name =
        text_of(&r, "EventName")[0] ? text_of(&r, "EventName") : text_of(&r, "ArchStdEvent");
    *text = (struct event_text){0};
    /* Compat marks an event of one chip's interconnect, whatever its cores. */
    if (!name[0] || json_object_get(fields, "MetricExpr") || json_object_get(fields, "Compat") ||
        !find_pmu(text_of(&r, "Unit"), cpu, is_for_one_core_type, text->pmu, sizeof(text->pmu)))
        return false;
    add_code(&r, cpu, name);
    for (size_t i = 0; i < ARRAY_SIZE(plain_fields); i++)
        add_term(&r, plain_fields[i].term, number_of(&r, plain_fields[i].field));
    add_extra_register(&r);
    add_filter(&r);
    check_unknown_fields(&r);
    *ret = (struct table_event){name,
                                text->pmu,
                                text->terms,
                                text->obstacle,
                                text_of(&r, "BriefDescription"),
                                counters_of(&r, "Counter"),
                                counters_of(&r, "CounterHTOff")};
    return true;
}
