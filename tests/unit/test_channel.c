/* Samples on their way from the sampler to the server. */
#include "tests/support/unit.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/random.h"
#include "cmd/daemon/publisher.h"
#include "exporters/latest_sample.h"
#include "tests/support/sample_metrics.h"

struct link {
    int ends[2];
    struct publisher *publisher;
    struct message held; /* the last one received */
    struct latest_sample *latest;
};

static struct link link_open(void) {
    struct link link = {{0}, publisher_new(), MESSAGE_EMPTY, latest_sample_new()};
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, link.ends), 0);
    return link;
}

static void link_done(struct link *link) {
    latest_sample_free(link->latest);
    message_done(&link->held);
    publisher_free(link->publisher);
    closep(&link->ends[0]);
    closep(&link->ends[1]);
}

static int publish(struct link *link, uint64_t number, size_t n_cgroups) {
    _cleanup_(sample_freep) struct sample *s = sample_new(2, n_cgroups, 4, 4);
    s->health.samples = (double)number;
    s->process.sampler.open_fds = 1000;
    _cleanup_(metrics_freep) struct metrics *m = sample_metrics(s);
    return publisher_send_sample(link->publisher, link->ends[0], m, NS_PER_S);
}

static int receive(struct link *link) {
    struct message message;
    int r = channel_receive(link->ends[1], &message);
    if (r == 0) {
        message_done(&link->held);
        link->held = message;
    }
    return r;
}

/* Decodes afresh, to see what the memory holds now. */
static uint64_t held_number(struct link *link) {
    _cleanup_(metrics_freep) struct metrics *m = NULL;
    assert_int_equal(message_map(&link->held), 0);
    assert_int_equal(metrics_decode(link->held.data, link->held.header.size, &m), 0);
    return (uint64_t)metrics_value(m, "memstall_samples_total");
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

UNIT_TEST(a_stopped_server_holds_few_samples) {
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
    int fd = link.held.fd;
    assert_int_equal(ftruncate(fd, 0), -1);
    assert_int_equal(write(fd, "x", 1), -1);
    assert_ptr_equal(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0), MAP_FAILED);
}

UNIT_TEST(a_sample_is_fresh_for_a_few_intervals) {
    _cleanup_(link_done) struct link link = link_open();
    assert_int_equal(latest_sample_state(link.latest), SAMPLE_NONE);
    uint64_t before = monotonic_ns();
    assert_int_equal(publish(&link, 1, 1), 0);
    assert_int_equal(receive(&link), 0);
    assert_in_range(link.held.header.expires_ns - 8 * NS_PER_S, before, monotonic_ns());
    latest_sample_replace(link.latest, &link.held);
    assert_int_equal(latest_sample_state(link.latest), SAMPLE_FRESH);

    assert_int_equal(publish(&link, 2, 1), 0);
    assert_int_equal(receive(&link), 0);
    link.held.header.expires_ns = before;
    latest_sample_replace(link.latest, &link.held);
    assert_int_equal(latest_sample_state(link.latest), SAMPLE_STALE);
}

UNIT_TEST(the_server_adds_its_own_usage_once_to_each_sample) {
    _cleanup_(link_done) struct link link = link_open();
    for (int i = 0; i < 4; i++) {
        const struct metrics *tables[SAMPLE_TABLES];
        if (i % 2 == 0) {
            assert_int_equal(publish(&link, i, 1), 0);
            assert_int_equal(receive(&link), 0);
            latest_sample_replace(link.latest, &link.held);
        }
        assert_int_equal(latest_sample_decode(link.latest, tables), 0);
        assert_true(metrics_value(tables[SAMPLER_TABLE], "memstall_samples_total") == i - i % 2);
        assert_true(metrics_value(tables[SERVER_TABLE], "process_open_fds") ==
                    1000 + process_usage_read().open_fds);
    }
}

UNIT_TEST(malformed_messages_and_a_closed_channel_are_told_apart) {
    _cleanup_(link_done) struct link link = link_open();
    assert_int_equal(receive(&link), -EAGAIN);
    assert_int_equal(write(link.ends[0], "hello", 5), 5);
    assert_int_equal(receive(&link), -EBADMSG);

    _cleanup_(shared_memory_done) struct shared_memory memory = {0};
    struct message_header overstated = {MESSAGE_SAMPLE, 1 << 20};
    assert_int_equal(shared_memory_renew(&memory, 100), 0);
    assert_int_equal(channel_send(link.ends[0], overstated, &memory), 0);
    assert_int_equal(receive(&link), 0);
    assert_int_equal(message_map(&link.held), -EBADMSG);

    close(TAKE_FD(link.ends[0]));
    assert_int_equal(receive(&link), -EPIPE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reused_memory_never_changes_under_the_server),
        cmocka_unit_test(a_stopped_server_holds_few_samples),
        cmocka_unit_test(the_server_cannot_change_the_samplers_memory),
        cmocka_unit_test(a_sample_is_fresh_for_a_few_intervals),
        cmocka_unit_test(the_server_adds_its_own_usage_once_to_each_sample),
        cmocka_unit_test(malformed_messages_and_a_closed_channel_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
