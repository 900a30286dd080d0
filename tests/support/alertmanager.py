"""A real Alertmanager on loopback, and a webhook that keeps what it sends."""
import http.server
import json
import shutil
import subprocess
import threading
import urllib.request

import yaml

from harness import fetch, free_port, wait_for

# Debian renames the program.
PROGRAM = shutil.which("alertmanager") or "prometheus-alertmanager"


class Webhook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.notifications.append(json.loads(body))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class Alertmanager:
    """Use in a `with`. Every receiver of `config` is pointed at `notifications`."""

    def __init__(self, folder, config):
        folder.mkdir(parents=True, exist_ok=True)
        self.webhook = http.server.HTTPServer(("127.0.0.1", 0), Webhook)
        self.notifications = self.webhook.notifications = []
        threading.Thread(target=self.webhook.serve_forever, args=(0.05,), daemon=True).start()
        hook = [{"url": f"http://127.0.0.1:{self.webhook.server_port}/"}]
        receivers = [receiver | {"webhook_configs": hook} for receiver in config["receivers"]]
        (folder / "config.yml").write_text(yaml.safe_dump(config | {"receivers": receivers}))
        self.address = f"127.0.0.1:{free_port()}"
        self.log_file = folder / "log"
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(
                [PROGRAM, f"--config.file={folder}/config.yml", f"--storage.path={folder}/data",
                 f"--web.listen-address={self.address}", "--cluster.listen-address="],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def __enter__(self):
        def ready():
            assert self.process.poll() is None, f"Alertmanager exited:\n{self.log_file.read_text()}"
            return fetch(f"http://{self.address}/-/ready")
        try:
            wait_for(ready, "Alertmanager to start", timeout=60)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.webhook.shutdown()
        self.webhook.server_close()

    def send(self, label_sets):
        """Tells it that alerts with these labels are firing, as Prometheus does."""
        body = json.dumps([{"labels": labels} for labels in label_sets]).encode()
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(urllib.request.Request(
            f"http://{self.address}/api/v2/alerts", body, {"Content-Type": "application/json"}),
            timeout=20).close()

    def unsuppressed(self):
        """The labels of the alerts that nothing inhibits."""
        reply = fetch(f"http://{self.address}/api/v2/alerts?inhibited=false")
        return [alert["labels"] for alert in json.loads(reply)]
