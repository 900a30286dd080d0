#include "cmd/top/choices.h"

#include "cmd/top/terminal.h"

int choices_sort_column(const struct top_choices *c, const struct table *table) {
    const char *own = view_definitions[table->view].sort;
    int column = table_find_column(table, c->sort);
    return column == -ENOENT ? table_find_column(table, own ? own : "name") : column;
}

void choices_sort(const struct top_choices *c, struct table *table) {
    if (*c->sort || c->reversed)
        table_sort(table, choices_sort_column(c, table), c->reversed);
    else
        table_sort_troubled_first(table, choices_sort_column(c, table));
}

static void move_sort(struct top_choices *c, const struct table *table, int step) {
    if (!table)
        return;
    int n = (int)table->columns.n + 1;
    int column = (choices_sort_column(c, table) + 1 + step + n) % n - 1;
    snprintf(c->sort, sizeof(c->sort), "%s",
             column == TABLE_BY_NAME ? "name" : table->columns.items[column].title);
    c->reversed = false;
    c->first_row = 0;
}

static void switch_view(struct top_choices *c, int key) {
    for (int view = 0; view < VIEW_COUNT; view++)
        if (key == view_definitions[view].key ||
            (key == '\t' && view == (c->view + 1) % VIEW_COUNT)) {
            c->view = view;
            c->first_row = 0;
            return;
        }
}

int choices_handle_key(struct top_choices *c, int key, const struct table *table, size_t page) {
    if (key == 'q' || key == 'Q')
        return -ECANCELED;
    if (key == KEY_LEFT || key == '<' || key == KEY_RIGHT || key == '>')
        move_sort(c, table, key == KEY_LEFT || key == '<' ? -1 : 1);
    else if (key == 'r')
        c->reversed = !c->reversed;
    else if (key == 'n')
        c->shows_neighbours = !c->shows_neighbours;
    else if (key == KEY_UP || key == KEY_PAGE_UP)
        c->first_row -= MIN(c->first_row, key == KEY_UP ? 1 : page);
    else if (key == KEY_DOWN || key == KEY_PAGE_DOWN)
        c->first_row += key == KEY_DOWN ? 1 : page;
    else if (key == KEY_HOME || key == KEY_END)
        c->first_row = key == KEY_HOME ? 0 : SCRAPE_MAX_ROWS;
    else
        switch_view(c, key);
    return 0;
}
