/* One-shot sd-event timers on the monotonic clock, in nanoseconds. */
#pragma once

#include <systemd/sd-event.h>

#include "base/macros.h"

/* Makes a timer that is not yet set. Unless told 1 µs, sd-event may be 250 ms late. */
static inline int timer_new(sd_event *event, sd_event_source **ret, sd_event_time_handler_t handler,
                            void *context) {
    return sd_event_add_time(event, ret, CLOCK_MONOTONIC, UINT64_MAX, 1, handler, context);
}

/* Rounds up, so that the handler never finds itself early. */
static inline int timer_set(sd_event_source *timer, uint64_t deadline_ns) {
    int r = sd_event_source_set_time(timer, deadline_ns / NS_PER_US + 1);
    return r < 0 ? r : sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
}

/* When the loop last woke. */
static inline uint64_t timer_now(sd_event *event) {
    uint64_t us = 0;
    sd_event_now(event, CLOCK_MONOTONIC, &us);
    return us * NS_PER_US;
}

static inline int timer_set_after(sd_event_source *timer, uint64_t delay_ns) {
    return timer_set(timer, timer_now(sd_event_source_get_event(timer)) + delay_ns);
}
