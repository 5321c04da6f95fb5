"""Safetensors checkpoints as shared arrays."""

import json
import multiprocessing
import os
import pickle

import gemmd
import numpy as np
import pytest
from gemmd import _checkpoint
from numpy.testing import assert_array_equal
from safetensors.numpy import save_file


@pytest.fixture
def tensors(integers):
    return {
        "up": integers((64, 5), "bfloat16"),
        "down": integers((5, 3), "float8_e4m3fn"),
        "bias": integers(3),
        "scale": np.array(2, np.float64),
        "empty": integers((0, 3), "float16"),
        "position_ids": np.arange(7) + 2**40,
        "mask": np.array([True, False]),
    }


@pytest.fixture
def sharded(tensors, tmp_path):
    shards = {name: f"part{i % 2}.safetensors" for i, name in enumerate(tensors)}
    for shard in set(shards.values()):
        save_file({k: x for k, x in tensors.items() if shards[k] == shard}, tmp_path / shard)
    save_file({"unlisted": np.ones(1)}, tmp_path / "other.safetensors")
    index = "\ufeff" + json.dumps({"weight_map": shards}, indent=1).replace("\n", "\r\n") + "\r\n"
    (tmp_path / "model.safetensors.index.json").write_bytes(index.encode())
    return tmp_path


def contents(arrays):
    return {k: (x.shape, x.dtype, np.asarray(x).tobytes()) for k, x in arrays.items()}


@pytest.mark.parametrize("pack_bytes", [300, 1 << 20])
def test_a_file_and_a_folder(tensors, tmp_path, monkeypatch, pack_bytes):
    monkeypatch.setattr(_checkpoint, "_PACK_BYTES", pack_bytes)
    save_file(tensors, tmp_path / "w.safetensors", {"format": "pt"})
    arrays = gemmd.load_checkpoint(tmp_path / "w.safetensors")
    assert contents(arrays) == contents(pickle.loads(pickle.dumps(arrays))) == contents(tensors)
    y = gemmd.matmul(arrays["up"], arrays["down"], bias=arrays["bias"])
    up, down = (tensors[name].astype(np.float32) for name in ("up", "down"))
    assert_array_equal(y.numpy(), up @ down + tensors["bias"])
    monkeypatch.setattr(_checkpoint._Pack, "read", pytest.fail)
    assert contents(gemmd.load_checkpoint(str(tmp_path))) == contents(tensors)


def test_shards_and_conversion(tensors, sharded, capsys):
    arrays = gemmd.load_checkpoint(sharded)
    assert (contents(arrays), capsys.readouterr().err) == (contents(tensors), "")
    halves = gemmd.load_checkpoint(sharded / "model.safetensors.index.json", "f2", progress=True)
    floats = {k: tensors[k].astype(np.float16) for k in ("up", "bias", "scale")}
    assert contents(halves) == contents(tensors | floats)
    assert "100%" in capsys.readouterr().err


def test_fp4(tmp_path):
    header = json.dumps({"w": {"dtype": "F4", "shape": [2, 2], "data_offsets": [0, 2]}}).encode()
    (tmp_path / "w.safetensors").write_bytes(
        len(header).to_bytes(8, "little") + header + b"\x21\xf3"
    )
    w = gemmd.load_checkpoint(tmp_path)["w"]
    assert gemmd.transform(w, dtype="float32").numpy().tolist() == [[0.5, 1], [1.5, -6]]


def test_a_changed_file_is_loaded_again(tmp_path):
    path, loaded = tmp_path / "w.safetensors", []
    for value in 1, 2:
        save_file({"w": np.float32([value])}, path)
        os.utime(path, (value, value))
        loaded.append(gemmd.load_checkpoint(path)["w"])
    assert [w.numpy()[0] for w in loaded] == [1, 2]


def load_with_others(folder, barrier, results):
    read, reads = _checkpoint._Pack.read, []
    _checkpoint._Pack.read = lambda pack: reads.append(pack.name()) or read(pack)
    barrier.wait(60)
    arrays = gemmd.load_checkpoint(folder)
    barrier.wait(60)  # since the arrays end with the last process that has them
    results.put((reads, contents(arrays)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_processes_together_read_each_shard_once(tensors, sharded):
    context = multiprocessing.get_context("fork")
    arguments = sharded, context.Barrier(4), context.Queue()
    workers = [context.Process(target=load_with_others, args=arguments) for _ in range(4)]
    for worker in workers:
        worker.start()
    reads, seen = zip(*(arguments[2].get(timeout=60) for _ in workers), strict=True)
    for worker in workers:
        worker.join()
    assert sum(map(len, reads)) == 2
    assert list(seen) == [contents(tensors)] * 4


@pytest.mark.parametrize(
    ("name", "change", "error", "words"),
    [
        ("part0.safetensors", lambda data: data[:-1], ValueError, "part0.* not a valid"),
        ("part1.safetensors", lambda data: b"version https://git-lfs", ValueError, "not a valid"),
        ("model.safetensors.index.json", lambda data: b"[]", ValueError, "weight_map"),
        ("model.safetensors.index.json", lambda x: x.replace(b"part1", b"gone"), OSError, "gone"),
        ("model.safetensors.index.json", lambda x: x.replace(b"bias", b"b"), ValueError, "'b'"),
    ],
)
def test_a_damaged_checkpoint(sharded, name, change, error, words):
    (sharded / name).write_bytes(change((sharded / name).read_bytes()))
    with pytest.raises(error, match=words):
        gemmd.load_checkpoint(sharded)


def test_other_mistakes(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no \.safetensors file"):
        gemmd.load_checkpoint(tmp_path)
    for name in "ab":
        save_file({"w": np.float32([1e6])}, tmp_path / f"{name}.safetensors")
    with pytest.raises(ValueError, match="'w' is in both"):
        gemmd.load_checkpoint(tmp_path)
    with pytest.raises(TypeError, match="w has the value 1000000"):
        gemmd.load_checkpoint(tmp_path / "a.safetensors", "float16")
