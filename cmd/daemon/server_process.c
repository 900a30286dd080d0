#include "cmd/daemon/server_process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/log.h"

static int arrange_descriptors(int listener, int channel, int log_drops) {
    /* One may have another's target number, so all are first moved above the targets. */
    listener = fcntl(listener, F_DUPFD, FIRST_UNUSED_FD);
    channel = fcntl(channel, F_DUPFD, FIRST_UNUSED_FD);
    log_drops = fcntl(log_drops, F_DUPFD, FIRST_UNUSED_FD);
    int null = open("/dev/null", O_RDWR);
    if (listener < 0 || channel < 0 || log_drops < 0 || null < 0 || dup2(null, STDIN_FILENO) < 0 ||
        dup2(null, STDOUT_FILENO) < 0 || dup2(listener, LISTENER_FD) < 0 ||
        dup2(channel, CHANNEL_FD) < 0 || dup2(log_drops, LOG_DROPS_FD) < 0)
        return -1;
    closefrom(FIRST_UNUSED_FD);
    return 0;
}

pid_t server_process_spawn(int listener, int channel, int log_drops, bool needs_web_config) {
    pid_t pid = fork();
    if (pid != 0)
        return pid < 0 ? -errno : pid;

    /* A session of its own takes away the terminal. /proc/self/exe is this very build, even
     * after an upgrade has replaced the file. */
    if (arrange_descriptors(listener, channel, log_drops) == 0 && setsid() >= 0)
        execl("/proc/self/exe", "memstall", SERVER_COMMAND, "--log.level", log_get_level(),
              needs_web_config ? "--" SERVER_FLAG_WEB_CONFIG : NULL, NULL);
    log_error("cannot run /proc/self/exe as the server: %s", strerror(errno));
    _exit(EXIT_FAILURE);
}
