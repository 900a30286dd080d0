"""What `make`, `make run` and `make test` do about missing packages, with apt and sudo faked."""
import os
import shutil
import subprocess

import pytest

from harness import ROOT

FAKES = {
    "id": 'echo "$FAKE_UID"',
    "dpkg-query": 'case " $LACKS " in *" $4 "*) printf " not-installed";; '
                  '*) printf " installed";; esac',
    "apt-cache": '[ "$2" = wrk ] && echo "Candidate: (none)" || echo "Candidate: 1.0"',
    "apt-get": 'echo "ran apt-get $*"',
    "service": 'echo "ran service $*"',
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
        for name in "env", "true":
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


def test_only_a_prometheus_that_was_just_installed_is_stopped(install):
    said = install("test", lacks="prometheus-node-exporter").splitlines()
    assert [line for line in said if line.startswith(("ran service", "ran update-rc.d"))] == [
        "ran service prometheus-node-exporter stop",
        "ran update-rc.d prometheus-node-exporter disable"]


def test_a_package_that_the_release_lacks_does_not_hold_up_the_rest(install):
    said = install("test", lacks="wrk tmux")
    assert "has no package wrk" in said and said.endswith(" install tmux\n")


@pytest.mark.parametrize("how", [{"without": ["sudo"]}, {"REFUSE": "1"}, {"without": ["apt-get"]}])
def test_where_it_cannot_install_it_lists(install, how):
    said = install("build", lacks="libbpf-dev", uid=1000, **how)
    assert "libbpf-dev" in said and "ran apt-get" not in said


def test_plain_make_names_what_is_missing(tmp_path):
    done = subprocess.run(["make", f"BUILD={tmp_path}", "CLANG=absent-clang"], cwd=ROOT, text=True,
                          capture_output=True,
                          env={"PATH": os.environ["PATH"], "PKG_CONFIG_LIBDIR": str(tmp_path)})
    assert done.returncode != 0
    for name in "libmicrohttpd", "absent-clang", "make run", "libmicrohttpd-dev":
        assert name in done.stderr
    assert not list(tmp_path.rglob("*.o"))
