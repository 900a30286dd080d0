/* Who is dropped when connections or memory run out. */
#include "tests/support/unit.h"

#include <arpa/inet.h>

#include "exporters/http/connections.h"

static struct connections table;

static struct peer peer_of(const char *text) {
    struct sockaddr_in v4 = {AF_INET};
    struct sockaddr_in6 v6 = {AF_INET6};
    if (inet_pton(AF_INET, text, &v4.sin_addr) == 1)
        return peer_from_address((void *)&v4);
    assert_int_equal(inet_pton(AF_INET6, text, &v6.sin6_addr), 1);
    return peer_from_address((void *)&v6);
}

static bool same_peer(const char *a, const char *b) {
    struct peer x = peer_of(a), y = peer_of(b);
    return IN6_ARE_ADDR_EQUAL(&x.network, &y.network);
}

/* As the server does on accepting. `survivor`, if set, must not be the one to go. */
static struct connection *arrive(const char *address, bool served, struct connection *survivor) {
    struct connection *victim = connections_choose_victim(&table, CONNECTION_SLOTS);
    if (victim) {
        assert_ptr_not_equal(victim, survivor);
        connections_mark_evicted(&table, victim);
        connections_remove(&table, victim);
    }
    struct connection *c = connections_add(&table, (void *)&table, peer_of(address));
    assert_non_null(c);
    assert_true(table.count <= MAX_CONNECTIONS);
    if (served)
        connections_mark_served(&table, c);
    return c;
}

static void flood(const char *address, int n, bool served, struct connection *survivor) {
    while (n-- > 0)
        arrive(address, served, survivor);
}

UNIT_TEST(a_peer_is_an_address_or_an_ipv6_network) {
    assert_true(same_peer("192.0.2.1", "::ffff:192.0.2.1"));
    assert_false(same_peer("::ffff:192.0.2.1", "::ffff:192.0.2.2"));
    assert_true(same_peer("2001:db8::1", "2001:db8::2"));
    assert_false(same_peer("2001:db8::1", "2001:db8:0:1::1"));
}

UNIT_TEST(a_flood_from_elsewhere_displaces_only_itself) {
    table = (struct connections){0};
    struct connection *scraper = arrive("192.0.2.1", false, NULL);
    flood("192.0.2.2", 2000, false, scraper);
    flood("192.0.2.3", 2000, true, scraper);
}

UNIT_TEST(a_served_connection_outlives_silent_ones_from_its_own_address) {
    table = (struct connections){0};
    flood("192.0.2.1", 2000, false, arrive("192.0.2.1", true, NULL));
}

UNIT_TEST(a_newcomer_has_time_to_speak_in_any_crowd) {
    for (int crowd = 0; crowd < 4; crowd++) {
        table = (struct connections){0};
        flood("192.0.2.1", 1000, crowd & 1, NULL);
        flood("192.0.2.1", 100, crowd & 2, arrive("192.0.2.1", false, NULL));
    }
}

static struct connection *start_reading(uint64_t id, size_t size) {
    struct connection *c = arrive("192.0.2.1", true, NULL);
    c->body_id = id;
    c->body_size = size;
    return c;
}

UNIT_TEST(readers_of_the_oldest_reply_go_when_memory_is_short) {
    table = (struct connections){0};
    for (int i = 0; i < 100; i++) /* a shared reply counts once */
        start_reading(5, MAX_PINNED_BYTES / 8);
    struct connection *oldest = start_reading(1, MAX_PINNED_BYTES / 8);
    for (uint64_t id = 6; id < 12; id++)
        start_reading(id, MAX_PINNED_BYTES / 8);
    assert_null(connections_slowest_reader(&table));
    start_reading(12, 1);
    assert_ptr_equal(connections_slowest_reader(&table), oldest);
    connections_mark_evicted(&table, oldest);
    assert_null(connections_slowest_reader(&table));
}

UNIT_TEST(a_scrape_larger_than_the_budget_is_still_served) {
    table = (struct connections){0};
    for (uint64_t id = 1; id <= MIN_PINNED_BODIES; id++)
        start_reading(id, 2 * MAX_PINNED_BYTES);
    assert_null(connections_slowest_reader(&table));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peer_is_an_address_or_an_ipv6_network),
        cmocka_unit_test(a_flood_from_elsewhere_displaces_only_itself),
        cmocka_unit_test(a_served_connection_outlives_silent_ones_from_its_own_address),
        cmocka_unit_test(a_newcomer_has_time_to_speak_in_any_crowd),
        cmocka_unit_test(readers_of_the_oldest_reply_go_when_memory_is_short),
        cmocka_unit_test(a_scrape_larger_than_the_budget_is_still_served),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
