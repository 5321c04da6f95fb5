"""The GPU memory that eight processes take for GPT-2's weights, as copies and as shared weights.

    with_daemon python3 shared_weights.py

The memory is that of the whole device, so nothing else may be using it, not even the tuner.
"""

import copy
import multiprocessing
import os

# Otherwise importing transformers may start CUDA, which a forked process cannot use.
os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"

import gemmd.torch  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402

PROCESSES = 8
TIMEOUT_S = 60


def used_mib(barrier):
    """While all of the processes stand still."""
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    barrier.wait(TIMEOUT_S)
    free, total = torch.cuda.mem_get_info()
    barrier.wait(TIMEOUT_S)
    return (total - free) / 2**20


def measure(model, move, barrier):
    before = used_mib(barrier)
    model = move(copy.deepcopy(model))
    taken = used_mib(barrier) - before
    ids = torch.arange(1024, device="cuda")[None]
    return taken, model(ids, labels=ids).loss.item()


@torch.no_grad()
def work(number, model, barrier):
    gemmd.torch.enable()
    torch.zeros(1, device="cuda")
    copies, own_loss = measure(model, torch.nn.Module.cuda, barrier)
    shared, loss = measure(model, gemmd.torch.share_weights, barrier)
    assert abs(loss - own_loss) < 1e-4 * own_loss and gemmd.torch.report().taken
    if number == 0:
        one = sum(x.nbytes for x in model.parameters()) / 2**20
        print(f"The weights are {one:.0f} MiB. {PROCESSES} processes take {copies:.0f} MiB with "
              f"copies and {shared:.0f} MiB with shared weights; loss {own_loss} and {loss}")


def main():
    torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).to(torch.bfloat16).eval()
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(PROCESSES)
    workers = [context.Process(target=work, args=(i, model, barrier)) for i in range(PROCESSES)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert not any(worker.exitcode for worker in workers)


if __name__ == "__main__":
    main()
