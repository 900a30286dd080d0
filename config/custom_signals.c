#include "config/custom_signals.h"

#include <ctype.h>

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

static bool is_discouraged_unit(const char *word, size_t length) {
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
        const char *mistaken_for = NULL;
        if (length == 0 || (word[length] && word[length] != '_'))
            return yml_fail(node, problem,
                            "\"%s\" cannot be part of a metric's name; use lower-case letters and "
                            "digits, with single underscores between words",
                            name);
        if (is_among(word, length, TYPE_WORDS))
            mistaken_for = "a metric's type";
        else if (is_discouraged_unit(word, length))
            mistaken_for = "an abbreviated or scaled unit";
        else if (strcmp(word, "total") == 0)
            mistaken_for = "the suffix that memstall adds";
        if (mistaken_for)
            return yml_fail(node, problem,
                            "Prometheus reads the \"%.*s\" of \"%s\" as %s; reword it", (int)length,
                            word, name, mistaken_for);
        word += length;
        if (!*word)
            return 0;
    }
}

/* Trims white space, and folds each run of it into one space: block scalars bring line breaks,
 * which have no place in an event or a HELP line. */
static int parse_text(const struct yml_node *node, void *to, struct problem *problem) {
    char *text = to;
    size_t n = 0;
    for (const unsigned char *c = (const unsigned char *)node->text; *c; c++) {
        if (isspace(*c) && (n == 0 || !c[1] || isspace(c[1])))
            continue;
        if (n == CONFIG_MAX_TEXT)
            return yml_fail(node, problem, "longer than %d bytes", CONFIG_MAX_TEXT);
        if (iscntrl(*c) && !isspace(*c))
            return yml_fail(node, problem, "contains a control character");
        text[n++] = (char)(isspace(*c) ? ' ' : *c);
    }
    return 0;
}

int custom_signal_read(const struct yml_node *node,
                       struct custom_signal signals[CONFIG_MAX_CUSTOM_SIGNALS], size_t *n,
                       struct problem *problem) {
    if (*n == CONFIG_MAX_CUSTOM_SIGNALS)
        return yml_fail(node, problem, "more than %d custom signals", CONFIG_MAX_CUSTOM_SIGNALS);
    struct custom_signal *signal = &signals[(*n)++];
    const struct yml_node *name = yml_get(node, "name");
    const struct yml_field fields[] = {
        {"name", .text = &signal->name},
        {"event", .parse = parse_text, .to = signal->event},
        {"help", .parse = parse_text, .to = signal->help},
        {0},
    };
    int r = yml_read(node, fields, problem);
    if (r < 0)
        return r;
    if (!signal->name || !signal->event[0])
        return yml_fail(node, problem, "a custom signal needs %s", name ? "an event" : "a name");
    signal->line = yml_get(node, "event")->line;

    for (const struct custom_signal *other = signals; other < signal; other++)
        if (strcmp(other->name, signal->name) == 0)
            return yml_fail(name, problem, "\"%s\" already names the event on line %u", other->name,
                            other->line);
    if (!signal->help[0])
        snprintf(signal->help, sizeof(signal->help), "The event %s.", signal->event);
    return check_name(name, problem);
}
