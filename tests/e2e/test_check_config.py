"""`memstall check-config`. tests/unit/test_config.c has the values and every complaint."""
import re
import subprocess

import pytest

from harness import MEMSTALL, ROOT

STORED = ROOT / "tests/fixtures/config-0.1.yml"


def check(path, **options):
    return subprocess.run([MEMSTALL, "check-config", path], capture_output=True, text=True,
                          timeout=60, **options)


def assert_valid(done):
    assert (done.returncode, done.stdout, done.stderr) == (0, "The configuration is valid.\n", "")


def assert_refused(done, message):
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("path", [STORED, ROOT / "config/memstall.example.yml", "/dev/null"])
def test_the_stored_format_the_example_and_an_empty_file_are_valid(path):
    assert_valid(check(path))


def test_the_manuals_example_is_valid_from_a_pipe():
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.S)
    assert_valid(check("/dev/stdin", input=example[1]))


@pytest.mark.parametrize("encoding, newline", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"),
                                               ("utf-8", "\r")])
def test_a_file_saved_otherwise_gives_the_same_verdicts(tmp_path, encoding, newline):
    path = tmp_path / "saved.yml"
    path.write_text(STORED.read_text(), encoding=encoding, newline=newline)
    assert_valid(check(path))
    path.write_text(STORED.read_text().replace("linger", "lingr"), encoding=encoding,
                    newline=newline)
    assert_refused(check(path), "saved.yml:21: cgroups.lingr: unknown key; did you mean linger?")


FAULTS = {
    "unknown key": ("cgroups:\n  mode: bpf\n  max_dept: 3\n",
                    ":3: cgroups.max_dept: unknown key; did you mean max_depth?"),
    "repeated key": ("interval: 1s\n\ninterval: 2s\n",
                     ":3: interval: repeated key, first given on line 1"),
    "bad value": ("\ninterval: 10ms\n", ":2: interval: 10ms is outside the range 100ms to 1h"),
    "unknown signal": ("signals:\n  - cycles\n  - l3_mises\n",
                       ':3: signals: unknown signal "l3_mises"; did you mean l3_misses?'),
    "unknown preset": ("custom_signals:\n  - {name: a, event: PAPI_MEM_SCZ}\n",
                       ":2: custom_signals"),
    "bad event": ("custom_signals:\n  - name: a\n    event: cpu/event=1\n", ":3: custom_signals"),
    "escape codes": ('"\\e[2J": 1\n', r":1: \x1b[2J: unknown key"),
    "nesting": ("signals: " + "[" * 100000, ":1: signals: nested more than 16 deep"),
    "size": ("#" * (256 * 1024 + 1), ": larger than the limit of 256 KiB"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_its_place_and_exit_status_2(tmp_path, fault):
    text, message = FAULTS[fault]
    (tmp_path / "bad.yml").write_text(text)
    assert_refused(check(tmp_path / "bad.yml"), f"{tmp_path}/bad.yml{message}")


def test_what_is_not_a_file_of_text_is_refused(tmp_path):
    assert_refused(check(tmp_path / "absent.yml"), "absent.yml: No such file")
    assert_refused(check(tmp_path), "Is a directory")
    assert_refused(check("/dev/zero"), "256 KiB")
