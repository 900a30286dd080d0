/* What a sample costs between the sampler and the socket, for a made-up host of a given size. */
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>

#include "exporters/feed.h"
#include "exporters/server.h"
#include "exporters/snapshot_text.h"
#include "exporters/status/trends.h"
#include "tests/support/sample_snapshot.h"

enum {
    ROUNDS = 31,
    /* Written between steps: on a real host, other work empties the CPU's caches. */
    SCRATCH_SIZE = 32 << 20,
};

struct bench {
    struct snapshot *source;
    int channel[2];
    struct server_outbox outbox;
    struct feed feed;
    const struct snapshot *decoded;
    struct trends *trends;
};

/* Each step gives the size of what it made, or a negative errno. */

static ssize_t publish(struct bench *b) {
    b->source->health.timestamp_seconds++;
    return server_publish(b->channel[0], &b->outbox, b->source);
}

static ssize_t receive(struct bench *b) {
    struct message message;
    int r = channel_receive(b->channel[1], &message);
    if (r == 0)
        feed_replace(&b->feed, &message);
    return r;
}

static ssize_t decode(struct bench *b) {
    return feed_snapshot(&b->feed, &b->decoded) ?: (ssize_t)b->feed.message.header.size;
}

static ssize_t render(struct bench *b, bool compress) {
    _cleanup_(buffer_done) struct buffer body = {0};
    return metrics_render(b->decoded, FORMAT_OPENMETRICS, compress, &body) ?: (ssize_t)body.size;
}

static ssize_t render_plain(struct bench *b) {
    return render(b, false);
}

static ssize_t render_gzip(struct bench *b) {
    return render(b, true);
}

static ssize_t record(struct bench *b) {
    _cleanup_(metrics_freep) struct metrics *m = metrics_new();
    snapshot_emit(b->decoded, m);
    return trends_record(b->trends, m);
}

static const struct {
    const char *name;
    ssize_t (*run)(struct bench *b);
} steps[] = {
    {"publish", publish},     {"receive", receive},         {"decode", decode},
    {"render", render_plain}, {"render+gzip", render_gzip}, {"trends", record},
};

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int measure(struct bench *b) {
    static char scratch[SCRATCH_SIZE];
    double times[ARRAY_SIZE(steps)][ROUNDS];
    ssize_t sizes[ARRAY_SIZE(steps)];
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
            explicit_bzero(scratch, sizeof(scratch));
            double start = cpu_ms();
            sizes[i] = steps[i].run(b);
            times[i][round] = cpu_ms() - start;
            if (sizes[i] < 0) {
                fprintf(stderr, "%s: %s\n", steps[i].name, strerror((int)-sizes[i]));
                return 1;
            }
        }
    printf("%-12s %10s %10s\n", "step", "median_ms", "bytes");
    for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
        qsort(times[i], ROUNDS, sizeof(double), compare_doubles);
        printf("%-12s %10.3f %10zd\n", steps[i].name, times[i][ROUNDS / 2], sizes[i]);
    }
    return 0;
}

int main(int argc, char **argv) {
    size_t sizes[4] = {0};
    for (int i = 1; argc == 5 && i < argc; i++)
        sizes[i - 1] = strtoul(argv[i], NULL, 10);
    if (sizes[2] > SIGNAL_COUNT || sizes[3] == 0) {
        fprintf(stderr, "usage: %s CPUS CGROUPS SIGNALS SIGNALS_PER_GROUP\n", argv[0]);
        return 2;
    }
    struct bench b = {sample_snapshot_new(sizes[0], sizes[1], sizes[2], sizes[3]),
                      .feed.message = MESSAGE_EMPTY};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, b.channel) < 0 || trends_new(&b.trends) < 0) {
        perror(argv[0]);
        return 1;
    }
    int status = measure(&b);
    trends_free(b.trends);
    server_outbox_done(&b.outbox);
    feed_done(&b.feed);
    sample_snapshot_free(b.source);
    return status;
}
