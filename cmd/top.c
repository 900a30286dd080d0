/* `memstall top`: a running daemon's rates and ratios, once or on a live screen. */
#include <locale.h>
#include <math.h>
#include <poll.h>

#include "base/clock.h"
#include "base/log.h"
#include "cmd/options.h"
#include "cmd/top/client.h"
#include "cmd/top/render.h"
#include "cmd/top/terminal.h"
#include "config/duration.h"

#define LATENESS_S 10 /* that a sample may have, on top of two of the daemon's intervals */

struct top {
    struct client *client;
    struct terminal terminal;
    struct ratios *ratios;
    uint64_t interval_ns, fetched_ns, changed_ns;
    struct metrics *before, *after; /* `before` is NULL until one run has given two samples */
    struct table *table;            /* NULL while `notice` says why */
    struct problem notice;
    int view; /* an enum view; -1 until the daemon has said whether it counts for cgroups */
    char sort[SCRAPE_NAME_SIZE + 2]; /* a title, so that it outlasts a change of columns */
    bool reversed;
    size_t first_row;
};

static void top_done(struct top *top) {
    table_free(top->table);
    metrics_free(top->before);
    metrics_free(top->after);
    ratios_free(top->ratios);
    client_free(top->client);
}

static int sort_column(const struct top *top) {
    const char *own = view_definitions[top->view].sort;
    int column = table_find_column(top->table, top->sort);
    return column == -ENOENT ? table_find_column(top->table, own ? own : "name") : column;
}

static int rebuild(struct top *top) {
    table_free(TAKE_PTR(top->table));
    if (!top->before)
        return 0;
    if (top->view < 0)
        top->view = scrape_has_cgroup_mode(top->after, "off") ? VIEW_CPUS : VIEW_WORKLOADS;
    return table_build(top->before, top->after, top->ratios, (enum view)top->view, &top->table);
}

static int draw(struct top *top) {
    struct screen screen = {top->terminal.width,
                            top->terminal.height,
                            client_authority(top->client),
                            top->table ? NULL : top->notice.text,
                            top->after,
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

/* Handles a key or a signal, if one comes in time. */
static int poll_terminal(struct top *top, int timeout_ms) {
    struct pollfd watched[] = {{top->terminal.signals, POLLIN}, {top->terminal.keys, POLLIN}};
    int r = poll(watched, ARRAY_SIZE(watched), timeout_ms);
    if (r <= 0)
        return r == 0 || errno == EINTR ? 0 : -errno;
    r = watched[0].revents ? terminal_handle_signal(&top->terminal) : handle_input(top);
    return r < 0 ? r : draw(top);
}

static int on_wake(void *top) {
    return poll_terminal(top, 0);
}

/* Waits until a fetch is due, and fetches. Keys and resizes work whatever the daemon does. */
static int fetch(struct top *top, struct metrics **ret, struct problem *problem) {
    uint64_t due_ns = top->fetched_ns ? top->fetched_ns + top->interval_ns : 0;
    for (uint64_t now; (now = monotonic_ns()) < due_ns;) {
        int r = poll_terminal(top, (int)((due_ns - now) / NS_PER_MS + 1));
        if (r < 0)
            return problem_set(problem, r, "cannot wait: %s", strerror(-r));
    }
    top->fetched_ns = monotonic_ns();
    const struct waiter waiter = {{top->terminal.signals, top->terminal.keys}, on_wake, top};
    _cleanup_free_ char *text = NULL;
    return client_fetch(top->client, &waiter, &text, problem) ?: scrape_parse(text, ret, problem);
}

static double samples(const struct metrics *scrape) {
    return metrics_value(scrape, "memstall_samples_total");
}

static double interval_seconds(const struct metrics *scrape) {
    return fmax(metrics_value(scrape, "memstall_sample_interval_seconds"), 0);
}

static bool is_same_run(const struct metrics *earlier, const struct metrics *later) {
    static const char start[] = "process_start_time_seconds";
    return earlier && samples(earlier) <= samples(later) &&
           !islessgreater(metrics_value(earlier, start), metrics_value(later, start));
}

/* Fetches once, and leaves a table or a notice. Old numbers never outlast a failure. */
static int refresh(struct top *top) {
    _cleanup_(metrics_freep) struct metrics *scrape = NULL;
    int r = fetch(top, &scrape, &top->notice);
    bool continues = r == 0 && is_same_run(top->after, scrape);
    if (continues && samples(scrape) == samples(top->after)) {
        double waited = (double)(top->fetched_ns - top->changed_ns) / NS_PER_S;
        if (waited <= 2 * interval_seconds(scrape) + LATENESS_S)
            return 0;
        r = problem_set(&top->notice, -ESTALE, "%s has taken no sample for %.0f s",
                        client_authority(top->client), waited);
    }
    metrics_free(top->before);
    top->before = r == 0 && continues ? TAKE_PTR(top->after) : NULL;
    metrics_free(top->after);
    top->after = r == 0 ? TAKE_PTR(scrape) : NULL;
    top->changed_ns = top->fetched_ns;
    if (rebuild(top) < 0)
        return problem_set(&top->notice, -ENOMEM, "out of memory");
    if (r < 0)
        return r;
    return problem_set(&top->notice, 0,
                       "Waiting for the daemon's next sample; it takes one every %g s.",
                       interval_seconds(top->after));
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
        if (top->terminal.keys >= 0) {
            draw(top);
        } else if (!top->table && !said && interval_seconds(top->after) > 5) {
            log_info("%s", top->notice.text);
            said = true;
        }
    }
    return check_sort(top, problem);
}

/* What the table lacks goes to standard error. */
static int print_once(struct top *top, struct problem *problem) {
    _cleanup_(buffer_done) struct buffer absent = {0}, hidden = {0}, text = {0};
    int r = await_first_table(top, problem);
    if (r < 0)
        return r;
    render_absent(top->after, &absent);
    if (absent.size)
        log_info("%s", absent.data);
    render_hidden(top->after, top->table->view, &hidden);
    if (hidden.size)
        log_warning("%s", hidden.data);
    if (top->table->n_rows == 0)
        return problem_set(problem, -ENODATA, "%s", render_why_empty(top->after, top->table->view));
    table_sort(top->table, sort_column(top), false);
    render_plain(top->table, &text);
    r = terminal_write(&text);
    return r < 0 ? problem_set(problem, -EIO, "cannot print the table: %s", strerror(-r)) : 0;
}

/* Runs until the user quits. Once it has shown a table, it outlasts the daemon's absence. */
static int run_live(struct top *top, struct problem *problem) {
    int r = terminal_open(&top->terminal);
    if (r < 0 || (r = draw(top)) < 0)
        return problem_set(problem, -EIO, "cannot use the terminal: %s; try --once", strerror(-r));
    r = await_first_table(top, problem);
    while (r == 0 && refresh(top) != -ECANCELED)
        if ((r = draw(top)) < 0)
            return problem_set(problem, -EIO, "cannot draw: %s", strerror(-r));
    return r == -ECANCELED ? 0 : r;
}

static int parse_view_and_interval(const char *view, const char *interval, struct top *top,
                                   struct problem *problem) {
    if (duration_parse(interval, &top->interval_ns) < 0 || top->interval_ns < 100 * NS_PER_MS ||
        top->interval_ns > 3600 * NS_PER_S)
        return problem_set(problem, -EINVAL,
                           "--interval: \"%s\" is not a duration from 100ms to 1h", interval);
    for (int i = 0; view && i < VIEW_COUNT; i++)
        if (strcasecmp(view_definitions[i].name, view) == 0)
            top->view = i;
    if (view && top->view < 0)
        return problem_set(problem, -EINVAL,
                           "--view: \"%s\" is not workloads, cgroups, cpus, sockets or caches",
                           view);
    return 0;
}

int command_top(int argc, char **argv) {
    static const struct usage usage = {
        "top [FLAGS]", "Shows a running daemon's rates and ratios in a live, sortable table."};
    struct client_options where = {.url = "http://" CONFIG_DEFAULT_LISTEN};
    const char *view = NULL, *sort = "", *interval = "2s";
    bool once = false;
    const struct flag flags[] = {
        {"url", "URL", "The daemon (http://" CONFIG_DEFAULT_LISTEN ")", .text = &where.url},
        {"once", NULL, "Print one table with plain numbers, and exit", .given = &once},
        {"view", "VIEW", "workloads, cgroups, cpus, sockets or caches", .text = &view},
        {"sort", "COLUMN", "A column's title, such as l3_mpki, or name", .text = &sort},
        {"interval", "DURATION", "The time that a table covers (2s)", .text = &interval},
        {"user", "NAME", "For basic authentication", .text = &where.user},
        {"password-file", "FILE", "Holds that user's password", .text = &where.password_file},
        {"ca-file", "FILE", "The CAs to trust instead of the system's", .text = &where.ca_file},
        {"cert-file", "FILE", "A client certificate", .text = &where.cert_file},
        {"key-file", "FILE", "Its key", .text = &where.key_file},
        {0},
    };
    options_parse(argc, argv, &usage, flags, NULL);

    _cleanup_(top_done) struct top top = {
        .terminal = {-1, -1}, .notice = {"Connecting."}, .view = -1};
    snprintf(top.sort, sizeof(top.sort), "%s", sort);
    struct problem problem;
    int r = parse_view_and_interval(view, interval, &top, &problem);
    if (r >= 0)
        r = client_new(&where, &top.client, &problem);
    if (r < 0)
        return command_fail(r == -ELIBACC ? EXIT_FAILURE : EXIT_USAGE, "%s", problem.text);
    setlocale(LC_CTYPE, "C.UTF-8"); /* for the width of names, which are UTF-8 in any locale */
    r = ratios_load(&top.ratios, &problem);
    if (r >= 0)
        r = once || !terminal_is_usable() ? print_once(&top, &problem) : run_live(&top, &problem);
    terminal_done(&top.terminal); /* or the error would vanish with the full screen */
    if (r < 0)
        return command_fail(r == -EINVAL ? EXIT_USAGE : EXIT_FAILURE, "%s", problem.text);
    return EXIT_SUCCESS;
}
