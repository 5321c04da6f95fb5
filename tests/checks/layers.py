"""Holds the C and GPU sources to the order in layers.txt.

    python3 tests/checks/layers.py [BUILD]

A file may include only the headers of its own folder and of the folders that lie below it. Given a
build folder, the same goes for the symbols that its object files refer to, and those references
may form no cycle of more than MAX_CYCLE files.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath

MAX_CYCLE = 5
TABLE = "tests/checks/layers.txt"
TREES = "client-lib", "daemon", "kernels", "proto", "tests"
SUFFIXES = ".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".hip"
INCLUDE_ROOTS = ".", "proto", "client-lib/include", "client-lib/hipblaslt/include"
RELEASED_HEADERS = "tests/release/*/include/*/*"

Graph = dict[str, set[str]]


def folder_of(file: str) -> str:
    return os.path.dirname(file)


def read_table() -> Graph:
    """For each folder, all that it may use, itself included."""
    allowed: Graph = {}
    text = re.sub(r"#.*", "", Path(TABLE).read_text())
    for row in re.sub(r"\n +", " ", text).splitlines():
        folders, _, used = (part.split() for part in row.partition(":"))
        for name in used:
            if name not in allowed:
                sys.exit(f"{TABLE}: {folders[0]} uses {name}, which must have an earlier row")
        for folder in folders:
            if folder in allowed:
                sys.exit(f"{TABLE}: {folder} has two rows")
            allowed[folder] = {folder}.union(*(allowed[name] for name in used))
    return allowed


def find_sources() -> set[str]:
    paths = (path for tree in TREES for path in Path(tree).rglob("*"))
    return {str(p) for p in paths if p.suffix in SUFFIXES and not p.match(RELEASED_HEADERS)}


def check_folders(sources: set[str], allowed: Graph) -> Iterator[str]:
    folders = set(map(folder_of, sources))
    for folder in folders - allowed.keys():
        yield f"{TABLE}: {folder} needs a row"
    for folder in allowed.keys() - folders:
        yield f"{TABLE}: {folder} has a row, but no sources"


def check_includes(sources: set[str], allowed: Graph) -> Iterator[str]:
    for file in sources:
        folder = folder_of(file)
        for name in re.findall(r'(?m)^\s*#\s*include\s*["<](.*?)[">]', Path(file).read_text()):
            paths = (os.path.normpath(f"{root}/{name}") for root in (folder, *INCLUDE_ROOTS))
            header = next((path for path in paths if path in sources), None)
            if header and folder_of(header) not in allowed[folder]:
                yield f"{file} includes {header}, which does not lie below {folder}"


def read_symbols(build: str, sources: set[str]) -> tuple[Graph, Graph]:
    """The files that define each symbol, and the symbols that each file refers to."""
    source_of = {}
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        words = entry["command"].split()
        built = os.path.join(entry["directory"], words[words.index("-o") + 1])
        source = os.path.relpath(os.path.realpath(entry["file"]))
        if source in sources and os.path.exists(built):
            source_of[built] = source
    if not source_of:
        sys.exit(f"{build} has no object files")
    definers: Graph = defaultdict(set)
    references: Graph = defaultdict(set)
    listing = subprocess.check_output(["nm", "-APg", *source_of], text=True)
    for built, symbol, kind in re.findall(r"(?m)^(.*): (\S+) ([UTDBR]) ", listing):
        if kind == "U":
            references[source_of[built]].add(symbol)
        else:
            definers[symbol].add(source_of[built])
    return definers, references


def cycles(uses: Graph) -> set[frozenset[str]]:
    """The sets of files of which each can be reached from every other."""
    reached: Graph = {}
    for start in uses:
        found, pending = {start}, [start]
        while pending:
            further = uses.get(pending.pop(), set()) - found
            found |= further
            pending += further
        reached[start] = found
    return {frozenset(f for f in reached[file] if file in reached.get(f, ())) for file in uses}


def check_references(build: str, sources: set[str], allowed: Graph) -> Iterator[str]:
    definers, references = read_symbols(build, sources)
    uses: Graph = defaultdict(set)
    for file, symbols in references.items():
        folder = folder_of(file)
        for symbol in symbols:
            # Different programs define the same names, such as libgemmd and the daemon, or the
            # BLAS preload and OpenBLAS. So a definition above counts only within the same tree.
            below = {f for f in definers[symbol] if folder_of(f) in allowed[folder]}
            above = {f for f in definers[symbol] if PurePath(f).parts[0] == PurePath(file).parts[0]}
            uses[file] |= below
            if above and not below:
                yield f"{file} uses {symbol} of {min(above)}, which does not lie below {folder}"
    for cycle in cycles(uses):
        if len(cycle) > MAX_CYCLE:
            yield f"these {len(cycle)} files refer to each other: {' '.join(sorted(cycle))}"


def main(build: str = "") -> int:
    sources, allowed = find_sources(), read_table()
    faults = list(check_folders(sources, allowed))
    if not faults:
        faults += check_includes(sources, allowed)
        faults += check_references(build, sources, allowed) if build else []
    for fault in sorted(faults):
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
