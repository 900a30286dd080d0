#include "cmd/daemon/server_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "base/log_output.h"
#include "cmd/daemon/privileges.h"
#include "exporters/server.h"

enum {
    LISTENER_FD = 3,
    CHANNEL_FD,
    LOG_DROPS_FD,
    FIRST_UNUSED_FD,
};

static int arrange_descriptors(int listener, int channel, int log_drops) {
    /* Each may stand where another belongs, so all move out of the way first. */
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

/* `pkill -HUP memstall` and `systemctl kill` reach both processes, but mean the sampler. */
static void reset_signals(void) {
    static const int ignored[] = {SIGHUP, SIGUSR1, SIGUSR2, SIGINT};
    sigset_t none;
    for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
        signal(ignored[i], SIG_IGN);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static int settle(struct problem *problem) {
    if (sd_is_socket(LISTENER_FD, AF_UNSPEC, SOCK_STREAM, true) <= 0 ||
        sd_is_socket(CHANNEL_FD, AF_UNIX, SOCK_SEQPACKET, -1) <= 0)
        return problem_set(problem, -ENOTSOCK, "only the daemon itself runs " SERVER_COMMAND);
    int r = log_drops_join(LOG_DROPS_FD);
    if (r < 0)
        return problem_set(problem, r, "cannot start the server: %s", strerror(-r));
    close(LOG_DROPS_FD);
    r = privileges_drop_all(problem);
    if (r < 0)
        return r;
    reset_signals();
    /* A change of user clears the death signal, so it comes second. Should the sampler be gone
     * already, the greeting fails. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || prctl(PR_SET_NAME, "memstall-server") < 0 ||
        chdir("/") < 0 || send(CHANNEL_FD, "", 1, MSG_NOSIGNAL) < 0)
        return problem_set(problem, -errno, "cannot start the server: %s", strerror(errno));
    return 0;
}

int server_process_main(bool needs_web_config) {
    struct problem problem;
    log_output_never_block();
    int r = settle(&problem);
    if (r < 0) {
        log_error("%s", problem.text);
        return r;
    }
    r = server_run(&(struct server_options){
        .listener = LISTENER_FD, .channel = CHANNEL_FD, .needs_web_config = needs_web_config});
    if (r < 0)
        log_error("the server failed: %s", strerror(-r));
    return r;
}
