/* Does the steps on its command line in order; see `steps`. A CGROUP is a directory. */
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/random.h"
#include "tests/support/work.h"

#define HUGE_PAGE (2UL << 20)

static long number(const char *text) {
    return strtol(text, NULL, 10);
}

static void enter(char **arguments) {
    move_to(arguments[0]);
}

static void touch(char **arguments) {
    for (long n = number(arguments[0]); n > 0; n--)
        fault();
}

static void spin(char **arguments) {
    double end = seconds_on(CLOCK_PROCESS_CPUTIME_ID) + strtod(arguments[0], NULL);
    while (seconds_on(CLOCK_PROCESS_CPUTIME_ID) < end)
        continue;
}

static void doze(char **arguments) {
    rest(strtod(arguments[0], NULL));
}

static void poll_input(int timeout_ms) {
    must(write(STDOUT_FILENO, "\n", 1) == 1, "write");
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, timeout_ms) == 0)
        continue;
}

static void wait_for_input(UNUSED char **arguments) {
    poll_input(-1);
}

static void spin_for_input(UNUSED char **arguments) {
    poll_input(0);
}

static bool input_has_ended(void) {
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) != 0;
}

static void touch_for_input(char **arguments) {
    while (!input_has_ended()) {
        touch(arguments);
        rest(0.01);
    }
}

static int open_file(const char *path, size_t *ret_size) {
    struct stat st;
    int fd = open(path, O_RDONLY);
    must(fd >= 0 && fstat(fd, &st) == 0, path);
    *ret_size = (size_t)st.st_size;
    return fd;
}

static void browse(char **arguments) {
    size_t size;
    _cleanup_close_ int fd = open_file(arguments[0], &size);
    char *file = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    must(file != MAP_FAILED && madvise(file, size, MADV_RANDOM) == 0, "mmap");
    for (uint64_t seed = 0; !input_has_ended();)
        for (int i = 0; i < 100; i++)
            (void)((volatile char *)file)[random_next(&seed) % size];
    munmap(file, size);
}

/* Without read-ahead, so that it waits for the disk as much as `browse` does. */
static void stream(char **arguments) {
    size_t size;
    char data[4096];
    _cleanup_close_ int fd = open_file(arguments[0], &size);
    must(posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM) == 0, "fadvise");
    while (!input_has_ended() && read(fd, data, sizeof(data)) > 0)
        continue;
}

static void hold_huge(char **arguments) {
    size_t size = (size_t)number(arguments[0]) * HUGE_PAGE;
    volatile char *memory = aligned_alloc(HUGE_PAGE, size);
    must(memory != NULL, "aligned_alloc");
    madvise((void *)memory, size, MADV_HUGEPAGE); /* a kernel may have none */
    for (size_t at = 0; at < size; at += 4096)
        memory[at] = 1;
} /* NOLINT(clang-analyzer-unix.Malloc): it is held until the end */

static void children(char **arguments) {
    for (long n = number(arguments[0]); n > 0; n--) {
        pid_t pid = fork();
        must(pid >= 0, "fork");
        if (pid == 0) {
            touch(arguments + 1);
            _exit(0);
        }
        must(waitpid(pid, NULL, 0) == pid, "waitpid");
    }
}

static void visit_each(char **arguments, int make) {
    char path[PATH_MAX], last[PATH_MAX] = "";
    for (long i = 0, n = number(arguments[1]); i < n; i++) {
        snprintf(path, sizeof(path), "%s/%ld", arguments[0], i);
        must(!make || mkdir(path, 0755) == 0, path);
        move_to(path);
        must(!make || i == 0 || rmdir(last) == 0, last);
        touch(arguments + 2);
        memcpy(last, path, sizeof(last));
    }
    move_to(arguments[0]);
    must(!make || rmdir(last) == 0, last);
}

static void visit(char **arguments) {
    visit_each(arguments, 0);
}

static void churn(char **arguments) {
    visit_each(arguments, 1);
}

static const struct step {
    const char *name;
    int n_arguments;
    void (*run)(char **arguments);
    const char *help;
} steps[] = {
    {"enter", 1, enter, "CGROUP: move there"},
    {"touch", 1, touch, "PAGES: take that many page faults"},
    {"spin", 1, spin, "SECONDS: use that much CPU time"},
    {"doze", 1, doze, "SECONDS: sleep"},
    {"wait-for-input", 0, wait_for_input, "print a line, then sleep until the input ends"},
    {"spin-for-input", 0, spin_for_input, "the same, staying busy"},
    {"touch-for-input", 1, touch_for_input, "PAGES: touch every 10 ms, until the input ends"},
    {"browse", 1, browse, "FILE: map it and read random pages, until the input ends"},
    {"stream", 1, stream, "FILE: read it once from start to end, or until the input ends"},
    {"hold-huge", 1, hold_huge, "N: fill that many 2 MiB, in huge pages if it can, and keep them"},
    {"children", 2, children, "N PAGES: fork N, one at a time, that each touch and exit"},
    {"visit", 3, visit, "CGROUP N PAGES: touch in each of its children 0 to N-1, then enter it"},
    {"churn", 3, churn, "CGROUP N PAGES: the same, making and removing each child"},
};

static int usage(void) {
    fputs("usage: cgroup_work STEP...\n", stderr);
    for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++)
        fprintf(stderr, "  %s %s\n", step->name, step->help);
    return 2;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        const struct step *step = steps, *end = steps + ARRAY_SIZE(steps);
        while (step < end && strcmp(step->name, argv[i]) != 0)
            step++;
        if (step == end || i + step->n_arguments >= argc)
            return usage();
        step->run(argv + i + 1);
        i += step->n_arguments;
    }
    return 0;
}
