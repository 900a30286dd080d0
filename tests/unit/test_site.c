/* The routes before the first sample, a moment too short for the end-to-end tests to catch. */
#include "tests/support/unit.h"

#include "exporters/site.h"

static unsigned status_of(struct site *site, const char *path) {
    return site_route(site, &(struct http_request){.method = "GET", .path = path})->status;
}

UNIT_TEST(without_a_sample_it_is_healthy_and_not_ready) {
    struct site *site;
    assert_int_equal(site_new(&site), 0);
    assert_int_equal(status_of(site, "/-/healthy"), 200);
    assert_int_equal(status_of(site, "/-/ready"), 503);
    assert_int_equal(status_of(site, "/metrics"), 503);
    assert_int_equal(status_of(site, "/"), 503);
    site_free(site);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_sample_it_is_healthy_and_not_ready),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
