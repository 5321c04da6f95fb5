"""A checkpoint with all-MiniLM-L6-v2's shapes and random weights, for a machine with no network."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, INNER, LAYERS, VOCABULARY, POSITIONS = 384, 1536, 6, 30522, 512
CONFIG = {
    "model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12, "vocab_size": VOCABULARY,
    "hidden_size": WIDTH, "intermediate_size": INNER, "num_hidden_layers": LAYERS,
    "num_attention_heads": 12, "max_position_embeddings": POSITIONS,
}
TABLES = {"word": VOCABULARY, "position": POSITIONS, "token_type": 2}
LAYER_MODULES = {
    **{f"attention.self.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")},
    "attention.output.dense": (WIDTH, WIDTH),
    "attention.output.LayerNorm": (WIDTH,),
    "intermediate.dense": (INNER, WIDTH),
    "output.dense": (WIDTH, INNER),
    "output.LayerNorm": (WIDTH,),
}
DEVIATION = 0.05  # about that of the real weights


def write_random_model(folder):
    random = np.random.default_rng(0)

    def draw(*shape):
        return DEVIATION * random.standard_normal(shape, np.float32)

    modules = {"embeddings.LayerNorm": (WIDTH,), "pooler.dense": (WIDTH, WIDTH)}
    for layer in range(LAYERS):
        modules |= {f"encoder.layer.{layer}.{name}": x for name, x in LAYER_MODULES.items()}
    tensors = {f"embeddings.{name}_embeddings.weight": draw(n, WIDTH) for name, n in TABLES.items()}
    for name, shape in modules.items():
        tensors[f"{name}.weight"] = draw(*shape) + name.endswith("LayerNorm")
        tensors[f"{name}.bias"] = draw(shape[0])
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer.json").touch()  # the benchmark draws its tokens
    return folder
