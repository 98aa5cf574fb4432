"""Includes run one way: between the libraries, and between the folders of each."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARIES = ["kernels", "core", "io", "nlp", "series"]


def includes(file):
    return re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)


def sources(folder):
    return [file for file in folder.rglob("*") if file.suffix in (".cpp", ".hpp", ".cu", ".cuh")]


def folder_graph(library):
    """For each folder of src/, the other folders whose headers it includes."""
    src = ROOT / library / "src"
    public = ROOT / library / "include"

    def find(name):
        return next((path for path in (src / name, public / name) if path.exists()), None)

    def folder_of(file):
        """A public header is in its source's folder, and one with no source is in none."""
        if not file.is_relative_to(src):
            file = next(src.rglob(f"{file.stem}.cpp"), None)
        return file.relative_to(src).parts[0] if file and file.parent != src else None

    def folders_behind(file):
        for header in filter(None, map(find, includes(file))):
            yield from [folder_of(header)] if folder_of(header) else folders_behind(header)

    graph = defaultdict(set)
    for file in sources(ROOT / library):
        if folder := folder_of(file):
            graph[folder] |= set(folders_behind(file)) - {folder}
    return graph


@pytest.mark.parametrize("library", LIBRARIES[1:])  # kernels/src has only one folder
def test_no_folders_of_a_library_include_each_other(library):
    graph = folder_graph(library)
    assert any(graph.values())
    graphlib.TopologicalSorter(graph).prepare()  # which names any cycle


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_includes_nothing_from_those_above_it(library):
    later = {*LIBRARIES[LIBRARIES.index(library) + 1 :], "nlp"} - {library}  # series is beside nlp
    above = tuple(f"gatework/{name}/" for name in later)
    names = {name for file in sources(ROOT / library) for name in includes(file)}
    assert names
    assert [name for name in names if name.startswith((*above, "report/", "server/"))] == []
