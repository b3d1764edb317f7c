"""SROIE: four fields, compared as printed."""

from dataclasses import dataclass
from pathlib import Path

from seetell.core.geometry import bounds
from seetell.core.result import Extraction
from seetell.datasets.public.sroie import FIELD_NAMES, Receipt, load_sroie
from seetell.extractor import Extractor
from seetell.jobs.evaluation.case import Case
from seetell.jobs.evaluation.matching import (
    Printed,
    bare,
    figures_in,
    found_size,
    is_grounded,
    labelled_size,
    text_of,
)  # fmt: skip
from seetell.jobs.evaluation.tally import Tally


def sroie_cases(split: Path, seen: Path | None, held_out: bool) -> list[Case]:
    known = {receipt.vendor for receipt in load_sroie(seen)} if seen else None
    return [
        SroieCase(receipt.image, receipt, known is not None and receipt.vendor not in known)
        for receipt in load_sroie(split)
        if receipt.held_out or not held_out
    ]


@dataclass
class SroieCase(Case):
    receipt: Receipt
    unseen: bool

    def lines(self) -> list[Printed]:
        return [Printed(text, bounds(polygon)) for polygon, text in self.receipt.lines]

    def judge(self, result: Extraction, tally: Tally) -> None:
        labels = self.receipt.fields
        texts = {name: text for name in FIELD_NAMES.values() if (text := text_of(result.fields[name]))}
        # The labels are in capitals, and spaced erratically.
        tally.match_trees("strict", *({n: text.upper() for n, text in side.items()} for side in (texts, labels)))
        tally.match_trees(
            "lenient", *({n: _loose(n, text) or text for n, text in side.items()} for side in (texts, labels))
        )
        for name, label in labels.items():
            found, wanted = result.fields[name], _loose(name, label)
            right = _loose(name, text_of(found)) == wanted
            tally.score(name, right, f"{text_of(found)!r}, not {label!r}")
            tally.stated("fields", found, right)
            if found and right:
                loose = ((line, _loose(name, line.text)) for line in self.lines())
                places = [line for line, text in loose if text and (text in wanted or wanted in text)]
                tally.score("grounded", is_grounded(found, places), name)
        if "total" in labels:
            tally.review(result, found_size(result.fields["total"]) == labelled_size(labels["total"]))
        if self.unseen:
            tally.repeat_under("unseen_vendors")

    def reading(self, extractor: Extractor, tally: Tally) -> None:
        super().reading(extractor, tally)
        if self.unseen:
            tally.repeat_under("unseen_vendors")


def _loose(name: str, text: str) -> str:
    return figures_in(text) if name == "total" else bare(text)
