"""enable(), beyond what PyTorch's own samples try."""

import contextlib
import ctypes
import functools
import math
import re
import struct
import subprocess
import threading
from pathlib import Path
from unittest import mock

import gemmd.torch
import pytest
import torch
from gemmd.torch import _calls, _filter, _gpu, _interop, _overrides, _policy
from taking import DEVICE, needs_gpu, taking

HALF = torch.bfloat16


def integers(*shape, dtype=HALF):
    """Their products are exact, so long as k is small."""
    return torch.randint(-2, 3, shape, device=DEVICE).to(dtype)


def exact(a, b):
    return (a.cpu().double() @ b.cpu().double()).to(DEVICE)


def reasons(report):
    return {row.reason for row in report}


@contextlib.contextmanager
def changed(holder, name, value):
    before = getattr(holder, name)
    setattr(holder, name, value)
    try:
        yield
    finally:
        setattr(holder, name, before)


def test_only_large_unaligned_products_should_be_faster():
    def verdict(m, n, k, dtype=HALF, architecture="sm_90"):
        call = _calls.Call(torch.empty(m, k, dtype=dtype), torch.empty(n, k, dtype=dtype).T)
        estimate = _gpu.Estimate(architecture, "", max(2 * m * n * k / 500e6, n * k / 1e6))
        try:
            _policy.check_precision(call, is_tf32=False)
            return _policy.check_estimate(estimate, _policy.time_to_beat(call)) or "taken"
        except _calls.Declined as why:
            return str(why)

    assert verdict(1024, 50257, 768) == verdict(2048, 2048, 2047) == "taken"
    assert "as fast" in verdict(1024, 50264, 768)
    assert "as fast" in verdict(2048, 2048, 2047, torch.float32)
    assert "too small" in verdict(33, 33, 33)
    assert "too little" in verdict(16, 8192, 8191)
    assert "gfx942" in verdict(2048, 2048, 2047, architecture="gfx942")


def test_what_is_left_is_pytorchs_own_and_its_repeats_skip_python():
    a, b = torch.randn(33, 64, device=DEVICE), torch.randn(64, 17, device=DEVICE)
    spy = mock.patch.object(_overrides, "_is_tf32", wraps=_overrides._is_tf32)
    with taking(always=False) as report, spy as entered:
        results = [a @ b for _ in range(3)]
        assert entered.call_count == 1
        results.append(torch.mm(a, b, out=torch.empty_like(results[0])))
        with pytest.raises(RuntimeError, match="cannot be multiplied"):
            a @ a
    assert all(torch.equal(x, a @ b) for x in results)
    assert (report.taken, report.left) == (0, 5)
    assert re.search(r"4  mm  float32 33x64 @ 64x17  it is too small", str(report))


def test_a_product_that_is_left_for_a_setting_is_taken_when_that_changes(monkeypatch):
    monkeypatch.setattr(_policy, "time_to_beat", lambda _: math.inf)
    a = integers(9, 9, dtype=torch.float32)
    with taking(always=False) as report:
        a @ a, a @ a
        with changed(torch.backends.cuda.matmul, "allow_tf32", True):
            a @ a
    assert (report.taken, report.left) == (1, 2)


def test_with_no_compiler_it_warns_and_works(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "false")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(_filter, "library", functools.cache(_filter.library.__wrapped__))
    a = integers(8, 8)
    with pytest.warns(match="cannot build its filter"), taking(always=False) as report:
        results = a @ a, a @ a
    assert report.left == 2
    assert torch.equal(results[1].double(), exact(a, a))


def test_a_cache_that_others_can_write_to_is_not_used(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "gemmd").mkdir()
    (tmp_path / "gemmd").chmod(0o777)
    with pytest.warns(match="other users can write"):
        assert _filter.library.__wrapped__() is None
    monkeypatch.setenv("XDG_CACHE_HOME", ".")
    assert _filter._cached_path().is_absolute()


def test_torch_compile_does_not_trace_the_overrides():
    def square_twice(x):
        for _ in range(2):
            torch._dynamo.graph_break()  # which in a loop makes the whole function eager
            x = x @ x
        return x

    def note(module, _):
        graphs.append(module.code)
        return module.forward

    a, graphs = integers(8, 8, dtype=torch.float32), []
    with taking() as report:
        result = torch.compile(square_twice, backend=note)(a)
    assert report.taken == 2
    assert not [code for code in graphs if "new_empty" in code]
    assert torch.equal(result.double(), exact(a @ a, a @ a))


def test_disabling_gives_the_kernels_back():
    a = integers(8, 8)
    with taking() as report:
        a @ a
    a @ a
    assert report.taken == gemmd.torch.report().taken == 1


def test_a_repeated_call_reads_its_own_operands_and_scalars():
    cases = [(integers(9, 7), integers(9, 5), integers(5, 7), x) for x in (1, 2, 2, 0.5, 1)]
    with taking() as report:
        results = [torch.addmm(c, a, b, alpha=x, beta=-x) for c, a, b, x in cases]
    assert report.taken == len(cases)
    for (c, a, b, x), result in zip(cases, results, strict=True):
        assert torch.equal(result.double(), x * (exact(a, b) - c))


def test_views_of_every_kind():
    wide = integers(40, 40)
    views = wide[:9, :9], wide[1:10, 3:12].T, wide[:18:2, :18:2], wide[0, :9].expand(9, 9)
    pairs = [(a, b) for a in views for b in views]
    with taking() as report:
        results = [a @ b for a, b in pairs]
    assert report.taken == len(pairs)
    assert all(torch.equal(x.double(), exact(*p)) for x, p in zip(results, pairs, strict=True))


def test_negated_views_and_an_out_that_is_also_the_addend():
    a, b, c = (integers(8, 8, dtype=torch.float32) for _ in range(3))
    out = c.clone()
    with taking() as report:
        negated = torch._neg_view(a) @ b
        torch.addmm(out, a, b, beta=2, out=out)
    assert report.taken == 2
    assert torch.equal(negated.double(), -exact(a, b))
    assert torch.equal(out.double(), exact(a, b) + 2 * c)


def test_beta_zero_keeps_nan_out():
    a, c = integers(8, 8), torch.full((8, 8), torch.nan, dtype=HALF, device=DEVICE)
    with taking() as report:
        results = torch.addmm(c, a, a, beta=0), c.clone().addmm_(a, a, beta=0)
    assert report.taken == 2
    assert all(torch.equal(x.double(), exact(a, a)) for x in results)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda a: a @ a[:3],
        lambda a: a @ a.float(),
        lambda a: torch.mm(a[None], a),
        lambda a: torch.bmm(a[None], torch.stack([a, a])),
        lambda a: torch.addmm(a[:3], a, a),
        lambda a: a[0].clone().addmm_(a, a),
        lambda a: torch.mm(a, a, out=a.float()),
        lambda a: torch.addmm(a, a, a, alpha=1j),
    ],
)
def test_a_wrong_call_raises_pytorchs_own_error(wrong):
    with pytest.raises(RuntimeError) as own:
        wrong(integers(8, 8))
    with taking() as report, pytest.raises(RuntimeError, match=re.escape(str(own.value)[:60])):
        wrong(integers(8, 8))
    assert not report.taken


@pytest.mark.parametrize("is_by_line", [False, True])
def test_scaled_products(is_by_line):
    a, b = integers(48, 32, dtype=torch.float8_e4m3fn), integers(16, 32, dtype=torch.float8_e4m3fn)
    shapes = ((48, 1), (1, 16)) if is_by_line else ((), ())
    scales = [2.0 ** torch.randint(0, 2, shape, device=DEVICE) for shape in shapes]
    bias = integers(16)
    with taking() as report:
        result = torch._scaled_mm(a, b.T, *scales, bias, out_dtype=HALF)
    assert report.taken == 1
    assert torch.equal(result, (exact(a, b.T) * scales[0] * scales[1] + bias).to(HALF))


def test_tf32_follows_the_setting():
    a, b = torch.full((64, 64), 1 + 2**-14, device=DEVICE), torch.eye(64, device=DEVICE)
    with taking() as report:
        full = a @ b
        with changed(torch.backends.cuda.matmul, "allow_tf32", True):
            rounded = a @ b
        again = a @ b
    assert report.taken == 3
    assert torch.equal(full, a)
    assert torch.equal(again, a)
    assert (rounded == 1).all()


def test_operators_that_suspend_tf32_keep_full_precision():
    a = torch.randn(32, 32, device=DEVICE) / 4
    with taking() as report:
        full = torch.linalg.matrix_exp(a)
        with changed(torch.backends.cuda.matmul, "allow_tf32", True):
            result = torch.linalg.matrix_exp(a)
    assert report.taken
    torch.testing.assert_close(result, full, atol=2e-5, rtol=0)


def test_a_ban_on_splitting_leaves_the_product():
    a, name = integers(8, 8), "allow_bf16_reduced_precision_reduction"
    ban = changed(torch.backends.cuda.matmul, name, (False, False))
    # PyTorch itself refuses the ban on a GPU, unless the program has also chosen cuBLASLt.
    with taking() as report, ban, contextlib.suppress(RuntimeError):
        a @ a
    assert reasons(report) == {"the program forbids splitting along k"}


def test_autocast_and_the_backward_pass():
    layer, x = torch.nn.Linear(19, 21).to(DEVICE), torch.randn(5, 19, device=DEVICE)

    def gradient():
        with torch.autocast(DEVICE, HALF):
            return torch.autograd.grad(layer(x).square().sum(), layer.weight)[0]

    with taking() as report:
        result = gradient()
    assert [row.operands.split()[0] for row in report if row.is_taken] == ["bfloat16"] * 2
    torch.testing.assert_close(result, gradient(), atol=0.1, rtol=0.02)


@needs_gpu
def test_a_wider_result():
    a, b = integers(65, 31), integers(31, 9)
    with taking() as report:
        result = torch.mm(a, b, out_dtype=torch.float32)
    assert report.taken == 1
    assert torch.equal(result, exact(a, b).float())


@needs_gpu
@pytest.mark.parametrize("is_warm", [False, True])
def test_a_cuda_graph_reads_its_inputs_at_each_replay(is_warm):
    size = 3001 - 2 * is_warm
    a, b, graph = integers(size, size), integers(size, size), torch.cuda.CUDAGraph()
    with taking(always=False) as report:
        if is_warm:
            a @ b
        with torch.cuda.graph(graph):
            result = a @ b
    assert report.taken == 1 + is_warm, report
    for _ in range(2):
        a.copy_(integers(size, size))
        graph.replay()
        assert torch.equal(result, (a.double() @ b.double()).to(HALF))


@needs_gpu
def test_threads_with_streams_of_their_own():
    pairs, results = [(integers(1001, 999), integers(999, 1003)) for _ in range(4)], {}

    def multiply(number):
        with torch.cuda.stream(torch.cuda.Stream()):
            results[number] = [torch.mm(*pairs[number]) for _ in range(20)]

    torch.cuda.synchronize()
    threads = [threading.Thread(target=multiply, args=(i,)) for i in range(len(pairs))]
    with taking() as report:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    torch.cuda.synchronize()
    assert not report.left
    for number, (a, b) in enumerate(pairs):
        assert all(torch.equal(x, (a.double() @ b.double()).to(HALF)) for x in results[number])


@needs_gpu
def test_models_with_the_same_weights_share_them(gemmctl):
    def model(seed):
        torch.manual_seed(seed)
        layers = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.Linear(64, 64))
        layers[1].weight = layers[0].weight
        return layers

    def published():
        return {buffer["id"] for buffer in gemmctl("buffers")["published"]}

    x, earlier = torch.randn(3, 64), published()
    shared = [gemmd.torch.share_weights(model(seed)) for seed in (1, 1, 2)]
    assert len(published() - earlier) == 2
    for seed, layers in zip((1, 1, 2), shared, strict=True):
        torch.testing.assert_close(layers(x.cuda()).cpu(), model(seed)(x))
        assert layers[1].weight is layers[0].weight
        assert not layers[0].weight.requires_grad


@needs_gpu
def test_a_published_array_becomes_a_tensor():
    values = torch.randn(5, 8).to(HALF)
    tensors = gemmd.torch.map_weights({"w": gemmd.publish("mapped", values)[1:].T})
    assert torch.equal(tensors["w"].cpu(), values[1:].T)


def test_an_array_of_int4_does_not_become_a_tensor():
    with pytest.raises(TypeError, match="PyTorch has no int4"):
        gemmd.to_torch(gemmd.to_device([1, -2], "int4"))


def test_the_launcher_runs_a_script_as_python_would(tmp_path, monkeypatch, capsys):
    from gemmd.torch import __main__ as launcher

    (tmp_path / "beside.py").write_text("WORD = 'found'")
    script = tmp_path / "script.py"
    script.write_text("import sys, beside\nprint(__name__, beside.WORD, sys.argv[1:])\nsys.exit(3)")
    settings = []
    monkeypatch.setattr(launcher, "enable", lambda always: settings.append(always))
    monkeypatch.setattr("sys.argv", ["launcher", "--always", str(script), "--quiet", "x"])
    monkeypatch.syspath_prepend(Path.cwd())
    with pytest.raises(SystemExit, match="3"):
        launcher.main()
    output = capsys.readouterr()
    assert (settings, output.out) == ([True], "__main__ found ['--quiet', 'x']\n")
    assert "On gemmd: " in output.err


def test_numbers_and_structs_are_the_headers():
    names = "ARG_POINTER", "PLAN_REPRODUCIBLE", "PCI_ADDRESS_BYTES"
    facts = {f"GEMMD_{name}": getattr(_interop, name) for name in names}
    facts["sizeof(gemmd_arg)"] = struct.calcsize(_gpu._ARG_FORMAT)
    for name, kind in ("choice", _interop.Choice), ("plan_options", _interop.PlanOptions):
        facts[f"sizeof(gemmd_{name})"] = ctypes.sizeof(kind)
        facts |= {f"offsetof(gemmd_{name}, {x})": getattr(kind, x).offset for x, _ in kind._fields_}
    checks = [f'_Static_assert({text} == {value}, "{text}");' for text, value in facts.items()]
    root = Path(__file__).parents[2]
    command = "cc", "-fsyntax-only", "-I", root / "client-lib/include", "-I", root / "proto"
    source = "\n".join(["#include <gemmd/interop.h>", *checks])
    subprocess.run([*command, "-xc", "-"], input=source.encode(), check=True)
    assert _interop.library()  # which looks up each function
