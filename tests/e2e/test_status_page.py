"""The status page in a real browser."""
import os
import re
import subprocess
from html.parser import HTMLParser

from harness import MEMSTALL_SIM, fetch, needs, wait_for
from web import Client

MARKUP = "<img src=x onerror=alert(1)>&amp;"
CONFIG = f"""\
interval: 100ms
cgroups:
  kernel_stats_interval: 1s
  workloads: [{{match: nginx, name: '{MARKUP}'}}]
"""


class Page(HTMLParser):
    """What Chromium made of a page: its elements, and its tables' rows as lists of text."""

    def __init__(self, url, folder):
        super().__init__()
        self.elements, self.rows, self.in_cell = [], [], False
        done = subprocess.run(
            ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             "--no-proxy-server", *(["--no-sandbox"] if os.geteuid() == 0 else []),
             f"--user-data-dir={folder}", "--enable-logging=stderr", "--dump-dom", url],
            capture_output=True, text=True, timeout=120, check=True)
        self.console = [line for line in done.stderr.splitlines() if "CONSOLE" in line]
        self.feed(done.stdout)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag == "tr":
            self.rows.append([])
        elif tag in ("th", "td"):
            self.rows[-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("th", "td")

    def handle_data(self, data):
        if self.in_cell:
            self.rows[-1][-1] += data

    def row(self, name):
        return next(row for row in self.rows if row[0] == name or name in row[0].split(", "))


def start_with_plots(start_daemon, machine):
    daemon = start_daemon(CONFIG, binary=MEMSTALL_SIM, env={"MEMSTALL_SIM": machine})
    plot = re.compile(rb'onerror.*<polyline points="( [0-9.,]+){3}')
    wait_for(lambda: plot.search(fetch(daemon.url)), "a workload's plot")
    return daemon


@needs("chromium")
def test_it_shows_workloads_sockets_and_events_and_loads_nothing(start_daemon, tmp_path):
    daemon = start_with_plots(start_daemon, "model=skylakex")
    page = Page(daemon.url, tmp_path / "browser")
    assert page.console == [], "the page breaks its own security policy"
    assert "default-src 'none'" in Client(daemon.port).ask("/").headers["Content-Security-Policy"]
    for tag, attributes in page.elements:
        assert tag not in ("script", "img", "link") and "src" not in attributes
        if tag == "a":
            assert fetch(f"{daemon.url}/{attributes['href']}")

    workload = dict(zip(page.row("Workload"), page.row(MARKUP)))
    assert 0.1 < float(workload["Instructions per cycle"]) < 5
    assert any(len(set(attributes["points"].split())) > 1
               for tag, attributes in page.elements if tag == "polyline")
    assert page.row("Socket 1")[1].endswith("B/s")
    signal = dict(zip(page.row("Signal"), page.row("l3_misses")))
    assert "L3_MISS" in signal["Event"] and 0 < float(signal["Coverage"].rstrip("%")) <= 100


@needs("chromium")
def test_without_a_pmu_it_says_why_and_shows_the_kernels_signals(start_daemon, tmp_path):
    daemon = start_with_plots(start_daemon, "no_pmu,thrash=nginx.service")
    wait_for(lambda: b"is thrashing" in fetch(daemon.url), "the mark")
    page = Page(daemon.url, tmp_path / "browser")
    assert "img" not in dict(page.elements)
    first = dict(zip(*page.rows[:2]))
    assert (first["Workload"], first["I/O pressure"]) == (f"! {MARKUP}", "60.0%")
    _, status, reason = page.row("l3_misses")
    assert status == "no_pmu" and reason
    assert "Page faults" in page.row("Workload")
    assert "Instructions per cycle" not in page.row("Workload")
