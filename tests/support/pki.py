"""Throwaway certificate authorities, made with the openssl command."""
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

CONFIG = """\
[ca]
default_ca = own
[own]
database = index
new_certs_dir = .
rand_serial = yes
default_md = sha256
unique_subject = no
copy_extensions = copy
policy = names
[names]
commonName = supplied
[req]
distinguished_name = names
"""


class Identity(NamedTuple):
    cert: Path
    key: Path


class Authority:
    """Self-signed, or an intermediate of `parent`."""

    def __init__(self, folder, parent=None, name="authority"):
        folder.mkdir(parents=True)
        (folder / "config").write_text(CONFIG)
        (folder / "index").touch()
        self.folder, self.own = folder, None
        self.own = (parent or self).issue(name, None, None, extensions=[
            "basicConstraints=critical,CA:true", "keyUsage=keyCertSign"])
        self.cert = self.own.cert

    def issue(self, name, purpose="clientAuth", sans="DNS:client.test", lifetime=timedelta(days=1),
              rsa=False, extensions=()):
        cert, key, request = (self.folder / f"{name}.{kind}" for kind in ("crt", "key", "csr"))
        if purpose:
            extensions = [f"extendedKeyUsage={purpose}", f"subjectAltName={sans}"]
        algorithm = ["rsa:2048"] if rsa else ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        self.openssl("req", "-new", "-newkey", *algorithm, "-nodes", "-keyout", key,
                     "-out", request, "-subj", f"/CN={name}",
                     *(x for e in extensions for x in ("-addext", e)))
        signer = (["-cert", self.own.cert, "-keyfile", self.own.key] if self.own
                  else ["-selfsign", "-keyfile", key])
        now = datetime.now(timezone.utc)
        self.openssl("ca", "-batch", "-notext", "-in", request, "-out", cert, *signer,
                     "-startdate", f"{now - timedelta(days=2):%y%m%d%H%M%SZ}",
                     "-enddate", f"{now + lifetime:%y%m%d%H%M%SZ}")
        return Identity(cert, key)

    def issue_server(self, name="server", **options):
        return self.issue(name, "serverAuth", "IP:127.0.0.1", **options)

    def openssl(self, command, *args):
        done = subprocess.run(["openssl", command, "-config", "config", *args], cwd=self.folder,
                              capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
