#include "exporters/channel.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/macros.h"

#define SEALS (F_SEAL_FUTURE_WRITE | F_SEAL_SHRINK | F_SEAL_GROW)

/* The kernel charges an unread message under 1 KiB, and its memfd not at all. Without this bound a
 * stopped server would hold hundreds of samples in memory. */
enum {
    MAX_UNREAD_BYTES = 6 * 1024
};

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

void shared_memory_done(struct shared_memory *memory) {
    if (memory->data) {
        munmap(memory->data, memory->capacity);
        close(memory->fd);
    }
    *memory = (struct shared_memory){0};
}

int shared_memory_renew(struct shared_memory *memory, size_t capacity) {
    shared_memory_done(memory);
    _cleanup_close_ int fd = file_create_in_memory(capacity);
    if (fd < 0)
        return fd;
    void *data = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED)
        return -errno;
    *memory = (struct shared_memory){data, capacity, TAKE_FD(fd)};

    int r = fcntl(memory->fd, F_ADD_SEALS, SEALS) < 0 ? -errno : 0;
    if (r < 0)
        shared_memory_done(memory);
    return r;
}

int channel_backlog(int channel) {
    int unread;
    if (ioctl(channel, SIOCOUTQ, &unread) < 0)
        return -errno;
    return unread > MAX_UNREAD_BYTES ? -EAGAIN : unread > 0;
}

int channel_send(int channel, struct message_header header, const struct shared_memory *memory) {
    int fd = memory->fd;
    union descriptor_space control = {0};
    control.header.cmsg_len = CMSG_LEN(sizeof(fd));
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
    struct msghdr packet = {.msg_iov = &(struct iovec){&header, sizeof(header)},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof(control)};
    return sendmsg(channel, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
}

int channel_receive(int channel, struct message *ret) {
    struct message_header header;
    union descriptor_space control;
    struct msghdr packet = {.msg_iov = &(struct iovec){&header, sizeof(header)},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t n = recvmsg(channel, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (n <= 0)
        return n == 0 || errno == ECONNRESET ? -EPIPE : -errno;

    _cleanup_close_ int fd = -1;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof(fd)))
        memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
    if (fd < 0 || n != sizeof(header) || (packet.msg_flags & (MSG_TRUNC | MSG_CTRUNC)))
        return -EBADMSG;
    *ret = (struct message){.header = header, .fd = TAKE_FD(fd)};
    return 0;
}

int message_map(struct message *message) {
    struct stat st;
    if (message->data)
        return 0;
    size_t size = message->header.size;
    int seals = fcntl(message->fd, F_GET_SEALS);
    if (seals < 0 || (seals & SEALS) != SEALS || fstat(message->fd, &st) < 0 || size == 0 ||
        size > (size_t)st.st_size)
        return -EBADMSG;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, message->fd, 0);
    if (data == MAP_FAILED)
        return -errno;
    message->data = data;
    return 0;
}

void message_done(struct message *message) {
    if (message->data)
        munmap((void *)message->data, message->header.size);
    closep(&message->fd);
    *message = MESSAGE_EMPTY;
}
