"""The manual is short and the README lists it. Whatever names a page, or it names, exists."""
import re
import subprocess

import pytest
import yaml

from harness import MEMSTALL, ROOT
from manual import anchor, code_blocks

MAX_PAGES = 14
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*ROOT.glob("*.md"), *MANUAL, *ROOT.glob("tests/*/README.md")]
# The changelog also tells of files and targets that are gone.
CURRENT_PAGES = [page for page in PAGES if page.name != "CHANGELOG.md"]


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    return {anchor(heading) for heading in re.findall(r"^#+ (.*)", prose, re.M)}


def leads_somewhere(origin, link):
    """`origin` is the file that holds the link."""
    path, _, wanted = link.partition("#")
    target = origin.parent / path if path else origin
    return target.exists() and (not wanted or wanted in anchors(target))


def found_in(pages, pattern):
    found = [(page, match) for page in pages
             for match in re.findall(pattern, page.read_text(errors="replace"), re.M)]
    assert found
    return found


def test_the_manual_keeps_to_its_page_limit():
    assert len(MANUAL) <= MAX_PAGES


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in MANUAL if f"]({page.relative_to(ROOT)}) |" not in readme] == []


def test_links_lead_somewhere():
    links = found_in(PAGES, r"\]\((?!https?:)([\w./#-]+)\)")
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_every_page_and_anchor_that_the_tree_names_exists():
    names = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, check=True, capture_output=True,
                           text=True).stdout.split("\0")
    files = [ROOT / name for name in names if name != "CHANGELOG.md" and (ROOT / name).is_file()]
    mentions = found_in(files, r"\bdocs/[\w-]+\.(?:md|png)(?:#[\w-]+)?")
    assert [(str(file.relative_to(ROOT)), link) for file, link in mentions
            if not leads_somewhere(ROOT / "README.md", link)] == []


def test_the_source_paths_that_the_manual_names_exist():
    folders = "base|cmd|collector|config|deploy|exporters|mk|scripts|systemd|tests"
    paths = found_in(CURRENT_PAGES, rf"`((?:{folders})/[\w./*<>-]*)`")
    assert [(page.name, path) for page, path in paths
            if not list(ROOT.glob(re.sub(r"<\w+>|NAME", "*", path)))] == []


def test_the_make_targets_that_the_manual_names_exist():
    makefiles = [ROOT / "Makefile", *ROOT.glob("mk/*.mk")]
    targets = {target for _, target in found_in(makefiles, r"^([a-z][a-z0-9-]*):")}
    commands = found_in(CURRENT_PAGES, r"(?:`|^    |sudo )make((?: [a-z][a-z0-9-]*(?![\w/-]))+)")
    assert [(page.name, word) for page, words in commands for word in words.split()
            if word not in targets] == []


def test_the_configuration_page_has_every_key():
    page = (ROOT / "docs/configuration.md").read_text()
    keys = []
    for key, value in yaml.safe_load((ROOT / "config/memstall.example.yml").read_text()).items():
        keys += [f"{key}.{inner}" for inner in value] if isinstance(value, dict) else [key]
    assert [key for key in keys if f"| `{key}` |" not in page] == []


def test_every_example_of_a_configuration_is_valid():
    for example in code_blocks("configuration.md", "yaml"):
        subprocess.run([MEMSTALL, "check-config", "/dev/stdin"], input=example, text=True,
                       check=True)
