"""The kinds of model: what the Extractor needs of each, how a name becomes one, and which recipes train it."""

import pkgutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from PIL import Image

from seetell.core.documents import Page
from seetell.core.hints import Hint
from seetell.core.marks import Mark
from seetell.core.result import Findings, Value
from seetell.core.text import PageText, Word
from seetell.models.manifest import read_manifest
from seetell.models.runtime import locate


class PageReader(Protocol):
    name: str
    mode: Literal["L", "RGB"]  # of the images that it takes

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Each line's words, in the image's pixels."""


class Model(Protocol):
    name: str

    def find(self, pages: Sequence[PageText], hints: Sequence[Hint] = ()) -> Findings: ...


@runtime_checkable
class PixelModel(PageReader, Protocol):
    """A model that needs no reader."""

    def tell(self, pages: Iterable[Page], questions: Sequence[str], whole: bool) -> tuple[Findings, dict[str, Value]]:
        """The fields that the questions ask for, or with `whole` all that it can find; and the questions' answers."""

    def parse(self, image: Image.Image) -> dict[str, Any]:
        """A receipt in the form of CORD's labels."""


class MarksModel(Protocol):
    name: str

    def find(self, page: Page, text: PageText) -> list[Mark]:
        """In reading order."""


class Kind(NamedTuple):
    """One kind of model. Classes are given as "module:Class" within this package, so that none is imported unused."""

    role: str  # what the Extractor uses it for; kinds of one role can stand in for each other
    inference: str  # the class that is made from a folder
    pretrain: dict[str, str]  # its recipes by stage, in order; all of them export into one folder
    finetune: dict[str, str] | None = None  # where these differ
    finetunes_shipped: bool = True  # whether fine-tuning starts from the shipped weights when no --init is given


KINDS = {
    "reader": Kind(
        "reader",
        "reader.reader:Reader",
        {"detector": "reader.train_detector:DetectorRecipe", "recogniser": "reader.train_recogniser:RecogniserRecipe"},
    ),
    "multiscript": Kind(
        "multiscript",
        "reader.multiscript.multiscript:Multiscript",
        {"multiscript": "reader.multiscript.train_multiscript:MultiscriptRecipe"},
    ),
    "pointer": Kind(
        "model",
        "pointer.pointer:Pointer",
        {"pointer": "pointer.train_pointer:PointerRecipe"},
        {"pointer": "pointer.adapt:AdaptRecipe"},
    ),
    "stnet": Kind(
        "model",
        "stnet.stnet:STNet",
        {"stnet": "stnet.pretrain:PretrainRecipe"},
        {"stnet": "stnet.finetune:FinetuneRecipe"},
        finetunes_shipped=False,
    ),
    "answerer": Kind("answerer", "answerer.answerer:Answerer", {"answerer": "answerer.train_answerer:AnswererRecipe"}),
    "marks": Kind("marks", "marks.marks:MarkFinder", {"marks": "marks.train_marks:MarksRecipe"}),
    "ocr-mix": Kind(
        "marks",
        "ocr_mix.ocr_mix:OcrMixFinder",
        {"ocr-mix": "ocr_mix.train_ocr_mix:OcrMixRecipe"},
        finetunes_shipped=False,
    ),
}


def resolve(path: str) -> Any:
    """The class that an entry of KINDS names."""
    return pkgutil.resolve_name(f"{__package__}.{path}")


def load(name: str, role: str) -> Any:
    """The model with this built-in name, folder or hub id, which must be of a kind that has this role."""
    folder = locate(name)
    return resolve(KINDS[_kind(folder, role)].inference)(folder)


def _kind(folder: Path, role: str) -> str:
    return read_manifest(folder, [name for name, kind in KINDS.items() if kind.role == role]).kind


def sees_pixels(model: str) -> bool:
    return _kind(locate(model), "model") == "stnet"


def load_reader(name: str, locale: str | None = None) -> PageReader:
    """PaddleOCR's folders are not written by seetell, so they are known by their own configuration files.

    The locale chooses among its recognisers, each of which knows other scripts.
    """
    folder = None if name == "paddleocr" else locate(name)
    if folder is None or any(folder.glob("*/inference.yml")) or (folder / "inference.yml").exists():
        return resolve("paddle.reader:PaddleReader")(folder, locale)
    return load(str(folder), "reader")


def load_model(name: str) -> Model | PixelModel:
    return load(name, "model")


def load_marks_model(name: str) -> MarksModel:
    return load(name, "marks")
