"""Makes the word vectors from a sentence encoder: python -m seetell.models.word_vectors.distil"""

import json
import re
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel

from seetell.models.word_vectors import DIMENSIONS, FILE, WORD_START, comparable

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# How many of each script's commonest pieces are kept.
SCRIPTS = {"[a-z]+": 62_000, "[α-ω]+": 2_500, "[а-яіїєґ]+": 8_000, "[ぁ-ヿ一-鿿]+": 11_000, "[가-힣]+": 3_500}
START, END = 0, 2  # the teacher's tokens around a sentence


def chosen_pieces() -> dict[str, int]:
    """Each piece without case and accents, and the teacher's token for its commonest spelling."""
    vocabulary = json.loads(Path(hf_hub_download(TEACHER, "tokenizer.json")).read_bytes())["model"]["vocab"]
    pieces: dict[str, int] = {}
    for token in sorted(range(len(vocabulary)), key=lambda token: -vocabulary[token][1]):
        pieces.setdefault(comparable(vocabulary[token][0]), token)
    kept = (
        [piece for piece in pieces if re.fullmatch(f"{WORD_START}?{letters}", piece)][:count]
        for letters, count in SCRIPTS.items()
    )
    return {piece: pieces[piece] for script in kept for piece in script}


@torch.no_grad()
def distil() -> None:
    """Each piece is encoded as a sentence by itself, and the main components of those vectors are kept."""
    pieces, teacher = chosen_pieces(), AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    sentences = torch.tensor([[START, token, END] for token in pieces.values()])
    encoded = torch.cat([teacher(batch).last_hidden_state.float().mean(1) for batch in sentences.split(512)]).numpy()
    encoded -= encoded.mean(0)
    variances, axes = np.linalg.eigh(np.cov(encoded.T))
    # Half whitened, so that the first few components do not drown the others.
    vectors = encoded @ axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25
    scales = np.abs(vectors).max(1) / 127
    np.savez(
        FILE,
        pieces=np.frombuffer("\n".join(pieces).encode(), np.uint8),
        vectors=np.round(vectors / scales[:, None]).astype(np.int8),
        weights=scales.astype(np.float16),
    )


if __name__ == "__main__":
    distil()
