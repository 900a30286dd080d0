"""What `make`, `make run` and `make test` do about missing packages, with apt and sudo faked.
The last tests run the real apt and dpkg, on a scratch root."""
import hashlib
import os
import shutil
import signal
import subprocess

import pytest

from harness import ROOT, needs, wait_for

FAKES = {
    "id": 'echo "$FAKE_UID"',
    "dpkg-query": 'case " $LACKS " in *" $4 "*) printf " not-installed";; '
                  '*) printf " installed";; esac',
    "apt-cache": '[ "$2" = wrk ] && echo "Candidate: (none)" || echo "Candidate: 1.0"',
    "apt-get": 'echo "ran apt-get $*"',
    "apt-config": "",
    "update-rc.d": 'echo "ran update-rc.d $*"',
    "sudo": '[ -z "$REFUSE" ] && echo "ran sudo" && exec "$@"',
}


@pytest.fixture
def install(tmp_path):
    def run(job, lacks, uid=0, without=(), **env):
        for name, script in FAKES.items():
            if name not in without:
                (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
                (tmp_path / name).chmod(0o755)
        for name in "env", "true", "mktemp", "ln", "rm":
            (tmp_path / name).symlink_to(shutil.which(name))
        return subprocess.run(
            [ROOT / "scripts/install-packages", job], check=True, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={"PATH": str(tmp_path), "FAKE_UID": str(uid), "LACKS": lacks, **env}).stdout
    return run


def test_nothing_is_run_or_said_when_nothing_is_lacking(install):
    assert install("build", lacks="prometheus", uid=1000) == ""


@pytest.mark.parametrize("uid", [0, 1000])
def test_only_what_is_lacking_is_installed_after_saying_so(install, uid):
    said = install("build", lacks="clang libbpf-dev", uid=uid).splitlines()
    assert said[0].startswith("Installing") and said[0].endswith(": clang libbpf-dev")
    assert said[-1].endswith("--no-install-recommends install clang libbpf-dev")
    assert ("ran sudo" in said) == (uid != 0)


def test_only_a_prometheus_that_was_just_installed_is_disabled(install):
    said = install("test", lacks="prometheus-node-exporter").splitlines()
    assert [line for line in said if line.startswith("ran update-rc.d")] == [
        "ran update-rc.d prometheus-node-exporter disable"]


def test_a_package_that_the_release_lacks_does_not_hold_up_the_rest(install):
    said = install("test", lacks="wrk tmux")
    assert "has no package wrk" in said and said.endswith(" install tmux\n")


@pytest.mark.parametrize("how", [{"without": ["sudo"]}, {"REFUSE": "1"}, {"without": ["apt-get"]}])
def test_where_it_cannot_install_it_lists(install, how):
    said = install("build", lacks="libbpf-dev", uid=1000, **how)
    assert "libbpf-dev" in said and "ran apt-get" not in said


def test_plain_make_names_what_is_missing(tmp_path):
    done = subprocess.run(["make", f"BUILD={tmp_path}", "CLANG=absent-clang", "BPFTOOL=no-tool"],
                          cwd=ROOT, text=True, capture_output=True,
                          env={"PATH": os.environ["PATH"], "PKG_CONFIG_LIBDIR": str(tmp_path)})
    assert done.returncode != 0
    for name in "libmicrohttpd", "absent-clang", "no-tool", "make run", "libmicrohttpd-dev":
        assert name in done.stderr
    assert not list(tmp_path.rglob("*.o"))


class ScratchRoot:
    """Has one package to install, under a name that the script wants. The commands with which that
    starts its service only write to `calls`."""

    def __init__(self, folder, postinst=""):
        self.folder, self.calls = folder, folder / "calls"
        for name in ("repository", "empty", "tmp", "root/var/lib/dpkg", "state/lists/partial",
                     "state/archives/partial"):
            (folder / name).mkdir(parents=True)
        (folder / "root/var/lib/dpkg/status").touch()
        for name in "invoke-rc.d", "deb-systemd-invoke":
            self.script(f"system/{name}", f'echo {name} "$@" >>{self.calls}')
        for name in "id", "dpkg-query":
            self.script(f"fakes/{name}", FAKES[name])
        self.script("package/DEBIAN/postinst", f"set -e\n{postinst}\ninvoke-rc.d harmless start\n"
                    f"deb-systemd-invoke start harmless\necho configured >>{self.calls}")
        control = "Package: tmux\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: b\n"
        (folder / "package/DEBIAN/control").write_text(control)
        (folder / "package/DEBIAN").chmod(0o755)
        deb = folder / "repository/tmux.deb"
        subprocess.run(["dpkg-deb", "-b", folder / "package", deb], check=True)
        (folder / "repository/Packages").write_text(
            f"{control}Filename: ./tmux.deb\nSize: {deb.stat().st_size}\n"
            f"SHA256: {hashlib.sha256(deb.read_bytes()).hexdigest()}\n")
        (folder / "sources.list").write_text(f"deb [trusted=yes] file:{folder}/repository ./\n")
        (folder / "apt.conf").write_text(f"""
            Dir {{ Etc "{folder}/empty"; Etc::SourceList "{folder}/sources.list";
                   State "{folder}/state"; State::status "{folder}/root/var/lib/dpkg/status";
                   Cache "{folder}/state"; Log "{folder}/state"; }};
            DPkg::Path "{folder}/system:/usr/sbin:/usr/bin:/sbin:/bin";
            DPkg::Options {{ "--root={folder}/root"; "--log={folder}/state/dpkg.log";
                             "--force-script-chrootless"; "--force-not-root"; }};""")
        self.env = {"PATH": f"{folder}/fakes:{os.environ['PATH']}", "TMPDIR": f"{folder}/tmp",
                    "APT_CONFIG": f"{folder}/apt.conf", "FAKE_UID": "0", "LACKS": "tmux"}

    def script(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def start(self, *command):
        return subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL)


@needs("apt-get", "dpkg-deb")
def test_apt_alone_would_start_the_service(tmp_path):
    root = ScratchRoot(tmp_path)
    assert root.start("sh", "-c", "apt-get update && apt-get -y install tmux").wait() == 0
    assert root.calls.read_text().splitlines() == [
        "invoke-rc.d harmless start", "deb-systemd-invoke start harmless", "configured"]


@needs("apt-get", "dpkg-deb")
def test_an_installed_package_starts_nothing(tmp_path):
    root = ScratchRoot(tmp_path)
    assert root.start(ROOT / "scripts/install-packages", "test").wait() == 0
    assert root.calls.read_text() == "configured\n"
    assert not list((tmp_path / "tmp").iterdir())


@needs("apt-get", "dpkg-deb")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nor_does_it_when_the_script_is_interrupted(tmp_path, number):
    root = ScratchRoot(tmp_path, f"touch {tmp_path}/begun; sleep 1")
    # A shell starts its background jobs with SIGINT ignored, and children inherit that.
    script = root.start("env", "--default-signal=INT", ROOT / "scripts/install-packages", "test")
    wait_for((tmp_path / "begun").exists, "the package's script")
    script.send_signal(number)
    assert script.wait() != 0
    wait_for(lambda: root.calls.exists() and "configured" in root.calls.read_text(), "its end")
    assert root.calls.read_text() == "configured\n"
