/* The terminal on standard input and output, as a full screen that is always given back. */
#pragma once

#include <signal.h>
#include <termios.h>

#include "base/buffer.h"

/* Keys that are not a character. */
enum {
    KEY_NONE = 0,
    KEY_UP = 256,
    KEY_DOWN,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_END,
};

/* Start with both descriptors -1 and the rest zero. */
struct terminal {
    int signals; /* readable when terminal_handle_signal() has work */
    int keys;    /* standard input while the screen is full */
    int width, height;
    struct termios modes;
    sigset_t mask;
};

bool terminal_is_usable(void);
int terminal_open(struct terminal *terminal);
void terminal_done(struct terminal *terminal);

/* Follows a resize or a suspension, which need a new frame. -ECANCELED for a signal to quit. */
int terminal_handle_signal(struct terminal *terminal);
int terminal_write(const struct buffer *frame);

/* Takes one key from the start of `*input`, which is not empty. */
int terminal_next_key(const char **input);
