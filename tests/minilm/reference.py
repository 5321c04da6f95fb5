"""Embeddings from the transformers library, on the CPU in float32.

    python3 tests/minilm/reference.py

rewrites embeddings.npy from sentences.txt, which spares the tests an install of PyTorch.
"""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@torch.inference_mode()
def embed_all(model, sentences):
    """As the model's card has it: the mean over a sentence's tokens, brought to length 1."""
    bert = AutoModel.from_pretrained(model, dtype=torch.float32)
    means = [bert(torch.as_tensor(ids)[None]).last_hidden_state[0].mean(0) for ids in sentences]
    return torch.nn.functional.normalize(torch.stack(means)).numpy()


if __name__ == "__main__":
    here = Path(__file__).parent
    lines = (here / "sentences.txt").read_text("utf-8").splitlines()
    tokens = AutoTokenizer.from_pretrained(MODEL)(lines, truncation=True, max_length=256)
    np.save(here / "embeddings.npy", embed_all(MODEL, tokens["input_ids"]).astype(np.float16))
