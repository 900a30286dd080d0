"""A real Prometheus on loopback, for tests that scrape the daemon or evaluate rules."""
import json
import subprocess
import urllib.error
import urllib.parse

import yaml

from harness import fetch, free_port, wait_for


def job(name, *targets, **settings):
    """A scrape_configs entry; `settings` are further keys of it, such as scheme or tls_config."""
    return {"job_name": name, "static_configs": [{"targets": list(targets)}], **settings}


class Prometheus:
    """Use as `with Prometheus(folder, [job("memstall", daemon.address)]) as prometheus:`.

    It takes some five seconds to discover its targets, so wait with wait_query or wait_scraped.
    """

    def __init__(self, folder, scrape_configs, rule_files=(), interval="1s", args=()):
        folder.mkdir(parents=True, exist_ok=True)
        config = folder / "prometheus.yml"
        config.write_text(yaml.safe_dump({
            "global": {"scrape_interval": interval, "evaluation_interval": interval},
            "rule_files": [str(path) for path in rule_files],
            "scrape_configs": list(scrape_configs),
        }))
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        self.log_file = folder / "log"
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(
                ["prometheus", f"--config.file={config}", f"--storage.tsdb.path={folder / 'data'}",
                 f"--web.listen-address={address}", *args],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def __enter__(self):
        def ready():
            assert self.process.poll() is None, f"Prometheus exited:\n{self.log_file.read_text()}"
            return fetch(self.url + "/-/ready")
        try:
            wait_for(ready, "Prometheus to start", timeout=60)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.kill()
        self.process.wait()

    def api(self, path, **parameters):
        """The `data` of the reply from /api/v1/`path`."""
        url = f"{self.url}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        try:
            return json.loads(fetch(url))["data"]
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{path} {parameters}: {error.read().decode()}") from None

    def query(self, expression, **parameters):
        """An instant vector, as a list of (labels, value)."""
        rows = self.api("query", query=expression, **parameters)["result"]
        return [(row["metric"], float(row["value"][1])) for row in rows]

    def wait_query(self, expression, timeout=60):
        """The first result that is not empty."""
        return wait_for(lambda: self.query(expression), f"data for {expression}", timeout)

    def wait_scraped(self, name, health=("up", "down"), timeout=60):
        """The first target of the job `name`, with its `lastError`, once in a state of `health`."""
        def scraped():
            targets = self.api("targets")["activeTargets"]
            return next((t for t in targets if t["scrapePool"] == name and t["health"] in health),
                        None)
        return wait_for(scraped, f"the job {name} to be {' or '.join(health)}", timeout)
