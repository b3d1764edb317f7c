"""Ranks the candidates for the vendor's name by what the whole document says of each.

The network goes mostly by layout, and an unusual one misleads it. These measures hold in any layout.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz
from scipy import special

from seetell.core.text import UNKNOWN
from seetell.core.values.vocabulary import is_legal_form
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.clues import web_domains
from seetell.models.pointer.options import letters
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.word_vectors import word_pieces

NEAR = 3.5  # line heights, from a name to the details that go with it
LONGEST_TEXT = 20_000  # characters in which repetitions are counted
DETAILS = "vendor_address", "vendor_phone", "vendor_tax_id"


def reranked(predictions: TokenPredictions, names: list[Candidate], weights: Mapping[str, float]) -> list[Candidate]:
    """The candidates, with their picks weighed by the measures. Together they are as likely as before."""
    if len(names) < 2 or not weights:
        return names
    scores = [
        math.log(found.pick) + sum(weight * measures[name] for name, weight in weights.items())
        for found, measures in zip(names, name_measures(predictions, names), strict=True)
    ]
    picks = (special.softmax(scores) * sum(found.pick for found in names)).tolist()
    ranked = (replace(found, pick=pick) for found, pick in zip(names, picks, strict=True))
    return sorted(ranked, key=lambda found: -found.pick)


def name_measures(predictions: TokenPredictions, names: Sequence[Candidate]) -> list[dict[str, float]]:
    layout = predictions.layout
    texts = [token.text for token in layout.tokens]
    printed, domains = "".join(map(letters, texts))[:LONGEST_TEXT], web_domains(texts)
    details = layout.boxes[np.sum([predictions.of_class(name) for name in DETAILS], 0) > 0.5]
    customers = predictions.of_class("customer_name")

    def beside(token: int, step: int) -> str:
        other = token + step
        return texts[other] if 0 <= other < len(texts) and layout.lines[other] == layout.lines[token] else ""

    def is_near_details(found: Candidate) -> bool:
        own = layout.boxes[found.tokens]
        low, high = own[:, :2].min(0), own[:, 2:].max(0)
        return bool((np.maximum(details[:, :2] - high, low - details[:, 2:]).max(1) < NEAR).any())

    measures = []
    for found in names:
        words, whole, key = [texts[token] for token in found.tokens], letters(found.text), _distinctive(found)
        before, after = beside(found.tokens[0], -1), beside(found.tokens[-1], 1)
        forms = list(map(is_legal_form, words))
        measures.append(
            {
                "legal_form": len(words) > 1 and (forms[-1] or forms[0]),
                "cut_before": before[:1].isupper() and before[-1].isalpha(),
                "cut_after": words[-1][-1].isalpha() and not forms[-1] and after[:1].isupper() and after[-1] != ":",
                "whole_lines": not before and not after,
                "wraps": len(found.spans) > 1,
                "weak_link": len(words) > 1 and special.expit(-predictions.link(found.tokens[-1], found.tokens[:1])),
                "repeats": math.log(min(4, max(1, printed.count(whole)))) * (len(whole) > 5),
                "word_repeats": math.log(min(6, max(1, printed.count(key)))) * (len(key) > 3),
                "in_domain": len(key) > 2 and any(key in domain for domain in domains),
                "is_domain": max((fuzz.ratio(whole, domain, score_cutoff=60) / 100 for domain in domains), default=0),
                "beside_details": is_near_details(found),
                "customer": float(customers[found.tokens].mean()),
                "misread": min(3.0, -math.log(found.legibility + 1e-3)) / 3,
                "odd_characters": bool(re.search(rf"[\d:()/@*^|{UNKNOWN}]", found.text)),
                "one_word": len(words) == 1,
                "common_words": float(np.mean([len(word_pieces(word)) <= 1 for word in words])),
            }
        )
    return measures


def _distinctive(found: Candidate) -> str:
    """The name's first word of some length that is no legal form."""
    words = [letters(word) for word in found.text.split() if not is_legal_form(word)]
    return next((word for word in words if len(word) > 3), "".join(words))
