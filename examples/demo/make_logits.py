"""Writes logits.npy: distilgpt2's logits for the token after each prompt, one float16 row a prompt.

Each row's greatest is subtracted, which changes no probability and keeps float16 precise where it matters.

Needs `pip install numpy huggingface_hub safetensors 'tokenizers<1'`, and downloads the model (350 MB).
"""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "distilbert/distilgpt2"
PROMPTS = ["The president of the United", "When she opened the door, she saw a"]

Array = NDArray[np.float64]


def softmax(x: Array) -> Array:
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


class Gpt2:
    """The forward pass, in float64 so that the rounded result hardly depends on the machine's BLAS."""

    def __init__(self, name: str) -> None:
        self.config = json.loads(Path(hf_hub_download(name, "config.json")).read_text())
        saved = load_file(hf_hub_download(name, "model.safetensors"))
        self.weights = {key.removeprefix("transformer."): value for key, value in saved.items()}

    def normalise(self, layer: str, x: Array) -> Array:
        spread = np.sqrt(x.var(axis=-1, keepdims=True) + self.config["layer_norm_epsilon"])
        standard = (x - x.mean(axis=-1, keepdims=True)) / spread
        return standard * self.weights[f"{layer}.weight"] + self.weights[f"{layer}.bias"]

    def linear(self, layer: str, x: Array) -> Array:
        return x @ self.weights[f"{layer}.weight"] + self.weights[f"{layer}.bias"]

    def attend(self, layer: str, x: Array) -> Array:
        projected = self.linear(f"{layer}.c_attn", x).reshape(len(x), 3, self.config["n_head"], -1)
        queries, keys, values = projected.transpose(1, 2, 0, 3)
        scores = queries @ keys.transpose(0, 2, 1) / np.sqrt(keys.shape[-1])
        mixed = softmax(np.where(np.tri(len(x), dtype=bool), scores, -np.inf)) @ values
        return self.linear(f"{layer}.c_proj", mixed.transpose(1, 0, 2).reshape(x.shape))

    def next_token_logits(self, tokens: list[int]) -> Array:
        embeddings = self.weights["wte.weight"]
        x = embeddings[tokens].astype(np.float64) + self.weights["wpe.weight"][: len(tokens)]
        for block in (f"h.{i}" for i in range(self.config["n_layer"])):
            x = x + self.attend(f"{block}.attn", self.normalise(f"{block}.ln_1", x))
            hidden = gelu(self.linear(f"{block}.mlp.c_fc", self.normalise(f"{block}.ln_2", x)))
            x = x + self.linear(f"{block}.mlp.c_proj", hidden)
        logits = embeddings @ self.normalise("ln_f", x[-1])
        return logits - logits.max()


def main() -> None:
    model = Gpt2(MODEL)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    rows = [model.next_token_logits(tokenizer.encode(prompt).ids) for prompt in PROMPTS]
    for prompt, row in zip(PROMPTS, rows):
        likeliest = (f"{token} {tokenizer.decode([int(token)])!r}" for token in np.argsort(-row)[:3])
        print(f"{prompt}: {', '.join(likeliest)}")
    np.save(Path(__file__).with_name("logits.npy"), np.array(rows, dtype=np.float16))


if __name__ == "__main__":
    main()
