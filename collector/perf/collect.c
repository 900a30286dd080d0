#include "collector/perf/attribution.h"
#include "collector/perf/fallback.h"
#include "collector/perf/health.h"
#include "collector/perf/hook_books.h"
#include "collector/perf/rotation.h"
#include "collector/perf/units.h"

static void collect_without_hook(struct sampler *s) {
    STATION_FOREACH (station, s) {
        station_read(station);
        if (s->fallback)
            fallback_collect(s, station);
        else
            station_book(station, &s->ledger);
    }
    if (s->fallback)
        fallback_take_cpu_time(s);
    health_read_busy_time(s);
}

void sampler_collect(struct sampler *s) {
    STATION_FOREACH (station, s)
        place_begin_period(&station->place);
    attribution_refresh(s);

    if (s->mode == CGROUP_MODE_BPF)
        hook_books_collect(s);
    else
        collect_without_hook(s);
    units_collect(s);
    health_judge_shared(s);

    STATION_FOREACH (station, s) {
        station->enabled_ns += (double)station->span_ns;
        health_judge(s->plan, station);
        rotation_note_load(station);
        s->needs_plan |= station->is_broken;
    }
    unread_share_out(&s->unread, &s->ledger);
    ledger_settle(&s->ledger);
    units_settle(s);
    if (s->fallback)
        fallback_settle(s);
}
