"""A Llama-style decoder on gemmd, recorded once and replayed for every token.

The sequence takes some tokens, adds them to the KV cache and chooses the next one. All that changes
from step to step is data: the tokens, the cache's length and the seed. So once the prompt is in,
the daemon runs every step as the same graph. All that lies between the requests is in temporaries,
so the daemon can also run the steps of several workers as one.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import gemmd
import numpy as np
from gemmd import DeviceArray
from llama_files import Checkpoint
from weights import LAYER_PARTS, OUTER_PARTS, Quantising, Weights, open_weights

PROMPT_STEP = 256  # the most tokens that one replay takes

# A step's inputs lie in one array, so that one copy brings them all to the device.
LENGTH, LAST_ROW, SEED, FIRST_TOKEN = range(4)


class Decoder:
    """One conversation of up to `capacity` tokens, for one thread."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        capacity: int,
        dtype: str = "float32",
        temperature: float = 0,
        quantising: Quantising | None = None,
    ) -> None:
        if quantising and dtype == "float32":
            raise ValueError("integer weights need the dtype bfloat16 or float16")
        self._sizes, self._capacity, self._dtype = checkpoint.sizes, capacity, dtype
        self._quantising = quantising
        self._sequence = gemmd.Sequence()
        self._tokens = self._sequence.length(min(PROMPT_STEP, capacity))
        self._results: dict[str, DeviceArray] = {}
        angles = np.outer(np.arange(capacity, dtype=np.float32), self._sizes.frequencies)
        self._cos, self._sin = gemmd.to_device([np.cos(angles), np.sin(angles)])
        inputs = gemmd.zeros(FIRST_TOKEN + self._tokens.most, np.int64, host=True)
        # One launch does all the joined workers' copies if those are of whole 16 bytes.
        choice = gemmd.zeros(2, np.int64, host=True)
        self._inputs, self._choice = inputs.mapped(), choice.mapped()
        self._record(checkpoint, inputs, choice, temperature)

    def generate(self, prompt: Sequence[int], seed: int = 0) -> Iterator[int]:
        """The tokens that follow the prompt, for as long as the cache has room."""
        if not 0 < len(prompt) <= self._capacity:
            raise ValueError(f"a prompt has {len(prompt)} tokens but needs 1 to {self._capacity}")
        for start in range(0, len(prompt), self._tokens.most):
            token = self._step(prompt[start : start + self._tokens.most], start, seed)
        yield token
        for position in range(len(prompt), self._capacity):
            token = self._step([token], position, seed)
            yield token

    def _step(self, tokens: Sequence[int], position: int, seed: int) -> int:
        """The first of the tokens has this position."""
        count = len(tokens)
        self._inputs[LENGTH], self._inputs[LAST_ROW] = position + count, count - 1
        self._inputs[SEED] = (seed % 2**31 << 32) + position
        self._inputs[FIRST_TOKEN : FIRST_TOKEN + count] = tokens
        self._sequence.replay({self._tokens: count})
        return int(self._choice[0])

    def _record(
        self, checkpoint: Checkpoint, inputs: DeviceArray, choice: DeviceArray, temperature: float
    ) -> None:
        on, outer = self._sequence, open_weights(checkpoint, "", OUTER_PARTS, self._dtype)
        given = inputs[: self._tokens + FIRST_TOKEN]
        inputs = gemmd.elementwise("copy", given, out=on.temporary(given.shape, np.int64), on=on)
        words = outer["words.weight"]
        x = gemmd.gather(words, inputs[FIRST_TOKEN:], out=self._result("x", words.shape[1]), on=on)
        for layer in range(self._sizes.layers):
            prefix = f"model.layers.{layer}."
            weights = open_weights(checkpoint, prefix, LAYER_PARTS, self._dtype, self._quantising)
            self._record_layer(weights, x, inputs[LENGTH])
        last = on.temporary((1, x.shape[1]), self._dtype)
        gemmd.gather(x, inputs[LAST_ROW, None], out=last, on=on)
        self._norm(outer, "norm", last, last)
        head = outer.get("head.weight", words)
        logits, best = on.temporary((1, head.shape[0])), on.temporary(choice.shape, np.int64)
        gemmd.matmul(last, head.T, out=logits, on=on)
        gemmd.argmax(logits, temperature=temperature, seed=inputs[SEED, None], out=best[:1], on=on)
        gemmd.elementwise("copy", best, out=choice, on=on)

    def _record_layer(self, weights: Weights, x: DeviceArray, length: DeviceArray) -> None:
        """Adds what the layer gives to x."""
        sizes, normed = self._sizes, self._result("normed", x.shape[1])
        qkv = self._result("qkv", (sizes.heads + 2 * sizes.kv_heads) * sizes.head_size)
        self._norm(weights, "attention_norm", x, normed)
        self._dense(weights, "qkv", normed, qkv)
        self._dense(weights, "mix", self._attend(weights, qkv, length), x, c=x)

        inner = self._result("inner", weights["down.weight"].shape[1])
        self._norm(weights, "mlp_norm", x, normed)
        self._dense(weights, "gate_and_up", normed, inner, activation="silu", gated=True)
        self._dense(weights, "down", inner, x, c=x)

    def _attend(self, weights: Weights, qkv: DeviceArray, length: DeviceArray) -> DeviceArray:
        on, sizes, heads = self._sequence, self._sizes, self._by_head(qkv)
        q, k, v = (
            heads[: sizes.heads],
            heads[sizes.heads : -sizes.kv_heads],
            heads[-sizes.kv_heads :],
        )
        if "q_norm.weight" in weights:
            self._norm(weights, "q_norm", q, q)
            self._norm(weights, "k_norm", k, k)
        keys, values = gemmd.zeros((2, sizes.kv_heads, self._capacity, sizes.head_size), q.dtype)
        caches: dict[str, Any] = {"key_cache": keys, "value_cache": values, "lengths": length}
        gemmd.rope(q, self._cos, self._sin, new_keys=k, new_values=v, out=q, on=on, **caches)
        context = self._result("context", sizes.heads * sizes.head_size)
        out, window = self._by_head(context), sizes.window
        gemmd.attention(q, keys, values, causal=True, window=window, lengths=length, out=out, on=on)
        return context

    def _by_head(self, x: DeviceArray) -> DeviceArray:
        """A view with the axes (heads, tokens, head size)."""
        return x.reshape(self._tokens, -1, self._sizes.head_size).transpose(1, 0, 2)

    def _dense(
        self, weights: Weights, part: str, x: DeviceArray, out: DeviceArray, **epilogue: Any
    ) -> None:
        weight, bias = weights[f"{part}.weight"], weights.get(f"{part}.bias")
        if self._quantising:
            epilogue |= {"scale_b": weights[f"{part}.scale"].T, "zero_b": weights[f"{part}.zero"].T}
        gemmd.matmul(x, weight.T, bias=bias, out=out, on=self._sequence, **epilogue)

    def _norm(self, weights: Weights, part: str, x: DeviceArray, out: DeviceArray) -> None:
        weight = weights[f"{part}.weight"]
        gemmd.rmsnorm(x, weight, eps=self._sizes.epsilon, out=out, on=self._sequence)

    def _result(self, name: str, width: int) -> DeviceArray:
        """A row for each token. The layers take turns in the same memory."""
        if name not in self._results:
            self._results[name] = self._sequence.temporary((self._tokens, width), self._dtype)
        return self._results[name]
