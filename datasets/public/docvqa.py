"""DocVQA (Mathew et al., 2021): questions on single pages, each with the answers that count as right."""

import json
from dataclasses import dataclass
from pathlib import Path

from seetell.core.errors import UsageError


@dataclass(frozen=True)
class Question:
    id: int
    image: Path
    question: str
    answers: tuple[str, ...]  # none in the test split


def load_docvqa(split: str | Path) -> list[Question]:
    """One split, page by page: its JSON file, or a folder with one such file. documents/ lies beside the file."""
    files = sorted(Path(split).glob("*_v1.0*.json")) if Path(split).is_dir() else [Path(split)]
    if len(files) != 1:
        raise UsageError(f"{split} has {len(files)} files like train_v1.0.json. Name one DocVQA split's JSON file.")
    try:
        questions = [
            Question(row["questionId"], files[0].parent / row["image"], row["question"], tuple(row.get("answers", ())))
            for row in json.loads(files[0].read_bytes())["data"]
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{files[0]} is no DocVQA split ({type(error).__name__}: {error}).") from error
    if missing := sorted(image for image in {question.image for question in questions} if not image.is_file()):
        raise UsageError(f"{len(missing)} of the split's pages are missing, such as {missing[0]}.")
    return sorted(questions, key=lambda question: (question.image, question.id))
