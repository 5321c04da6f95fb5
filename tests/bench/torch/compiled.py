"""Eight workers that each run transformers' BERT-base in f16 on one sentence a request.

    python3 tests/bench/torch/compiled.py build [--workers 8] [--seconds 1.5]

One side is torch.compile(backend="gemmd"), with no GPU context. The other has a CUDA graph for each
length in each process, under MPS, and is left out if GEMMD_TEST_DEVICE is cpu. The weights are
random. A request goes from the tokens' numbers to the model's results, both in the worker's own
memory. The last token of every result is held to PyTorch's in f32 on the CPU.
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch

SOURCE = Path(__file__).resolve().parents[3]
sys.path[:0] = (str(SOURCE / name) for name in ("client-lib/python", "tests/bench/python"))

from model_workers import Child, Service, Workers, largest_error, prepare_environment  # noqa: E402

LENGTHS = range(16, 129, 16)
MAX_ERROR = 0.0025  # rounding to f16 gives about 0.0015, and one wrong k-tile little more


def as_graphs(model):
    model, stream, graphs = model.cuda(), torch.cuda.Stream(), {}
    torch.cuda.synchronize()
    torch.cuda.set_stream(stream)

    def capture(ids):
        ids, graph = ids.clone().pin_memory(), torch.cuda.CUDAGraph()
        results = [x.cpu().pin_memory() for x in model(ids.cuda()).values()]
        with torch.cuda.graph(graph, stream=stream):
            outputs = model(ids.to("cuda", non_blocking=True)).values()
            for result, output in zip(results, outputs, strict=True):
                result.copy_(output, non_blocking=True)
        return ids, graph, results

    def run(ids):
        if ids.shape not in graphs:
            graphs[ids.shape] = capture(ids)
        given, graph, results = graphs[ids.shape]
        given.copy_(ids)
        graph.replay()
        stream.synchronize()
        return [x.clone() for x in results]

    return run


def as_compiled(model, sentence, daemon):
    """It is compiled once, before the fork. Each worker then has a connection of its own."""
    import gemmd.torch

    os.environ.update(daemon.environment())
    torch.cuda.is_available = lambda: False  # or the compiler would make a context, to save a seed
    model = torch.compile(model, backend=gemmd.torch.backend)
    torch._dynamo.mark_dynamic(sentence, 1)
    model(sentence)
    return model


def last_token(results):
    return results[0].numpy()[0, -1].copy()


def send_expected(parent, model, sentences):
    parent.send(np.array([last_token(model(x)) for x in sentences]))


def make_model(layers):
    import transformers

    config = transformers.BertConfig(num_hidden_layers=layers)
    sentences = [torch.randint(config.vocab_size, (1, n)) for n in LENGTHS]
    return transformers.BertModel(config).eval(), sentences


def measure(side, workers, service, expected, seconds):
    figures, numbers, results = workers.run(seconds)
    error = largest_error(results, expected[numbers])
    workers.stop()
    service.stop()
    print(f"| {side} |", *(f"{x:.0f} |" for x in figures), f"{error:.4f} |", flush=True)
    if not error <= MAX_ERROR:
        sys.exit("a result differs from PyTorch's")


def compare(device, options):
    """The baseline warms up while the model is compiled, and is idle while gemmd is measured."""
    count, sides = options.workers, {}
    daemon = Service(options.build / "tests/with_daemon")
    mps = Service(options.build / "bench/with_mps", str(count)) if device == "cuda" else None
    model, sentences = make_model(options.layers)
    reference = Child(send_expected, model, sentences)
    model.half()
    if mps:
        baseline = Workers(count, mps, partial(as_graphs, model), sentences, last_token)
        sides["graphs-mps"] = baseline, mps
    compiled = as_compiled(model, sentences[0].clone(), daemon)
    workers = Workers(count, daemon, lambda: compiled, sentences, last_token)
    sides = {"gemmd": (workers, daemon)} | sides
    expected = reference.pipe.recv()
    for workers, _ in sides.values():
        workers.await_warm()
    print("| Side | Sentences a second | p50, µs | p99 | Largest error |\n|---" + "|---:" * 4 + "|")
    for side, (workers, service) in sides.items():
        measure(side, workers, service, expected, options.seconds)


@torch.no_grad()
def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the build's folder, or an unpacked bundle")
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=1.5)
    parser.add_argument("--layers", type=int, default=12)
    options = parser.parse_args()
    torch.set_num_threads(1)
    compare(prepare_environment(options.build), options)


if __name__ == "__main__":
    main()
