"""From tokens to candidates: the places on the page that may hold a field."""

import math
import re
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean

import numpy as np

from seetell.core.geometry import rounded
from seetell.core.interpret.identifiers import IDENTIFIERS
from seetell.core.result import Region
from seetell.core.schema import SCHEMA, of_kind
from seetell.core.text import UNKNOWN, Span
from seetell.core.values.words import fold
from seetell.models.pointer.boundaries import ONE_AMOUNT, whole_value, without_marks
from seetell.models.pointer.classes import MONEY, NAMES
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.pointer.spans import span_tokens

NUMERIC = of_kind("amount", "quantity", "rate", "date", "time") | {"document_number"}
WRAPPING = of_kind("address", "date", "iban") | {"payment_terms"}  # these may go on in the next row
FAINT = 0.02  # a token less likely than this is no candidate
MOST_NAMES, FAINT_NAME = 14, 0.0001
MOST_LINES, UNTHINKABLE = 8, 1e-7


@dataclass(frozen=True)
class Candidate:
    name: str
    tokens: list[int]
    text: str
    spans: list[Span]
    probability: float  # that these tokens are of the field's class
    pick: float  # that they are the one place where the document gives the field
    legibility: float  # that its characters were read right

    def regions(self, predictions: TokenPredictions) -> list[Region]:
        parts = (predictions.pages[span.page - 1].lines[span.line].part(span.start, span.end) for span in self.spans)
        return [Region(page=span.page, polygon=rounded(part[0])) for span, part in zip(self.spans, parts, strict=True)]


def candidates(predictions: TokenPredictions, name: str) -> list[Candidate]:
    """Each place that may hold the field, likeliest first."""
    found = _names(predictions, name) if name in NAMES else _values(predictions, name)
    return sorted(filter(None, found), key=lambda each: -each.probability - each.pick)


def _names(predictions: TokenPredictions, name: str) -> list[Candidate | None]:
    """The likeliest spans. The vendor's name also gets the likeliest of some other lines, for its second opinion."""
    picks = predictions.names[name]
    order = np.argsort(-picks, kind="stable")
    chosen = [index for index in order[:MOST_NAMES].tolist() if picks[index] > FAINT_NAME]
    if name == "vendor_name":
        _, firsts = np.unique(predictions.layout.lines[predictions.spans[order, 0, 0]], return_index=True)
        chosen += [index for index in order[np.sort(firsts)[:MOST_LINES]].tolist() if picks[index] > UNTHINKABLE]
    return [
        (found := candidate(predictions, name, span_tokens(predictions.spans[index])))
        and replace(found, pick=float(picks[index]))
        for index in dict.fromkeys(chosen)
    ]


def _values(predictions: TokenPredictions, name: str) -> list[Candidate | None]:
    if name not in predictions.picks:
        return []
    evidence, groups = np.maximum(predictions.of_class(name), predictions.picks[name]), list[list[int]]()
    if evidence.max() <= FAINT:
        return []
    hinted = {tuple(run): run for run in predictions.hinted.get(name, []) if evidence[run].max() > FAINT}.values()
    evidence[[token for run in hinted for token in run]] = 0
    for token in np.flatnonzero(evidence > FAINT).tolist():
        open_ = [group for group in groups[-4:] if _may_join(predictions, name, group[-1], token)]
        best = max(open_, key=lambda group: predictions.link(token, group), default=None)
        if best and predictions.link(token, best) > -1:
            best.append(token)
        else:
            groups.append([token])
    runs = [*hinted, *(_trimmed(predictions, name, group, evidence) for group in groups)]
    return [candidate(predictions, name, run) for run in runs]


def _may_join(predictions: TokenPredictions, name: str, last: int, token: int) -> bool:
    layout = predictions.layout
    before, after = layout.tokens[last].text, layout.tokens[token].text
    if name in MONEY and re.search(r"\d", before) and re.search(r"\d", after):
        is_near = token == last + 1 and layout.rows[token] == layout.rows[last]
        if not (is_near and ONE_AMOUNT.fullmatch(f"{before} {after}")):
            return False
    if layout.lines[token] == layout.lines[last]:
        if name in WRAPPING:
            return name.endswith("address") or token - last <= 4
        return token == last + 1
    apart = layout.rows[token] - layout.rows[last]
    if not apart:  # wide print has gaps that end a line
        gap, height = layout.boxes[token, 0] - layout.boxes[last, 2], layout.boxes[last, 3] - layout.boxes[last, 1]
        return bool(token == last + 1 and gap < height * (6 if name.endswith("address") else 2.5))
    return bool(name in WRAPPING and apart <= 3 and layout.boxes[token, 0] < layout.boxes[last, 2] + 3)


def _trimmed(predictions: TokenPredictions, name: str, group: list[int], evidence: np.ndarray) -> list[int]:
    """The group's likely tokens. Those of one line stand or fall together, but for its ends."""
    bar, kept = 0.45 * evidence[group].max(), list[int]()
    for _, run in groupby(group, predictions.layout.lines.__getitem__):
        if sure := [token for token in run if evidence[token] > bar]:
            kept += range(sure[0], sure[-1] + 1)
    return kept or [max(group, key=evidence.__getitem__)]


def candidate(predictions: TokenPredictions, name: str, tokens: list[int]) -> Candidate | None:
    """None where the tokens cannot be such a value."""
    layout, whole = predictions.layout, whole_value(predictions, name, sorted(tokens))
    spans, texts = list[Span](), []
    for _, run in groupby(whole, layout.lines.__getitem__):
        first, *_, last = [layout.tokens[token] for token in run] * 2
        line, is_last = predictions.pages[first.page - 1].lines[first.line], last is layout.tokens[whole[-1]]
        start, end = without_marks(name, line.text, first.start, last.end, not spans, is_last)
        if start < end:
            spans.append(Span(first.page, first.line, start, end))
            texts.append(line.text[start:end])
    text = " ".join(texts)
    if not _is_of_its_kind(name, text) or (name in NAMES and _is_doubled(texts)):
        return None
    # Tokens that are cut from one word share its confidence, which counts once.
    words = [token for at, token in enumerate(whole) if not (at and layout.are_joined(whole[at - 1], token))]
    legibility = math.prod(layout.confidences[words].tolist())
    probabilities = predictions.of_class(name)[[token for token in whole if token in tokens]].tolist()
    pick = sum(predictions.picks[name][whole].tolist()) if name in predictions.picks else 0.0
    return Candidate(name, whole, text, spans, fmean(probabilities), pick, legibility)


def _is_doubled(lines: list[str]) -> bool:
    """A logo over the name is a printing of its own."""
    starts = [fold(line.split()[0]) for line in lines]
    return len(set(starts)) < len(starts)


def _is_of_its_kind(name: str, text: str) -> bool:
    kind, digits = SCHEMA[name].kind if name in SCHEMA else "text", sum(map(str.isdigit, text))
    if kind == "name":
        return sum(char.isalnum() or char == UNKNOWN for char in text) >= 2
    if name == "payment_method":
        return bool(re.search(rf"[^\W\d]{{2}}|{UNKNOWN}", text))
    least_digits = 4 if kind == "phone" else name in NUMERIC
    return bool(text) and digits >= least_digits and (kind not in IDENTIFIERS or bool(IDENTIFIERS[kind](text)))
