"""The baseline of llama.py: a step of the decoder in few PyTorch calls, as one CUDA graph."""

import numpy as np
import torch
from torch.nn import functional


class Decoder:
    """Its weights and caches are random, so it needs no prompt but for its length."""

    def __init__(self, checkpoint, capacity, dtype):
        torch.set_grad_enabled(False)
        torch.set_default_device("cuda")
        self.sizes, self.capacity, self.dtype = checkpoint.sizes, capacity, getattr(torch, dtype)
        sizes, shapes = self.sizes, checkpoint.shapes
        self.words = self.random(*shapes["model.embed_tokens.weight"])
        width, inner = shapes["model.layers.0.mlp.down_proj.weight"]
        qkv_rows = (sizes.heads + 2 * sizes.kv_heads) * sizes.head_size
        self.gamma = 1 + self.random(width)
        self.layers = [
            (self.random(qkv_rows, width), self.random(width, width), self.random(2 * inner, width),
             self.random(width, inner), self.random(2, sizes.kv_heads, capacity, sizes.head_size))
            for _ in range(sizes.layers)
        ]
        angles = torch.tensor(np.outer(np.arange(capacity), sizes.frequencies))
        cos, sin = angles.cos(), angles.sin()
        self.turns = torch.stack([torch.cat([cos, cos], 1), torch.cat([-sin, sin], 1)], 1)
        self.turns = self.turns.to(self.dtype)
        padded = capacity + -capacity % 16  # or the attention would pad each mask itself
        self.masks = torch.full((capacity, padded), -torch.inf, dtype=self.dtype).triu(1)
        self.token, self.position = torch.zeros(2, 1, dtype=torch.int64)
        self.graph = self.capture()

    def random(self, *shape):
        return torch.empty(shape, dtype=self.dtype).normal_(0, 0.02)

    def norm(self, x):
        return functional.rms_norm(x, self.gamma.shape, self.gamma, self.sizes.epsilon)

    def attend(self, qkv, cache, cos, sin, mask):
        """The heads that share a KV head go in as its queries, so that the cache is read once."""
        sizes = self.sizes
        heads = qkv.view(-1, sizes.head_size)
        turning = heads[:-sizes.kv_heads]
        torch.addcmul(turning * cos, turning.roll(sizes.head_size // 2, 1), sin, out=turning)
        cache.index_copy_(2, self.position, heads[sizes.heads:].view(2, -1, 1, sizes.head_size))
        queries = heads[:sizes.heads].view(1, sizes.kv_heads, -1, sizes.head_size)
        context = functional.scaled_dot_product_attention(queries, cache[:1], cache[1:], mask)
        return context.reshape(1, -1)

    def step(self):
        x = functional.embedding(self.token, self.words)
        cos, sin = self.turns[self.position][0]
        mask = self.masks[self.position][None, None, :, :self.capacity]
        for qkv, mix, gate_and_up, down, cache in self.layers:
            x.addmm_(self.attend(self.norm(x) @ qkv.T, cache, cos, sin, mask), mix.T)
            gate, up = (self.norm(x) @ gate_and_up.T).chunk(2, 1)
            x.addmm_(functional.silu(gate) * up, down.T)
        torch.argmax(self.norm(x) @ self.words.T, 1, out=self.token)
        self.position += 1

    def capture(self):
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        torch.cuda.set_stream(stream)
        self.step()  # libraries set themselves up, which a capture forbids
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        return graph

    def generate(self, prompt):
        self.position.fill_(len(prompt) - 1)
        for _ in range(len(prompt) - 1, self.capacity):
            self.graph.replay()
            yield self.token.item()
