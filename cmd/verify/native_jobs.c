/* The operations of each kind of job, on this machine. */
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "cmd/verify/loops.h"
#include "cmd/verify/native.h"

static int touch_pages(struct native *n) {
    for (uint64_t done = 0; done < n->job.operations; done += TOUCH_BATCH_PAGES) {
        for (size_t offset = 0; offset < n->size; offset += n->page_size)
            *(volatile char *)(n->memory + offset) = 1;
        if (madvise(n->memory, n->size, MADV_DONTNEED) < 0)
            return -errno;
    }
    return 0;
}

static void *echo(void *argument) {
    int fd = *(const int *)argument;
    char byte;

    while (read(fd, &byte, 1) == 1 && write(fd, &byte, 1) == 1)
        continue;
    return NULL;
}

static int ping_pong(uint64_t rounds) {
    pthread_t thread;
    int ends[2];
    char byte = 0;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    _cleanup_close_ int ours = ends[0], theirs = ends[1];
    int r = -pthread_create(&thread, NULL, echo, &theirs);
    if (r < 0)
        return r;
    for (uint64_t i = 0; i < rounds && r == 0; i++)
        if (write(ours, &byte, 1) != 1 || read(ours, &byte, 1) != 1)
            r = -EIO;
    shutdown(ours, SHUT_WR);
    pthread_join(thread, NULL);
    return r;
}

/* JOB_HOP, and JOB_HANDOVER, which writes its ring over there and follows it back here. */
static int hop(struct native *n) {
    uint64_t step = n->size ? n->size / JOB_NODE_BYTES : 1;

    for (uint64_t done = 0; done < n->job.operations; done += step) {
        int r = native_move_to(n->job.other_cpu);
        if (r < 0)
            return r;
        if (n->size)
            loop_link(n->memory, n->size, n->cursors, 1);
        r = native_move_to(n->job.cpu);
        if (r < 0)
            return r;
        if (n->size)
            loop_chase(n->cursors, 1, step);
    }
    return 0;
}

int native_execute(struct native *n) {
    const struct job *job = &n->job;

    switch (job->kind) {
    case JOB_LOOP:
        loop_counted(job->operations);
        break;
    case JOB_CHASE:
        loop_chase(n->cursors, job->chains, job->operations);
        break;
    case JOB_TLB_SWEEP:
        loop_sweep(n->memory, job->size, n->page_size, job->operations);
        break;
    case JOB_JUMPS:
        for (uint64_t done = 0; done < job->operations; done += job->size)
            ((void (*)(void))n->memory)();
        break;
    case JOB_READ:
        for (uint64_t done = 0; done < job->operations; done += job->size / JOB_LINE_BYTES)
            loop_read(n->memory, job->size);
        break;
    case JOB_COPY:
        for (uint64_t done = 0; done < job->operations; done += job->size / JOB_LINE_BYTES)
            loop_copy(n->memory + job->size, n->memory, job->size);
        break;
    case JOB_TOUCH:
        return touch_pages(n);
    case JOB_PING_PONG:
        return ping_pong(job->operations);
    case JOB_HANDOVER:
    case JOB_HOP:
        return hop(n);
    }
    return 0;
}
