"""The words that announce a tagged value, where the HTML makes them plain."""

import re
from collections import defaultdict
from collections.abc import Iterator

from seetell.core.schema import SCHEMA
from seetell.datasets.written.browser import Cell, Measurements, Run

MAX_WORDS = 5  # A longer text is a sentence.
SEPARATOR = re.compile(r"[|·•/–—-]|.*[,;]|.*\w{5}\.")


class CaptionFinder:
    """All methods take and return indices into the layout's runs."""

    def __init__(self, layout: Measurements) -> None:
        self.runs = layout.runs
        self.fields = [None if run.tag is None else layout.tags[run.tag].field for run in layout.runs]
        self.rows: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, run in enumerate(self.runs):
            if run.cell:
                self.rows[run.cell[:2]].append(index)

    def find(self, first: int) -> list[int]:
        """The caption of the value that starts at this run, or nothing."""
        name, cell = self.fields[first] or "", self.runs[first].cell
        if name in ("currency", "tax.rate", "item.unit") and not self._header(cell, 1):
            return []
        if "." in name:
            return self._header(cell, 100) or (self._before(first) if name.startswith("tax.") else [])
        before = self._before(first)
        if name in SCHEMA and SCHEMA[name].kind in ("name", "address", "text", "time"):
            # These often follow other text that does not announce them.
            is_announced = before and (self.runs[before[-1]].text.endswith(":") or self.runs[before[-1]].cell != cell)
            before = before if is_announced else []
        return before or self._header(cell, 1) or self._above(first)

    def untagged(self) -> Iterator[tuple[list[int], list[int]]]:
        """Captions with values that have no tag: after a colon, in the next cell, or under a column's header."""
        with_items = {
            run.cell.table for run, name in zip(self.runs, self.fields, strict=True) if run.cell and "." in (name or "")
        }
        for first, run in enumerate(self.runs[1:], 1):
            previous = self.runs[first - 1]
            if self.fields[first] or not any(map(str.isalnum, run.text)) or not (value := self._value(first)):
                continue
            has_digits = any(re.search(r"\d", self.runs[index].text) for index in value)
            if previous.text.endswith((":", "：")):
                caption = self._before(first)
            elif run.cell and run.cell != previous.cell and run.cell.table in with_items:
                caption = self._header(run.cell, 100) if self.item_at(first) is not None else []
            elif run.cell and run.cell != previous.cell:
                is_narrow = len({self.runs[index].cell for index in self.rows[run.cell[:2]]}) == 2
                caption = self._before(first) if is_narrow else self._header(run.cell, 1)
            else:
                caption = self._above(first) if has_digits and not run.is_level_with(previous) else []
            if caption:
                yield caption, value

    def item_at(self, index: int) -> int | None:
        """The tag of an item's cell in the same table row."""
        cell = self.runs[index].cell
        row = self.rows[cell[:2]] if cell else []
        return next((self.runs[i].tag for i in row if (self.fields[i] or "").startswith("item.")), None)

    def _value(self, first: int) -> list[int]:
        """The runs up to the end of the line, a separator or the next caption. A sentence or a caption gives none."""
        found: list[int] = []
        for index in range(first, len(self.runs)):
            run = self.runs[index]
            if found and (not run.is_level_with(self.runs[first]) or _is_apart(self.runs[index - 1], run)):
                break
            if self.fields[index] or run.text.endswith((":", "：")):
                numbers = [i for i in found if re.search(r"\d", self.runs[i].text)]
                return found[: found.index(numbers[0]) + 1] if numbers else []
            if run.text in "|·•":
                break
            found.append(index)
        return found if len(found) <= MAX_WORDS else []

    def _before(self, first: int) -> list[int]:
        """The untagged words to the left, in the same line or the previous cell."""
        value, found = self.runs[first], list[int]()
        for index in range(first - 1, -1, -1):
            run = self.runs[index]
            if not run.is_level_with(value) or (found and _is_apart(run, self.runs[found[0]])):
                break
            if self.fields[index] in ("currency", "tax.rate") or (not found and not _has_letters(run.text)):
                is_rate = "%" in run.text + self.runs[index + 1].text
                if re.search(r"\d", run.text) and self.fields[index] is None and not is_rate:
                    break
                continue
            if self.fields[index] or SEPARATOR.fullmatch(run.text) or re.search(r"\d{3}", run.text):
                break
            found.insert(0, index)
        return found if len(found) <= MAX_WORDS else []

    def _above(self, first: int) -> list[int]:
        """A short line directly above, which ends in a colon or is the first line of the value's cell."""
        value, line = self.runs[first], list[int]()
        for index in range(first - 1, -1, -1):
            if not self.runs[index].is_level_with(self.runs[first - 1]) or self.runs[index].cell != value.cell:
                break
            line.insert(0, index)
        if not line or len(line) > MAX_WORDS or not self._is_plain(line):
            return []
        head = self.runs[line[0]]
        opens_cell = value.cell and (line[0] == 0 or self.runs[line[0] - 1].cell != value.cell)
        is_caption = self.runs[line[-1]].text.endswith(":") or opens_cell or head.size < 0.9 * value.size
        is_above = (
            0.5 < (value.baseline - head.baseline) / value.size < 2.2 and abs(head.left - value.left) < value.size
        )
        return line if is_caption and is_above else []

    def _header(self, cell: Cell | None, reach: int) -> list[int]:
        """The cell's column in the nearest row of headers, at most `reach` rows up."""
        if cell is None:
            return []
        for row in range(cell.row - 1, max(-1, cell.row - 1 - reach), -1):
            indices = self.rows[cell.table, row]
            if len({self.runs[i].cell for i in indices}) > 1 and self._is_plain(indices):
                header = [i for i in indices if self.runs[i].cell == cell._replace(row=row) and not self.fields[i]]
                return header if len(header) <= MAX_WORDS else []
        return []

    def _is_plain(self, indices: list[int]) -> bool:
        """Whether these runs hold words and no value."""
        text = " ".join(self.runs[i].text for i in indices)
        is_untagged = all(self.fields[i] in (None, "currency", "tax.rate") for i in indices)
        return is_untagged and _has_letters(text) and not re.search(r"\d[.,/]\d\d(?! ?%)|\d{3}", text)


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _is_apart(left: Run, right: Run) -> bool:
    return left.cell != right.cell or right.left - left.right > 1.5 * left.size
