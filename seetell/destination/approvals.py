"""A destination's approved documents, for training."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from seetell.core import storage
from seetell.core.corrections import Correction
from seetell.core.result import Extraction
from seetell.destination.decisions import members
from seetell.destination.destination import Destination
from seetell.destination.tasks import EXTRACT


@dataclass(frozen=True)
class Approved:
    result: Extraction
    extracted: Extraction
    correction: Correction
    read: Callable[[], bytes]  # the whole file; raises `DocumentError` if it is gone or has changed


def approved(root: str) -> Iterator[Approved]:
    """Copies come once. Nothing is written."""
    destination, seen = Destination(root), set[str]()
    if not destination.recipe() or destination.task is not EXTRACT:
        return
    with storage.refusing(f"{destination.root} cannot be read"):
        for member in (member for rows in destination.files() for member in members(rows)):
            first = member[0]
            if first["decisions_version"] and first["content"] not in seen:
                seen.add(first["content"])
                for each in destination.decisions.read(first["content"])[0].documents_for(member):
                    if each.result.review and each.result.review.state == "approved":
                        yield Approved(
                            each.result, each.extracted, each.correction, partial(destination.read_file, first)
                        )
