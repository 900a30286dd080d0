/* O_NONBLOCK is not an option here: it belongs to the open file description, which the shell or the
 * container's other processes share. Polling first is not enough either, since another writer can
 * take the room, and a terminal may have less than a line of it. So a timer ends the write. */
#include "base/log_output.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "base/file.h"
#include "base/macros.h"

/* Long enough for a reader that is only late, and spent once each time that a reader stops. */
#define PATIENCE_US 20000

static bool never_blocks;
static bool is_stalled;  /* the last write failed */
static bool is_mid_line; /* and left a part of its line behind */

static uint64_t own_drops, *drops = &own_drops;

static void interrupt_write(UNUSED int number) {
}

void log_output_never_block(void) {
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_write}, NULL);
    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
    /* A reader that has gone would end the process, and `stty tostop` would stop it. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    never_blocks = true;
}

/* The timer repeats, in case it first fires before the write has begun. */
static ssize_t write_or_give_up(const char *text, size_t size) {
    if (is_stalled && poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) <= 0)
        return -1;
    const struct timeval patience = {.tv_usec = PATIENCE_US};
    setitimer(ITIMER_REAL, &(struct itimerval){patience, patience}, NULL);
    ssize_t written = write(STDERR_FILENO, text, size);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return written;
}

static bool write_text(const char *text, size_t size) {
    ssize_t written =
        never_blocks ? write_or_give_up(text, size) : write(STDERR_FILENO, text, size);
    if (written > 0)
        is_mid_line = text[written - 1] != '\n';
    is_stalled = written != (ssize_t)size;
    return !is_stalled;
}

bool log_output_write(const char *line, size_t size) {
    return (!is_mid_line || write_text("\n", 1)) && write_text(line, size);
}

int log_drops_create(void) {
    _cleanup_close_ int memory = file_create_in_memory(sizeof(*drops));
    if (memory < 0)
        return memory;
    /* If standard error is closed, the log must not end up in this file. */
    _cleanup_close_ int fd = fcntl(memory, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (fd < 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
        return -errno;
    int r = log_drops_join(fd);
    return r < 0 ? r : TAKE_FD(fd);
}

int log_drops_join(int fd) {
    uint64_t *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        return -errno;
    __atomic_add_fetch(shared, own_drops, __ATOMIC_RELAXED);
    drops = shared;
    return 0;
}

void log_drops_add_one(void) {
    __atomic_add_fetch(drops, 1, __ATOMIC_RELAXED);
}

uint64_t log_drops_total(void) {
    return __atomic_load_n(drops, __ATOMIC_RELAXED);
}
