"""CORD and WildReceipt, which label boxes of text. Amounts are compared by size, and dates by their digits."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seetell.core.documents import load_pages
from seetell.core.geometry import bounds
from seetell.core.result import Extraction, Row
from seetell.datasets.public import cord, wildreceipt
from seetell.datasets.public.cord_r import AMOUNTS, COLUMNS
from seetell.extractor import Extractor
from seetell.jobs.evaluation.case import Case, judge_column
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
from seetell.models.catalogue import PixelModel

CORD_NAMES = COLUMNS | AMOUNTS


def cord_cases(split: Path) -> list[Case]:
    return [CordCase(receipt.image, receipt) for receipt in cord.load_cord(split)]


def wildreceipt_cases(split: Path) -> list[Case]:
    return [WildCase(receipt.image, receipt) for receipt in wildreceipt.load_wildreceipt(split)]


@dataclass
class BoxedCase(Case):
    def numbers(self, name: str) -> list[Printed]:
        """The boxes of that name that have a digit."""
        raise NotImplementedError

    def judge_field(self, name: str, result: Extraction, tally: Tally) -> bool | None:
        """Whether it equals any box of its name; None where there is none."""
        if not (boxes := self.numbers(name)):
            return None
        found = result.fields[name]
        if name == "date":
            right = any(figures_in(box.text) == figures_in(text_of(found)) for box in boxes)
        else:
            right = any(labelled_size(box.text) == found_size(found) for box in boxes)
        tally.score(name, right, f"{text_of(found)!r} as {found and found.value}, not {boxes[0].text!r}")
        tally.stated("fields", found, right)
        if found and right:
            elsewhere = [line for line in self.lines() if figures_in(found.text) in figures_in(line.text)]
            tally.score("grounded", is_grounded(found, boxes + elsewhere), name)
        return right

    def judge_items(self, result: Extraction, tally: Tally) -> None:
        if sizes := [labelled_size(box.text) for box in self.numbers("item.amount")]:
            judge_column("items_f1", [item["amount"] for item in result.items], found_size, sizes, tally)


@dataclass
class WildCase(BoxedCase):
    receipt: wildreceipt.Receipt

    def lines(self) -> list[Printed]:
        return [Printed(text, box) for _, box, text in self.receipt.annotations if text.isascii()]

    def numbers(self, name: str) -> list[Printed]:
        return [Printed(text, box) for kind, box, text in self.receipt.annotations if kind == name and figures_in(text)]

    def judge(self, result: Extraction, tally: Tally) -> None:
        dated, total = (self.judge_field(name, result, tally) for name in ("date", "total"))
        if dated is not None and total is not None:  # a receipt without a date always needs review
            tally.review(result, total)
        self.judge_field("subtotal", result, tally)
        if len({figures_in(box.text) for box in self.numbers("tax")}) == 1:  # the set does not say which is the sum
            self.judge_field("tax", result, tally)
        self.judge_items(result, tally)


@dataclass
class CordCase(BoxedCase):
    """CORD blurs its dates, so every receipt needs review and that share is not reported."""

    receipt: cord.Receipt

    def lines(self) -> list[Printed]:
        return [Printed(word.text, bounds(word.polygon)) for entity in self.receipt.entities for word in entity.words]

    def numbers(self, name: str) -> list[Printed]:
        boxes = []
        for entity in self.receipt.entities:
            words = [word for word in entity.words if figures_in(word.text) and not word.is_key]
            if words and CORD_NAMES.get(entity.category) == name:
                boxes.append(Printed("".join(word.text for word in words), bounds(words[-1].polygon)))
        return boxes

    def extraction(self, extractor: Extractor, tally: Tally) -> None:
        tally.saw(result := extractor.extract(self.file))
        model, parse = extractor.model, None
        if isinstance(model, PixelModel) and not result.error:
            (page,) = load_pages(self.file.read_bytes())
            parse = model.parse(page.image(model.mode))
        self.judge(result, tally, parse)

    def judge(self, result: Extraction, tally: Tally, parse: dict[str, Any] | None = None) -> None:
        """A model's own `parse` is scored whole, under CORD's keys, as in the papers. A result has fewer keys."""
        for name in "total", "subtotal":
            self.judge_field(name, result, tally)
        self.judge_items(result, tally)
        if rows := self._rows():
            priced = [item for item in result.items if item["amount"]]
            found = [f"{bare(text_of(item['description']))} {found_size(item['amount'])}" for item in priced]
            tally.match_all("rows_f1", found, rows)
        for measure, form in ("strict", str.strip), ("lenient", bare):
            found_parse = _as_parse(result, form) if parse is None else _in_form(parse, form, {})
            tally.match_trees(
                measure, found_parse, _in_form(self.receipt.parse, form, CORD_NAMES if parse is None else {})
            )

    def _rows(self) -> list[str]:
        groups: dict[int, dict[str, str]] = defaultdict(lambda: defaultdict(str))
        for entity in self.receipt.entities:
            groups[entity.group][entity.category] += "".join(word.text for word in entity.words)
        priced = [group for group in groups.values() if figures_in(group["menu.price"])]
        return [f"{bare(group['menu.nm'])} {labelled_size(group['menu.price'])}" for group in priced]


def _in_form(parse: Any, form: Callable[[str], str], names: dict[str, str], path: str = "") -> Any:
    """A parse with each text in that form, and each dotted key that is in `names` renamed. The other keys stay."""
    if isinstance(parse, list):
        return [_in_form(each, form, names, path) for each in parse]
    if not isinstance(parse, dict):
        return form(str(parse))
    merged = defaultdict(list)  # cash, card and e-money are all `amount_paid`
    for key, value in parse.items():
        merged[names.get(path + key, key)].append(_in_form(value, form, names, f"{path}{key}."))
    return dict(merged)


def _as_parse(result: Extraction, form: Callable[[str], str]) -> dict[str, Any]:
    def part(section: str, row: Row) -> dict[str, str]:
        names = (name for category, name in CORD_NAMES.items() if category.startswith(f"{section}."))
        return {name: form(text_of(row[name.removeprefix("item.")])) for name in names}

    sums = {section: part(section, result.fields) for section in ("sub_total", "total")}
    return {"menu": [part("menu", item) for item in result.items], **sums}
