#include "collector/perf/columns.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void columns_done(struct columns *columns) {
    free(columns->entries);
    *columns = (struct columns){0};
}

static size_t find_key(const struct columns *columns, const char *key) {
    size_t i = 0;
    while (i < columns->n && strcmp(columns->entries[i].key, key) != 0)
        i++;
    return i;
}

/* A signal that is not counted gets no column, which keeps accounts short. One that it already
 * has, it keeps, so that its totals can resume. */
static size_t claim(struct columns *columns, const char *microarch, const char *signal,
                    bool is_counted) {
    char key[sizeof(columns->entries->key)];
    snprintf(key, sizeof(key), "%s/%s", microarch, signal);
    size_t i = find_key(columns, key);
    if (i == columns->n && !is_counted)
        return NO_COLUMN;
    if (i == columns->n)
        i = find_key(columns, "");
    columns->n = MAX(columns->n, i + 1);
    memcpy(columns->entries[i].key, key, sizeof(key));
    columns->entries[i].in_plan = true;
    return i;
}

int columns_assign(struct columns *columns, const struct plan *plan) {
    size_t most = columns->n + plan->n_core_types * (plan->n_signals + 1) + 1;
    void *entries = reallocarray(columns->entries, most, sizeof(*columns->entries));
    if (!entries)
        return -ENOMEM;
    columns->entries = entries;
    for (size_t i = 0; i < columns->n; i++)
        columns->entries[i].in_plan = false;

    for (size_t t = 0; t < plan->n_core_types; t++) {
        const struct group_set *set = &plan->core_types[t];
        columns->of_time[t] = claim(columns, set->microarch, "", true);
        for (size_t i = 0; i < plan->n_signals; i++)
            columns->of_signal[t][i] =
                claim(columns, plan->signals[i].scope == SCOPE_CPU ? set->microarch : "",
                      plan->signals[i].name, set->formulas[i].status == STATUS_COUNTING);
    }
    return 0;
}

bool columns_release(struct columns *columns, size_t *ret) {
    for (size_t i = 0; i < columns->n; i++)
        if (!columns->entries[i].in_plan && strstr(columns->entries[i].key, "/custom_")) {
            columns->entries[i].key[0] = '\0';
            *ret = i;
            return true;
        }
    return false;
}
