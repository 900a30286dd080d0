/* `custom_signals`. What an event means is for the planner to judge. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "config/sections.h"

enum {
    MAX_TEXT = 512
}; /* of an event or a help text */

/* Words that `promtool check metrics` objects to in a name. */
#define TYPE_WORDS " counter gauge histogram summary "
#define UNIT_WORDS                                                                                 \
    " s ms us ns sec b kb mb gb tb pb m h d minutes hours days weeks kelvins fahrenheit rankine "  \
    "inches yards miles bits calories pounds ounces "
#define BASE_UNITS " amperes bytes celsius grams joules kelvin meters metres seconds volts "
#define UNIT_PREFIXES                                                                              \
    " pico nano micro milli centi deci deca hecto kilo kibi mega mibi mebi giga gibi tera tebi "   \
    "peta pebi "

static bool is_among(const char *word, size_t length, const char *words) {
    char spaced[CONFIG_MAX_NAME + 3];
    snprintf(spaced, sizeof(spaced), " %.*s ", (int)length, word);
    return strstr(words, spaced);
}

static bool is_odd_unit(const char *word, size_t length) {
    for (size_t cut = 1; cut < length; cut++)
        if (is_among(word, cut, UNIT_PREFIXES) && (is_among(word + cut, length - cut, BASE_UNITS) ||
                                                   is_among(word + cut, length - cut, UNIT_WORDS)))
            return true;
    return is_among(word, length, UNIT_WORDS);
}

static int check_name(const struct yml_node *node, struct problem *problem) {
    const char *name = node->text;
    if (strlen(name) > CONFIG_MAX_NAME)
        return yml_fail(node, problem, "longer than %d characters", CONFIG_MAX_NAME);
    for (const char *word = name;; word++) {
        size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789");
        const char *fault = NULL;
        if (length == 0 || (word[length] && word[length] != '_'))
            return yml_fail(node, problem,
                            "\"%s\" cannot be part of a metric's name; use lower-case letters and "
                            "digits, with single underscores between words",
                            name);
        if (is_among(word, length, TYPE_WORDS))
            fault = "a metric's type";
        else if (is_odd_unit(word, length))
            fault = "an abbreviated or scaled unit";
        else if (strcmp(word, "total") == 0)
            fault = "the suffix that memstall adds";
        if (fault)
            return yml_fail(node, problem,
                            "Prometheus reads the \"%.*s\" of \"%s\" as %s; reword it", (int)length,
                            word, name, fault);
        word += length;
        if (!*word)
            return 0;
    }
}

/* Block scalars bring line breaks, which have no place in an event or a HELP line. */
static void fold_spaces(char *text) {
    char *out = text;
    for (const char *in = text; *in; in++)
        if (!isspace((unsigned char)*in))
            *out++ = *in;
        else if (out > text && in[1] && !isspace((unsigned char)in[1]))
            *out++ = ' ';
    *out = '\0';
}

/* Leaves *ret NULL for a blank value. */
static int read_text(const struct yml_node *node, char **ret, struct problem *problem) {
    int r = yml_strdup(node, ret, problem);
    if (r < 0 || !*ret)
        return r;
    fold_spaces(*ret);
    if (strlen(*ret) > MAX_TEXT)
        return yml_fail(node, problem, "longer than %d bytes", MAX_TEXT);
    for (const char *c = *ret; *c; c++)
        if (iscntrl((unsigned char)*c))
            return yml_fail(node, problem, "contains a control character");
    if (!**ret)
        free(TAKE_PTR(*ret));
    return 0;
}

static int read_signal(const struct yml_node *node, struct config *config,
                       struct problem *problem) {
    if (config->n_custom == CONFIG_MAX_CUSTOM_SIGNALS)
        return yml_fail(node, problem, "more than %d custom signals", CONFIG_MAX_CUSTOM_SIGNALS);
    struct custom_signal *signal = &config->custom[config->n_custom++];
    const struct yml_node *name = yml_get(node, "name"), *event = yml_get(node, "event");
    int r = yml_mapping(node, (const char *const[]){"name", "event", "help", NULL}, problem);
    if (r == 0)
        r = yml_strdup(name, &signal->name, problem);
    if (r == 0)
        r = read_text(event, &signal->event, problem);
    if (r == 0)
        r = read_text(yml_get(node, "help"), &signal->help, problem);
    if (r < 0)
        return r;
    if (!signal->name || !signal->event)
        return yml_fail(node, problem, "a custom signal needs %s", name ? "an event" : "a name");
    signal->line = event->line;

    for (const struct custom_signal *other = config->custom; other < signal; other++)
        if (strcmp(other->name, signal->name) == 0)
            return yml_fail(name, problem, "\"%s\" already names the event on line %u", other->name,
                            other->line);
    if (!signal->help && asprintf(&signal->help, "The event %s.", signal->event) < 0) {
        signal->help = NULL;
        return -ENOMEM;
    }
    return check_name(name, problem);
}

int config_read_custom_signals(const struct yml_node *list, struct config *config,
                               struct problem *problem) {
    int r = 0;
    for (size_t i = 0; r == 0 && i < yml_count(list); i++)
        if (yml_item(list, i))
            r = read_signal(yml_item(list, i), config, problem);
    return r;
}
