"""Labels for a user's own fields, of which no model knows anything yet."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from seetell.core.result import Value
from seetell.core.spreadsheet import serial_date
from seetell.core.vendors.layout import FormLayout
from seetell.core.vendors.printings import printings_of
from seetell.datasets.label_table import NOT_PRINTED
from seetell.datasets.labels import UNSURE, Label, LabelledDocument

log = logging.getLogger(__name__)
PRINTED = 0.3  # a column with a smaller share of its values on the pages is the ledger's own, such as an account


def with_custom_field(
    documents: Sequence[LabelledDocument], name: str, values: Mapping[int, str]
) -> list[LabelledDocument]:
    """The documents with labels for one field. `values` has the right text for some of them, by index.

    Of several printings of a value, that one is taken whose caption stands before the field on most documents.
    """
    found = {index: _printings(documents[index], name, text) for index, text in values.items() if text != NOT_PRINTED}
    count, title = sum(map(bool, found.values())), name.removeprefix("custom.")
    if not count or count < PRINTED * len(found):
        log.warning(f"The column {title} is left out: only {count} of its {len(found)} values are in their documents.")
        return list(documents)
    log.info(f"Learning the custom field {title}. Of its {len(found)} values, {count} are in their documents.")
    captions = Counter(
        caption for printings in found.values() for caption in {each for each, _ in printings} if caption
    )
    labelled = list(documents)
    for index in values:
        ranked = [label for _, label in sorted(found.get(index, ()), key=lambda each: -captions[each[0]])]
        if ranked or index not in found:
            document, others = documents[index], [replace(label, name=UNSURE) for label in ranked[1:]]
            known = (document.known or frozenset()) | {name}
            labelled[index] = replace(document, labels=[*document.labels, *ranked[:1], *others], known=known)
    return labelled


def _printings(document: LabelledDocument, name: str, text: str) -> list[tuple[str, Label]]:
    """Each printing with its caption. Five digits that are nowhere printed may be a date as Excel counts it."""
    layout, day = FormLayout(document.pages, every_page=True), serial_date(text)
    for spelling in (text, day.isoformat()) if day else (text,):
        if printings := printings_of(layout, name, Value(text=spelling, confidence=1, regions=[])):
            return [(layout.caption(runs[0][0]), Label(name, list(map(layout.span, runs)))) for runs in printings]
    return []
