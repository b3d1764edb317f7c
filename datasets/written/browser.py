"""Lays the HTML out in Chromium, in varied typefaces and widths, and measures where its text stands."""

import io
import os
import random
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image
from pydantic import BaseModel

from seetell.core.errors import UsageError
from seetell.core.geometry import Box
from seetell.core.schema import DocumentType, Subtype

if TYPE_CHECKING:
    from playwright.sync_api import Page

HTML = Path(__file__).with_name("html")
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 718, 1047, 38  # CSS px: A4 less its margins, and those
SCALE = 2  # a screenshot's pixels to the CSS px
TYPEFACES = {
    "Liberation Sans|DejaVu Sans(?! Mono)( Condensed)?": (
        "Liberation Sans", "Liberation Sans Narrow", "Carlito", "DejaVu Sans", "Open Sans", "Roboto", "Lato",
        "Roboto Condensed", "Inter", "PT Sans", "Clear Sans", "Nimbus Sans", "URW Gothic", "Caladea",
    ),
    "Liberation Serif|DejaVu Serif": ("Liberation Serif", "Caladea", "P052", "C059", "PT Serif", "Roboto Slab"),
    "Liberation Mono|DejaVu Sans Mono": ("Liberation Mono", "DejaVu Sans Mono", "Courier Prime", "Inconsolata"),
}  # fmt: skip
OFFLINE = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Cell(NamedTuple):
    table: int
    row: int
    column: int


class Run(NamedTuple):
    """Characters with no space between them, in one element. Lengths are in CSS px."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    frame: int  # an index into `Measurements.frames`, or -1 for upright text
    tag: int | None  # an index into `Measurements.tags`
    cell: Cell | None

    def is_level_with(self, other: "Run") -> bool:
        return self.frame == other.frame and abs(self.baseline - other.baseline) < 0.4 * max(self.size, other.size)


class Tag(NamedTuple):
    field: str
    question: str | None


class Measurements(BaseModel):
    """What measure.js returns."""

    language: str
    type: DocumentType
    subtype: Subtype | None
    kind: str
    tags: list[Tag]
    frames: list[list[float]]
    page_breaks: list[float]
    runs: list[Run]


class Browser:
    def __init__(self, tab: "Page") -> None:
        self._tab = tab
        self._script = Path(__file__).with_name("measure.js").read_text("utf-8")

    def lay_out(self, file: Path, rng: random.Random | None = None) -> Measurements:
        """Show the document as it was written or, given `rng`, in other typefaces and spacing."""
        styles = (HTML / "base.css").read_text("utf-8") + f"html {{ width: {PAGE_WIDTH}px }}"
        if rng:
            styles += (
                f"html {{ width: {rng.randint(680, 860)}px }} body {{ line-height: {rng.uniform(1.1, 1.5):.2f} }}"
                f"td, th {{ padding: {rng.randint(0, 4)}px {rng.randint(4, 10)}px }}"
            )
        html = re.sub(r"<link [^>]*>", lambda _: f"<style>{styles}</style>", file.read_text("utf-8"))
        if rng:
            for written, others in TYPEFACES.items():
                html = re.sub(f"(?<=[\"'])({written})(?=[\"'])", rng.choice(others), html)
        return Measurements.model_validate_json(self._tab.evaluate(self._script, html))

    def screenshots(self, boxes: Sequence[Box]) -> list[Image.Image]:
        """The pages of the document that was laid out last, in grey. A page's text starts MARGIN below its top."""
        whole = Image.open(io.BytesIO(self._tab.screenshot(full_page=True, type="jpeg", quality=95))).convert("L")
        pages: list[Image.Image] = []
        for (left, top, right, bottom), following in zip_longest(boxes, boxes[1:]):
            start = max(0, top + MARGIN) if pages else 0
            end = min(bottom, whole.height / SCALE, following[1] + MARGIN if following else bottom)
            page = Image.new("L", (round(SCALE * (right - left)), round(SCALE * (bottom - top))), 255)
            part = whole.crop((0, round(SCALE * start), whole.width, round(SCALE * end)))
            page.paste(part, (round(-SCALE * left), round(SCALE * (start - top))))
            pages.append(page)
        return pages


@contextmanager
def open_browser() -> Iterator[Browser]:
    """One Chromium process, which cannot reach the network."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not path:
        raise UsageError("This needs Chromium: put `chromium` on PATH, or its path in CHROMIUM.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=OFFLINE) as chromium:
        tab = chromium.new_page(viewport={"width": 880, "height": 400}, device_scale_factor=SCALE, offline=True)
        tab.set_default_timeout(0)
        tab.set_content("<!doctype html>")  # A blank tab is in quirks mode.
        yield Browser(tab)
