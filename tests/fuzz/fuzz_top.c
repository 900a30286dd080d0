/* All that `memstall top` parses: a URL, keys, and two scrapes with a NUL between
 * them. Whatever the scrapes hold, no control character of theirs reaches the terminal. */
#include <locale.h>

#include "base/text.h"
#include "cmd/top/client.h"
#include "cmd/top/render.h"
#include "cmd/top/terminal.h"
#include "tests/fuzz/fuzz.h"

/* Only a screen has escape sequences: those that move the cursor, erase or set the style. */
static void require_harmless(const struct buffer *out, bool is_screen) {
    REQUIRE(!out->failed);
    for (size_t at = 0, length; at < out->size; at += length) {
        const char *text = out->data + at;
        if (is_screen && strncmp(text, "\033[", 2) == 0) {
            length = 3 + strspn(text + 2, "0123456789;");
            REQUIRE(text[length - 1] && strchr("mHKG", text[length - 1]));
        } else {
            length = !is_screen && *text == '\n' ? 1 : text_printable_length(text);
            REQUIRE(length > 0);
        }
    }
}

static struct ratios *ratios;

static void show(const struct metrics *before, const struct metrics *after,
                 const struct marks *marks, enum view view, size_t dice) {
    _cleanup_(table_freep) struct table *table = NULL;
    _cleanup_(buffer_done) struct buffer plain = {0};
    _cleanup_(buffer_done) struct buffer frame = {0};
    const struct table_source source = {before, after, ratios, marks,
                                        dice & 2 ? ORDER_FOR_SCREEN : ORDER_FOR_SCRIPTS};
    REQUIRE(table_build(&source, view, &table) == 0);
    int column = (int)(dice % (table->columns.n + 1)) - 1;
    table_sort(table, column, dice & 1);

    layout_put_plain(table, &plain);
    require_harmless(&plain, false);
    size_t lines = 0;
    for (size_t i = 0; i < plain.size; i++)
        lines += plain.data[i] == '\n';
    REQUIRE(lines == table->n_rows + 1);

    render_screen(&(struct screen){1 + (int)(dice % 199),
                                   1 + (int)(dice % 23),
                                   "host",
                                   NULL,
                                   after,
                                   table,
                                   view,
                                   {column, false, dice & 4, dice & 8}},
                  &frame);
    require_harmless(&frame, true);
}

static void parse_short_texts(const char *text) {
    _cleanup_(client_freep) struct client *client = NULL;
    if (client_new(&(struct client_options){text}, &client, NULL) == 0)
        REQUIRE(strncmp(client_url(client), "http", 4) == 0 &&
                !strpbrk(client_url(client), " \r\n@?#"));
    for (const char *at = text, *last = text; *at; last = at) {
        terminal_next_key(&at);
        REQUIRE(at > last);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!ratios)
        REQUIRE(setlocale(LC_CTYPE, "C.UTF-8") && ratios_load(&ratios, NULL) == 0);

    _cleanup_free_ char *first = fuzz_string(data, size);
    size_t skipped = MIN(strlen(first) + 1, size);
    _cleanup_free_ char *second = fuzz_string(data + skipped, size - skipped);
    _cleanup_(metrics_freep) struct metrics *before = NULL;
    _cleanup_(metrics_freep) struct metrics *after = NULL;
    parse_short_texts(first);
    if (scrape_parse(first, &before, NULL) < 0)
        return 0;
    scrape_parse(second, &after, NULL);
    _cleanup_(marks_freep) struct marks *marks = marks_new(ratios);
    REQUIRE(marks && marks_update(marks, before) == 0 && marks_update(marks, after ?: before) == 0);
    for (int view = 0; view < VIEW_COUNT; view++)
        show(before, after ?: before, marks, (enum view)view, size + (size_t)view);
    return 0;
}
