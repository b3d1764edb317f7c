"""What the Extractor needs of a reader and of a model, and how a name becomes one."""

from collections.abc import Sequence
from typing import Literal, Protocol

from PIL import Image

from seetell.core.result import Findings
from seetell.core.text import PageText, Word
from seetell.models.runtime import locate


class PageReader(Protocol):
    name: str
    mode: Literal["L", "RGB"]  # of the images that it takes

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Each line's words, in the image's pixels."""


class Model(Protocol):
    name: str

    def find(self, pages: Sequence[PageText]) -> Findings: ...


def load_reader(name: str) -> PageReader:
    from seetell.models.reader.reader import Reader

    return Reader(locate(name))


def load_model(name: str) -> Model:
    from seetell.models.pointer.pointer import Pointer

    return Pointer(locate(name))
