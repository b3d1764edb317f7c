"""Novels cut into the paper's chunks, and split by novel."""

import re
import zlib
from functools import cache
from pathlib import Path
from typing import Literal

from seetell.core.errors import UsageError

Split = Literal["train", "validation", "test"]
Paragraph = list[str]  # its sentences

USUAL_TOKENS, MOST_TOKENS = 200, 500  # in a chunk (Appendix V-A and V-B)
TOKEN = re.compile(r"\w+|\S")
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Mr|Dr|St))(?<!\bMrs)([.!?][\"'”’)]*) (?=[\"'“‘(]*[A-Z])")


@cache
def novels(folder: str, split: Split) -> list[Path]:
    """A tenth of the folder's novels each for validation and testing, at least one, and the rest for training."""
    paths = sorted(Path(folder).glob("*.txt"), key=lambda path: zlib.crc32(path.name.encode()))
    if len(paths) < 3:
        raise UsageError(f"{folder} has {len(paths)} .txt files. HAUR-5 is split by novel, so it needs at least 3.")
    held = max(1, round(len(paths) / 10))
    return {"test": paths[:held], "validation": paths[held : 2 * held], "train": paths[2 * held :]}[split]


@cache
def paragraphs(path: Path) -> list[Paragraph]:
    """The running text, without Project Gutenberg's wrapping, headings and lists of contents."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text.") from error
    text = re.split(r"\*\*\* ?START OF.*", text, maxsplit=1)[-1]
    text = re.split(r"\*\*\* ?END OF|End of (?:the )?Project Gutenberg", text, maxsplit=1)[0]
    blocks = (" ".join(block.split()) for block in re.split(r"\n\s*\n", re.sub("-{2,}", "—", text.replace("_", ""))))
    return [
        SENTENCE_END.sub("\\1\n", block).split("\n")
        for block in blocks
        if block and block[-1] in ".!?:\"'”’" and not block.isupper() and not re.search(r"(?i:chapter) [\dIVXL]", block)
    ]


@cache
def chunks(path: Path) -> list[list[Paragraph]]:
    """Whole paragraphs up to the usual size. One that would pass the limit is cut between sentences."""
    done: list[list[Paragraph]] = []
    chunk: list[Paragraph] = []
    size = 0
    for paragraph in paragraphs(path):
        chunk.append([])
        for sentence in paragraph:
            tokens = len(TOKEN.findall(sentence))
            if size + tokens > MOST_TOKENS:
                done.append([part for part in chunk if part])
                chunk, size = [[]], 0
            if tokens <= MOST_TOKENS:
                chunk[-1].append(sentence)
                size += tokens
        if size >= USUAL_TOKENS:
            done.append([part for part in chunk if part])
            chunk, size = [], 0
    found = [chunk for chunk in done if chunk]
    if not any(len(chunk) > 1 for chunk in found):
        raise UsageError(f"{path} needs at least {USUAL_TOKENS} words in paragraphs, with blank lines between them.")
    return found


@cache
def short_sentences(path: Path) -> list[str]:
    return [sentence for paragraph in paragraphs(path) for sentence in paragraph if 15 <= len(sentence) <= 50]
