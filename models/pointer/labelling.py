"""Labels for real documents: known values found among the words, and whatever else arithmetic confirms.

All that this makes is model-labelled, apart from the known values themselves.
"""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from seetell.core.interpret.arithmetic import verdicts
from seetell.core.schema import AMOUNT_FIELDS, DocumentType
from seetell.core.text import Span
from seetell.datasets.label_table import Known
from seetell.datasets.labels import UNSURE, Label, LabelledDocument
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.choice import Choice, choose, may_coincide
from seetell.models.pointer.classes import MONEY, NAMES, VALUES
from seetell.models.pointer.options import meaning
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.pointer.printings import printings

SURE = 0.85  # a token that the network is less sure of teaches nothing, unless arithmetic vouches for it
# Adding up says nothing of what is still owed, or was owed before.
CONFIRMED = frozenset({*AMOUNT_FIELDS, *(n for n in VALUES if "." in n)} - {"amount_due", "previous_balance"})


class _Labels:
    """A token takes one label, unless it is two fields that may be printed as one."""

    def __init__(self) -> None:
        self.labels: list[Label] = []
        self.owners: dict[int, str] = {}

    def is_free(self, found: Candidate) -> bool:
        return not any(token in self.owners for token in found.tokens)

    def may_share(self, found: Candidate) -> bool:
        others = {self.owners[token] for token in found.tokens if token in self.owners}
        return all(
            may_coincide(found.name, other) or {found.name, other} == {"total", "item.amount"} for other in others
        )

    def add(self, name: str, found: Candidate, row: int | None = None) -> None:
        self.labels.append(Label(name, found.spans, row))
        self.owners = dict.fromkeys(found.tokens, name) | self.owners

    def add_if_free(self, name: str, found: Candidate, row: int | None = None) -> None:
        if self.is_free(found):
            self.add(name, found, row)


def label(predictions: TokenPredictions, values: Known, absent: Collection[str] = ()) -> LabelledDocument:
    """Several values of one name and row are spellings that are all right. `absent` fields are not printed."""
    labels, spellings = _Labels(), defaultdict(list)
    for name, row, text in values:
        spellings[name, row].append(text)
    names, lost = {name for name, _ in spellings}, set[str]()
    repeats, anchors = list[Candidate](), dict[int | None, int]()
    for name, row in sorted(spellings, key=lambda key: (key[1] is not None, key[0] not in ("total", "item.amount"))):
        found = printings(predictions, name, spellings[name, row])
        if row in anchors:
            found.sort(key=lambda each: abs(each.tokens[0] - anchors[row]))
        found = _placed(labels, found)
        if not found:
            lost.add(name)
            continue
        labels.add(name, found[0], row)
        if row is None:
            repeats += found[1:]
        else:
            anchors.setdefault(row, found[0].tokens[0])
    known, choice = (names - lost) | set(absent), choose(predictions)
    if not any("." in name and name != "item.amount" for name in names) and _confirmed(choice, values):
        known |= CONFIRMED - lost
        _add_confirmed(labels, predictions, choice, names | set(absent))
    for repeat in repeats:
        if repeat.name in NAMES and _fills_its_lines(predictions, repeat):
            labels.add_if_free(repeat.name, repeat)
        elif repeat.name not in MONEY or repeat.probability > 0.1:  # an equal amount may be this value or another
            labels.add_if_free(UNSURE, repeat)
    kind: DocumentType = predictions.type
    return LabelledDocument(list(predictions.pages), kind, labels.labels, frozenset(known))


def _placed(labels: _Labels, found: list[Candidate]) -> list[Candidate]:
    """The printings that are still free. One that another field has serves where the network points at it."""
    free = list(filter(labels.is_free, found))
    shared = [each for each in found if not labels.is_free(each) and labels.may_share(each)]
    if shared and (not free or shared[0].pick > 0.5):
        return [shared[0], *free]
    return free


def _fills_its_lines(predictions: TokenPredictions, found: Candidate) -> bool:
    """A name in the middle of a sentence is no place to look for it."""
    lines = [predictions.pages[span.page - 1].lines[span.line].text for span in found.spans]
    return found.spans[0].start == 0 or len(found.text) > 0.6 * sum(map(len, lines))


def _confirmed(choice: Choice, values: Known) -> bool:
    """The items add up, no identity fails, and the total is a sure one or, like the other amounts, the known one."""
    results, total = verdicts(choice.sums), choice.fields.get("total")
    wanted = next((meaning(name, text) for name, _, text in values if name == "total"), None)
    # With no known total, cash and change add up as well as a subtotal and its tax do, so the network must be sure.
    agrees = total and (total.probability > SURE if wanted is None else wanted == meaning("total", total.text))
    items = sorted(str(meaning(name, text)) for name, _, text in values if name == "item.amount")
    agrees = agrees and (not items or len(items) == len(choice.items))
    return bool(agrees) and results["items_add_up"] is True and False not in results.values()


def _add_confirmed(labels: _Labels, predictions: TokenPredictions, choice: Choice, given: set[str]) -> None:
    """The network's own choice, for all but the given fields. Items that were given by their amounts are filled in."""
    for name, found in choice.fields.items():
        if name not in given and (name in CONFIRMED or found.probability > 0.95):
            labels.add_if_free(name, found)
    row_of = {each.spans[0]: each.row for each in labels.labels if each.name == "item.amount"}
    for table, rows in ("item", choice.items), ("tax", choice.taxes):
        for place, cells in enumerate(rows, len(row_of)):
            row = row_of.get(cells["amount"].spans[0], place) if "amount" in cells else place
            for column, cell in cells.items():
                is_sure = column == "amount" or cell.probability > SURE
                if cell.name == "tax.amount" and labels.owners.get(cell.tokens[0]) == "tax":
                    labels.add(cell.name, cell, row)
                else:
                    labels.add_if_free(f"{table}.{column}" if is_sure else UNSURE, cell, row)
    doubt = np.sum([predictions.of_class(name) for name in CONFIRMED - given - {"item.amount"}], 0)
    for index in sorted(set(np.flatnonzero(doubt > 1 - SURE).tolist()) - labels.owners.keys()):
        labels.labels.append(Label(UNSURE, [Span(*predictions.layout.tokens[index][1:])]))
