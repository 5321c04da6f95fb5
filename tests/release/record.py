"""Records a release in a folder here, for test_releases.py to hold later versions to.

    GEMMD_TEST_DEVICE=hipsim build/tests/with_daemon --config "tuning: manual" \\
        python3 tests/release/record.py VERSION [ITS_SOURCE_TREE]
"""

import os
import pathlib
import re
import shutil
import sqlite3
import sys
import tempfile

import interface

# Results of other models, with every kind of entry that a table may have.
FOREIGN_RESULTS = """format: 1
devices:
- architecture: sm_90
  chip: "10de:2335"
  compute_units: 132
  problems:
  - problem: matmul m=4096 n=16 k=4096 type=bf16 trans_a=T a.ld=4104 bias.type=f32 unaligned=b,d
    timings_us: {hopper_64x64: 12.345, hopper_64x96: wrong, hopper_64x128: faulted}
    date: 2026-01-31T12:00:00Z
- architecture: gfx90a
  problems:
  - {problem: softmax m=64 n=1000 type=f16, timings_us: {a_retired_solution: 3.5}}
"""
TUNED = [interface.PROBLEM, ["-f", "layernorm", "-m", "8", "-n", "64"],
         [*interface.PROBLEM, "-r", "bf16_r", "--bias_vector", "--activation_type", "gelu"]]


def record_sources(source, release):
    for folder in interface.HEADER_FOLDERS:
        root = source / folder.relative_to(interface.SOURCE)
        for header in root.glob("gemmd/*.h" if folder.name == "proto" else "*/*.h"):
            copy = release / "include" / header.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(header, copy)
    shutil.copy(source / "proto/gemmd.proto", release)
    sample = (source / "config/gemmd.yaml").read_text()
    settings = re.findall(r"(?m)^#([a-z_]+:.*|  - .*)$", sample)
    # Not every machine has the groups that the sample names.
    config = re.sub(r"\b(video|adm)\b", "root", "\n".join(settings))
    (release / "gemmd.yaml").write_text(config + "\n")


def record_lists(build, source, release):
    with tempfile.TemporaryDirectory() as folder:
        fields = interface.report_fields(build, pathlib.Path(folder))
    lists = {"symbols": interface.symbols(build), "solutions": interface.solutions(build),
             "flags": interface.flags(build), "python": interface.python_names(build, source),
             "fields": fields}
    for name, lines in lists.items():
        (release / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))


def record_tuning(gemmctl, release):
    for problem in TUNED:
        interface.text(gemmctl, "retune", *problem)
    (release / "table.yaml").write_text(FOREIGN_RESULTS)
    interface.text(gemmctl, "tuning", "import", release / "table.yaml")
    interface.text(gemmctl, "tuning", "export", release / "table.yaml")
    store = pathlib.Path(os.environ["GEMMD_SOCKET"]).with_name("tuning.db")
    sqlite3.connect(store).backup(sqlite3.connect(release / "tuning.db"))


def main(version, source=interface.SOURCE):
    build = pathlib.Path(os.environ["GEMMD_BUILD"])
    release = pathlib.Path(__file__).with_name(version)
    record_sources(pathlib.Path(source), release)
    record_lists(build, pathlib.Path(source), release)
    record_tuning(build / "bin/gemmctl", release)


if __name__ == "__main__":
    main(*sys.argv[1:])
