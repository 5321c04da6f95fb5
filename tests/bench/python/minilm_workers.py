"""Runs one side of minilm.py, and prints its figures as JSON."""

import itertools
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import time

import numpy as np

MIN_COSINE = 0.999
WARM_UP_PASSES = 2  # gemmd records a graph when it sees a length for the second time


def gpu_mib(device):
    """All that is in use on the card, so contexts and the daemon's own memory count."""
    if device == "cpu":
        return 0
    query = "nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"
    return int(subprocess.check_output(query))


def make_encoder(job):
    """The imports are part of a worker's start."""
    from checkpoint import Checkpoint

    if job["encoder"] == "gemmd":
        from encoder import Encoder

        return Encoder(Checkpoint(job["folder"]))
    import minilm_torch

    kind = minilm_torch.GraphEncoder if job["encoder"] == "graphs" else minilm_torch.Encoder
    return kind(Checkpoint(job["folder"]), job["device"])


def work(job, seed, parent):
    sentences = job["sentences"]
    order = np.random.default_rng(seed).permutation(len(sentences)).tolist()
    encoder = make_encoder(job)
    encoder.embed(sentences[order[0]])
    first = time.monotonic()
    for number in order * WARM_UP_PASSES:
        encoder.embed(sentences[number])
    parent.send((first, time.monotonic()))

    end, seconds, results = parent.recv(), [], []
    for number in itertools.cycle(order):
        start = time.monotonic()
        if start >= end:
            break
        results.append(encoder.embed(sentences[number]))
        seconds.append(time.monotonic() - start)
    expected = job["expected"][np.resize(order, len(results))]
    parent.send((seconds, np.sum(results * expected, -1) / np.linalg.norm(results, axis=-1)))
    parent.recv()


def start_workers(job):
    context, pipes = multiprocessing.get_context("spawn"), []
    for seed in range(job["workers"]):
        parent_end, worker_end = context.Pipe()
        context.Process(target=work, args=(job, seed, worker_end), daemon=True).start()
        worker_end.close()
        pipes.append(parent_end)
    return pipes


def exchange_with_all(pipes, message):
    for pipe in pipes:
        pipe.send(message)
    return [pipe.recv() for pipe in pipes]


def run_workers(job):
    idle_mib, start = gpu_mib(job["device"]) - job["mib_before"], time.monotonic()
    pipes = start_workers(job)
    first_s, warm_s = np.max([pipe.recv() for pipe in pipes], 0) - start
    replies = exchange_with_all(pipes, time.monotonic() + job["seconds"])
    mib = gpu_mib(job["device"]) - job["mib_before"]
    for pipe in pipes:
        pipe.send(None)
    for worker in multiprocessing.active_children():
        worker.join()

    seconds, cosines = map(np.concatenate, zip(*replies, strict=True))
    if not cosines.min() >= MIN_COSINE:
        sys.exit(f"an embedding has a cosine of only {cosines.min()} with that of transformers")
    p50_us, p99_us = 1e6 * np.percentile(seconds, [50, 99])
    return {"rate": len(seconds) / job["seconds"], "p50_us": p50_us, "p99_us": p99_us,
            "mib": mib, "idle_mib": idle_mib, "first_s": first_s, "warm_s": warm_s,
            "cosine": float(cosines.min())}


if __name__ == "__main__":
    # The workers are the parallelism. Threads of their own would only fight for the cores.
    os.environ["OMP_NUM_THREADS"] = "1"
    with open(sys.argv[1], "rb") as file:
        print(json.dumps(run_workers(pickle.load(file))))
