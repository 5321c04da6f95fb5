"""Processes that each decode a conversation with Llama-3.2-1B's shapes, on gemmd and on PyTorch.

    python3 tests/bench/python/llama.py build [--processes 1 8 32] [--tokens 200]

It needs PyTorch, and the GPU to itself, with 3 GB for each of PyTorch's processes. The weights are
random and in bf16. Each process has a context of its own, of about 512 tokens, and reads every
token back before it asks for the next. gemmd's processes run the example's decoder, whose tokens
the tests check. PyTorch's each have a CUDA graph (llama_torch.py), and run under MPS. Neither the
prompt nor the first tokens are timed.
"""

import argparse
import importlib
import itertools
import math
import multiprocessing
import os
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
FOLDERS = [HERE.parents[2] / name for name in ("client-lib/python", "client-lib/examples/llama")]
sys.path[:0] = map(str, FOLDERS)

from llama_files import Sizes  # noqa: E402

WIDTH, INNER, VOCABULARY = 2048, 8192, 128256
CONFIG = {"model_type": "llama", "hidden_size": WIDTH, "num_hidden_layers": 16, "rope_theta": 5e5,
          "num_attention_heads": 32, "num_key_value_heads": 8, "rms_norm_eps": 1e-5}
LAYER_SHAPES = {
    "input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,),
    "self_attn.q_proj": (WIDTH, WIDTH), "self_attn.o_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (WIDTH // 4, WIDTH), "self_attn.v_proj": (WIDTH // 4, WIDTH),
    "mlp.gate_proj": (INNER, WIDTH), "mlp.up_proj": (INNER, WIDTH), "mlp.down_proj": (WIDTH, INNER),
}
CONTEXT, WARM_UP_TOKENS = 512, 20
PATTERN_LENGTH = 100003  # a prime, so that no two rows of a weight are alike
MODULES = {"gemmd": "decoder", "PyTorch": "llama_torch"}  # with each side's Decoder


class RandomCheckpoint:
    """Stands for the example's Checkpoint."""

    identity, sizes = "random", Sizes.of(CONFIG)
    shapes = {"model.embed_tokens.weight": (VOCABULARY, WIDTH), "model.norm.weight": (WIDTH,)} | {
        f"model.layers.{layer}.{module}.weight": shape
        for layer in range(CONFIG["num_hidden_layers"]) for module, shape in LAYER_SHAPES.items()
    }

    def read(self, name):
        shape, random = self.shapes[name], np.random.default_rng(zlib.crc32(name.encode()))
        pattern = random.normal(len(shape) == 1, 0.02, PATTERN_LENGTH).astype("bfloat16")
        size = math.prod(shape)
        return np.tile(pattern.view(np.int16), size // PATTERN_LENGTH + 1)[:size].view(
            "bfloat16").reshape(shape)


def decode(decoder_class, rank, most_processes, tokens, parent):
    """Each time that the parent asks, it starts a conversation and then times it."""
    shortest = max(1, CONTEXT - WARM_UP_TOKENS - tokens // 2 - most_processes // 2)
    capacity = shortest + most_processes + WARM_UP_TOKENS + tokens
    decoder = decoder_class(RandomCheckpoint(), capacity, "bfloat16")
    while processes := parent.recv():
        length = shortest + (most_processes - processes) // 2 + rank
        prompt = np.random.default_rng(rank).integers(VOCABULARY, size=length).tolist()
        stream = decoder.generate(prompt)
        list(itertools.islice(stream, WARM_UP_TOKENS))
        parent.send("ready")
        parent.recv()
        start = time.monotonic()
        made = len(list(itertools.islice(stream, tokens)))
        parent.send((start, time.monotonic(), made))


def ask(pipes, message):
    for pipe in pipes:
        pipe.send(message)
    return [pipe.recv() for pipe in pipes]


def measure(side, counts, tokens):
    """Prints the tokens a second in all, from the first start to the last end.

    Importing and loading take far longer than decoding. So the processes are forked once the
    imports are done, and those of one count stay for the next.
    """
    decoder_class = importlib.import_module(MODULES[side]).Decoder
    context, pipes = multiprocessing.get_context("fork"), []
    for count in sorted(counts):
        for rank in range(len(pipes), count):
            ours, theirs = context.Pipe()
            arguments = decoder_class, rank, max(counts), tokens, theirs
            context.Process(target=decode, args=arguments, daemon=True).start()
            theirs.close()
            pipes.append(ours)
        ask(pipes, count)
        starts, ends, made = zip(*ask(pipes, "start"), strict=True)
        print(f"| {side} | {count} | {sum(made) / (max(ends) - min(starts)):.0f} |", flush=True)
    for pipe in pipes:
        pipe.send(None)
    for process in multiprocessing.active_children():
        process.join()


def run_side(side, options):
    launcher = [options.build / "tests/with_daemon"] if side == "gemmd" else [
        options.build / "bench/with_mps", str(max(options.processes))]
    subprocess.run([*launcher, sys.executable, "-B", __file__, *sys.argv[1:], f"--measure={side}"],
                   check=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the build's folder, or an unpacked bundle")
    parser.add_argument("--processes", type=int, nargs="+", default=[1, 8, 32])
    parser.add_argument("--tokens", type=int, default=200, help="that each process is timed for")
    parser.add_argument("--sides", nargs="+", choices=MODULES, default=MODULES)
    parser.add_argument("--measure", choices=MODULES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure, options.processes, options.tokens)
        return
    os.environ.setdefault("GEMMD_TEST_DEVICE", "gpu")
    os.environ["GEMMD_LIBRARY"] = str(options.build.resolve() / "lib/libgemmd.so")
    os.environ["CUDA_MPS_PIPE_DIRECTORY"] = "/nonexistent"  # keeps out of the machine's own MPS
    os.environ["OMP_NUM_THREADS"] = "1"
    print("| Side | Processes | Tokens a second |\n|---|---:|---:|", flush=True)
    for side in options.sides:
        run_side(side, options)


if __name__ == "__main__":
    main()
