"""The review page as static files, for the documents of a bulk job that need review."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.documents import load_pages
from seetell.core.errors import DocumentError, UsageError
from seetell.core.marks import MarkedExtraction
from seetell.core.result import Extraction
from seetell.extractor import Extractor
from seetell.jobs.bulk.destination import Destination
from seetell.models.runtime import cores
from seetell.serve.assets import assets, script
from seetell.serve.previews import jpeg

SUMMARY = {"vendor_name", "total", "currency"}  # the fields that the list of documents shows
WITNESS = "assets/setup.js"


def write_review(destination: str, to: Path, reader: str | None = None, everything: bool = False) -> int:
    """Returns the number of documents. An earlier review in the folder is replaced, and any other file is kept."""
    place = Destination(destination)
    if place.task().result is not Extraction:
        raise UsageError(f"{place.root} holds no fields to review. Name the --out of `seetell extract`.")
    extractor = Extractor(reader=reader) if reader else Extractor()
    _ = extractor.reader  # loaded once, before the threads
    with storage.refusing(f"{to} cannot be written"):
        to.mkdir(parents=True, exist_ok=True)
        if not (to / WITNESS).is_file() and any((to / name).exists() for name in ("index.html", "assets", "pages")):
            raise UsageError(f"{to} holds files that a review would replace. Name another --to.")
        with TemporaryDirectory(dir=to, prefix=".") as folder:  # a fault must not cost the earlier review
            draft = Path(folder)
            for name in "assets", "pages":
                (draft / name).mkdir()
            chosen = enumerate(_chosen(place, everything), 1)
            listed = list(ahead(lambda item: _document(draft, item[0], *item[1], extractor), chosen, cores()))
            listed.sort(key=lambda entry: entry["name"])
            for path, data in assets(threshold=(place.recipe() or {})["review_threshold"], documents=listed).items():
                if "docs." not in path:
                    (draft / path).write_bytes(data)
            for made in list(draft.iterdir()):
                if (to / made.name).is_dir():
                    shutil.rmtree(to / made.name)
                made.replace(to / made.name)
    return len(listed)


def _chosen(place: Destination, everything: bool) -> Iterator[tuple[str, Extraction]]:
    for row in place.rows():
        if everything or row["needs_review"]:
            yield row["location"], MarkedExtraction.model_validate_json(row["result"])


def _document(draft: Path, number: int, location: str, result: Extraction, extractor: Extractor) -> dict[str, Any]:
    """Write a document's pages and data, and return its entry in the list."""
    content: dict[str, Any] = {"number": number, "result": result.model_dump(mode="json"), "images": [], "lines": []}
    if result.status == "ok":
        try:
            data = storage.Document(location).read()
            if hashlib.sha256(data).hexdigest() != result.sha256:
                raise DocumentError("changed", "The file has changed since it was extracted. Run the job again.")
            for page in load_pages(data):
                content["images"].append(path := f"pages/{number}-{page.number}.jpg")
                (draft / path).write_bytes(jpeg(page))
            content["lines"] = extractor.read(data).model_dump(mode="json")["lines"]  # the job keeps no words
        except DocumentError as error:
            content["notice"] = error.message
    (draft / f"pages/{number}.js").write_bytes(script("arrived", content))
    summary = result.model_dump(include={"status": True, "needs_review": True, "sha256": True, "fields": SUMMARY})
    return {"number": number, "name": result.source, "file": location, "summary": summary}
