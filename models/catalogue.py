"""What the Extractor needs of a reader and of a model, and how a name becomes one."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, runtime_checkable

from PIL import Image

from seetell.core.documents import Page
from seetell.core.marks import Mark
from seetell.core.result import Findings, Value
from seetell.core.text import PageText, Word
from seetell.models import ocr_mix, stnet
from seetell.models.runtime import locate


class PageReader(Protocol):
    name: str
    mode: Literal["L", "RGB"]  # of the images that it takes

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Each line's words, in the image's pixels."""


class Model(Protocol):
    name: str

    def find(self, pages: Sequence[PageText]) -> Findings: ...


@runtime_checkable
class PixelModel(PageReader, Protocol):
    """A model that needs no reader."""

    def tell(self, pages: Iterable[Page], questions: Sequence[str], whole: bool) -> tuple[Findings, dict[str, Value]]:
        """The fields that the questions ask for, or with `whole` all that it can find; and the questions' answers."""


class MarksModel(Protocol):
    name: str

    def find(self, page: Page, text: PageText) -> list[Mark]:
        """In reading order."""


def sees_pixels(model: str) -> bool:
    return (locate(model) / stnet.FILE).exists()


def load_reader(name: str) -> PageReader:
    folder = None if name == "paddleocr" else locate(name)
    if folder is None or any(folder.glob("*/inference.yml")) or (folder / "inference.yml").exists():
        from seetell.models.paddle.reader import PaddleReader

        return PaddleReader(folder)
    from seetell.models.reader.reader import Reader

    return Reader(folder)


def load_model(name: str) -> Model | PixelModel:
    if sees_pixels(name):
        from seetell.models.stnet.stnet import STNet

        return STNet(locate(name))
    from seetell.models.pointer.pointer import Pointer

    return Pointer(locate(name))


def load_marks_model(name: str) -> MarksModel:
    folder = ocr_mix.folder_of(name)
    if (folder / ocr_mix.CONFIG).exists():
        from seetell.models.ocr_mix.ocr_mix import OcrMixFinder

        return OcrMixFinder(folder)
    from seetell.models.marks.marks import MarkFinder

    return MarkFinder(folder)
