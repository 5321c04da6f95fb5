"""torch.compile(backend="gemmd"): each translation, what stays with PyTorch, and the weights."""

import ctypes
import gc
import math
import mmap
import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import gemmd.torch
import numpy as np
import pytest
import torch
from compiling import assert_same, compiled, left_behind, noted_segments, segments, taken
from gemmd.torch._compile import operators, segment, watch
from gemmd.torch._compile.changes import Snapshot
from torch import nn
from torch.nn import functional


class After(nn.Module):
    """A function of a layer's result, which is in the daemon."""

    def __init__(self, function):
        super().__init__()
        self.layer, self.function = nn.Linear(8, 8), function

    def forward(self, x):
        return self.function(self.layer(x), x)


def arithmetic(y, x):
    positive = y.abs() + 0.5
    names = "sqrt rsqrt exp log tanh erf sin cos floor ceil trunc neg reciprocal sigmoid"
    return [
        *(getattr(torch, name)(positive) for name in names.split()),
        *(functional.gelu(y), functional.gelu(y, approximate="tanh"), functional.silu(y)),
        *(y.relu(), (y / 0 * 0).relu(), functional.relu6(y * 9)),
        *(y.clamp(-0.2, 0.3), y.clamp(max=0), y.clamp_min(0.1), y.maximum(x), y.minimum(x[0])),
        *(y.add(x, alpha=3), y - x[:, :1], 2 - y, y / positive, 2**y, y**3, positive**y),
        *(y.double() / 3, y * (x > 0), y * x.long(), y.half().to(torch.bfloat16).float() * 0),
        *(torch.where(y > 0.1, y, x), y.masked_fill(x < 0, -math.inf), y <= x, y != 0),
        *(torch.zeros_like(y), torch.ones_like(y), torch.full_like(y, 2.5)),
        *(y.new_zeros(3), y.new_ones(3), y * (100 // y.shape[1])),
    ]


def views(y, x):
    parts = *y.split([3, 5], -1), *y.chunk(2, -1), *y.unbind(0)
    return [
        *(part * 2 for part in parts),
        *(y.permute(2, 0, 1) + 1, y.transpose(0, 2).reshape(8, -1) + 1, y[1].t() + 1),
        *(y[:, 1:] + 1, y[:, :2, 1::3] + 1, y[:, -1] + 1, y[:, -2:] + 1, y[:1].squeeze(0) + 1),
        *(y[None].expand(3, -1, -1, -1) + 1, torch.cat([x, y], 1), torch.stack([y, x], -1)),
        y.transpose(0, 1),
    ]


def rows_and_products(y, x):
    heads = y.unflatten(-1, (2, 4)).transpose(1, 2)
    return [
        *(y.sum(1), y.mean(-1, keepdim=True), y.mean(0), y.softmax(1), y.softmax(-1)),
        *(functional.layer_norm(y, (8,)), functional.rms_norm(y, (8,), x[0, 0], 0.1)),
        *(y @ y.mT, y[..., ::2] @ x[0, :4], torch.baddbmm(x[..., :1], y, x.mT, beta=2, alpha=3)),
        functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True),
        functional.scaled_dot_product_attention(heads, heads, heads, y[0, :, :1].T, scale=2.0),
    ]


def rearrangements(y, x):
    edited = y.clone()
    edited[:, -1], edited[..., 1::3] = x[:, 0], y[..., :3] * 2
    return [
        *(edited, y.repeat(2, 1, 3, 1), y.roll((1, -3), (0, 2))),
        *(functional.pad(y, (1, 2, 0, 3), value=2), y.mean((0, 2)), y.sum((1, 2), keepdim=True)),
        *(functional.normalize(y, dim=-1), y.var(-1), y.var(0, correction=0, keepdim=True)),
    ]


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("function", [arithmetic, views, rows_and_products, rearrangements])
def test_translations(function, dynamic):
    torch.manual_seed(0)
    model = After(function)
    with compiled(model, fullgraph=True) as optimized:
        for length in (9, 11) if dynamic else (9,):
            x = torch.randn(2, length, 8)
            if dynamic:
                torch._dynamo.mark_dynamic(x, 1)
            results, expected = optimized(x), model(x)
            assert_same(results, expected)
            assert [x.stride() for x in results] == [x.stride() for x in expected]
        assert not left_behind()


def test_a_layer_takes_few_operations():
    class Layer(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm = nn.RMSNorm(8, eps=1e-6)
            self.parts = nn.ModuleList(nn.Linear(8, 8) for _ in range(6))

        def forward(self, x):
            q, k, v, gate, up, down = self.parts
            y = self.norm(functional.gelu(down(x)))
            y = functional.scaled_dot_product_attention(q(y), k(y), v(y))
            return x + down(functional.silu(gate(y)) * up(y))

    model, x = Layer(), torch.randn(1, 2, 5, 8)
    with compiled(model) as optimized:
        assert_same(optimized(x), model(x))
    assert taken() == {"product": 4, "norm": 1, "attention": 1}


def test_pytorchs_own_encoder_layers():
    plain, other = (
        nn.TransformerEncoderLayer(8, 2, 12, batch_first=True, **options).eval()
        for options in ({}, {"norm_first": True, "activation": "gelu"})
    )
    for parameter in (*plain.parameters(), *other.parameters()):
        parameter.data += torch.randn_like(parameter) / 8
    padding = torch.arange(5) >= torch.tensor([[5], [3]])
    causal = nn.Transformer.generate_square_subsequent_mask(5)

    def encode(x):
        return other(plain(plain(x), src_key_padding_mask=padding), causal)

    x = torch.randn(2, 5, 8)
    with compiled(encode) as optimized:
        assert_same(optimized(x), encode(x))
        assert segments() == [1]
    assert taken()["attention"] == 3


def test_a_layer_that_is_also_applied_to_a_weight():
    first, second, table = nn.Linear(8, 8), nn.Linear(8, 8), nn.Parameter(torch.randn(3, 8))
    model, x = After(lambda y, _: first(y) * first(table) * second(table)), torch.randn(3, 8)
    with compiled(model) as optimized:
        assert_same(optimized(x), model(x))
    assert taken() == {"product": 2, "mul": 2}


def test_what_gemmd_lacks_runs_between_two_segments():
    other = nn.Linear(8, 8)
    model, x = After(lambda y, _: other(y.cumsum(1)) + y.T.T), torch.randn(3, 8)
    with compiled(model) as optimized:
        assert_same(optimized(x), model(x))
        assert segments() == [1, 1]
    assert left_behind() == {"cumsum": "gemmd lacks it"}
    assert "cumsum" in str(gemmd.torch.compile_report())


def test_a_causal_mask_that_is_not_square_keeps_pytorchs_meaning():
    def attend(y, _):
        return functional.scaled_dot_product_attention(y[:, :, :2], y, y, is_causal=True)

    model, x = After(attend), torch.randn(1, 2, 5, 8)
    with compiled(model) as optimized:
        assert_same(optimized(x), model(x))


def test_a_segment_that_cannot_be_recorded_runs_in_pytorch(monkeypatch):
    def refuse(*_):
        raise ValueError("not today")

    monkeypatch.setitem(operators.TRANSLATIONS, "tanh", refuse)
    model, x = After(rows_and_products), torch.randn(2, 9, 8)
    model.layer = nn.Sequential(nn.Linear(8, 8), nn.Tanh())
    with compiled(model, dynamic=True) as optimized, pytest.warns(match="segment.*not today"):
        result = optimized(x)
    assert_same(result, model(x))


def test_gradients_stay_with_pytorch():
    model, x = nn.Linear(8, 8), torch.randn(3, 8)
    with compiled(model) as optimized, torch.enable_grad(), pytest.warns(match="no_grad"):
        optimized(x).sum().backward()
    assert_same(model.weight.grad, x.sum(0).expand(8, 8))


def test_results_share_no_memory():
    model, x = After(lambda y, x: (y, y.clone(), x.clone(), y + 1, y + 1)), torch.randn(3, 8)
    with compiled(model) as optimized:
        first, second = optimized(x), optimized(-x)
        assert_same(first, model(x))
    assert len({t.data_ptr() for t in (x, *first, *second)}) == 11


def test_an_input_that_the_model_changes():
    model, x = After(lambda y, x: x.add_(y) * 2), torch.randn(3, 8)
    twin = x.clone()
    with compiled(model) as optimized:
        assert_same((optimized(x), x), (model(twin), twin))


@pytest.mark.parametrize("index", [-1, 5])
def test_a_bad_index_raises(index):
    model = nn.Sequential(nn.Embedding(5, 8), nn.Linear(8, 8))
    with compiled(model) as optimized, pytest.raises(IndexError, match=f"{index} is out of range"):
        optimized(torch.tensor([0, index]))


@pytest.fixture
def unwatched(monkeypatch):
    """As on a kernel, or in a container, that has no asynchronous userfaultfd."""
    monkeypatch.setattr(watch, "_protect", lambda _: False)


@pytest.fixture(params=["as Linux allows", "unwatched"])
def either_way(request):
    if request.param == "unwatched":
        request.getfixturevalue("unwatched")


@pytest.fixture
def watched():
    try:
        watch._descriptors()
    except OSError:
        pytest.skip("this user may not make an asynchronous userfaultfd")


def raw_view(weight):
    """PyTorch knows nothing of it."""
    floats = (ctypes.c_float * weight.numel()).from_address(weight.data_ptr())
    return np.ctypeslib.as_array(floats).reshape(weight.shape)


def exported_view(weight):
    return np.from_dlpack(weight.detach())


def exported_itself(weight):
    return np.from_dlpack(weight.requires_grad_(False))


@pytest.mark.parametrize(
    ("take_view", "way"),
    [
        (raw_view, "watched"),
        (exported_view, "watched"),
        (exported_view, "unwatched"),
        (exported_itself, "unwatched"),
    ],
)
def test_a_write_through_an_earlier_pointer_is_seen(take_view, way, request):
    request.getfixturevalue(way)
    model, x = After(lambda y, _: model.layer(y.cumsum(1))), torch.randn(3, 128) / 64
    model.layer = nn.Linear(128, 128)
    view = take_view(model.layer.weight)
    spy = mock.patch.object(segment, "publish", wraps=segment.publish)
    with compiled(model) as optimized, spy as publish:
        for count, row in enumerate((40, 40, 0, 127, 90), 1):
            for _ in range(2):
                assert_same(optimized(x), model(x))
            assert publish.call_count == 2 * count
            view[row, 9] += 1


@pytest.mark.usefixtures("unwatched")
def test_a_weight_is_read_only_while_it_is_exported():
    model = nn.Linear(128, 128)
    weights, state = [model.weight], model.state_dict()
    snapshot = Snapshot(weights)
    assert not snapshot._checksums
    view = exported_view(model.weight)
    assert not snapshot.matches(weights)
    snapshot = Snapshot(weights)
    assert snapshot._checksums
    del view
    assert snapshot.matches(weights)
    assert not snapshot._checksums
    state["weight"][40, 9] += 1
    assert not snapshot.matches(weights)


@pytest.mark.usefixtures("watched")
def test_a_write_during_the_publishing_is_seen():
    model, x, publish = nn.Linear(128, 128), torch.ones(3, 128), segment.publish

    def publish_and_write(*arguments):
        arrays = list(publish(*arguments))
        model.weight.data[40, 9] += 1
        return arrays

    with compiled(model) as optimized:
        with mock.patch.object(segment, "publish", publish_and_write):
            optimized(x)
        assert_same(optimized(x), model(x))


def watch_descriptors():
    names = (os.path.realpath(x) for x in Path("/proc/self/fd").iterdir())
    return [x for x in names if x.endswith(("[userfaultfd]", "/pagemap"))]


@pytest.mark.usefixtures("either_way")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_parent_and_its_forked_child_each_see_their_own_writes():
    model, x = nn.Linear(64, 64), torch.ones(3, 64)

    def write_and_check(*rows):
        for row in rows:
            model.weight.data[row, 9] += 1
            assert_same(optimized(x), model(x))

    def in_child():
        assert not watch_descriptors()
        write_and_check(20, 40)

    child = multiprocessing.get_context("fork").Process(target=in_child)
    spy = mock.patch.object(segment, "publish", wraps=segment.publish)
    with compiled(model) as optimized, spy as publish:
        optimized(x)
        with noted_segments[0]._lock:  # as if another thread were in a call
            child.start()
        write_and_check(30)
        child.join(60)
        child.kill()
        assert child.exitcode == 0
        assert_same(optimized(x), model(x))
        assert publish.call_count == 2


@pytest.mark.usefixtures("watched")
def test_another_file_mapped_at_the_same_address_is_seen(tmp_path):
    count, paths = 1 << 18, [str(tmp_path / name) for name in "ab"]
    for number, path in enumerate(paths):
        np.where(np.arange(count) == 5000, number, 1).astype(np.float32).tofile(path)
    weight, nothing = torch.from_file(paths[0], False, count), torch.empty(0)
    for path in paths[::-1] * 5:
        snapshot = Snapshot([weight])
        assert snapshot.matches([weight])
        weight.data = nothing
        weight.data = torch.from_file(path, False, count)
        assert not snapshot.matches([weight])


@pytest.mark.usefixtures("either_way")
def test_changed_weights_are_seen():
    outside = np.ones((8, 8), np.float32)
    model, x = After(lambda y, _: y), torch.randn(3, 8)
    changes = (
        lambda: model.layer.weight[0, 0].add_(1),
        lambda: model.layer.weight.data[0, 0].add_(1),
        lambda: setattr(model.layer.weight, "data", torch.from_numpy(outside)),
        lambda: model.layer.weight[0, 0].add_(1),
        lambda: outside.fill(2),
        lambda: model.layer.weight.data.mul_(2),
        lambda: setattr(model.layer.bias, "data", torch.randn(8)),
        lambda: setattr(model, "layer", nn.Linear(8, 8)),
    )
    with compiled(model) as optimized:
        optimized(x)
        for change in changes:
            change()
            assert_same(optimized(x), model(x))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("kind", ["mapped", "shared", "viewed"])
def test_a_partial_write_that_pytorch_does_not_record_is_seen(kind, tmp_path):
    model, x = nn.Linear(64, 64), torch.ones(3, 64)
    if kind == "mapped":
        torch.save(model.state_dict(), tmp_path / "weights")
        model.load_state_dict(torch.load(tmp_path / "weights", mmap=True), assign=True)
    elif kind == "shared":
        model.share_memory()
    alias = model.weight.data.numpy() if kind == "viewed" else model.weight.data
    address = model.weight.data_ptr()
    spy = mock.patch.object(segment, "publish", wraps=segment.publish)
    with compiled(model) as optimized, spy as publish:
        for count, row in enumerate((20, 20, 0, 63, 40), 1):
            for _ in range(2):
                assert_same(optimized(x), model(x))
            assert publish.call_count == count
            alias[row, 9] += 1
    assert model.weight.data_ptr() == address


@pytest.mark.usefixtures("unwatched")
def test_only_the_written_pages_of_a_mapped_checkpoint_are_read(tmp_path):
    np.ones(20 << 20, np.int8).tofile(tmp_path / "weights")
    weight = torch.from_file(str(tmp_path / "weights"), False, 20 << 20, dtype=torch.int8)
    assert weight.all()
    weight[1 << 20] = 2
    read = Snapshot([weight])._checksums
    assert [end - start for start, end in read] == [mmap.PAGESIZE]
    with pytest.warns(UserWarning, match="reads 20 MiB of weights in each call"):
        Snapshot([weight.clone().share_memory_()])


@pytest.mark.usefixtures("either_way")
def test_two_segments_publish_a_weight_again_only_when_it_has_changed():
    model, x = After(lambda y, _: model.layer(y.cumsum(1))), torch.randn(3, 8)
    spy = mock.patch.object(segment, "publish", wraps=segment.publish)
    with compiled(model) as optimized, spy as publish:
        for count in 2, 4:
            for _ in range(3):
                assert_same(optimized(x), model(x))
            assert publish.call_count == count
            model.layer.weight.data[0, 0] += 1


def test_tf32_follows_the_setting():
    model, x = nn.Linear(8, 8, bias=False), torch.full((3, 8), 1 + 2**-14)
    settings = torch.backends.cuda.matmul
    before = settings.fp32_precision
    nn.init.eye_(model.weight)
    with compiled(model) as optimized:
        try:
            settings.fp32_precision = "tf32"
            rounded = optimized(x)
        finally:
            settings.fp32_precision = before
        assert torch.equal(optimized(x), x)
    assert ((rounded == 1) | (rounded == x)).all()


def test_a_comparison_of_two_types_rounds_as_pytorch_does():
    model = After(lambda y, x: (y * 0 + 0.1).bfloat16() == x[0, 0])
    with compiled(model) as optimized:
        assert optimized(torch.full((3, 8), 0.1)).all()


def test_equal_weights_are_published_once_and_go_with_their_models(gemmctl):
    def names():
        gemmd.zeros(1)  # after the connection's pending clean-up
        return {buffer["name"] for buffer in gemmctl("buffers")["published"]}

    def make(seed):
        torch.manual_seed(seed)
        return After(lambda y, _: y)

    before, models, x = names(), [make(seed) for seed in (7, 7, 8)], torch.randn(3, 8)
    with compiled(lambda model: model(x)) as optimized:
        assert_same([optimized(m) for m in models * 2], [m(x) for m in models * 2])
        assert len(names() - before) == 2
        models.clear()
        gc.collect()
        assert not names() - before


def test_threads_and_inference_mode():
    with torch.inference_mode():
        model, batches = After(lambda y, _: y.tanh()), list(torch.randn(16, 3, 8))

    @torch.inference_mode()
    def run(x):
        return optimized(x)

    with compiled(model) as optimized, ThreadPoolExecutor(4) as pool:
        run(batches[0])
        assert_same(list(pool.map(run, batches)), list(map(model, batches)))
