"""What a user installs: make install, the Debian package, and a build from a fresh clone."""
import os
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT, needs, needs_root
from own_cgroups import assert_faults, top_fixture, work  # noqa: F401

PAGES = 100_000


def run(*command, cwd=ROOT):
    env = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL", "BUILD")}
    done = subprocess.run(command, cwd=cwd, env=env, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout
    return done.stdout


def make(*args):
    return run("make", f"BUILD={os.environ.get('BUILD', 'build')}", *args)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def assert_main_job(start_daemon, top, tmp_path, monkeypatch):
    """Checks that an installed binary, on its installed configuration, counts a cgroup's work."""
    monkeypatch.chdir(tmp_path)

    def check(binary, config):
        # Past the budget, which a busy machine reaches, counts are estimates.
        exact = config.read_text().replace("overhead_budget: 1%", 'overhead_budget: "off"')
        daemon = start_daemon(exact, binary=binary)
        work("enter", top, "touch", PAGES)
        assert_faults(daemon.next_scrape(), top, PAGES)
    return check


@pytest.fixture(scope="module")
def deb():
    if not shutil.which("dh"):
        pytest.skip("not installed: debhelper")
    make("deb")
    (package,) = (BUILD / "deb").glob("memstall_*.deb")
    return package


def test_install_honours_destdir_and_prefix_and_uninstall_undoes_it(tmp_path):
    stage = tmp_path / "with space"
    paths = [f"DESTDIR={stage}", "PREFIX=/opt/m", "SYSCONFDIR=/opt/m/etc"]
    make("install", *paths)
    assert all(name.startswith("opt/m/") for name in files_in(stage))
    installed = files_in(stage / "opt/m")
    assert installed >= {
        "bin/memstall", "etc/memstall/memstall.yml", "share/memstall/memstall.yml",
        "lib/systemd/system/memstall.service", "lib/systemd/system/memstall.socket",
        "share/man/man8/memstall.8", "share/bash-completion/completions/memstall"}
    for source, copy in [("docs", "doc/memstall/docs"),
                         ("deploy/prometheus", "memstall/prometheus"),
                         ("deploy/alertmanager", "memstall/alertmanager"),
                         ("deploy/grafana/dashboards", "memstall/grafana/dashboards"),
                         ("deploy/kubernetes", "memstall/kubernetes")]:
        run("diff", "-r", source, stage / "opt/m/share" / copy)
    provider = stage / "opt/m/share/memstall/grafana/provisioning/dashboards/memstall.yml"
    assert "path: /opt/m/share/memstall/grafana/dashboards" in provider.read_text()
    unit = (stage / "opt/m/lib/systemd/system/memstall.service").read_text()
    assert "ExecStart=/opt/m/bin/memstall --config.file=/opt/m/etc/memstall/memstall.yml" in unit
    assert "/usr/" not in unit
    make("uninstall", *paths)
    assert not files_in(stage)


def test_an_edited_configuration_outlives_install_and_uninstall(tmp_path):
    config = tmp_path / "etc/memstall/memstall.yml"
    config.parent.mkdir(parents=True)
    config.write_text("interval: 5s\n")
    make("install", f"DESTDIR={tmp_path}")
    make("uninstall", f"DESTDIR={tmp_path}")
    assert files_in(tmp_path) == {"etc/memstall/memstall.yml"}
    assert config.read_text() == "interval: 5s\n"


@needs("lintian")
def test_the_package_is_clean_under_lintian(deb):
    (changes,) = deb.parent.glob("*.changes")
    run("lintian", "--fail-on", "error,warning", changes)


@needs_root
def test_the_package_runs_the_main_job(deb, tmp_path, assert_main_job):
    run("dpkg-deb", "-x", deb, tmp_path / "root")
    for name in "memstall.service", "memstall.socket":
        (unit,) = (tmp_path / "root").glob(f"**/systemd/system/{name}")
        assert not unit.is_symlink() and unit.read_text() == (ROOT / "systemd" / name).read_text()
    assert_main_job(tmp_path / "root/usr/bin/memstall", tmp_path / "root/etc/memstall/memstall.yml")


@needs_root
@needs("git")
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_build_from_a_git_url_runs_the_main_job_without_its_source(tmp_path, assert_main_job):
    # Under sudo the checkout is another user's, which git distrusts.
    (tmp_path / "gitconfig").write_text("[safe]\ndirectory = *\n")
    run("env", f"GIT_CONFIG_GLOBAL={tmp_path / 'gitconfig'}", "git", "clone", "-q", ROOT.as_uri(),
        tmp_path / "clone")
    run("make", f"-j{os.cpu_count()}", "install", f"PREFIX={tmp_path / 'usr'}",
        f"SYSCONFDIR={tmp_path / 'etc'}", cwd=tmp_path / "clone")
    shutil.rmtree(tmp_path / "clone")
    assert_main_job(tmp_path / "usr/bin/memstall", tmp_path / "etc/memstall/memstall.yml")
