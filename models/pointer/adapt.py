"""Adapting the pointer to a user's documents, from their right values alone."""

import logging
import random
from functools import cached_property
from pathlib import Path

from seetell.core import storage
from seetell.core.documents import load_pages
from seetell.core.errors import DocumentError, UsageError
from seetell.datasets.label_table import read_label_table
from seetell.datasets.labels import LabelledDocument
from seetell.models.catalogue import load_reader
from seetell.models.pointer.labelling import label
from seetell.models.pointer.pointer import Pointer
from seetell.models.pointer.train_pointer import PointerRecipe
from seetell.models.reading import page_text
from seetell.models.runtime import locate
from seetell.models.training.recipe import Request, Schedule

log = logging.getLogger(__name__)
PRESETS = {  # documents in a batch, and the schedule
    "compact": (8, Schedule(steps=150, rate=6e-4, warmup=10, decay=0.8, save_every=75)),
    "debug": (2, Schedule(steps=4, rate=6e-4, warmup=1, save_every=2)),
}
ENOUGH_TO_HOLD_OUT = 20


class AdaptRecipe(PointerRecipe):
    """Data: `labels`, the CSV. Option: `reader`. Half the documents stay generated, so that nothing is forgotten."""

    formats = ("labels",)
    option_names = ("reader",)

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.documents, self.schedule = PRESETS[request.preset]
        self.shares = {"labels": 0.5}
        self._values = read_label_table(Path(request.data["labels"]))

    @cached_property
    def real(self) -> dict[str, tuple[list[LabelledDocument], list[LabelledDocument]]]:
        reader = load_reader(self.request.options.get("reader", "reader"))
        pointer, documents = Pointer(locate(self.request.init or "pointer")), []
        for file, values in self._values.items():
            try:
                data = next(storage.documents([file])).read()
                sight = pointer.see([page_text(page, lambda: reader) for page in load_pages(data)])
            except (DocumentError, UsageError) as error:
                log.warning(f"Left out {file}: {error}")
                continue
            document = label(sight, values) if sight else None
            found = {each.name for each in document.labels} if document else set()
            if missing := {name for name, _, _ in values} - found:
                log.warning(f"In {file}, the given {', '.join(sorted(missing))} was not found among the words.")
            if document and found:
                documents.append(document)
        if not documents:
            raise UsageError("No value was found in its document. Check the paths in the `file` column.")
        random.Random(0).shuffle(documents)
        held = len(documents) // 10 if len(documents) >= ENOUGH_TO_HOLD_OUT else 0
        return {"labels": (documents[held:], documents[:held])}
