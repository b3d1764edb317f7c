"""Pages as pictures that any browser shows, in the frame of the polygons."""

import base64
import io
import itertools

from pydantic import Field

from seetell.core.documents import Page, load_pages
from seetell.core.drawing import picture
from seetell.core.errors import DocumentError
from seetell.core.parts import pages_of
from seetell.core.result import Failure, Outcome

AT_ONCE = 8  # pages


class Previews(Outcome):
    images: list[str] = Field(default=[], description="data: URLs")


def jpeg(page: Page) -> bytes:
    file = io.BytesIO()
    picture(page).save(file, "JPEG", quality=82)
    return file.getvalue()


def previews(data: bytes, name: str, first: int, count: int, part: Outcome | None) -> Previews:
    try:
        if part:  # only the wanted pages are kept
            pages = pages_of(data, part.model_copy(update={"pages": part.pages[first - 1 : first - 1 + count]}))
        else:
            pages = list(itertools.islice(load_pages(data), first - 1, first - 1 + count))
        images = [f"data:image/jpeg;base64,{base64.b64encode(jpeg(page)).decode()}" for page in pages]
    except DocumentError as error:
        return Previews(source=name, status="failed", error=Failure.of(error))
    return Previews(source=name, images=images)
