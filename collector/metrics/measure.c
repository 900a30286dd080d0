#include "collector/metrics/measure.h"

struct measure measure_of_ratio(const struct ratio *ratio, const char *title) {
    return (struct measure){title,
                            ratio->other_is_rest ? MEASURE_SHARE : MEASURE_RATIO,
                            signal_definitions[ratio->numerator].name,
                            signal_definitions[ratio->other].name,
                            ratio->scale,
                            ratio->is_share,
                            .ratio = ratio,
                            .stands_in_for = ratio->stands_in_for};
}

bool measure_stands_in_for(const struct measure *stand_in, const struct measure *measure) {
    return stand_in->stands_in_for && measure->signal &&
           strcmp(stand_in->stands_in_for, measure->signal) == 0;
}

const char *quantity_format(char text[QUANTITY_SIZE], double value, const char *unit) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t prefix = 0;
    for (; value >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
        value /= 1000;
    int decimals = value == 0 || value >= 99.95 ? 0 : value >= 9.995 || *unit == '%' ? 1 : 2;
    snprintf(text, QUANTITY_SIZE, "%.*f%s%s%s", decimals, value, prefix || *unit == 'B' ? " " : "",
             prefixes[prefix], unit);
    return text;
}
