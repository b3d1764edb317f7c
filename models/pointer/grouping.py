"""From tokens' classes and links to candidate values and rows."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from scipy import special

from seetell.core.geometry import Polygon, rounded
from seetell.core.result import Region
from seetell.core.schema import AMOUNT_FIELDS, DocumentType
from seetell.core.text import UNKNOWN, PageText, Span
from seetell.core.values.dates import parse_time, read_date
from seetell.models.pointer.classes import CLASSES, INDEX
from seetell.models.pointer.tokens import Layout

MONEY = {*AMOUNT_FIELDS, "item.amount", "item.unit_price", "item.discount", "tax.amount", "tax.base"}
NUMERIC = MONEY | {"item.quantity", "item.tax_rate", "tax.rate", "date", "due_date", "time", "document_number"}
WRAPPING = {
    "vendor_name",
    "vendor_address",
    "customer_name",
    "customer_address",
    "payment_terms",
    "iban",
    "date",
    "due_date",
}
PROSE = {"vendor_name", "vendor_address", "customer_name", "customer_address", "payment_terms", "item.description"}
LEAST_DIGITS = {"vendor_phone": 4, "vendor_tax_id": 4, "customer_tax_id": 4, "iban": 4}
NUMERIC_DATE = re.compile(r"(?<!\d)\d{1,4}([-./])\d\d?\1(?:\d{4}|\d\d?)(?!\d)")
# Two tokens are one amount where a space groups its digits, stands beside a mark, or was read for the point.
ONE_AMOUNT = re.compile(r"\D*(?:\d+(?:[.,]\d{3})*(?:[.,] | [.,]| )\d{2,3}(?:[.,]\d{1,3})*|\d+[.,]\d \d\d?)\D*")
THOUSANDS_APART = re.compile(r"\D{0,4}\d{1,3}(?:[.,]\d{3})*(?:[.,] | [.,])\d{3}")
IS_CAPTION = np.array([name.startswith("caption.") for name in CLASSES])
IS_MONEY = np.array([name in MONEY for name in CLASSES])
STARTS_BLOCK = np.array([name.endswith("_name") for name in CLASSES])
FAINT = 0.02  # a token less likely than this is no candidate


@dataclass(frozen=True)
class Candidate:
    name: str
    tokens: list[int]
    chance: float  # that these tokens are that value
    text: str
    spans: list[Span]


@dataclass(frozen=True)
class Sight:
    """What the network made of a document."""

    pages: Sequence[PageText]
    layout: Layout
    chances: np.ndarray  # [tokens, classes]
    links: list[tuple[int, np.ndarray]]  # for each token: where its window starts, and its logit with each token there
    type: DocumentType

    @cached_property
    def likeliest(self) -> np.ndarray:
        return self.chances.argmax(1)

    def link(self, token: int, others: Sequence[int]) -> float:
        start, logits = self.links[token]
        seen = [float(logits[other - start]) for other in others if 0 <= other - start < len(logits)]
        return sum(seen) / len(seen) if seen else -20.0

    def candidates(self, name: str) -> list[Candidate]:
        """Each place that may hold the field, likeliest first."""
        chances, groups = self.chances[:, INDEX[name]], list[list[int]]()
        for token in np.flatnonzero(chances > FAINT).tolist():
            open_ = [group for group in groups[-4:] if self._may_join(name, group[-1], token)]
            best = max(open_, key=lambda group: self.link(token, group), default=None)
            # A name that runs on to another row is the exception, so that needs the stronger link.
            wraps = best and name.endswith("_name") and self.layout.rows[token] != self.layout.rows[best[-1]]
            if best and self.link(token, best) > (1 if wraps else -1):
                best.append(token)
            else:
                groups.append([token])
        found = (self.candidate(name, self._trimmed(name, group)) for group in groups)
        return sorted(filter(None, found), key=lambda candidate: -candidate.chance)

    def _may_join(self, name: str, last: int, token: int) -> bool:
        layout = self.layout
        before, after = layout.tokens[last].text, layout.tokens[token].text
        if name in MONEY and re.search(r"\d", before) and re.search(r"\d", after):
            is_near = token == last + 1 and layout.rows[token] == layout.rows[last]
            if not (is_near and ONE_AMOUNT.fullmatch(f"{before} {after}")):
                return False
        if layout.lines[token] == layout.lines[last]:
            if name in WRAPPING:
                return name.endswith("address") or token - last <= 4
            is_captioned = IS_CAPTION[self.likeliest[token - 1]] or layout.tokens[token - 1].text.endswith(":")
            return token == last + 1 or (token == last + 2 and not is_captioned)
        apart = layout.rows[token] - layout.rows[last]
        if not apart:  # wide print has gaps that end a line
            gap, height = layout.boxes[token, 0] - layout.boxes[last, 2], layout.boxes[last, 3] - layout.boxes[last, 1]
            return bool(token == last + 1 and gap < height * (6 if name.endswith("address") else 2.5))
        may_wrap = name in WRAPPING and apart <= 3 and layout.boxes[token, 0] < layout.boxes[last, 2] + 3
        return bool(may_wrap) and not self._parts_blocks(last, token)

    def _parts_blocks(self, last: int, token: int) -> bool:
        """Whether blank rows, or a party's name in the same column, stand between the two."""
        boxes, rows = self.layout.boxes, self.layout.rows
        if boxes[token, 1] - boxes[last, 3] > 2.5 and rows[token] == rows[last] + 1:
            return True
        between = slice(last + 1, token)
        in_column = (boxes[between, 0] < boxes[token, 2]) & (boxes[between, 2] > boxes[token, 0])
        return bool((in_column & (rows[between] > rows[last]) & STARTS_BLOCK[self.likeliest[between]]).any())

    def _whole(self, name: str, tokens: list[int]) -> list[int]:
        """A date less what is no part of it; an amount with its sign, and with cents that a space parted from it."""
        texts = [token.text for token in self.layout.tokens[max(0, tokens[0] - 2) : tokens[-1] + 3]]
        text_of = dict(enumerate(texts, max(0, tokens[0] - 2)))
        if name in ("date", "due_date"):
            odds = special.logit(self.chances[tokens, INDEX[name]].clip(0.6, 0.999))
            runs = [
                slice(start, start + size) for size in range(1, 7) for start in range(min(12, len(tokens) - size + 1))
            ]
            dates = [run for run in runs if read_date(" ".join(text_of[token] for token in tokens[run]))]
            least = [
                run for run in dates if not any(o != run and run.start <= o.start and o.stop <= run.stop for o in dates)
            ]
            # `80/1 JUN03'14` holds two dates, of which the shorter is the printed one.
            return tokens[max(least, key=lambda run: (run.start - run.stop, odds[run].mean()))] if least else tokens
        if name == "time":  # a till's own codes often follow it
            timed = [token for token in tokens if parse_time(text_of[token]) or not re.search(r"\d", text_of[token])]
            return timed if any(parse_time(text_of[token]) for token in timed) else tokens
        if name in MONEY:
            ends = [at for at, token in enumerate(tokens, 1) if re.search(r"\d[.,]\d\d$", text_of[token])]
            if ends and all(text_of[token].isdigit() for token in tokens[ends[0] :]):  # a tax code may follow
                tokens = tokens[: ends[0]]
            first, last, lines = tokens[0], tokens[-1], self.layout.lines
            after = text_of[last + 1] if last + 1 in text_of and lines[last + 1] == lines[last] else ""
            before = text_of[first - 1] if first and lines[first - 1] == lines[first] else ""
            joined = f"{text_of[last]} {after}"
            is_cut = re.fullmatch(r"\D*\d+(?:[.,] | [.,]| \d{3},)\d\d", joined) or THOUSANDS_APART.fullmatch(joined)
            if after == "CR" or is_cut:
                return [*tokens, last + 1]
            joined = f"{before} {text_of[first]}"
            is_grouped = re.fullmatch(r"-?\d{1,3} \d{3},\d\d", joined) and self.chances[first - 1] @ IS_MONEY > 0.1
            if (
                is_grouped
                or re.fullmatch(r"\D{0,3}\d+(?:[.,] | [.,])\d\d", joined)
                or THOUSANDS_APART.fullmatch(joined)
            ):
                return [first - 1, *tokens]
        return tokens

    def _trimmed(self, name: str, group: list[int]) -> list[int]:
        """The group's likely tokens. Those of one line stand or fall together, but for its ends."""
        chances = self.chances[:, INDEX[name]]
        bar, kept = 0.45 * chances[group].max(), list[int]()
        for _, run in groupby(group, self.layout.lines.__getitem__):
            tokens = list(run)
            sure = [token for token in tokens if chances[token] > bar]
            if sure and (
                name not in PROSE or chances[tokens].mean() > bar * 0.75 or len(sure) > 1 or len(group) == len(tokens)
            ):
                if name.endswith("_name"):  # a name seldom stops short within its line
                    sure = [token for token in tokens if chances[token] > bar / 4]
                kept += range(sure[0], sure[-1] + 1)
        return kept or [max(group, key=chances.__getitem__)]

    def candidate(self, name: str, tokens: list[int]) -> Candidate | None:
        """None where the tokens cannot be such a value."""
        spans, texts, whole = list[Span](), [], self._whole(name, sorted(tokens))
        for _, run in groupby(whole, self.layout.lines.__getitem__):
            first, *_, last = [self.layout.tokens[token] for token in run] * 2
            text = self.pages[first.page - 1].lines[first.line].text
            start, end = first.start, last.end
            if name not in PROSE:
                start, end = _without_punctuation(text, start, end, name in MONEY)
            elif not spans and name != "item.description":
                start = end - len(text[start:end].lstrip(" -)]:;,.*`'|"))
            if name in PROSE and name != "item.description" and last is self.layout.tokens[whole[-1]]:
                end = start + len(text[start:end].rstrip(" :;`|*#=_(").removesuffix(" ()"))
            if name in ("date", "due_date") and (day := NUMERIC_DATE.search(text, start, end)) and read_date(day[0]):
                start, end = day.span()  # less a caption or a time that is printed against it
            is_scrap = name in PROSE and len(text) == 1 and len(whole) > 1 and text != "&"
            if start < end and not is_scrap:
                spans.append(Span(first.page, first.line, start, end))
                texts.append(text[start:end])
        text = " ".join(texts)
        if not text or sum(map(str.isdigit, text)) < LEAST_DIGITS.get(name, name in NUMERIC):
            return None
        if name == "payment_method" and not re.search(rf"[^\W\d]{{2}}|{UNKNOWN}", text):
            return None
        if name.endswith("_name") and sum(char.isalnum() or char == UNKNOWN for char in text) < 2:
            return None
        chances = self.chances[[token for token in whole if token in tokens], INDEX[name]]
        return Candidate(name, whole, float(chances.mean()), text, spans)

    def rows(self, table: str, columns: Sequence[str], classes: np.ndarray | None = None) -> list[dict[str, Candidate]]:
        """The lines of the "item" or "tax" table. Each amount starts a row, and the rest join the one they link to."""
        indices = [INDEX[f"{table}.{column}"] for column in columns]
        classes, cells = self.likeliest if classes is None else classes, list[Candidate]()
        marked = np.flatnonzero(np.isin(classes, indices)).tolist()
        for (index, _), run in groupby(marked, lambda token: (classes[token], self.layout.lines[token])):
            name, tokens = f"{table}.{columns[indices.index(index)]}", list(run)
            parts = [tokens] if name in PROSE else _numbers_apart(self.layout, tokens, name in MONEY)
            cells += filter(None, (self.candidate(name, part) for part in parts))
        # Beside an amount with decimals, a bare count in the same printed row is no second amount.
        priced = {self._row(c) for c in cells if c.name == f"{table}.amount" and re.search(r"[.,]\d", c.text)}
        cells = [c for c in cells if not (c.name == f"{table}.amount" and c.text.isdigit() and self._row(c) in priced)]
        anchors = [cell for cell in cells if cell.name == f"{table}.amount"]
        rows = [{"amount": anchor} for anchor in anchors]
        firsts, loose = [anchor.tokens[0] for anchor in anchors], list[dict[str, Candidate]]()
        in_amounts = {token for anchor in anchors for token in anchor.tokens}
        for cell in (cell for cell in cells if not in_amounts.issuperset(cell.tokens)):
            at = int(np.searchsorted(firsts, cell.tokens[0]))
            scored = [(self._affinity(cell, row), row) for row in rows[max(0, at - 3) : at + 3] + loose[-1:]]
            score, row = max(scored, key=lambda pair: pair[0], default=(-20.0, {}))
            if score < -3:
                loose.append(row := {})
            column = cell.name.partition(".")[2]
            if column in row and cell.name in PROSE:
                cell = self.candidate(cell.name, row[column].tokens + cell.tokens) or cell
            elif column in row and row[column].chance >= cell.chance:
                continue
            row[column] = cell
        return sorted(rows + loose, key=lambda row: min(cell.tokens[0] for cell in row.values()))

    def _row(self, cell: Candidate) -> int:
        return self.layout.rows[cell.tokens[0]]

    def _affinity(self, cell: Candidate, row: dict[str, Candidate]) -> float:
        anchor = next(iter(row.values()))
        return sum(self.link(token, anchor.tokens) for token in cell.tokens) / len(cell.tokens)

    def read(self, candidate: Candidate) -> float:
        """The chance that its characters were read right."""
        return math.prod(self._part(span)[1] for span in candidate.spans)

    def regions(self, candidate: Candidate) -> list[Region]:
        return [Region(page=span.page, polygon=rounded(self._part(span)[0])) for span in candidate.spans]

    def _part(self, span: Span) -> tuple[Polygon, float]:
        return self.pages[span.page - 1].lines[span.line].part(span.start, span.end)


def _without_punctuation(text: str, start: int, end: int, is_money: bool) -> tuple[int, int]:
    """Less the marks that belong to the sentence or the caption."""
    part = text[start:end]
    before = re.match(r"(?:[\s:#=@*_;,'/|]|\.{2,}|-{2,})*" if is_money else r"[\s:#=@*_;,.\[]*(?:-\s)?", part)
    kept = part[before.end() if before else 0 :]
    if kept.startswith("(") and (")" not in text[start:] or not (is_money or re.search(r"\).*\w", kept))):
        kept = kept[1:]  # but `(5.00)` is negative, and `(914) 555` has an area code
    start = end - len(kept)
    kept = kept.rstrip(" .,;:*#=_")
    return start, start + len(kept if is_money or "(" in kept else kept.rstrip(")]"))


def _numbers_apart(layout: Layout, tokens: list[int], is_money: bool) -> list[list[int]]:
    """Tokens that do not touch are separate values, and so is what follows a whole amount."""
    parts = [[tokens[0]]]
    for token in tokens[1:]:
        last = parts[-1][-1]
        is_whole = (
            is_money
            and re.search(r"[.,]\d\d$", layout.tokens[last].text)
            and re.search(r"\d", layout.tokens[token].text)
        )
        if token > last + 1 or is_whole:
            parts.append([])
        parts[-1].append(token)
    return parts
