#include "config/event_tables/event_tables.h"

#include <ctype.h>
#include <malloc.h>

#include "config/event_tables/event_fields.h"
#include "config/event_tables/event_file.h"
#include "config/event_tables/table_choice.h"
#include "config/event_tables/table_signature.h"

#define STRINGS_IN_EVENT 5

struct cached_table {
    struct table_cpu cpu;
    struct event_table table;
    /* The events' strings, in order. In one block they pin none of the heap that Jansson used. */
    struct buffer strings;
    struct cached_table *next;
};

struct event_tables {
    struct cached_table *cached;
    char path[];
};

struct table_reader {
    const struct table_cpu *cpu;
    const struct table_file *file;
    size_t bytes_read;
    json_t *architecture; /* Arm's events by name, once one is needed */
    struct buffer events, strings;
};

struct event_tables *event_tables_new(const char *path) {
    struct event_tables *tables = calloc(1, sizeof(*tables) + strlen(path) + 1);
    if (tables)
        memcpy(tables->path, path, strlen(path) + 1);
    return tables;
}

void event_tables_free(struct event_tables *tables) {
    while (tables && tables->cached) {
        struct cached_table *cached = TAKE(tables->cached, tables->cached->next);
        free(cached->table.events);
        buffer_done(&cached->strings);
        free(cached);
    }
    free(tables);
}

const char *event_tables_path(const struct event_tables *tables) {
    return tables->path;
}

/* Intel writes OFFCORE_RESPONSE:request=A:response=B where perf has OFFCORE_RESPONSE.A.B. */
static const char *skip_separator(const char *name) {
    name++;
    if (strncasecmp(name, "request=", strlen("request=")) == 0 ||
        strncasecmp(name, "response=", strlen("response=")) == 0)
        return strchr(name, '=') + 1;
    return name;
}

bool event_names_equal(const char *a, const char *b) {
    while (*a && *b) {
        bool are_separators = strchr(".:", *a) && strchr(".:", *b);
        if (!are_separators && tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        a = are_separators ? skip_separator(a) : a + 1;
        b = are_separators ? skip_separator(b) : b + 1;
    }
    return !*a && !*b;
}

static int add_event(struct table_reader *reader, json_t *fields, struct problem *problem) {
    if (json_object_get(fields, "ArchStdEvent")) {
        int r = event_file_add_architecture(reader->file->path, fields, &reader->architecture,
                                            &reader->bytes_read, problem);
        if (r < 0)
            return r;
    }
    struct event_text text;
    struct table_event e;
    if (!event_fields_read(fields, reader->cpu, reader->file->is_for_one_core_type, &text, &e))
        return 0;
    if (reader->events.size == TABLES_MAX_EVENTS * sizeof(e))
        return problem_set(problem, -EFBIG, "%s: more than %d events for one CPU",
                           reader->file->path, TABLES_MAX_EVENTS);
    const char *strings[STRINGS_IN_EVENT] = {e.name, e.pmu, e.terms, e.obstacle, e.description};
    for (size_t i = 0; i < STRINGS_IN_EVENT; i++)
        buffer_append(&reader->strings, strings[i], strlen(strings[i]) + 1);
    buffer_append(&reader->events, &e, sizeof(e));
    return reader->strings.failed || reader->events.failed ? -ENOMEM : 0;
}

static int read_file(struct table_reader *reader, struct problem *problem) {
    json_auto_t *events = NULL;
    int r = event_file_read(reader->file->path, &reader->bytes_read, &events, problem);
    for (size_t i = 0; r >= 0 && i < json_array_size(events); i++)
        r = add_event(reader, json_array_get(events, i), problem);
    return r;
}

static void take_events(struct table_reader *reader, struct cached_table *cached) {
    struct event_table *table = &cached->table;
    table->n_events = reader->events.size / sizeof(*table->events);
    table->events = (void *)TAKE_PTR(reader->events.data);
    cached->strings = TAKE(reader->strings, (struct buffer){0});
    const char *next = cached->strings.data;
    for (struct table_event *e = table->events; e < table->events + table->n_events; e++) {
        const char **strings[STRINGS_IN_EVENT] = {&e->name, &e->pmu, &e->terms, &e->obstacle,
                                                  &e->description};
        for (size_t i = 0; i < STRINGS_IN_EVENT; i++, next += strlen(next) + 1)
            *strings[i] = next;
    }
}

static int read_table(const char *path, struct cached_table *cached, struct problem *problem) {
    _cleanup_(table_files_done) struct table_files files = {0};
    struct table_reader reader = {.cpu = &cached->cpu};
    int r = table_files_list(path, table_cpu_is_arm(&cached->cpu), &files, problem);
    if (r >= 0)
        r = table_choose_files(&files, &cached->cpu, problem);
    for (reader.file = files.at; r >= 0 && reader.file < files.at + files.n; reader.file++)
        r = reader.file->is_chosen ? read_file(&reader, problem) : 0;
    if (r >= 0 && reader.events.size == 0)
        r = problem_set(problem, -ENOENT,
                        "this CPU's files in %s have no event for its PMU %s, in perf's JSON or in "
                        "Intel's",
                        path, cached->cpu.pmu);
    if (r >= 0)
        take_events(&reader, cached);
    json_decref(reader.architecture);
    buffer_done(&reader.events);
    buffer_done(&reader.strings);
    return r < 0 ? r
                 : table_check_signature(&files, &cached->cpu, cached->table.events,
                                         cached->table.n_events, problem);
}

const struct event_table *event_tables_read(struct event_tables *tables,
                                            const struct table_cpu *cpu) {
    static const struct event_table no_memory = {.problem = {"out of memory"}};
    struct cached_table *cached = tables->cached;
    while (cached && memcmp(&cached->cpu, cpu, sizeof(*cpu)) != 0)
        cached = cached->next;
    if (cached)
        return &cached->table;
    if (!(cached = calloc(1, sizeof(*cached))))
        return &no_memory;
    *cached = (struct cached_table){*cpu, no_memory, .next = tables->cached};
    tables->cached = cached;
    if (read_table(tables->path, cached, &cached->table.problem) < 0)
        cached->table.n_events = 0;
    malloc_trim(0);
    return &cached->table;
}

static bool has_events(const json_t *events) {
    for (size_t i = 0; i < json_array_size(events); i++)
        if (json_object_get(json_array_get(events, i), "EventName") ||
            json_object_get(json_array_get(events, i), "ArchStdEvent"))
            return true;
    return false;
}

static int check_files(const char *path, struct problem *problem) {
    _cleanup_(table_files_done) struct table_files files = {0};
    int r = table_files_list(path, false, &files, problem);
    if (r >= 0 && files.mapfile[0])
        r = table_check_mapfile(files.mapfile, problem);
    size_t bytes_read = 0;
    bool may_have_events = false;
    for (const struct table_file *file = files.at; r >= 0 && file < files.at + files.n; file++) {
        json_auto_t *events = NULL;
        if (file->is_at_top)
            r = event_file_read(file->path, &bytes_read, &events, problem);
        may_have_events |= !file->is_at_top || has_events(events);
    }
    if (r >= 0 && !may_have_events)
        return problem_set(problem, -ENOENT,
                           "%s has no events in perf's JSON or in Intel's; name Linux's "
                           "tools/perf/pmu-events, Intel's perfmon, or one CPU's folder of them, "
                           "unpacked",
                           path);
    return r;
}

int event_tables_check(const struct event_tables *tables, struct problem *problem) {
    problem_set(problem, 0, "out of memory");
    int r = check_files(tables->path, problem);
    malloc_trim(0);
    return r;
}
