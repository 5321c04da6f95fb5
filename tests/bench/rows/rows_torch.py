"""Times PyTorch for bench_rows. Reads lines of "operation type m n" and prints microseconds."""
import math
import statistics
import sys

EXIT_SKIP = 77
ROUNDS = 3
CALLS_PER_ROUND = 8

try:
    import torch
    from torch.nn import functional
except ImportError:
    sys.exit(EXIT_SKIP)

TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}
OPERATIONS = {
    "softmax": lambda x, gamma, bias: torch.softmax(x, 1),
    "layernorm": lambda x, gamma, bias: functional.layer_norm(x, gamma.shape, gamma, bias, 1e-5),
    "rmsnorm": lambda x, gamma, bias: functional.rms_norm(x, gamma.shape, gamma, 1e-5),
    "amax": lambda x, gamma, bias: torch.linalg.vector_norm(x, math.inf),
    "transform": lambda x, gamma, bias: x.clone(),
    "transpose": lambda x, gamma, bias: x.t().contiguous().t(),
}


def time_round_us(operation, operands):
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    operation(*operands)  # keeps the GPU busy while the first timed call is launched
    start.record()
    for _ in range(CALLS_PER_ROUND):
        operation(*operands)
    end.record()
    end.synchronize()
    return start.elapsed_time(end) * 1000 / CALLS_PER_ROUND


def check(name, x, gamma, bias):
    """Compares the last rows, or amax's one value, with the same in float64."""
    result = OPERATIONS[name](x, gamma, bias)
    if name != "amax":
        x, result = x[-2:], result[-2:]
    expected = OPERATIONS[name](x.double(), gamma.double(), bias.double())
    if not (result - expected).norm() <= 8 * torch.finfo(x.dtype).eps * expected.norm():
        sys.exit(f"PyTorch's {name} is wrong")


def main():
    if not torch.cuda.is_available():
        sys.exit(EXIT_SKIP)
    for line in sys.stdin:
        name, dtype, m, n = line.split()
        operands = [torch.rand(shape, dtype=TYPES[dtype], device="cuda") - 0.5
                    for shape in ((int(m), int(n)), int(n), int(n))]
        check(name, *operands)
        rounds = [time_round_us(OPERATIONS[name], operands) for _ in range(ROUNDS)]
        print(statistics.median(rounds), flush=True)


main()
