"""Workers that each embed one sentence a request with all-MiniLM-L6-v2, on gemmd and on PyTorch.

    python3 tests/bench/python/minilm.py build [--workers 8] [--model FOLDER] [--sides SIDE...]

It needs PyTorch and transformers, and the GPU to itself. GEMMD_TEST_DEVICE=cpu compares on the CPU.
The weights are random unless a model is named. A request goes from the tokens' numbers to a
normalised embedding in the worker's memory. Sentences are of 5 to 256 random tokens, and every
result is held to the transformers library's.

gemmd's workers use the example's encoder, and PyTorch's use minilm_torch.py. By default PyTorch
runs only in its fastest way, with graphs under MPS. numpy_blas.py in this folder times NumPy under
`gemmctl exec`, and python_calls.py the Python package against the same calls from C (run_loop.c).
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().parents[3]
FOLDERS = "client-lib/python", "client-lib/examples/minilm", "tests/minilm"
sys.path[:0] = (str(SOURCE / name) for name in FOLDERS)

from checkpoint import MAX_TOKENS, Checkpoint, find  # noqa: E402
from minilm_random import write_random_model  # noqa: E402
from model_workers import Child, Service, Workers, largest_error, prepare_environment  # noqa: E402

MIN_TOKENS = 5
MAX_ERROR = 0.01  # a cosine of 0.99995

# Each side's encoder, and what it runs under.
SIDES = {
    "gemmd": ("gemmd", "daemon"),
    "eager": ("eager", None),
    "graphs": ("graphs", None),
    "eager-mps": ("eager", "mps"),
    "graphs-mps": ("graphs", "mps"),
}
DEFAULT_SIDES = {"cuda": ["gemmd", "graphs-mps"], "cpu": ["gemmd", "eager"]}


def gpu_mib(device):
    """All that is in use on the card, so contexts and the daemon's own memory count."""
    if device == "cpu":
        return 0
    query = "nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"
    return int(subprocess.check_output(query))


def draw_sentences(folder, step):
    random, words = np.random.default_rng(0), Checkpoint(folder).vocabulary
    return [random.integers(words, size=n) for n in range(MIN_TOKENS, MAX_TOKENS + 1, step)]


def send_expected(parent, folder, sentences, threads):
    import torch
    import transformers
    from reference import embed_all

    transformers.logging.disable_progress_bar()
    torch.set_num_threads(threads)
    parent.send(embed_all(folder, sentences))


def make_encoder(kind, folder, device):
    if kind == "gemmd":
        from encoder import Encoder

        return Encoder(Checkpoint(folder)).embed
    from minilm_torch import Encoder, GraphEncoder

    return (GraphEncoder if kind == "graphs" else Encoder)(Checkpoint(folder), device).embed


def start_service(under, options):
    if under == "daemon":
        return Service(options.build / "tests/with_daemon")
    return Service(options.build / "bench/with_mps", str(options.workers)) if under else None


def compare(folder, device, options):
    sentences, expected = draw_sentences(folder, options.step), None
    reference = Child(send_expected, folder, sentences, options.workers)
    print("| Side | Sentences a second | p50, µs | p99 | GPU MiB | Largest error |")
    print("|---" + "|---:" * 5 + "|")
    for side in options.sides or DEFAULT_SIDES[device]:
        (kind, under), mib_before = SIDES[side], gpu_mib(device)
        service = start_service(under, options)
        if kind != "gemmd":
            importlib.import_module("minilm_torch")
        prepare = partial(make_encoder, kind, folder, device)
        workers = Workers(options.workers, service, prepare, sentences)
        # The import and the reference take seconds, which pass while the first side warms up.
        importlib.import_module("minilm_torch")
        expected = reference.pipe.recv() if expected is None else expected

        figures, numbers, results = workers.run(options.seconds)
        mib, error = gpu_mib(device) - mib_before, largest_error(results, expected[numbers])
        workers.stop()
        if service:
            service.stop()
        print(f"| {side} |", *(f"{x:.0f} |" for x in (*figures, mib)), f"{error:.4f} |", flush=True)
        if not error <= MAX_ERROR:
            sys.exit("an embedding differs from that of transformers")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the build's folder, or an unpacked bundle")
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=1.5)
    parser.add_argument("--step", type=int, default=1, help="between the sentences' lengths")
    parser.add_argument("--model", help="a folder, or a name on Hugging Face's hub")
    parser.add_argument("--sides", nargs="+", choices=SIDES)
    options = parser.parse_args()
    device = prepare_environment(options.build)
    with tempfile.TemporaryDirectory() as scratch:
        folder = find(options.model) if options.model else write_random_model(Path(scratch))
        compare(folder, device, options)


if __name__ == "__main__":
    main()
