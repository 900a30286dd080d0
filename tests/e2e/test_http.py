"""Routes, limits, and staying up in a crowd. The simulated daemon needs no privileges."""
import contextlib
import gzip
import signal
import socket
import time

import pytest

from harness import MEMSTALL_SIM, Daemon, Scrape, free_port, needs, wait_for
from processes import server_of, status
from web import Client, allow_descriptors, idle_connections

REQUEST = b"GET /metrics HTTP/1.1\r\nHost: test\r\n\r\n"
PROMETHEUS_3 = ("application/openmetrics-text;version=1.0.0;escaping=allow-utf-8;q=0.6,"
                "application/openmetrics-text;version=0.0.1;q=0.5,"
                "text/plain;version=1.0.0;escaping=allow-utf-8;q=0.4,"
                "text/plain;version=0.0.4;q=0.3,*/*;q=0.2")


@pytest.fixture(scope="module")
def still(tmp_path_factory):
    """A daemon that keeps serving its first sample."""
    daemon = Daemon(tmp_path_factory.mktemp("still"), "interval: 1h\n", binary=MEMSTALL_SIM)
    try:
        yield daemon.wait_ready()
    finally:
        daemon.stop()


def exchange(port, request):
    """Everything that comes back before the server closes the connection."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as s:
        received = b""
        with contextlib.suppress(ConnectionError):
            s.sendall(request)
            while piece := s.recv(65536):
                received += piece
        return received


def resident_kib(pid):
    return int(status(pid)["VmRSS"].split()[0])


def test_one_connection_serves_every_route(still):
    client = Client(still.port)
    for path, code in [("/metrics", 200), ("/-/healthy", 200), ("/-/ready", 200), ("/", 200),
                       ("/nothing", 404), ("/metrics/", 404), ("/metrics?a=b", 200)]:
        assert client.ask(path).status == code, path


def test_the_format_follows_accept(still):
    client = Client(still.port)
    text, openmetrics = client.ask(), client.ask(headers={"Accept": PROMETHEUS_3})
    assert text.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    assert (openmetrics.headers["Content-Type"] ==
            "application/openmetrics-text; version=1.0.0; charset=utf-8")
    assert openmetrics.body.endswith(b"\n# EOF\n") and b"# EOF" not in text.body


def test_gzip_and_head_describe_the_same_scrape(still):
    client = Client(still.port)
    plain, packed = client.ask(), client.ask(headers={"Accept-Encoding": "gzip"})
    assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
    assert gzip.decompress(packed.body) == plain.body
    assert client.ask(method="HEAD").headers["Content-Length"] == str(len(plain.body))
    assert client.ask().body == plain.body


def test_process_series_cover_both_processes(start_daemon):
    daemon = start_daemon("interval: 1h\n", binary=MEMSTALL_SIM)
    pids = daemon.process.pid, server_of(daemon.process.pid)
    resident = daemon.scrape().total("process_resident_memory_bytes") / 1024
    assert resident == pytest.approx(sum(map(resident_kib, pids)), rel=0.2)


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "OPTIONS"])
def test_other_methods_are_not_allowed(still, method):
    reply = Client(still.port).ask(method=method)
    assert (reply.status, reply.headers["Allow"]) == (405, "GET, HEAD")


@pytest.mark.parametrize("start, codes", [
    (b"GET /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 999999999\r\n\r\n", [b"413"]),
    (b"GET /metrics HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n", [b"413"]),
    (b"POST /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 999999999\r\n\r\n", [b"405"]),
    (b"GET /" + b"a" * 20000, [b"414", b"431"]),
    (b"GET / HTTP/1.1\r\nX: " + b"a" * 20000, [b"413", b"431"]),
    (b"GET / HTTP/9.9\r\n\r\n", [b"505"]),
], ids=["body", "chunks", "post", "long path", "long header", "version"])
def test_an_oversized_or_odd_request_is_refused_without_waiting_for_its_end(still, start, codes):
    assert exchange(still.port, start)[9:12] in codes
    assert Client(still.port).ask().status == 200


def test_a_large_cookie_and_pipelining_are_fine(still):
    assert Client(still.port).ask(headers={"Cookie": "a=" + "b" * 4000}).status == 200
    replies = exchange(still.port, REQUEST * 2 + b"GET /-/ready HTTP/1.0\r\n\r\n")
    assert replies.count(b"HTTP/1.1 200 OK") == 3


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("host, reached_at", [
    ("localhost", "127.0.0.1"),
    pytest.param("[::1]", "::1", marks=pytest.mark.skipif(not has_ipv6(), reason="no IPv6")),
    # Only a dual-stack socket can have an IPv4 address in this form.
    pytest.param("[::ffff:127.0.0.1]", "127.0.0.1",
                 marks=pytest.mark.skipif(not has_ipv6(), reason="no IPv6")),
])
def test_it_listens_by_name_and_on_ipv6(tmp_path, host, reached_at):
    port = free_port()
    daemon = Daemon(tmp_path, args=[f"--web.listen-address={host}:{port}"], binary=MEMSTALL_SIM)
    try:
        wait_for(lambda: Client(port, host=reached_at).ask().status == 200, "a scrape")
    finally:
        daemon.stop()


def test_a_hung_sampler_is_not_served_as_fresh(start_daemon):
    daemon = start_daemon(binary=MEMSTALL_SIM)
    client = Client(daemon.port)
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: client.ask().status == 503, "the sample to go stale")
        assert [client.ask(path).status for path in ("/", "/-/ready", "/-/healthy")] == [503] * 3
        as_prometheus = {"X-Prometheus-Scrape-Timeout-Seconds": "10"}
        assert client.ask("/-/healthy", as_prometheus).status == 503
        stale = Scrape(client.ask("/metrics", as_prometheus).body.decode())
        assert {sample.name for sample in stale.samples} == {
            "memstall_last_sample_timestamp_seconds", "memstall_sample_interval_seconds",
            "memstall_build_info"}
        assert 5 < time.time() - stale.total("memstall_last_sample_timestamp_seconds") < 120
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    wait_for(lambda: client.ask().status == 200, "samples to resume")


@pytest.mark.parametrize("sent", [b"", b"GET /metrics HTTP/1.1\r\nHo",
                                  b"GET /-/ready HTTP/1.1\r\nHost: a\r\n\r\n"],
                         ids=["silent", "half a request", "one request"])
def test_thousands_of_idle_connections_lock_nobody_out(start_daemon, sent):
    if not allow_descriptors(4000):
        pytest.skip("needs 4,000 descriptors")
    daemon = start_daemon(binary=MEMSTALL_SIM)
    server = server_of(daemon.process.pid)
    resident, elsewhere = resident_kib(server), Client(daemon.port, source="127.0.0.2")
    with contextlib.ExitStack() as crowd:
        for i in range(3000):
            s = crowd.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
            s.sendall(sent)
            if i % 100 == 99:
                assert Client(daemon.port).ask().status == 200
        assert elsewhere.ask().status == 200
        assert daemon.next_scrape().total("process_open_fds") < 256 + 150
        assert resident_kib(server) - resident < 12 * 1024
    assert 1 <= daemon.log.count("too many are open") <= 10
    wait_for(lambda: daemon.scrape().total("process_open_fds") < 150, "connections to be closed")


@needs("prlimit")
@pytest.mark.parametrize("sent", [b"", b"GET /-/ready HTTP/1.1\r\nHost: a\r\n\r\n"],
                         ids=["silent", "one request"])
def test_idle_connections_leave_descriptors_for_scrapes_and_samples(start_daemon, sent):
    daemon = start_daemon(binary=MEMSTALL_SIM, prefix=["prlimit", "--nofile=64"])
    with idle_connections(daemon.port, 100, sent):
        assert daemon.next_scrape().total("memstall_samples_total") > 2
        assert Client(daemon.port).ask("/").status == 200
    assert "for the limit on descriptors" in daemon.log
    assert "cannot accept" not in daemon.log and "cannot use" not in daemon.log


def test_slow_readers_cannot_hold_every_sample_in_memory(start_daemon):
    daemon = start_daemon("interval: 100ms\nsignals: [full]\n", binary=MEMSTALL_SIM,
                          env={"MEMSTALL_SIM": "cgroups=500"})
    server, scraper = server_of(daemon.process.pid), Client(daemon.port)
    wait_for(lambda: len(scraper.ask().body) > 2 << 20, "the workloads to appear")
    resident = resident_kib(server)
    with contextlib.ExitStack() as crowd:
        for _ in range(40):
            s = crowd.enter_context(socket.socket())
            s.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            s.connect(("127.0.0.1", daemon.port))
            s.sendall(REQUEST)
            seen = scraper.ask().body
            wait_for(lambda: scraper.ask().body != seen, "another sample")
        assert resident_kib(server) - resident < 56 * 1024
    assert "reads too slowly" in daemon.log
