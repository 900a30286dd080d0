/* Rootless containers whose names are on a file system that is slow, or hangs. */
#include "tests/support/unit.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

#include "collector/cgroups/lookup.h"

#define FIRST "1111111111111111111111111111111111111111111111111111111111111111"
#define SECOND "2222222222222222222222222222222222222222222222222222222222222222"

enum {
    ANN = 1000, /* whose home answers only when a test lets it */
    BOB,
};

struct host {
    struct kernel kernel;
    sem_t answer;
    atomic_int n_blocked;
    uint64_t now_ns;
    bool clock_runs; /* and only while a read is blocked, so that load changes nothing */
};

static ssize_t read_file(struct kernel *k, const char *path, UNUSED size_t limit, char **ret) {
    struct host *host = (struct host *)k;
    if (strstr(path, "/home/ann/")) {
        host->n_blocked++;
        sem_wait(&host->answer);
        host->n_blocked--;
    }
    if (strcmp(path, "/etc/passwd") == 0)
        *ret = strdup("ann:x:1000:1000::/home/ann:\nbob:x:1001:1001::/home/bob:\n");
    else if (strstr(path, "/.local/share/containers/storage/overlay-containers/containers.json"))
        *ret = strdup("[{\"id\":\"" FIRST "\",\"names\":[\"first\"]},"
                      "{\"id\":\"" SECOND "\",\"names\":[\"second\"]}]");
    else
        return -ENOENT;
    return (ssize_t)strlen(*ret);
}

static uint64_t monotonic_ns(struct kernel *k) {
    struct host *host = (struct host *)k;
    if (host->clock_runs && host->n_blocked > 0)
        host->now_ns += NS_PER_MS;
    return host->now_ns;
}

static const struct kernel_ops ops = {.read_file = read_file, .monotonic_ns = monotonic_ns};

/* One round of look-ups, for one container. */
static int look_up(struct host *host, int user, const char *id, struct names *ret) {
    _cleanup_(name_lookup_done) struct name_lookup lookup = name_lookup_begin(&host->kernel, "/");
    char text[256];
    struct cgroup_path path;
    snprintf(text, sizeof(text), "/user.slice/user-%d.slice/libpod-%s.scope", user, id);
    cgroup_path_parse(text, &path);
    host->clock_runs = user == ANN;
    return name_lookup_find(&lookup, &path, ret);
}

static void await_name(struct host *host, const char *id, const char *expected) {
    struct names names;
    while (look_up(host, ANN, id, &names) < 0)
        sched_yield();
    assert_string_equal(names.container, expected);
}

UNIT_TEST(a_hung_home_takes_one_thread_and_delays_no_other_name) {
    struct host host = {{&ops}};
    struct names names;
    sem_init(&host.answer, 0, 0);
    assert_int_equal(look_up(&host, ANN, FIRST, &names), -EBUSY);
    assert_in_range(host.now_ns, 1, 50 * NS_PER_MS);
    assert_int_equal(look_up(&host, ANN, SECOND, &names), -EBUSY);
    assert_int_equal(look_up(&host, BOB, SECOND, &names), 0);
    assert_string_equal(names.container, "second");

    /* They get their paths for names, rather than no series. */
    host.now_ns += 5 * NS_PER_S;
    assert_int_equal(look_up(&host, ANN, FIRST, &names), -ENOENT);
    assert_int_equal(look_up(&host, ANN, SECOND, &names), -ENOENT);
    assert_int_equal(host.n_blocked, 1);

    /* One read each is enough: an answer that came late is kept until it is asked for. */
    sem_post(&host.answer);
    sem_post(&host.answer);
    await_name(&host, SECOND, "second");
    await_name(&host, FIRST, "first");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hung_home_takes_one_thread_and_delays_no_other_name),
    };
    alarm(120); /* a look-up that blocks would never end */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
