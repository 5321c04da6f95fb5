"""Products that run as one request."""

import gc

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("make_target", [lambda: None, gemmd.Queue, gemmd.Sequence])
def test_products_of_different_shapes_types_and_epilogues(integers, make_target):
    target, put = make_target(), gemmd.to_device
    shapes = [
        (3, 4, 5, "float32"),
        (7, 2, 6, "float16"),
        (0, 4, 5, "float32"),
        (3, 4, 5, "float32"),
    ]
    cases = [(integers((m, k), t), integers((k, n), t), integers(n, t)) for m, k, n, t in shapes]
    with gemmd.Group(target) as group:
        plain = [put(a) for a, _, _ in cases], [put(b) for _, b, _ in cases]
        products = [gemmd.matmul(a, b, on=group) for a, b in zip(*plain, strict=True)]
        fused = [gemmd.matmul(put(a), put(b), bias=put(v), on=group) for a, b, v in cases]
        assert not products[0].numpy().any()
    if isinstance(target, gemmd.Sequence):
        gemmd.default_connection()._idle_stages.clear()  # only the sequence now holds the plans
        gc.collect()
        target.replay()
    for (a, b, bias), product, with_bias in zip(cases, products, fused, strict=True):
        assert_array_equal(product.numpy(), a @ b)
        assert_array_equal(with_bias.numpy(), a @ b + bias)


def test_each_expert_has_its_own_length(integers):
    layer, x, w = gemmd.Sequence(), integers((2, 8, 4)), integers((2, 4, 5))
    source, weights = layer.placeholder(x.shape), gemmd.to_device(w)
    counts = layer.length(8), layer.length(8)
    with gemmd.Group(layer) as group:
        y = [gemmd.matmul(source[i, :n], weights[i], on=group) for i, n in enumerate(counts)]
    for first, second in (8, 3), (0, 5):
        layer.replay({source: gemmd.to_device(x), counts[0]: first, counts[1]: second})
        assert_array_equal(y[0].numpy(), x[0, :first] @ w[0])
        assert_array_equal(y[1].numpy(), x[1, :second] @ w[1])


def test_a_group_that_fails_runs_nothing():
    x, y = gemmd.to_device(np.ones((2, 2), np.float32)), gemmd.zeros((2, 2))

    def after_one_product(call):
        with gemmd.Group() as group:
            gemmd.matmul(x, x, out=y, on=group)
            call(group)

    with pytest.raises(TypeError, match="only matmul"):
        after_one_product(lambda group: gemmd.softmax(x, on=group))
    with pytest.raises(gemmd.InvalidError, match="overlap"):
        after_one_product(lambda group: gemmd.matmul(y, x, on=group))
    with pytest.raises(ValueError, match="at most 512 products"):
        after_one_product(lambda group: [gemmd.matmul(x, x, out=y, on=group) for _ in range(512)])
    with pytest.raises(ValueError, match="inside its `with` block"):
        gemmd.matmul(x, x, on=gemmd.Group())
    assert not y.numpy().any()


def test_the_most_products(integers):
    a, y = integers((512, 2, 2)), gemmd.zeros((512, 2, 2))
    x = gemmd.to_device(a)
    with gemmd.Group() as group:
        for factor, product in zip(x, y, strict=True):
            gemmd.matmul(factor, factor, out=product, on=group)
    assert_array_equal(y.numpy(), a @ a)
    with pytest.raises(ValueError, match="at most 2048; split it"), gemmd.Group() as group:
        [gemmd.matmul(x[i], x[i], alpha=2, out=y[i], on=group) for i in range(512)]
