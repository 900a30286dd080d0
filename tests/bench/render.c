/* What a sample costs between the sampler and the socket, for a made-up host of a given size. */
#include <stdio.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "cmd/daemon/publisher.h"
#include "exporters/latest_sample.h"
#include "exporters/prometheus/scrape.h"
#include "exporters/status/trends.h"
#include "tests/support/sample_metrics.h"

enum {
    ROUNDS = 31,
    /* Written between steps: on a real host, other work empties the CPU's caches. */
    SCRATCH_SIZE = 32 << 20,
};

struct bench {
    struct sample *source;
    struct metrics *table;
    struct publisher *publisher;
    struct latest_sample *latest;
    int channel[2];
    const struct metrics *decoded[SAMPLE_TABLES];
    struct trends *trends;
};

/* Each step gives the size of what it made, or a negative errno. */

static ssize_t fill(struct bench *b) {
    metrics_clear(b->table);
    sample_emit(b->source, b->table);
    return metrics_error(b->table) ?: (ssize_t)metrics_encoded_size(b->table);
}

static ssize_t publish(struct bench *b) {
    return publisher_send_sample(b->publisher, b->channel[0], b->table, NS_PER_S);
}

static ssize_t receive(struct bench *b) {
    struct message message;
    int r = channel_receive(b->channel[1], &message);
    if (r == 0)
        latest_sample_replace(b->latest, &message);
    return r;
}

static ssize_t decode(struct bench *b) {
    return latest_sample_decode(b->latest, b->decoded);
}

static ssize_t render(struct bench *b, bool compress) {
    _cleanup_(buffer_done) struct buffer body = {0};
    int r = scrape_render(b->decoded, SAMPLE_TABLES, FORMAT_OPENMETRICS, compress, &body);
    return r < 0 ? r : (ssize_t)body.size;
}

static ssize_t render_plain(struct bench *b) {
    return render(b, false);
}

static ssize_t render_gzip(struct bench *b) {
    return render(b, true);
}

static ssize_t record(struct bench *b) {
    return trends_record(b->trends, b->decoded[SAMPLER_TABLE]);
}

static const struct {
    const char *name;
    ssize_t (*run)(struct bench *b);
} steps[] = {
    {"fill", fill},     {"publish", publish},     {"receive", receive},
    {"decode", decode}, {"render", render_plain}, {"render+gzip", render_gzip},
    {"trends", record},
};

static double cpu_ms(void) {
    return (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / NS_PER_MS;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int measure(struct bench *b) {
    static char scratch[SCRATCH_SIZE];
    double times[ARRAY_SIZE(steps)][ROUNDS];
    ssize_t sizes[ARRAY_SIZE(steps)];
    for (int round = 0; round < ROUNDS; round++) {
        sample_pass(b->source, 15);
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
    struct bench b = {sample_new(sizes[0], sizes[1], sizes[2], sizes[3]), metrics_new(),
                      publisher_new(), latest_sample_new()};
    if (!b.table || !b.publisher || !b.latest ||
        socketpair(AF_UNIX, SOCK_SEQPACKET, 0, b.channel) < 0 || trends_new(&b.trends) < 0) {
        perror(argv[0]);
        return 1;
    }
    int status = measure(&b);
    trends_free(b.trends);
    latest_sample_free(b.latest);
    publisher_free(b.publisher);
    metrics_free(b.table);
    sample_free(b.source);
    return status;
}
