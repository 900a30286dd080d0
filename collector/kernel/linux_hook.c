/* Loads the embedded BPF programs and works their maps. */
#include "collector/kernel/linux.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/log.h"

#define CACHE_LINE 64

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "hook_object: .incbin \"" HOOK_OBJECT "\"\n"
        "hook_object_end:\n"
        ".popsection");
extern const char hook_object[] __attribute__((visibility("hidden")));
extern const char hook_object_end[] __attribute__((visibility("hidden")));

struct mapping {
    char *data;
    size_t stride, size;
};

struct linux_hook {
    struct hook_params params;
    struct bpf_object *object;
    struct bpf_link *links[2];
    int events_fd, command_fd, tallies_fd[2];
    struct mapping cpus, spares;
    struct hook_key keys[KERNEL_ENTRY_BATCH];
    __u64 values[]; /* KERNEL_ENTRY_BATCH tallies */
};

static struct linux_hook *hook_of(struct kernel *k) {
    return ((struct linux_kernel *)k)->hook;
}

static void hook_free(struct linux_hook *h) {
    if (!h)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(h->links); i++)
        bpf_link__destroy(h->links[i]);
    if (h->cpus.data)
        munmap(h->cpus.data, h->cpus.size);
    if (h->spares.data)
        munmap(h->spares.data, h->spares.size);
    bpf_object__close(h->object);
    free(h);
}
DEFINE_CLEANUP(struct linux_hook *, hook_free)

/* The caller reports a refusal in one line; libbpf's account of it is for debugging. */
__attribute__((format(printf, 2, 0))) static int forward_log(enum libbpf_print_level level,
                                                             const char *format, va_list args) {
    _cleanup_free_ char *text = NULL;
    if (level == LIBBPF_DEBUG || vasprintf(&text, format, args) < 0) {
        text = NULL;
        return 0;
    }
    for (char *rest = text, *line; (line = strtok_r(rest, "\n", &rest));)
        log_debug("%s", line);
    return 0;
}

static struct bpf_map *map_named(const struct linux_hook *h, const char *name) {
    return bpf_object__find_map_by_name(h->object, name);
}

static int size_maps(const struct linux_hook *h) {
    const struct hook_params *p = &h->params;
    __u32 tally = HOOK_ENTRY_SIZE(p->n_values);
    const struct {
        const char *name;
        __u32 entries, value_size;
    } sizes[] = {
        {"events", p->n_cpus * MAX(p->n_events, 1), sizeof(int)},
        {"cpus", p->n_cpus, sizeof(struct hook_cpu)},
        {"spares", HOOK_RESERVED_INDEX(p->n_cpus, 0, HOOK_IDLE), roundup(tally, CACHE_LINE)},
        {"blank", 1, tally},
        {"tallies0", p->max_entries, tally},
        {"tallies1", p->max_entries, tally},
    };
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
        struct bpf_map *map = map_named(h, sizes[i].name);
        int r = bpf_map__set_max_entries(map, sizes[i].entries)
                    ?: bpf_map__set_value_size(map, sizes[i].value_size);
        if (r < 0)
            return r;
    }
    return bpf_map__set_initial_value(map_named(h, ".rodata"), p, sizeof(*p));
}

static int map_array(const struct bpf_map *map, struct mapping *ret) {
    size_t stride = bpf_map__value_size(map), size = stride * bpf_map__max_entries(map);
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);
    if (data == MAP_FAILED)
        return -errno;
    *ret = (struct mapping){data, stride, size};
    /* The server is forked from this process, and must not be able to write here. */
    return madvise(data, size, MADV_DONTFORK) < 0 ? -errno : 0;
}

static int attach(struct linux_hook *h) {
    static const char *const programs[] = {"memstall_switch", "memstall_move"};
    for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
        h->links[i] = bpf_program__attach(bpf_object__find_program_by_name(h->object, programs[i]));
        if (!h->links[i])
            return -errno;
    }
    h->command_fd =
        bpf_program__fd(bpf_object__find_program_by_name(h->object, "memstall_command"));
    h->events_fd = bpf_map__fd(map_named(h, "events"));
    h->tallies_fd[0] = bpf_map__fd(map_named(h, "tallies0"));
    h->tallies_fd[1] = bpf_map__fd(map_named(h, "tallies1"));
    return 0;
}

int linux_hook_load(struct kernel *k, const struct hook_params *params) {
    _cleanup_(hook_freep) struct linux_hook *h =
        calloc(1, sizeof(*h) + KERNEL_ENTRY_BATCH * HOOK_ENTRY_SIZE(params->n_values));
    if (!h)
        return -ENOMEM;
    h->params = *params;

    libbpf_set_print(forward_log);
    const struct bpf_object_open_opts options = {.sz = sizeof(options), .object_name = "memstall"};
    h->object = bpf_object__open_mem(hook_object,
                                     (uintptr_t)hook_object_end - (uintptr_t)hook_object, &options);
    if (!h->object)
        return -errno;
    int r = size_maps(h) ?: bpf_object__load(h->object);
    malloc_trim(0); /* libbpf has just read and freed megabytes of kernel types */
    if (r >= 0)
        r = map_array(map_named(h, "cpus"), &h->cpus);
    if (r >= 0)
        r = map_array(map_named(h, "spares"), &h->spares) ?: attach(h);
    if (r < 0)
        return r;
    ((struct linux_kernel *)k)->hook = TAKE_PTR(h);
    return 0;
}

void linux_hook_unload(struct kernel *k) {
    hook_free(TAKE_PTR(((struct linux_kernel *)k)->hook));
}

int linux_hook_set_event(struct kernel *k, int cpu, unsigned slot, int fd) {
    const struct linux_hook *h = hook_of(k);
    __u32 key = (__u32)cpu * h->params.n_events + slot;
    return fd < 0 ? bpf_map_delete_elem(h->events_fd, &key)
                  : bpf_map_update_elem(h->events_fd, &key, &fd, BPF_ANY);
}

static void *element(const struct mapping *m, size_t index) {
    return m->data + index * m->stride;
}

int linux_hook_set_cpu(struct kernel *k, int cpu, const struct hook_cpu *state) {
    memcpy(element(&hook_of(k)->cpus, (size_t)cpu), state, sizeof(*state));
    return 0;
}

int linux_hook_get_cpu(struct kernel *k, int cpu, struct hook_cpu *ret) {
    memcpy(ret, element(&hook_of(k)->cpus, (size_t)cpu), sizeof(*ret));
    return 0;
}

int linux_hook_command(struct kernel *k, int cpu, enum hook_command command, uint64_t argument) {
    const __u64 arguments[] = {command, argument};
    struct bpf_test_run_opts options = {
        .sz = sizeof(options),
        .ctx_in = arguments,
        .ctx_size_in = sizeof(arguments),
        .flags = BPF_F_TEST_RUN_ON_CPU,
        .cpu = (__u32)cpu,
    };
    return bpf_prog_test_run_opts(hook_of(k)->command_fd, &options);
}

static void drain_spares(const struct linux_hook *h, unsigned half, kernel_entry_fn fn,
                         void *context) {
    static const char zero[HOOK_ENTRY_SIZE(HOOK_MAX_VALUES)];
    size_t size = HOOK_ENTRY_SIZE(h->params.n_values);
    for (__u32 cpu = 0; cpu < h->params.n_cpus; cpu++)
        for (__u32 kind = HOOK_IDLE; kind < HOOK_KIND_END; kind++) {
            struct hook_entry *tally = element(&h->spares, HOOK_RESERVED_INDEX(cpu, half, kind));
            if (memcmp(tally, zero, size) == 0)
                continue;
            fn(context, &(struct hook_key){.cpu = cpu, .kind = kind}, tally, 1);
            memset(tally, 0, size);
        }
}

int linux_hook_drain(struct kernel *k, unsigned half, kernel_entry_fn fn, void *context) {
    struct linux_hook *h = hook_of(k);
    __u32 position = 0;
    int r = 0;
    while (r == 0) {
        __u32 count = KERNEL_ENTRY_BATCH;
        r = bpf_map_lookup_and_delete_batch(h->tallies_fd[half], &position, &position, h->keys,
                                            h->values, &count, NULL);
        /* The last batch comes with ENOENT. */
        if (r == 0 || r == -ENOENT)
            fn(context, h->keys, h->values, count);
    }
    drain_spares(h, half, fn, context);
    return r == -ENOENT ? 0 : r;
}
