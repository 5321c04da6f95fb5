"""Worker processes that each send one sentence a request to a model, and the services under them.

Workers are forked, so that a benchmark imports PyTorch only once. The parent must therefore start
neither CUDA nor OpenMP's threads.
"""

import itertools
import json
import multiprocessing
import os
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np

WARM_UP_PASSES = 3  # gemmd records a graph when it sees a length for the second time
SETTLE_S = 0.7  # workers that have been idle run for this long before they are timed

# transformers imports these if they are installed, which takes seconds.
_UNUSED_PACKAGES = (
    "accelerate", "librosa", "pandas", "PIL", "scipy", "sklearn", "torchao", "torchaudio",
    "torchvision",
)
_PRINT_ENVIRONMENT = "import json, os; print(json.dumps({**os.environ}), flush=True); input()"


def prepare_environment(build):
    """Returns PyTorch's name for the device. Call it before PyTorch is imported."""
    os.environ["GEMMD_LIBRARY"] = str(build.resolve() / "lib/libgemmd.so")
    os.environ["CUDA_MPS_PIPE_DIRECTORY"] = "/nonexistent"  # keeps out of the machine's own MPS
    os.environ["OMP_NUM_THREADS"] = "1"  # the workers are the parallelism
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # or importing transformers may start CUDA
    sys.modules.update(dict.fromkeys(_UNUSED_PACKAGES))
    return "cpu" if os.environ.setdefault("GEMMD_TEST_DEVICE", "gpu") == "cpu" else "cuda"


class Service:
    """A private daemon or MPS, by the command that wraps its clients. It starts at once."""

    def __init__(self, *wrapper):
        command = [*wrapper, sys.executable, "-S", "-c", _PRINT_ENVIRONMENT]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._environment = None

    def environment(self):
        """That of a client. It waits until the service is ready."""
        while self._environment is None:
            if not (line := self._process.stdout.readline()):
                sys.exit(f"{self._process.args[0]} did not start")
            self._environment = json.loads(line) if line.startswith(b"{") else None
        return self._environment

    def stop(self):
        self._process.communicate(b"\n")
        if self._process.returncode:
            sys.exit(f"{self._process.args[0]} failed")


class Figures(NamedTuple):
    rate: float
    p50_us: float
    p99_us: float


class Child:
    """A forked process, whose function takes its end of a pipe first."""

    def __init__(self, function, *args):
        context = multiprocessing.get_context("fork")
        self.pipe, childs_end = context.Pipe()
        self.process = context.Process(target=function, args=(childs_end, *args), daemon=True)
        self.process.start()
        childs_end.close()


def _work(parent, seed, environment, prepare, sentences, keep):
    os.environ.update(environment)
    run, order = prepare(), np.random.default_rng(seed).permutation(len(sentences)).tolist()
    for number in order * WARM_UP_PASSES:
        run(sentences[number])
    parent.send(None)
    while end := parent.recv():
        seconds, kept = [], []
        for number in itertools.cycle(order):
            if (start := time.monotonic()) >= end:
                break
            result = run(sentences[number])
            seconds.append(time.monotonic() - start)
            kept.append((number, keep(result)))
        parent.send((seconds, kept))


class Workers:
    """Each calls prepare() for a function that runs the model on a sentence, and warms that up.

    keep() gives the part of a result that is to be checked, as a NumPy array.
    """

    def __init__(self, count, service, prepare, sentences, keep=np.asarray):
        environment = service.environment() if service else {}
        self._children = [
            Child(_work, seed, environment, prepare, sentences, keep) for seed in range(count)
        ]
        self._is_warm = False

    def await_warm(self):
        for child in [] if self._is_warm else self._children:
            child.pipe.recv()
        self._is_warm = True

    def run(self, seconds):
        """Returns the figures, and then each request's sentence number and result."""
        self.await_warm()
        self._run_for(SETTLE_S)
        times, kept = self._run_for(seconds)
        times = np.concatenate(times)
        numbers, results = map(np.array, zip(*itertools.chain(*kept), strict=True))
        p50_us, p99_us = 1e6 * np.percentile(times, [50, 99])
        return Figures(len(times) / seconds, p50_us, p99_us), numbers, results

    def _run_for(self, seconds):
        end = time.monotonic() + seconds
        for child in self._children:
            child.pipe.send(end)
        return zip(*(child.pipe.recv() for child in self._children), strict=True)

    def stop(self):
        for child in self._children:
            child.pipe.send(None)
        for child in self._children:
            child.process.join()


def largest_error(results, expected):
    """Of any row, relative to its length. It is NaN if any element is."""
    difference = results.astype(np.float32) - expected
    return np.max(np.linalg.norm(difference, axis=-1) / np.linalg.norm(expected, axis=-1))
