"""Embeds each line of a text with all-MiniLM-L6-v2, in workers that share one copy of its weights.

python3 embed.py sentences.txt -o embeddings.npy
python3 embed.py sentences.txt --nearest "a question"
"""

import argparse
import functools
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import gemmd
import numpy as np
from checkpoint import MODEL, Checkpoint, find
from encoder import Encoder
from numpy.typing import NDArray

NEAREST_SHOWN = 3


@functools.cache
def own_encoder(folder: Path) -> Encoder:
    return Encoder(Checkpoint(folder))


def embed_in_worker(folder: Path, ids: list[int]) -> NDArray[Any]:
    return own_encoder(folder).embed(ids)


def embed_all(folder: Path, sentences: list[str], workers: int) -> NDArray[Any]:
    checkpoint = Checkpoint(folder)
    tokens = checkpoint.tokenize(sentences)
    with ProcessPoolExecutor(workers) as pool:
        rows = list(pool.map(functools.partial(embed_in_worker, folder), tokens))
    return np.array(rows, np.float32).reshape(len(rows), checkpoint.width)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("text", type=Path, help="a UTF-8 file with a sentence on each line")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("-o", "--output", type=Path, help="a .npy file, to get a row for each line")
    task.add_argument("--nearest", metavar="QUERY", help="show the lines that are most like this")
    parser.add_argument("--workers", type=int, default=4, help="the number of processes (4)")
    parser.add_argument("--model", default=MODEL, help="a folder, or a name on Hugging Face's hub")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with arguments.text.open(encoding="utf-8-sig") as file:
        lines = [line.rstrip("\n") for line in file]
    folder = find(arguments.model)
    if arguments.output:
        np.save(arguments.output, embed_all(folder, lines, arguments.workers))
        return
    embeddings = embed_all(folder, [*lines, arguments.nearest], arguments.workers)
    cosines = embeddings[:-1] @ embeddings[-1]
    for line in np.argsort(-cosines)[:NEAREST_SHOWN]:
        print(f"{cosines[line]:.3f}  {lines[line]}")


if __name__ == "__main__":
    try:
        main()
    except (gemmd.Error, OSError, ValueError) as error:
        sys.exit(f"embed.py: {error}")
