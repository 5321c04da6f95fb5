"""Sentence embeddings with every layer on gemmd, recorded once for all lengths."""

import math
from collections.abc import Sequence
from typing import Any

import gemmd
import numpy as np
from checkpoint import MAX_TOKENS, Checkpoint
from gemmd import DeviceArray
from numpy.typing import NDArray

# Sentences are padded to a multiple of this. Any length would do, but the daemon keeps a graph for
# each that it sees, and 256 for every worker would be more than a device holds.
TOKEN_STEP = 8

# A sentence's count of tokens comes first, in a unit of 16 bytes, which is how copies are joined.
FIRST_TOKEN = 4


def open_weights(checkpoint: Checkpoint) -> dict[str, DeviceArray]:
    """Views of one published array, since each would otherwise take whole pages of its own."""
    shapes = checkpoint.shapes()
    everything = gemmd.open_or_load(
        f"minilm/{checkpoint.identity()}",
        sum(map(math.prod, shapes.values())),
        np.float16,
        lambda: np.concatenate([checkpoint.tensor(name).ravel() for name in shapes]),
    )
    weights, start = {}, 0
    for name, shape in shapes.items():
        weights[name] = everything[start : start + math.prod(shape)].reshape(shape)
        start += math.prod(shape)
    return weights


class Recording:
    """The model as a sequence, from a sentence's tokens to the mean of their embeddings."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.sequence = gemmd.Sequence()
        self.tokens = self.sequence.length(MAX_TOKENS)
        self._checkpoint, self._weights = checkpoint, open_weights(checkpoint)
        self._results: dict[str, DeviceArray] = {}

    def record(self, sentence: DeviceArray, pooled: DeviceArray) -> None:
        """`sentence` has the count of its tokens, and then their numbers. Padding follows those."""
        on, tokens = self.sequence, self.tokens
        # It is in host memory, so it is copied, to cross the bus just once.
        sentence = sentence[: tokens + FIRST_TOKEN]
        given = gemmd.elementwise("copy", sentence, out=on.temporary(sentence.shape, "i4"), on=on)
        count, ids, x = given[0], given[FIRST_TOKEN:], self._result("down", self._checkpoint.width)
        gemmd.gather(self._weights["words"], ids, out=x, on=on)
        gemmd.elementwise("add", x, self._weights["positions"][:tokens], out=x, on=on)
        x = self._norm("norm", x)
        for layer in range(self._checkpoint.layers):
            x = self._layer(layer, x, count)
        # A query of zeros gives all tokens the same weight, so this attention is their mean.
        q, x, pooled = map(self._by_head, (self._weights["zeros"], x, pooled))
        gemmd.attention(q, x, x, lengths=count, out=pooled, on=on)

    def _layer(self, layer: int, x: DeviceArray, count: DeviceArray) -> DeviceArray:
        context = self._attend(self._dense(f"{layer}.qkv", x), count)
        x = self._norm(f"{layer}.mix_norm", self._dense(f"{layer}.mix", context, c=x))
        inner = self._dense(f"{layer}.up", x, activation="gelu_erf")
        return self._norm(f"{layer}.down_norm", self._dense(f"{layer}.down", inner, c=x))

    def _attend(self, qkv: DeviceArray, count: DeviceArray) -> DeviceArray:
        width = self._checkpoint.width
        q, k, v = (self._by_head(qkv[:, i * width : (i + 1) * width]) for i in range(3))
        context = self._result("context", width)
        gemmd.attention(q, k, v, lengths=count, out=self._by_head(context), on=self.sequence)
        return context

    def _by_head(self, x: DeviceArray) -> DeviceArray:
        """A view with the axes (heads, tokens, head size), so nothing is moved."""
        return x.reshape(x.shape[0], self._checkpoint.heads, -1).transpose(1, 0, 2)

    def _dense(self, part: str, x: DeviceArray, **epilogue: Any) -> DeviceArray:
        weight, bias = self._weights[f"{part}.weight"], self._weights[f"{part}.bias"]
        out = self._result(part.partition(".")[2], len(weight))
        gemmd.matmul(x, weight.T, bias=bias, out=out, on=self.sequence, **epilogue)
        return out

    def _norm(self, part: str, x: DeviceArray) -> DeviceArray:
        weight, bias = self._weights[f"{part}.weight"], self._weights[f"{part}.bias"]
        epsilon = self._checkpoint.epsilon
        return gemmd.layernorm(x, weight, bias, eps=epsilon, out=x, on=self.sequence)

    def _result(self, name: str, width: int) -> DeviceArray:
        """A row for each token. The layers take turns in the same memory."""
        if name not in self._results:
            self._results[name] = self.sequence.temporary((self.tokens, width), np.float16)
        return self._results[name]


class Encoder:
    """For one thread."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        sentence = gemmd.zeros(FIRST_TOKEN + MAX_TOKENS, np.int32, host=True)
        pooled = gemmd.zeros((1, checkpoint.width), np.float16, host=True)
        self._sentence, self._pooled = sentence.mapped(), pooled.mapped()
        self._recording = Recording(checkpoint)
        self._recording.record(sentence, pooled)

    def embed(self, ids: Sequence[int] | NDArray[Any]) -> NDArray[Any]:
        """A sentence's embedding, of length 1, from the numbers of its tokens."""
        count = len(ids)
        if not 0 < count <= MAX_TOKENS:
            raise ValueError(f"a sentence has {count} tokens but needs 1 to {MAX_TOKENS}")
        self._sentence[0], self._sentence[FIRST_TOKEN : FIRST_TOKEN + count] = count, ids
        self._recording.sequence.replay({self._recording.tokens: count + -count % TOKEN_STEP})
        mean = self._pooled[0].astype(np.float32)
        return np.asarray(mean / math.sqrt(mean @ mean))
