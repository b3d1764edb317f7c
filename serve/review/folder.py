"""The review page as static files, for a reviewer who cannot reach a server."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.errors import DocumentError, UsageError
from seetell.core.parts import pages_of
from seetell.destination import ReviewStore
from seetell.destination.search import State
from seetell.extractor import Extractor
from seetell.models.runtime import cores
from seetell.serve.assets import assets, script
from seetell.serve.previews import jpeg
from seetell.serve.review.destination import open_for_review
from seetell.serve.review.records import Record

WITNESS = "assets/setup.js"  # by which an earlier review is known
UNDECIDED: list[State] = ["flagged", "failed"]


def write_review(destination: str, to: Path, reader: str | None = None, everything: bool = False) -> int:
    """Returns the number of documents. An earlier review in the folder is replaced, and any other file is kept."""
    store, settings = open_for_review(destination, reader)
    extractor = Extractor(settings)
    _ = extractor.reader  # loaded once, before the threads
    with storage.refusing(f"{destination} cannot be read"):
        entries = store.search(None if everything else UNDECIDED, sort="source", limit=sys.maxsize // 2).rows
    with storage.refusing(f"{to} cannot be written"):
        to.mkdir(parents=True, exist_ok=True)
        if not (to / WITNESS).is_file() and any((to / name).exists() for name in ("index.html", "assets", "pages")):
            raise UsageError(f"{to} holds files that a review would replace. Name another --to.")
        with TemporaryDirectory(dir=to, prefix=".") as folder:  # a fault must not cost the earlier review
            draft = Path(folder)
            for name in "assets", "pages":
                (draft / name).mkdir()
            entries = list(ahead(lambda entry: _write_document(draft, entry, store, extractor), entries, cores()))
            for path, data in assets(threshold=settings.review_threshold, entries=entries).items():
                if "docs." not in path:
                    (draft / path).write_bytes(data)
            for made in list(draft.iterdir()):
                if (to / made.name).is_dir():
                    shutil.rmtree(to / made.name)
                made.replace(to / made.name)
    return len(entries)


def _write_document(draft: Path, entry: dict[str, Any], store: ReviewStore, extractor: Extractor) -> dict[str, Any]:
    """Write a document's pictures and its script, and return its entry in the list."""
    stored = store.get(entry["id"])
    record = Record.of(stored, [], extractor.settings.locale).model_dump(mode="json")
    content: dict[str, Any] = {"record": record, "images": [], "lines": []}
    if stored.extracted.pages:
        try:
            data = store.read(stored.id)
            for page in pages_of(data, stored.extracted):
                content["images"].append(path := f"pages/{stored.id}-{page.number}.jpg")
                (draft / path).write_bytes(jpeg(page))
            reading = extractor.read(data, part=stored.extracted)  # a destination keeps no words
            content["lines"] = reading.model_dump(mode="json")["lines"]
        except DocumentError as error:
            content["notice"] = error.message
    (draft / f"pages/{stored.id}.js").write_bytes(script("arrived", content))
    return entry | {"revision": stored.revision}
