"""A page of any format, and the limits on what is loaded."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from PIL import Image

from seetell.core.errors import DocumentError
from seetell.core.geometry import Box
from seetell.core.marks import Annotation
from seetell.core.text import Line, Unit

MAX_BYTES = 1_000_000_000
MAX_PIXELS = 250_000_000  # of one page or picture; the largest phone cameras give 200 million
MAX_PAGES = 2_000
FETCH_AGAIN = "Fetch or save it again."  # what to do about an empty or damaged file

Mode = Literal["L", "RGB"]


class Patch(NamedTuple):
    """A part of a born-digital page in which a picture or outlines may show words."""

    box: Box
    draw: Callable[[Mode], Image.Image]  # gives that box alone, without the page's own text


@dataclass(frozen=True)
class Page:
    """A page in the frame that a viewer shows. It holds no pixels, so it is cheap to keep."""

    number: int
    width: float
    height: float
    unit: Unit
    lines: tuple[Line, ...] | None  # a born-digital page's own text; None when it must be read from pixels
    draw: Callable[[Mode], Image.Image] = field(repr=False)
    annotations: tuple[Annotation, ...] = ()
    patches: tuple[Patch, ...] = field(default=(), repr=False)  # to be read from pixels, in addition to `lines`
    unverified: tuple[Line, ...] = ()  # those of `lines` whose fonts may not draw what they claim to

    def image(self, mode: Mode = "L") -> Image.Image:
        """The whole frame, decoded anew. One of its pixels is `self.width / image.width` units."""
        return self.draw(mode)

    def with_lines(self, lines: tuple[Line, ...]) -> "Page":
        """The page with its whole text, so that nothing on it is read again."""
        return replace(self, lines=lines, patches=(), unverified=())


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise DocumentError("too_many_bytes", f"The file has {count:,} bytes; the limit is {MAX_BYTES:,}. Split it.")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        message = f"An image has {width:,} x {height:,} pixels; the limit is {MAX_PIXELS // 10**6} megapixels."
        raise DocumentError("too_many_pixels", f"{message} Scale it down.")


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise DocumentError("too_many_pages", f"The file has more pages than the limit of {MAX_PAGES:,}. Split it.")
