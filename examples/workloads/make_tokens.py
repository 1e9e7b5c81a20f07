"""Writes tokens.npy.xz: the first 2^18 of distilgpt2's token ids for the King James Bible, as uint16.

Needs Debian's package bible-kjv, and `pip install numpy huggingface_hub 'tokenizers<1'`.
"""

import lzma
import subprocess
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer


def main() -> None:
    verses = subprocess.check_output(["bible", "-f", "gen1:1-rev22:21"], text=True).splitlines()
    text = "\n".join(verse.partition(" ")[2] for verse in verses[:10000])  # without their numbers
    ids = Tokenizer.from_file(hf_hub_download("distilbert/distilgpt2", "tokenizer.json")).encode(text).ids
    with lzma.open(Path(__file__).with_name("tokens.npy.xz"), "wb") as file:
        np.save(file, np.array(ids[: 1 << 18], np.uint16))


if __name__ == "__main__":
    main()
