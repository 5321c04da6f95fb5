"""Continues prompts with a Llama-style model, in workers that share one copy of its weights.

python3 generate.py --prompt "The capital of France is"
python3 generate.py --prompt "Once upon a time" --prompt "Dear Sir," --workers 2
"""

import argparse
import functools
import itertools
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import gemmd
from decoder import Decoder
from llama_files import MODEL, Checkpoint, find
from tokenizers import Tokenizer
from weights import Quantising

DTYPES = "float32", "bfloat16", "float16"
BLOCK = 64


class Job(NamedTuple):
    """What all the prompts have in common."""

    folder: Path
    capacity: int
    dtype: str
    temperature: float
    quantising: Quantising | None
    max_new_tokens: int


@functools.cache
def own_model(job: Job) -> tuple[Decoder, list[int]]:
    checkpoint = Checkpoint(job.folder)
    decoder = Decoder(checkpoint, job.capacity, job.dtype, job.temperature, job.quantising)
    return decoder, checkpoint.end_tokens


def continue_prompt(job: Job, prompt: list[int], seed: int) -> list[int]:
    decoder, end_tokens = own_model(job)
    tokens = []
    for token in itertools.islice(decoder.generate(prompt, seed), job.max_new_tokens):
        tokens.append(token)
        if token in end_tokens:
            break
    return tokens


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} must be 1 or more")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--model", default=MODEL, help="a folder, or a name on Hugging Face's hub")
    add("--prompt", action="append", required=True, help="a text to continue; give any number")
    add("--max-new-tokens", type=positive, default=64, help="the most for each prompt (64)")
    add("--workers", type=positive, default=1, help="processes (1); spare ones repeat the prompts")
    add("--dtype", choices=DTYPES, help="(float32, or bfloat16 with --weights)")
    add("--weights", choices=["int4", "int8"], help="quantise the layers' matrices")
    add("--block", type=int, choices=[32, 64, 128], help=f"weights for each scale ({BLOCK})")
    add("--temperature", type=float, default=0, help="0 takes the likeliest token (0)")
    add("--seed", type=int, default=0, help="of the first prompt; the next has one more (0)")
    add("--json", action="store_true", help="print a line for each prompt, with the tokens too")
    arguments = parser.parse_args()
    if arguments.block and not arguments.weights:
        parser.error("--block needs --weights")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    folder = find(arguments.model)
    if not (folder / "tokenizer.json").is_file():
        raise ValueError(f"{folder} has no tokenizer.json")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    count = max(len(arguments.prompt), arguments.workers)
    texts = list(itertools.islice(itertools.cycle(arguments.prompt), count))
    prompts = [tokenizer.encode(text).ids for text in texts]
    capacity = max(map(len, prompts)) + arguments.max_new_tokens
    block = arguments.block or BLOCK
    quantising = Quantising(arguments.weights, block) if arguments.weights else None
    dtype = arguments.dtype or ("bfloat16" if quantising else "float32")
    job = Job(folder, capacity, dtype, arguments.temperature, quantising, arguments.max_new_tokens)
    with ProcessPoolExecutor(arguments.workers) as pool:
        seeds = itertools.count(arguments.seed)
        results = pool.map(functools.partial(continue_prompt, job), prompts, seeds)
        for text, prompt, tokens in zip(texts, prompts, results, strict=True):
            whole = tokenizer.decode(prompt + tokens)
            record = {"prompt": text, "text": whole, "tokens": tokens}
            print(json.dumps(record) if arguments.json else whole, flush=True)


if __name__ == "__main__":
    try:
        main()
    except (gemmd.Error, OSError, ValueError) as error:
        sys.exit(f"generate.py: {error}")
