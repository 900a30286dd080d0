#include "cmd/top/top.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "cmd/top/render.h"
#include "cmd/top/terminal.h"
#include "cmd/top/watch.h"

struct top {
    struct watch watch;
    struct terminal terminal;
    struct ratios *ratios;
    struct table *table; /* NULL while `notice` says why */
    struct problem notice;
    int view;
    char sort[SCRAPE_NAME_SIZE + 2]; /* a title, so that it outlasts a change of columns */
    bool reversed;
    size_t first_row;
};

static void top_done(struct top *top) {
    terminal_done(&top->terminal);
    table_free(top->table);
    ratios_free(top->ratios);
    watch_done(&top->watch);
}

static int sort_column(const struct top *top) {
    const char *own = view_definitions[top->view].sort;
    int column = table_find_column(top->table, top->sort);
    return column == -ENOENT ? table_find_column(top->table, own ? own : "name") : column;
}

static int rebuild(struct top *top) {
    table_free(TAKE_PTR(top->table));
    if (!top->watch.before)
        return 0;
    if (top->view < 0)
        top->view = scrape_has_cgroup_mode(top->watch.after, "off") ? VIEW_CPUS : VIEW_WORKLOADS;
    return table_build(top->watch.before, top->watch.after, top->ratios, (enum view)top->view,
                       &top->table);
}

static int draw(struct top *top) {
    struct screen screen = {top->terminal.width,
                            top->terminal.height,
                            client_authority(top->watch.client),
                            top->table ? NULL : top->notice.text,
                            top->watch.after,
                            top->table,
                            (enum view)MAX(top->view, 0)};
    if (top->table) {
        size_t n = top->table->n_rows, page = render_page_size(screen.height);
        screen.first_row = top->first_row = MIN(top->first_row, n - MIN(n, page));
        screen.sort_column = sort_column(top);
        screen.reversed = top->reversed;
        table_sort(top->table, screen.sort_column, top->reversed);
    }
    _cleanup_(buffer_done) struct buffer frame = {0};
    render_screen(&screen, &frame);
    return terminal_write(&frame);
}

static void move_sort(struct top *top, int step) {
    if (!top->table)
        return;
    int n = (int)top->table->n_columns + 1;
    int column = (sort_column(top) + 1 + step + n) % n - 1;
    snprintf(top->sort, sizeof(top->sort), "%s",
             column == TABLE_BY_NAME ? "name" : top->table->columns[column].title);
    top->reversed = false;
    top->first_row = 0;
}

static int switch_view(struct top *top, int key) {
    for (int view = 0; view < VIEW_COUNT; view++)
        if (key == view_definitions[view].key ||
            (key == '\t' && view == (top->view + 1) % VIEW_COUNT)) {
            top->view = view;
            top->first_row = 0;
            return rebuild(top);
        }
    return 0;
}

static int handle_key(struct top *top, int key) {
    size_t page = render_page_size(top->terminal.height);
    if (key == 'q' || key == 'Q')
        return -ECANCELED;
    if (key == KEY_LEFT || key == '<' || key == KEY_RIGHT || key == '>')
        move_sort(top, key == KEY_LEFT || key == '<' ? -1 : 1);
    else if (key == 'r')
        top->reversed = !top->reversed;
    else if (key == KEY_UP || key == KEY_PAGE_UP)
        top->first_row -= MIN(top->first_row, key == KEY_UP ? 1 : page);
    else if (key == KEY_DOWN || key == KEY_PAGE_DOWN)
        top->first_row += key == KEY_DOWN ? 1 : page;
    else if (key == KEY_HOME || key == KEY_END)
        top->first_row = key == KEY_HOME ? 0 : SCRAPE_MAX_ROWS;
    else
        return switch_view(top, key);
    return 0;
}

static int handle_input(struct top *top) {
    char input[256] = "";
    int r = read(STDIN_FILENO, input, sizeof(input) - 1) > 0 ? 0 : -ECANCELED;
    for (const char *at = input; r == 0 && *at;)
        r = handle_key(top, terminal_next_key(&at));
    return r;
}

/* The one place where `top` waits, so that keys and resizes work whatever the daemon does. */
static int wait_for(void *context, int fd, short events, uint64_t until_us) {
    struct top *top = context;
    struct pollfd watched[] = {{fd, events},
                               {top->terminal.signals, POLLIN},
                               {top->terminal.is_full_screen ? STDIN_FILENO : -1, POLLIN}};
    for (uint64_t now; (now = monotonic_us()) < until_us;) {
        if (poll(watched, ARRAY_SIZE(watched), (int)((until_us - now + 999) / 1000)) < 0) {
            if (errno == EINTR)
                continue;
            return -errno;
        }
        if (watched[1].revents || watched[2].revents) {
            int r = watched[1].revents ? terminal_handle_signal(&top->terminal) : handle_input(top);
            if (r < 0 || (r = draw(top)) < 0)
                return r;
        }
        if (watched[0].revents)
            return 0;
    }
    return -ETIMEDOUT;
}

/* Fetches once, and leaves a table or a notice. Old numbers never outlast a failure. */
static int refresh(struct top *top) {
    struct metrics *scrape = NULL;
    struct problem problem;
    int r = watch_fetch(&top->watch, &scrape, &problem);
    if (r == 0)
        return 0;
    watch_add(&top->watch, scrape);
    if (rebuild(top) < 0)
        return problem_set(&top->notice, -ENOMEM, "out of memory");
    if (r < 0)
        return problem_set(&top->notice, r, "%s", problem.text);
    return problem_set(&top->notice, 0,
                       "Waiting for the daemon's next sample; it takes one every %g s.",
                       scrape_interval_seconds(scrape));
}

static int check_sort(const struct top *top, struct problem *problem) {
    if (!*top->sort || table_find_column(top->table, top->sort) != -ENOENT)
        return 0;
    _cleanup_(buffer_done) struct buffer titles = {0};
    for (size_t i = 0; i < top->table->n_columns; i++)
        buffer_printf(&titles, ", %s", top->table->columns[i].title);
    return problem_set(problem, -EINVAL, "--sort: this daemon's %s have no column %s, only name%s",
                       view_definitions[top->view].name, top->sort, titles.size ? titles.data : "");
}

static int await_first_table(struct top *top, struct problem *problem) {
    for (bool said = false; !top->table;) {
        int r = refresh(top);
        if (r < 0)
            return problem_set(problem, r == -EINVAL ? -EIO : r, "%s", top->notice.text);
        if (top->terminal.is_full_screen) {
            draw(top);
        } else if (!top->table && !said && scrape_interval_seconds(top->watch.after) > 5) {
            log_info("%s", top->notice.text);
            said = true;
        }
    }
    return check_sort(top, problem);
}

static int top_init(struct top *top, struct client *client, const struct top_options *options,
                    struct problem *problem) {
    *top = (struct top){.watch = {client, {wait_for, top}, options->interval_us},
                        .terminal.signals = -1,
                        .notice = {"Connecting."},
                        .view = options->view};
    snprintf(top->sort, sizeof(top->sort), "%s", options->sort ? options->sort : "");
    return ratios_load(&top->ratios, problem);
}

/* What a printed table lacks goes to standard error. */
static void log_omissions(const struct top *top) {
    _cleanup_(buffer_done) struct buffer absent = {0};
    _cleanup_(buffer_done) struct buffer hidden = {0};
    render_absent(top->watch.after, &absent);
    if (absent.size)
        log_info("%s", absent.data);
    render_hidden(top->watch.after, top->table->view, &hidden);
    if (hidden.size)
        log_warning("%s", hidden.data);
}

int top_once(struct client *client, const struct top_options *options, struct problem *problem) {
    _cleanup_(top_done) struct top top;
    _cleanup_(buffer_done) struct buffer text = {0};
    int r = top_init(&top, client, options, problem) ?: await_first_table(&top, problem);
    if (r < 0)
        return r;
    log_omissions(&top);
    if (top.table->n_rows == 0)
        return problem_set(problem, -ENODATA, "%s",
                           render_why_empty(top.watch.after, top.table->view));
    table_sort(top.table, sort_column(&top), false);
    render_plain(top.table, &text);
    r = terminal_write(&text);
    return r < 0 ? problem_set(problem, -EIO, "cannot print the table: %s", strerror(-r)) : 0;
}

int top_live(struct client *client, const struct top_options *options, struct problem *problem) {
    _cleanup_(top_done) struct top top;
    int r = top_init(&top, client, options, problem);
    if (r < 0)
        return r;
    r = terminal_open(&top.terminal);
    if (r < 0 || (r = draw(&top)) < 0)
        return problem_set(problem, -EIO, "cannot use the terminal: %s; try --once", strerror(-r));
    r = await_first_table(&top, problem);
    while (r == 0 && refresh(&top) != -ECANCELED)
        if ((r = draw(&top)) < 0)
            return problem_set(problem, -EIO, "cannot draw: %s", strerror(-r));
    return r == -ECANCELED ? 0 : r;
}
