"""Runs the commands that print a report, and reads the doctor's."""
import os
import re
import subprocess

from harness import MEMSTALL, MEMSTALL_SIM

# What names each cause of a refusal, and its remedy.
DIAGNOSES = {
    "capability": ("lacks CAP_PERFMON", "grant CAP_PERFMON"),
    "paranoid": ("kernel.perf_event_paranoid is", "sysctl kernel.perf_event_paranoid=2"),
    "seccomp": ("a seccomp filter blocks", "SystemCallFilter="),
}


def run(*args, sim=None, config=None, folder=None, prefix=()):
    """`sim` describes a simulated machine; `config` is YAML text, to be put in `folder`."""
    if config is not None:
        (folder / "memstall.yml").write_text(config)
        args = (*args, f"--config.file={folder / 'memstall.yml'}")
    return subprocess.run([*prefix, MEMSTALL if sim is None else MEMSTALL_SIM, *args],
                          capture_output=True, text=True, timeout=600,
                          env={**os.environ, "MEMSTALL_SIM": sim or ""})


def unwrapped(text):
    return re.sub(r"\n {6,}", " ", text)


def findings(report):
    """The doctor's lines as (mark, subject, text)."""
    return [(mark, subject.strip(), text) for mark, subject, text in
            re.findall(r"^(ok|note|warn|FAIL) +(.{12}) (.*)$", unwrapped(report), re.MULTILINE)]


def diagnosed(text):
    """The causes that `text` names, each of which must come with its remedy."""
    text = unwrapped(text)
    causes = [cause for cause, (name, _) in DIAGNOSES.items() if name in text]
    for cause in causes:
        assert DIAGNOSES[cause][1] in text
    return causes
