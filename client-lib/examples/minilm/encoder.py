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
    """The model as a sequence, from a sentence's rows of the vocabulary to their pooled mean."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.sequence = gemmd.Sequence()
        self.tokens = self.sequence.length(MAX_TOKENS)
        self._checkpoint, self._weights = checkpoint, open_weights(checkpoint)
        self._results: dict[str, DeviceArray] = {}

    def record(self, words: DeviceArray, padding: DeviceArray, pooled: DeviceArray) -> None:
        """`padding` is 0 for each token and -inf after them."""
        on, tokens = self.sequence, self.tokens
        # All three are in host memory, so each crosses the bus just once.
        mask = gemmd.transform(padding[:tokens], on=on)
        positions = self._weights["positions"][:tokens]
        x = self._norm("norm", gemmd.transform(words[:tokens], positions, dtype=np.float16, on=on))
        for layer in range(self._checkpoint.layers):
            x = self._layer(layer, x, mask)
        shares = gemmd.softmax(mask, dtype=np.float16, on=on)  # 1 / n for each of n tokens
        gemmd.matmul(shares, x, out=pooled, on=on)

    def _layer(self, layer: int, x: DeviceArray, mask: DeviceArray) -> DeviceArray:
        context = self._attend(self._dense(f"{layer}.qkv", x), mask)
        x = self._norm(f"{layer}.mix_norm", self._dense(f"{layer}.mix", context, c=x))
        inner = self._dense(f"{layer}.up", x, activation="gelu_erf")
        return self._norm(f"{layer}.down_norm", self._dense(f"{layer}.down", inner, c=x))

    def _attend(self, qkv: DeviceArray, mask: DeviceArray) -> DeviceArray:
        """The heads are a batch of views, so nothing is moved to split or join them."""
        on, tokens, heads = self.sequence, self.tokens, self._checkpoint.heads
        q, k, v = (qkv.reshape(tokens, 3, heads, -1)[:, i].transpose(1, 0, 2) for i in range(3))
        scores = gemmd.matmul(q, k.mT, out=self._result("scores", heads, tokens, tokens), on=on)
        gemmd.softmax(scores, scale=q.shape[-1] ** -0.5, mask=mask, out=scores, on=on)
        context = self._result("context", tokens, self._checkpoint.width)
        gemmd.matmul(scores, v, out=context.reshape(tokens, heads, -1).transpose(1, 0, 2), on=on)
        return context

    def _dense(self, part: str, x: DeviceArray, **epilogue: Any) -> DeviceArray:
        weight, bias = self._weights[f"{part}.weight"], self._weights[f"{part}.bias"]
        out = self._result(part.partition(".")[2], self.tokens, len(weight))
        gemmd.matmul(x, weight.T, bias=bias, out=out, on=self.sequence, **epilogue)
        return out

    def _norm(self, part: str, x: DeviceArray) -> DeviceArray:
        weight, bias = self._weights[f"{part}.weight"], self._weights[f"{part}.bias"]
        epsilon = self._checkpoint.epsilon
        return gemmd.layernorm(x, weight, bias, eps=epsilon, out=x, on=self.sequence)

    def _result(self, name: str, *shape: int | gemmd.Length) -> DeviceArray:
        """The layers take turns in the same memory."""
        if name not in self._results:
            self._results[name] = gemmd.zeros(shape, np.float16)
        return self._results[name]


class Encoder:
    """For one thread. It looks tokens up itself, as gemmd lets no tensor steer an address."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._vocabulary = checkpoint.words()
        arrays = (
            gemmd.zeros((MAX_TOKENS, checkpoint.width), self._vocabulary.dtype, host=True),
            gemmd.zeros(MAX_TOKENS, host=True),
            gemmd.zeros(checkpoint.width, host=True),
        )
        self._words, self._padding, self._pooled = (array.mapped() for array in arrays)
        self._recording = Recording(checkpoint)
        self._recording.record(*arrays)

    def embed(self, ids: Sequence[int] | NDArray[Any]) -> NDArray[Any]:
        """A sentence's embedding, of length 1, from the numbers of its tokens."""
        count = len(ids)
        if not 0 < count <= MAX_TOKENS:
            raise ValueError(f"a sentence has {count} tokens but needs 1 to {MAX_TOKENS}")
        padded = count + -count % TOKEN_STEP
        self._words[:count] = self._vocabulary[ids]
        self._padding[:count] = 0
        self._padding[count:padded] = -np.inf
        self._recording.sequence.replay({self._recording.tokens: padded})
        return np.asarray(self._pooled / math.sqrt(self._pooled @ self._pooled))
