/* Snapshots on their way to the server: the encoding, and the channel that carries it. */
#include "tests/support/unit.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/random.h"
#include "collector/snapshot/wire.h"
#include "exporters/feed.h"
#include "exporters/server.h"
#include "exporters/snapshot_text.h"
#include "exporters/status/page.h"
#include "tests/support/sample_snapshot.h"

/* In memory of exactly its size, so that the sanitizer sees any step past it. */
static char *encode(const struct snapshot *snapshot, size_t *size) {
    *size = snapshot_encode(snapshot, NULL, 0);
    char *data = calloc(1, *size);
    assert_int_equal(snapshot_encode(snapshot, data, *size), *size);
    return data;
}

/* All that users can see of a snapshot. */
static char *render_all(const struct snapshot *snapshot) {
    struct buffer text = {0};
    struct trends *trends;
    assert_int_equal(metrics_render(snapshot, FORMAT_TEXT, false, &text), 0);
    assert_int_equal(trends_new(&trends), 0);
    _cleanup_(metrics_freep) struct metrics *m = metrics_new();
    snapshot_emit(snapshot, m);
    snapshot_emit_process(snapshot, m);
    assert_int_equal(trends_record(trends, m), 0);
    assert_int_equal(page_render(m, trends, &text), 0);
    trends_free(trends);
    return buffer_take(&text);
}

static void assert_round_trip(const struct snapshot *original) {
    size_t size;
    _cleanup_free_ char *data = encode(original, &size);
    _cleanup_free_ struct snapshot *decoded = NULL;
    assert_int_equal(snapshot_decode(data, size, &decoded), 0);
    _cleanup_free_ char *expected = render_all(original), *actual = render_all(decoded);
    assert_string_equal(actual, expected);
}

UNIT_TEST(a_decoded_snapshot_shows_the_same) {
    struct snapshot *varied = sample_snapshot_varied();
    assert_round_trip(varied);
    varied->health.cgroup_view_is_partial = true;
    varied->process.last_reload_successful = false;
    assert_round_trip(varied);
    assert_round_trip(&(struct snapshot){.cgroup_mode = "off"});
    _cleanup_(sample_snapshot_freep) struct snapshot *large = sample_snapshot_new(64, 300, 30, 3);
    assert_round_trip(large);
}

UNIT_TEST(encoding_stays_within_too_little_room) {
    size_t size = snapshot_encode(sample_snapshot_varied(), NULL, 0);
    for (size_t capacity = 1; capacity < size; capacity++) {
        _cleanup_free_ char *data = malloc(capacity);
        assert_int_equal(snapshot_encode(sample_snapshot_varied(), data, capacity), size);
    }
}

UNIT_TEST(every_truncation_is_refused) {
    size_t size;
    _cleanup_free_ char *data = encode(sample_snapshot_varied(), &size);
    for (size_t length = 0; length < size; length++) {
        _cleanup_free_ char *part = memcpy(malloc(length + !length), data, length);
        struct snapshot *decoded;
        assert_int_equal(snapshot_decode(part, length, &decoded), -EBADMSG);
    }
}

UNIT_TEST(corruption_is_refused_or_harmless) {
    size_t size, refused = 0;
    uint64_t seed = 1;
    _cleanup_free_ char *data = encode(sample_snapshot_varied(), &size);
    for (size_t i = 0; i < size; i++) {
        char flip = (char)(1 + random_next(&seed) % 255);
        data[i] ^= flip;
        _cleanup_free_ struct snapshot *decoded = NULL;
        if (snapshot_decode(data, size, &decoded) == 0)
            free(render_all(decoded));
        else
            refused++;
        data[i] ^= flip;
    }
    assert_in_range(refused, 100, size - 100);
}

static void assert_refused(const struct snapshot *snapshot) {
    size_t size;
    _cleanup_free_ char *data = encode(snapshot, &size);
    struct snapshot *decoded;
    assert_int_equal(snapshot_decode(data, size, &decoded), -EBADMSG);
}

UNIT_TEST(fields_out_of_range_are_refused) {
    struct snapshot *s;
    (s = sample_snapshot_varied())->signals[0].name = "a 1\nforged";
    assert_refused(s);
    (s = sample_snapshot_varied())->cgroups[1].core_type = 2;
    assert_refused(s);
    (s = sample_snapshot_varied())->core_types[1].formulas[0].status = STATUS_COUNT;
    assert_refused(s);
    (s = sample_snapshot_varied())->uncore[0].scope = SCOPE_CPU;
    assert_refused(s);
}

struct link {
    int ends[2];
    struct server_outbox outbox;
    struct feed feed;
};

static struct link link_open(void) {
    struct link link = {.feed.message = MESSAGE_EMPTY};
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, link.ends), 0);
    return link;
}

static void link_done(struct link *link) {
    feed_done(&link->feed);
    server_outbox_done(&link->outbox);
    closep(&link->ends[0]);
    closep(&link->ends[1]);
}

static int publish(struct link *link, uint64_t number, size_t n_cgroups) {
    _cleanup_(sample_snapshot_freep) struct snapshot *s = sample_snapshot_new(2, n_cgroups, 4, 4);
    s->health.samples = number;
    return server_publish(link->ends[0], &link->outbox, s);
}

static int receive(struct link *link) {
    struct message message;
    int r = channel_receive(link->ends[1], &message);
    if (r == 0)
        feed_replace(&link->feed, &message);
    return r;
}

/* Decodes afresh, to see what the memory holds now. */
static uint64_t held_number(struct link *link) {
    const struct snapshot *snapshot;
    free(TAKE_PTR(link->feed.decoded));
    assert_int_equal(feed_snapshot(&link->feed, &snapshot), 0);
    return snapshot->health.samples;
}

UNIT_TEST(reused_memory_never_changes_under_the_server) {
    _cleanup_(link_done) struct link link = link_open();
    uint64_t seed = 1, sent = 0, received = 0;
    for (int step = 0; step < 3000; step++) {
        size_t n_cgroups = random_next(&seed) % 20 ? 5 : random_next(&seed) % 200;
        if (random_unit(&seed) < 0.45)
            sent += publish(&link, sent + 1, n_cgroups) == 0;
        else
            received += receive(&link) == 0;
        if (received)
            assert_int_equal(held_number(&link), received);
    }
    assert_true(received > 1000);
}

UNIT_TEST(a_stopped_server_holds_few_snapshots) {
    _cleanup_(link_done) struct link link = link_open();
    int r, sent = 0;
    while ((r = publish(&link, 1, 1)) == 0)
        sent++;
    assert_int_equal(r, -EAGAIN);
    assert_in_range(sent, 2, 16);
    while (receive(&link) == 0)
        ;
    assert_int_equal(publish(&link, 2, 1), 0);
}

UNIT_TEST(the_server_cannot_change_the_samplers_memory) {
    _cleanup_(link_done) struct link link = link_open();
    assert_int_equal(publish(&link, 1, 1), 0);
    assert_int_equal(receive(&link), 0);
    int fd = link.feed.message.fd;
    assert_int_equal(ftruncate(fd, 0), -1);
    assert_int_equal(write(fd, "x", 1), -1);
    assert_ptr_equal(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0), MAP_FAILED);
}

UNIT_TEST(a_snapshot_is_fresh_for_a_few_intervals) {
    _cleanup_(link_done) struct link link = link_open();
    assert_int_equal(feed_state(&link.feed), FEED_WAITING);
    uint64_t before = monotonic_us();
    assert_int_equal(publish(&link, 1, 1), 0);
    assert_int_equal(receive(&link), 0);
    assert_in_range(link.feed.message.header.expires_us - 8000000, before, monotonic_us());
    assert_int_equal(feed_state(&link.feed), FEED_FRESH);
    link.feed.message.header.expires_us = before;
    assert_int_equal(feed_state(&link.feed), FEED_STALE);
}

UNIT_TEST(malformed_messages_and_a_closed_channel_are_told_apart) {
    _cleanup_(link_done) struct link link = link_open();
    assert_int_equal(receive(&link), -EAGAIN);
    assert_int_equal(write(link.ends[0], "hello", 5), 5);
    assert_int_equal(receive(&link), -EBADMSG);

    _cleanup_(parcel_done) struct parcel parcel = {0};
    struct message_header overstated = {MESSAGE_SNAPSHOT, 1 << 20};
    assert_int_equal(parcel_renew(&parcel, 100), 0);
    assert_int_equal(channel_send(link.ends[0], overstated, &parcel), 0);
    assert_int_equal(receive(&link), 0);
    assert_int_equal(message_map(&link.feed.message), -EBADMSG);

    close(TAKE_FD(link.ends[0]));
    assert_int_equal(receive(&link), -EPIPE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decoded_snapshot_shows_the_same),
        cmocka_unit_test(encoding_stays_within_too_little_room),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(corruption_is_refused_or_harmless),
        cmocka_unit_test(fields_out_of_range_are_refused),
        cmocka_unit_test(reused_memory_never_changes_under_the_server),
        cmocka_unit_test(a_stopped_server_holds_few_snapshots),
        cmocka_unit_test(the_server_cannot_change_the_samplers_memory),
        cmocka_unit_test(a_snapshot_is_fresh_for_a_few_intervals),
        cmocka_unit_test(malformed_messages_and_a_closed_channel_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
