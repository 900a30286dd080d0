"""The `guest` fixture: runs a shell script beside an arm64 memstall, on an emulated PMU."""
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT, Scrape

HERE = Path(__file__).parent
TOOLS = ["qemu-system-aarch64", "aarch64-linux-gnu-gcc", "cpio", "apt-get", "openssl"]


class Outcome:
    """What a script left in its folder."""

    def __init__(self, folder, done):
        self.folder = folder
        self.stdout = done.stdout
        self.story = f"exit status {done.returncode} in {folder}\n{done.stdout}{done.stderr}"
        if (folder / "daemon.log").exists():
            self.story += (folder / "daemon.log").read_text()
        self.succeeded = done.returncode == 0

    def text(self, name):
        """Fails only the tests that need a file which the script did not get to write."""
        assert (self.folder / name).exists(), f"the guest wrote no {name}: {self.story}"
        return (self.folder / name).read_text()

    def interrupts(self, name, times, kind=""):
        """Those of CPU 1 in each period of a watch_interrupts."""
        def count(number):
            lines = self.text(f"{name}.{number}").splitlines()[1:]
            return sum(int(line.split()[2]) for line in lines
                       if kind in line and len(line.split()) > 2)
        return [count(number + 1) - count(number) for number in range(times)]

    def scrape(self, name):
        return Scrape(self.text(f"{name}.prom"))


@pytest.fixture(scope="session")
def guest_root():
    """memstall as `make install` lays it out, with tests/programs, built for the guest."""
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        pytest.skip(f"the guest needs {', '.join(missing)}")
    release = platform.freedesktop_os_release()
    if (release["ID"], release.get("VERSION_ID")) != ("debian", "12"):
        pytest.skip("the guest's image can be built on Debian 12 only")
    subprocess.run([os.environ.get("MAKE", "make"), "-s", "guest-programs"], cwd=ROOT, check=True)
    shutil.copytree(BUILD / "arm64/programs", BUILD / "arm64/root/usr/bin", dirs_exist_ok=True)
    return BUILD / "arm64/root"


@pytest.fixture(scope="session")
def guest(guest_root, tmp_path_factory):
    """guest(script, ...) boots once, runs library.sh and then `script`, and gives an Outcome.

    The script finds copies of `files` in its folder."""
    def run(script, cpus=1, icount=None, systemd=False, timeout=900, files=(), numa=1):
        folder = tmp_path_factory.mktemp("guest")
        for file in files:
            shutil.copy(file, folder)
        shutil.copytree(guest_root, folder / "root")
        (folder / "script").write_text((HERE / "library.sh").read_text() + script)
        command = [HERE / "run-guest", "--share", folder, "--cpus", str(cpus),
                   "--numa", str(numa), "--timeout", str(timeout), "--console", folder / "console"]
        command += ["--icount", str(icount)] * (icount is not None) + ["--systemd"] * systemd
        done = subprocess.run([*command, "bash", "script"], capture_output=True, text=True,
                              errors="replace")
        return Outcome(folder, done)
    return run
