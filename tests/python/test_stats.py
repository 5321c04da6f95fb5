"""What gemmctl stats shows of sequences, which none of gemmctl's own commands make."""

import subprocess

import gemmd
import numpy as np
from conftest import BUILD


def test_replays_are_shown_beside_the_operations_that_they_ran(gemmctl, stats):
    x = gemmd.to_device(np.ones((2, 4), np.float32))
    sequence = gemmd.Sequence()
    gemmd.amax(gemmd.rmsnorm(gemmd.softmax(x, on=sequence), on=sequence), on=sequence)
    names = ["requests", "replays", "operations"]
    before = [stats(name) for name in names]
    for _ in range(5):
        sequence.replay()
    after = [stats(name) for name in names]
    assert np.subtract(after, before).tolist() == [5, 5, 15]
    assert stats("operations") == sum(stats("solutions").values())

    command = [BUILD / "bin/gemmctl", "stats", "--device", stats("name")]
    tables = subprocess.check_output(command, text=True).split("\n\n")
    work = dict(zip(*map(str.split, tables[1].splitlines()), strict=True))
    assert [int(work[name.upper()]) for name in names] == after
    assert tables[-1].split()[:3] == ["DEVICE", "SOLUTION", "OPERATIONS"]
