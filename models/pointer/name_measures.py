"""What a document says of each candidate for the vendor's name: its words, its place, and what stands around it."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz

from seetell.core.text import UNKNOWN
from seetell.core.values.vocabulary import is_legal_form
from seetell.core.values.words import letters
from seetell.models.line_kinds import KINDS, is_brand, line_kinds
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.clues import web_domains
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.word_vectors import word_pieces

LONGEST_TEXT = 20_000  # characters in which repetitions are counted
NEIGHBOURS = (
    "vendor_address", "vendor_phone", "vendor_tax_id", "customer_address", "customer_tax_id", "iban", "item.amount",
)  # fmt: skip
SEPARATORS = "-–—|•·,/"
OPEN_END = re.compile(r"(?:[&-]| [a-z]{1,3}| (?:OF|AND|DE|UND|VE|ΚΑΙ))$")
ASIDES = [KINDS.index(kind) for kind in ("person", "place", "department", "notice")]
ODD_CHARACTER = re.compile(rf"[:()\[\]/@*^|#%!?=_{UNKNOWN}]")


def name_measures(predictions: TokenPredictions, names: Sequence[Candidate]) -> list[dict[str, float]]:
    document = _Document(predictions, names)
    places = document.neighbourhoods()
    return [
        document.wording(found)
        | document.ends(found)
        | document.wrapping(found)
        | document.support(found)
        | document.layout(found)
        | place
        for found, place in zip(names, places, strict=True)
    ]


class _Document:
    def __init__(self, predictions: TokenPredictions, names: Sequence[Candidate]) -> None:
        self._predictions, self._names, self._layout = predictions, names, predictions.layout
        self._texts = [token.text for token in self._layout.tokens]
        self._lines, self._boxes = self._layout.lines.tolist(), self._layout.boxes
        self._printed = "".join(map(letters, self._texts))[:LONGEST_TEXT]
        self._domains = web_domains(self._texts)
        self._heights = (self._boxes[:, 3] - self._boxes[:, 1]).clip(0.3, 5).tolist()

    @cached_property
    def _with_legal_form(self) -> set[str]:
        return {letters(found.text) for found in self._names if any(map(is_legal_form, found.text.split()))}

    @cached_property
    def _customers(self) -> str:
        tokens = np.flatnonzero(self._predictions.likeliest == "customer_name").tolist()
        return "".join(letters(self._texts[token]) for token in tokens)

    @cached_property
    def _tallest(self) -> float:
        return max(self._heights[found.tokens[0]] for found in self._names)

    def _beside(self, token: int, step: int) -> str:
        other = token + step
        return self._texts[other] if 0 <= other < len(self._texts) and self._lines[other] == self._lines[token] else ""

    def wording(self, found: Candidate) -> dict[str, float]:
        words = found.text.split()
        bare, forms = list(map(letters, words)), list(map(is_legal_form, words))
        proper = "".join(part for part, is_form in zip(bare, forms, strict=True) if not is_form)
        kinds = line_kinds(found.text).tolist()
        return dict(zip(KINDS, kinds, strict=True)) | {
            "company_log": math.log(kinds[0] + 0.005) / 3,
            "brand": len(proper) > 1 and is_brand(proper),
            "starts_with_brand": any(len(start) > 3 and is_brand(start) for start in (bare[0], "".join(bare[:2]))),
            "legal_form": len(words) > 1 and (forms[-1] or forms[0]),
            "legal_form_inside": any(forms[1:-1]) and not forms[-1],
            "only_legal_form": not proper,
            "one_word": len(words) == 1,
            "length": math.log(len(found.text)) - 2.5,
            "long": len(words) > 6,
            "capitals": found.text.isupper(),
            "lower_case_words": sum(word.islower() for word in words) / len(words),
            "digits": min(1.0, sum(map(str.isdigit, found.text)) / 3),
            "odd_characters": bool(ODD_CHARACTER.search(found.text)),
            "separator": any(word in SEPARATORS for word in words),
            "scrap_at_end": len(words) > 1 and min(len(bare[0]), len(bare[-1])) < 2,
            "doubled_word": len(long := [part for part in bare if len(part) > 2]) > len(set(long)),
            "misread": min(3.0, -math.log(found.legibility + 1e-3)) / 3,
        }

    def ends(self, found: Candidate) -> dict[str, float]:
        before, after = self._beside(found.tokens[0], -1), self._beside(found.tokens[-1], 1)
        last = self._texts[found.tokens[-1]]
        return {
            "starts_line": not before,
            "ends_line": not after,
            "whole_lines": not before and not after,
            "after_caption": before.endswith(":"),
            "after_word": before[-1:].isalpha() and before.islower(),
            "cut_before": before[:1].isupper() and before[-1].isalpha(),
            "cut_after": last[-1].isalpha() and not is_legal_form(last) and after[:1].isupper() and after[-1] != ":",
            "before_separator": last[-1] == "," or (bool(after) and after in SEPARATORS),
            "before_number": after[:1].isdigit(),
            "before_word": after.islower(),
            "before_legal_form": bool(after) and is_legal_form(after),
            "is_caption": last.endswith(":"),
        }

    def wrapping(self, found: Candidate) -> dict[str, float]:
        """Whether a name over several lines is one, and whether a name seems to lack its first or last line."""
        pages, first = self._predictions.pages, self._texts[found.tokens[0]]
        parts = [pages[span.page - 1].lines[span.line].text[span.start : span.end] for span in found.spans]
        above, below = parts[:-1], parts[1:]
        is_complete = is_legal_form(found.text.split()[-1])
        is_common = len(word_pieces(first)) <= 1 + len(first) // 8
        return {
            "wraps": bool(below),
            "wraps_twice": len(below) > 1,
            "wraps_after_legal_form": any(is_legal_form(part.split()[-1]) for part in above),
            "wraps_to_legal_form": bool(below) and is_complete,
            "wraps_in_a_phrase": any(part[0].islower() for part in below) or any(map(OPEN_END.search, above)),
            "first_line_is_company": float(line_kinds(parts[0])[0]) if below else 0.0,
            "last_line_is_aside": float(line_kinds(parts[-1])[ASIDES].sum()) if below else 0.0,
            "common_first_word": is_common,
            "open_end": bool(OPEN_END.search(found.text)),
        }

    def support(self, found: Candidate) -> dict[str, float]:
        """Where else the document prints the name."""
        whole = letters(found.text)
        words = [part for word in found.text.split() if not is_legal_form(word) and (part := letters(word))]
        key = next((word for word in words if len(word) > 3), "".join(words))
        initials = "".join(word[0] for word in words if len(word) > 2)
        longer = [other for other in self._with_legal_form if other != whole and whole in other]
        return {
            "repeats": math.log(min(4, max(1, self._printed.count(whole)))) * (len(whole) > 5),
            "word_repeats": math.log(min(6, max(1, self._printed.count(key)))) * (len(key) > 3),
            "names_customer": len(key) > 3 and key in self._customers,
            "has_domains": bool(self._domains),
            "in_domain": len(key) > 2 and any(key in domain for domain in self._domains),
            "is_domain": max((fuzz.ratio("".join(words), d, score_cutoff=60) / 100 for d in self._domains), default=0),
            "initials_in_domain": len(initials) > 2 and any(domain.startswith(initials) for domain in self._domains),
            "starts_legal_name": any(other.startswith(whole) for other in longer),
            "ends_legal_name": any(other.endswith(whole) for other in longer),
        }

    def layout(self, found: Candidate) -> dict[str, float]:
        first, last = found.tokens[0], found.tokens[-1]
        (left, _, down, row), right = self._layout.places[first].tolist(), float(self._layout.places[last, 1])
        return {
            "later_page": found.spans[0].page > 1,
            "first_row": math.exp(-row),
            "near_top": math.exp(-row / 5),
            "at_foot": down > 0.85,
            "at_left": math.exp(-12 * left),
            "centred": math.exp(-12 * abs(left + right - 1)),
            "height": math.log(self._heights[first]),
            "tallest": self._heights[first] / self._tallest,
            "uneven_height": abs(math.log(self._heights[first] / self._heights[last])),
            "on_receipt": self._predictions.type == "receipt",
            "top_of_receipt": math.exp(-row / 2) * (self._predictions.type == "receipt"),
            "constant": 1.0,
        }

    def neighbourhoods(self) -> list[dict[str, float]]:
        """How near each candidate stands to what the network takes for other fields, and whether it is one of those."""
        predictions, boxes = self._predictions, self._boxes
        low = np.array([boxes[found.tokens, :2].min(0) for found in self._names])[:, None]
        high = np.array([boxes[found.tokens, 2:].max(0) for found in self._names])[:, None]
        measures = {}
        for name in NEIGHBOURS:
            others = boxes[predictions.likeliest == name][:100]
            gaps = np.maximum(others[:, :2] - high, low - others[:, 2:]).max(2)  # [names, others]
            nearness = np.exp(-gaps.clip(min=0) / 3) * (gaps > -0.3)  # The candidate's own words do not count.
            measures[f"near_{name}"] = nearness.max(1, initial=0)
            if name.endswith("address"):
                measures[f"over_{name}"] = (nearness * (others[:, 1] > high[..., 1] - 0.5)).max(1, initial=0)
        for name in "customer_name", "vendor_address", "item.description":
            measures[f"is_{name}"] = np.array([predictions.of_class(name)[found.tokens].max() for found in self._names])
        return [dict(zip(measures, row, strict=True)) for row in np.array(list(measures.values())).T.tolist()]
