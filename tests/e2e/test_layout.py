"""Dependencies point one way: between folders as docs/architecture.md says, and between files."""
import graphlib
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from harness import BUILD, ROOT

SOURCE = ["base", "config", "collector", "exporters", "systemd", "cmd"]
FILES = [file.relative_to(ROOT) for folder in SOURCE for file in (ROOT / folder).rglob("*.[ch]")]


def module_of(path):
    """A .c file and the header of the same name count as one."""
    return str(Path(path).with_suffix(""))


def includes():
    return {(module_of(file), module_of(included)) for file in FILES
            for included in re.findall(r'#include "(\w+/\S+)"', (ROOT / file).read_text())}


def calls():
    """Uses of another file's functions and data, as the linker sees them."""
    objects = {str(BUILD / "obj" / file.with_suffix(".o")): module_of(file) for file in FILES
               if file.suffix == ".c" and not file.name.endswith(".bpf.c")}
    listing = subprocess.check_output(["nm", "-APg", *objects], text=True)
    symbols = [(objects[path], name, kind)
               for path, name, kind in re.findall(r"^(.+): (\S+) (\w)", listing, re.M)]
    owners = {name: module for module, name, kind in symbols if kind != "U"}
    return {(module, owners[name]) for module, name, kind in symbols
            if kind == "U" and name in owners}


def find_cycle(edges):
    graph = defaultdict(set)
    for user, used in edges:
        if user != used:
            graph[user].add(used)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.fixture(scope="module")
def edges():
    return includes() | calls()


def test_both_kinds_of_dependency_are_seen():
    assert ("base/buffer", "base/macros") in includes()
    assert ("cmd/main", "base/buffer") not in calls()
    assert ("collector/metrics/table", "base/buffer") in calls()


def test_no_files_depend_on_each_other(edges):
    assert find_cycle(edges) is None
    assert find_cycle(edges | {("base/buffer", "cmd/main")}), "a cycle would go unnoticed"


def test_folders_depend_on_each_other_in_the_documented_order(edges):
    tree = (ROOT / "docs/architecture.md").read_text().split("## The tree")[1].split("\n## ")[0]
    order = [module_of(row) for row in re.findall(r"^\| `(\S+)` \|", tree, re.M)]

    def folder_of(module):
        return max((folder for folder in order if f"{module}/".startswith(f"{folder}/")), key=len)

    assert {folder_of(module) for edge in edges for module in edge} == set(order)
    assert [(user, used) for user, used in sorted(edges)
            if order.index(folder_of(user)) < order.index(folder_of(used))] == []


def test_exporters_know_only_the_metric_table(edges):
    assert {str(Path(used).parent) for user, used in edges
            if user.startswith("exporters/") and used.startswith("collector/")} == {
        "collector/metrics"}


def test_a_tag_names_one_type():
    tags = Counter(tag for file in FILES for tag in re.findall(
        r"^(?:static const )?(?:struct|enum|union) (\w+) \{", (ROOT / file).read_text(), re.M))
    assert "buffer" in tags
    assert [tag for tag, n in tags.items() if n > 1] == []
