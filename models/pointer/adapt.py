"""Adapting the pointer to a user's documents: from a table of their right values, or from a destination's approvals."""

import logging
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from torch import nn

from seetell.core import storage
from seetell.core.documents import Page, load_pages
from seetell.core.errors import DocumentError, UsageError
from seetell.core.parts import pages_of
from seetell.core.text import PageText
from seetell.datasets.approved import label_approved
from seetell.datasets.custom_fields import with_custom_field
from seetell.datasets.label_table import NOT_PRINTED, Known, read_label_table
from seetell.datasets.labels import UNSURE, LabelledDocument
from seetell.datasets.written.redraw import redraw
from seetell.destination import approved
from seetell.models.catalogue import PageReader, load_reader
from seetell.models.pointer.classes import CUSTOM
from seetell.models.pointer.labelling import label
from seetell.models.pointer.new_fields import fit_new_rows
from seetell.models.pointer.pointer import Pointer
from seetell.models.pointer.train_pointer import PointerRecipe, Preset, Split
from seetell.models.reading import page_text
from seetell.models.runtime import locate
from seetell.models.training.recipe import Request, Schedule

log = logging.getLogger(__name__)
ENOUGH_TO_HOLD_OUT = 40  # documents
PROBED = 15  # batches, to which the rows of new fields are fitted
REDRAWN = 0.7  # the share of draws that get new dates, numbers and amounts


class AdaptRecipe(PointerRecipe):
    """Data: `labels`, a table or a destination. Options: `reader`, and `columns` as in `Datei=file,Betrag=total`."""

    presets: ClassVar = {
        "compact": Preset(8, 2, Schedule(150, 6e-4, warmup=10, decay=0.8, save_every=75, cpu_bfloat16=True)),
        "debug": Preset(2, 2, Schedule(4, 6e-4, warmup=1, save_every=2)),
    }
    formats = ("labels",)
    option_names = ("reader", "columns")
    shares: Mapping[str, float] = {"labels": 0.5}  # the rest stay generated, so that little is forgotten

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._source = request.data["labels"]
        is_destination = Path(self._source).is_dir()
        columns = _columns(request.options.get("columns", ""))
        self._table = None if is_destination else read_label_table(Path(self._source), columns)
        if is_destination and not any(True for _ in approved(self._source)):
            raise UsageError(f"{self._source} holds no approved documents. Approve some with `seetell review`.")

    @cached_property
    def real(self) -> dict[str, Split]:
        documents = self._from_table(self._table) if self._table else list(self._from_destination())
        if not any(each.name != UNSURE for document in documents for each in document.labels):
            raise UsageError("No value was found in its document. Check that the files are where the labels say.")
        random.Random(0).shuffle(documents)
        held = len(documents) // 10 if len(documents) >= ENOUGH_TO_HOLD_OUT else 0
        return {"labels": (documents[held:], documents[:held])}

    @cached_property
    def draws(self) -> dict[str, Callable[[random.Random], LabelledDocument]]:
        """The names and addresses stay as they are: they are what the model is to learn about these vendors."""

        def draw(rng: random.Random) -> LabelledDocument:
            document = rng.choice(self.real["labels"][0])
            return redraw(rng, document, same_vendor=True) if rng.random() < REDRAWN else document

        return {"labels": draw}

    def network(self) -> nn.Module:
        network, stored = super().network(), self.start[0].classes if self.start else ()
        if new := [name for name in self.manifest.classes if name.startswith(CUSTOM) and name not in stored]:
            rng = random.Random(self.request.seed)
            batches = (self.batch(rng) for _ in range(min(PROBED, self.schedule.steps)))
            fit_new_rows(network, self.manifest, new, (group for batch in batches for group in batch["groups"]))
        return network

    @cached_property
    def _reader(self) -> PageReader:
        return load_reader(self.request.options.get("reader", "reader"))

    def _read(self, pages: Iterable[Page]) -> list[PageText]:
        return [page_text(page, lambda: self._reader) for page in pages]

    def _from_destination(self) -> Iterator[LabelledDocument]:
        for each in approved(self._source):
            try:
                pages = self._read(pages_of(each.read(), each.result))
            except DocumentError as error:
                log.warning(f"Left out {each.result.source}: {error}")
                continue
            if any(page.lines for page in pages):
                yield label_approved(each.result, each.correction, pages)

    def _from_table(self, table: dict[str, Known]) -> list[LabelledDocument]:
        pointer, documents = Pointer(locate(self.request.init or "pointer")), list[LabelledDocument]()
        custom: dict[str, dict[int, str]] = {}
        for file, values in table.items():
            try:
                predictions = pointer.see(self._read(load_pages(next(storage.documents([file])).read())))
            except (DocumentError, UsageError) as error:
                log.warning(f"Left out {file}: {error}")
                continue
            if not predictions:
                log.warning(f"Left out {file}: no words were found in it.")
                continue
            for name, _, text in (value for value in values if value[0].startswith(CUSTOM)):
                custom.setdefault(name, {})[len(documents)] = text
            built_in = [value for value in values if not value[0].startswith(CUSTOM)]
            printed = [value for value in built_in if value[2] != NOT_PRINTED]
            absent = {name for name, row, text in built_in if text == NOT_PRINTED and row is None}
            documents.append(label(predictions, printed, absent))
            if missing := {name for name, _, _ in printed} - {each.name for each in documents[-1].labels}:
                log.warning(f"In {file}, the given {', '.join(sorted(missing))} was not found among the words.")
        for name, texts in custom.items():
            documents = with_custom_field(documents, name, texts)
        return documents


def _columns(option: str) -> dict[str, str]:
    pairs = [each.rpartition("=") for each in option.split(",") if each.strip()]
    if not all(heading for heading, _, _ in pairs):
        raise UsageError('Give each heading its field, as in --option "columns=Datei=file,Betrag=total".')
    return {heading: name for heading, _, name in pairs}
