import os
import pickle

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

W = np.arange(12, dtype=np.float32).reshape(3, 4)


def test_another_connection_opens_it_by_name():
    kept = gemmd.publish("w", W.astype("bfloat16"))
    opened = gemmd.open_published("w", owner=os.geteuid(), on=gemmd.Connection())
    assert (opened.shape, opened.dtype) == (kept.shape, "bfloat16")
    assert_array_equal(gemmd.matmul(W, opened.T), W @ W.T)
    with pytest.raises(gemmd.InvalidError, match="read-only"):
        opened.write(0)


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.T, lambda x: x[1], lambda x: x[0, 0]])
def test_a_device_array_is_published_as_it_is_seen(view):
    assert_array_equal(gemmd.publish("view", view(gemmd.to_device(W))).numpy(), view(W))


def test_keeping_replacing_and_removing():
    gemmd.publish("kept", W, keep=True)
    old = gemmd.open_published("kept")
    with pytest.raises(gemmd.InvalidError, match="kept"):
        gemmd.publish("kept", W)
    new = gemmd.publish("kept", 2 * W, replace=True)
    with pytest.raises(gemmd.NotFoundError, match="replaced since"):
        pickle.loads(pickle.dumps(old))
    gemmd.unpublish("kept")
    with pytest.raises(gemmd.NotFoundError, match="kept"):
        gemmd.open_published("kept")
    assert_array_equal(new.numpy(), 2 * old.numpy())


def test_arrays_that_gemmctl_loaded(tmp_path, gemmctl):
    arrays = {"rows": W, "columns": W.T, "bytes": W.astype(np.int8), "words": np.ones(2, "u2")}
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
        gemmctl("buffers", "load", tmp_path / f"{name}.npy")
    for name in "rows", "columns", "bytes":
        assert_array_equal(gemmd.open_published(name).numpy(), arrays[name], strict=True)
    with pytest.raises(TypeError, match="described as 'u16"):
        gemmd.open_published("words")


def test_only_the_first_loads():
    first = gemmd.open_or_load("once", W.shape, np.float16, lambda: W)
    second = gemmd.open_or_load("once", W.shape, np.float16, pytest.fail)
    assert_array_equal(second.numpy(), W.astype(np.float16), strict=True)
    with pytest.raises(ValueError, match="is published as"):
        gemmd.open_or_load("once", first.shape[::-1], np.float16, pytest.fail)


def test_a_loaders_exception_comes_through_and_frees_the_name():
    with pytest.raises(ZeroDivisionError):
        gemmd.open_or_load("failing", 1, np.float32, lambda: [1 / 0])
    with pytest.raises(ValueError, match=r"load\(\) gave the shape \(3, 4\)"):
        gemmd.open_or_load("failing", 1, np.float32, lambda: W)
    assert gemmd.open_or_load("failing", 1, np.float32, lambda: [5]).numpy() == 5


def test_waiting_for_a_loader_can_time_out():
    def load():
        return gemmd.open_published("slow", timeout=0.01, on=gemmd.Connection())

    with pytest.raises(gemmd.TimedOutError):
        gemmd.open_or_load("slow", 1, np.float32, load)


def test_mistakes():
    with pytest.raises(ValueError, match="user, group, everyone"):
        gemmd.publish("w", W, audience="all")
    with pytest.raises(ValueError, match="null character"):
        gemmd.publish("w\0x", W)
