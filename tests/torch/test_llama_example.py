"""The Llama example's greedy tokens against those of transformers, in float32."""

import json
import os
import subprocess
import sys
from pathlib import Path

import gemmd
import pytest
import torch
import transformers

EXAMPLE = Path(__file__).parents[2] / "client-lib/examples/llama"
sys.path.insert(0, str(EXAMPLE))

import decoder  # noqa: E402
from llama_files import MODEL, Checkpoint, find  # noqa: E402
from weights import Quantising  # noqa: E402

PROMPTS = [
    "The capital of France is",
    "def fibonacci(n):",
    "Once upon a time, in a land far away,",
    "1, 2, 3,",
    "Water boils at",
    "Dear Sir or Madam,",
    "The three primary colours are",
    "Gravity",
]
LLAMA_3 = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def greedy(model, prompt, count):
    output = model.generate(torch.tensor([prompt]), max_new_tokens=count, do_sample=False)
    start = len(prompt)
    return output[0, start:].tolist()


def generate(*arguments):
    command = [sys.executable, "-B", EXAMPLE / "generate.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def small_model(folder, kind, **options):
    """Every parameter is random, so that a bias or a norm that is left out shows."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=200,
        hidden_size=48,
        intermediate_size=80,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=16,
        eos_token_id=None,
        **options,
    )
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    for parameter in model.parameters():
        parameter.data.normal_(0, 0.3 if parameter.ndim > 1 else 1)
    model.save_pretrained(folder, max_shard_size="100KB")
    return model


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("llama", {"rope_parameters": LLAMA_3, "attention_bias": True, "mlp_bias": True}),
        ("mistral", {"sliding_window": 6}),
        ("qwen2", {"tie_word_embeddings": True}),
        ("qwen3", {}),
    ],
)
def test_each_kind_of_model(kind, options, tmp_path, monkeypatch):
    model = small_model(tmp_path, kind, **options)
    monkeypatch.setattr(decoder, "PROMPT_STEP", 8)
    ours = decoder.Decoder(Checkpoint(tmp_path), capacity=24)
    for prompt in list(range(5, 24)), [7, 3, 100]:
        assert list(ours.generate(prompt)) == greedy(model, prompt, 25 - len(prompt))


@pytest.mark.parametrize("dtype", ["int4", "int8"])
def test_integer_weights_give_the_tokens_of_the_rounded_model(dtype, tmp_path):
    model = small_model(tmp_path, "qwen2")
    for parameter in model.model.layers.parameters():
        if parameter.ndim == 2:
            parts = gemmd.quantise(parameter, dtype, block=32, scale_dtype="float16")
            q, scales, zeros = (torch.from_numpy(x.astype("float32")) for x in parts)
            blocks = torch.arange(q.shape[1]) // 32
            parameter.data = scales[:, blocks] * (q - zeros[:, blocks])
    ours = decoder.Decoder(Checkpoint(tmp_path), 10, "float16", quantising=Quantising(dtype, 32))
    tokens = [7, 3, 100, *ours.generate([7, 3, 100])]
    logits = model(torch.tensor([tokens[:-1]])).logits[0, 2:]
    # float16 may decide a near tie the other way.
    assert (logits.amax(-1) - logits[range(8), tokens[3:]]).max() < 0.05


def test_sampling_follows_the_seed(tmp_path):
    small_model(tmp_path, "llama")
    ours = decoder.Decoder(Checkpoint(tmp_path), capacity=12, dtype="bfloat16", temperature=5)
    first, again, other = (list(ours.generate([1, 2], seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.skipif(os.getenv("GEMMD_TEST_DEVICE") == "hipsim", reason="too slow on the simulator")
def test_eight_workers_on_the_real_model():
    try:
        folder = find(MODEL)
    except OSError:
        pytest.skip("the model cannot be downloaded")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    prompts = [f"--prompt={text}" for text in PROMPTS]
    result = generate("--model", folder, *prompts, "--max-new-tokens=5", "--workers=8", "--json")
    assert result.returncode == 0, result.stderr
    tokens = [json.loads(line)["tokens"] for line in result.stdout.splitlines()]
    assert [len(x) for x in tokens] == [5] * len(PROMPTS)
    # Each token must be the likeliest after those before it, which one pass shows for all five.
    for text, new in zip(PROMPTS, tokens, strict=True):
        with torch.no_grad():
            logits = model(torch.tensor([tokenizer.encode(text) + new[:-1]]), logits_to_keep=5)[0]
        assert logits[0].argmax(-1).tolist() == new


def test_mistakes_are_named(tmp_path):
    assert "has no tokenizer.json" in generate("--model", tmp_path, "--prompt=x").stderr
    assert "--block needs --weights" in generate("--prompt=x", "--block=32").stderr
    small_model(tmp_path, "gemma")
    with pytest.raises(ValueError, match="the model is 'gemma' but must be one of llama"):
        Checkpoint(tmp_path)
