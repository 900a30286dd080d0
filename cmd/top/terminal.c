#include "cmd/top/terminal.h"

#include <sys/ioctl.h>
#include <sys/signalfd.h>

/* The other screen, with no cursor and no wrapping. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[m\033[?7h\033[?25h\033[?1049l"

bool terminal_is_usable(void) {
    const char *type = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !(type && strcmp(type, "dumb") == 0);
}

static int write_text(const char *text) {
    return fputs(text, stdout) < 0 || fflush(stdout) != 0 ? -errno : 0;
}

int terminal_write(const struct buffer *frame) {
    return frame->failed ? -ENOMEM : write_text(frame->size ? frame->data : "");
}

static void read_size(struct terminal *t) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    t->width = size.ws_col ? size.ws_col : 80;
    t->height = size.ws_row ? size.ws_row : 24;
}

static int use_full_screen(struct terminal *t) {
    struct termios modes = t->modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    if (tcsetattr(STDIN_FILENO, TCSANOW, &modes) < 0)
        return -errno;
    t->keys = STDIN_FILENO;
    read_size(t);
    return write_text(ENTER);
}

static void restore_screen(struct terminal *t) {
    if (t->keys < 0)
        return;
    t->keys = -1;
    write_text(LEAVE);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &t->modes);
}

int terminal_open(struct terminal *t) {
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
        sigaddset(&set, handled[i]);
    if (tcgetattr(STDIN_FILENO, &t->modes) < 0)
        return -errno;
    t->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (t->signals < 0)
        return -errno;
    sigprocmask(SIG_BLOCK, &set, &t->mask);
    return use_full_screen(t);
}

void terminal_done(struct terminal *t) {
    restore_screen(t);
    if (t->signals >= 0)
        sigprocmask(SIG_SETMASK, &t->mask, NULL);
    closep(&t->signals);
}

int terminal_handle_signal(struct terminal *t) {
    struct signalfd_siginfo info;
    if (read(t->signals, &info, sizeof(info)) != sizeof(info) || info.ssi_signo == SIGWINCH) {
        read_size(t);
        return 0;
    }
    if (info.ssi_signo != SIGTSTP)
        return -ECANCELED;
    /* The signal stops the process as it is let through, and this goes on after `fg`. */
    sigset_t blocked;
    restore_screen(t);
    raise(SIGTSTP);
    sigprocmask(SIG_SETMASK, &t->mask, &blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    return use_full_screen(t);
}

int terminal_next_key(const char **input) {
    static const struct {
        const char *ending;
        int key;
    } sequences[] = {{"A", KEY_UP},       {"B", KEY_DOWN},       {"C", KEY_RIGHT}, {"D", KEY_LEFT},
                     {"5~", KEY_PAGE_UP}, {"6~", KEY_PAGE_DOWN}, {"H", KEY_HOME},  {"1~", KEY_HOME},
                     {"F", KEY_END},      {"4~", KEY_END}};
    const char *at = *input;
    if (at[0] != '\033' || (at[1] != '[' && at[1] != 'O'))
        return (unsigned char)*(*input)++;
    at += 2;
    size_t length = strspn(at, "0123456789;");
    length += at[length] != '\0';
    *input = at + length;
    for (size_t i = 0; i < ARRAY_SIZE(sequences); i++)
        if (strlen(sequences[i].ending) == length && memcmp(sequences[i].ending, at, length) == 0)
            return sequences[i].key;
    return KEY_NONE;
}
