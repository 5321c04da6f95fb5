"""A BERT checkpoint's files, such as those of sentence-transformers/all-MiniLM-L6-v2."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # where sentence-transformers cuts this model's input

_FILES = ["config.json", "model.safetensors", "tokenizer.json"]

# Each part of a layer, and the checkpoint's modules that are stacked to make it.
_PARTS = {
    "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mix": ["attention.output.dense"],
    "mix_norm": ["attention.output.LayerNorm"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "down_norm": ["output.LayerNorm"],
}


def find(model: str) -> Path:
    """The folder of that name, or else a download from the Hugging Face hub."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download  # slow to load, and workers have no use for it

    try:
        return Path(snapshot_download(model, allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        raise OSError(f"{model} is no folder, and cannot be downloaded: {error}") from error


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        if missing := [name for name in _FILES if not (folder / name).is_file()]:
            raise ValueError(f"{folder} has no {' or '.join(missing)}")
        config = json.loads((folder / "config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError(f"{folder} does not hold a BERT model with GELU")
        self.folder = folder
        self.width: int = config["hidden_size"]
        self.vocabulary: int = config["vocab_size"]
        self.heads: int = config["num_attention_heads"]
        self.layers: int = config["num_hidden_layers"]
        self.epsilon: float = config["layer_norm_eps"]
        self._file: Any = safe_open(folder / "model.safetensors", "numpy")
        self._sources = {"norm": ["embeddings.LayerNorm"]} | {
            f"{layer}.{part}": [f"encoder.layer.{layer}.{module}" for module in modules]
            for layer in range(self.layers)
            for part, modules in _PARTS.items()
        }

    def identity(self) -> str:
        """Changes when the weights do."""
        status = (self.folder / "model.safetensors").stat()
        return f"{status.st_dev}-{status.st_ino}-{status.st_mtime_ns}"

    def tokenize(self, sentences: list[str]) -> list[list[int]]:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        encodings = [tokenizer.encode(sentence) for sentence in sentences]
        if cut := [number for number, x in enumerate(encodings, 1) if x.overflowing]:
            print(
                f"{Path(sys.argv[0]).name}: sentences cut at the model's {MAX_TOKENS} tokens: "
                f"{len(cut)}, of which the first is number {cut[0]}",
                file=sys.stderr,
            )
        return [encoding.ids for encoding in encodings]

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of every tensor(), without reading any."""
        shapes: dict[str, tuple[int, ...]] = {
            "words": (self.vocabulary, self.width),
            "positions": (MAX_TOKENS, self.width),
            "zeros": (1, self.width),
        }
        for part, modules in self._sources.items():
            for kind in "weight", "bias":
                rows, *rest = self._file.get_slice(f"{modules[0]}.{kind}").get_shape()
                shapes[f"{part}.{kind}"] = (len(modules) * rows, *rest)
        return shapes

    def tensor(self, name: str) -> NDArray[Any]:
        if name == "words":
            return self._read("embeddings.word_embeddings.weight")
        if name == "zeros":
            return np.zeros((1, self.width), np.float32)
        if name == "positions":
            positions = self._read("embeddings.position_embeddings.weight")[:MAX_TOKENS]
            first_segment = self._read("embeddings.token_type_embeddings.weight")[0]
            return np.asarray(positions + first_segment)
        part, kind = name.rsplit(".", 1)
        return np.concatenate([self._read(f"{module}.{kind}") for module in self._sources[part]])

    def _read(self, name: str) -> NDArray[Any]:
        return np.asarray(self._file.get_tensor(name))
