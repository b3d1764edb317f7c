"""Choosing among printed candidates. Arithmetic weighs in, but never alters a value."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, product

import numpy as np
from rapidfuzz.distance import Levenshtein

from seetell.core.interpret.arithmetic import Item, Sums, change_matches, items_add_up, totals_add_up, verdicts
from seetell.core.schema import AMOUNT_FIELDS, FIELDS
from seetell.core.values.amounts import parse_amount
from seetell.core.values.words import letters
from seetell.models.pointer.candidates import Candidate, candidate, candidates
from seetell.models.pointer.classes import CUSTOM, DATES
from seetell.models.pointer.options import Option, options
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.pointer.ranking import Ranker
from seetell.models.pointer.sums import Reckoner
from seetell.models.pointer.tables import Cells, table_rows

HOLDS, FAILS = 1.3, -0.5  # what an identity adds to a choice's log odds
CLOSE = 0.03  # an option that is less likely than the best by this factor is not worth trying
MOST_OPEN = 4  # amounts whose options are tried together
INFERRED = 0.7  # the probability of a total that only arithmetic points at
LEGIBLE = 0.9  # a total read with more confidence than this is what was printed, even if it is wrong
# One printed value may be several of these fields at once.
MAY_COINCIDE = ({"total", "amount_due", "amount_paid"}, DATES, {"document_number", "payment_reference"})


@dataclass(frozen=True)
class Choice:
    fields: Cells
    items: list[Cells]
    taxes: list[Cells]
    options: dict[str, list[Option]]  # of each field
    reckoner: Reckoner

    @property
    def sums(self) -> Sums:
        return self.reckoner(self.fields, self.items, self.taxes)


def choose(predictions: TokenPredictions, ranker: Ranker | None = None) -> Choice:
    items, taxes = table_rows(predictions, "item"), table_rows(predictions, "tax")
    names = [*FIELDS, *(name for name in predictions.picks if name.startswith(CUSTOM))]
    found = {name: candidates(predictions, name) for name in names}
    if ranker:
        found["vendor_name"] = ranker.reranked(predictions, found["vendor_name"])
    ranked = {name: options(name, each) for name, each in found.items()}
    if ranked["amount_due"][0].found and not ranked["total"][0].found:  # the only final sum is the total
        ranked["total"] = [Option(p, due and replace(due, name="total")) for p, due in ranked["amount_due"]]
    fields: Cells = {}
    for name in sorted(names, key=lambda name: -ranked[name][0].probability):
        if (best := ranked[name][0].found) and not _clash(best, fields):
            fields[name] = best
    choice = Choice(fields, items, taxes, ranked, Reckoner(predictions, fields, items, taxes))
    for step in _by_arithmetic, _with_a_total, _without_annex, _with_items_that_add_up, _with_listed_shipping:
        choice = step(predictions, choice)
    return choice


def may_coincide(name: str, other: str) -> bool:
    return (
        any({name, other} <= names for names in MAY_COINCIDE) or CUSTOM in name + other or "currency" in (name, other)
    )


def _clash(found: Candidate, chosen: Mapping[str, Candidate]) -> bool:
    """Whether another field has some of its tokens."""
    others = (other for name, other in chosen.items() if name != found.name and not may_coincide(name, found.name))
    return any(not set(found.tokens).isdisjoint(other.tokens) for other in others)


def _by_arithmetic(predictions: TokenPredictions, choice: Choice) -> Choice:
    """The amounts that the network and the identities together make likeliest."""
    close = {
        name: [option for option in ranked[:3] if option.probability > CLOSE * ranked[0].probability]
        for name, ranked in choice.options.items()
        if name in AMOUNT_FIELDS
    }
    doubtful = (name for name in close if len(close[name]) > 1)
    open_ = sorted(doubtful, key=lambda name: (name != "total", -close[name][1].probability))[:MOST_OPEN]
    settled, scored = {name: found for name, found in choice.fields.items() if name not in open_}, []
    for picks in product(*(close[name] for name in open_)) if open_ else ():
        picked = {name: found for name, (_, found) in zip(open_, picks, strict=True) if found}
        trial = replace(choice, fields=settled | picked)
        if not any(_clash(found, trial.fields) for found in picked.values()):
            results = list(verdicts(trial.sums).values())
            log_odds = sum(math.log(option.probability) for option in picks)
            scored.append((log_odds + HOLDS * results.count(True) + FAILS * results.count(False), trial))
    return max(scored, key=lambda pair: pair[0])[1] if scored else choice


def _with_a_total(predictions: TokenPredictions, choice: Choice) -> Choice:
    """Where the total is absent or badly read, the subtotal or the payment may be a sound printing of the same sum."""
    total = choice.fields.get("total")
    if total and not parse_amount(total.text):  # a total of nothing, under a payment, is what is left to pay
        total = None
    if total and total.legibility > LEGIBLE:
        return choice
    sums = choice.sums
    if sums.total is not None and False not in verdicts(sums).values():
        return choice
    for name in "subtotal", "amount_paid":
        found, trial = choice.fields.get(name), replace(sums, total=getattr(sums, name))
        if not found or not trial.total or False in verdicts(trial).values():
            continue
        if name == "subtotal":
            is_proved = change_matches(trial) or sums.subtotal == sums.amount_paid
        else:
            is_proved = not sums.change and True in (totals_add_up(trial), items_add_up(trial))
        if is_proved and (not total or Levenshtein.distance(letters(total.text), letters(found.text)) <= 2):
            inferred = replace(found, name="total", probability=INFERRED, pick=INFERRED)
            return replace(choice, fields=choice.fields | {"total": inferred})
    return choice


def _without_annex(predictions: TokenPredictions, choice: Choice) -> Choice:
    """Rows on pages after the total's only break the items down, if those before them add up."""
    total = choice.fields.get("total")
    items = [row for row in choice.items if total and next(iter(row.values())).spans[0].page <= total.spans[0].page]
    if not items or len(items) == len(choice.items) or items_add_up(choice.sums):
        return choice
    trial = replace(choice, items=items)
    return trial if items_add_up(trial.sums) else choice


def _with_listed_shipping(predictions: TokenPredictions, choice: Choice) -> Choice:
    """Delivery that is listed as one more line of the goods, with no subtotal before it, is an item as well."""
    shipping, subtotal, rows = choice.fields.get("shipping"), choice.fields.get("subtotal"), predictions.layout.rows
    if not shipping or not choice.items or (subtotal and subtotal.tokens[0] < shipping.tokens[0]):
        return choice
    start, last = shipping.tokens[0], max(cell.tokens[-1] for cell in choice.items[-1].values())
    before = np.flatnonzero(rows[:start] == rows[start]).tolist()
    description = candidate(predictions, "item.description", before) if before else None
    if not description or rows[start] != rows[last] + 1:
        return choice
    item = {
        "description": replace(description, probability=shipping.probability),
        "amount": replace(shipping, name="item.amount"),
    }
    return replace(choice, items=[*choice.items, item])


def _with_items_that_add_up(predictions: TokenPredictions, choice: Choice) -> Choice:
    """Where the items do not add up, take in or leave out a doubtful amount or two, if that makes them."""
    sums, texts = choice.sums, [token.text for token in predictions.layout.tokens]
    if items_add_up(sums) is True or (sums.total is None and sums.subtotal is None):
        return choice
    taken = {token for field in choice.fields.values() for token in field.tokens}
    probabilities, is_amount = predictions.of_class("item.amount"), predictions.likeliest == "item.amount"
    cost = np.abs(np.log((probabilities + 1e-6) / (1 - probabilities + 1e-6)))
    doubtful = [
        token
        for token in np.argsort(cost)[:10].tolist()
        if cost[token] < 4 and parse_amount(texts[token]) and (is_amount[token] or token not in taken)
    ][:6]
    changes = [
        list(tokens) for count in (1, 2, 3) for tokens in combinations(doubtful, count) if cost[list(tokens)].sum() < 5
    ]
    for tokens in sorted(changes, key=lambda tokens: cost[tokens].sum()):
        terms = [(parse_amount(texts[token]) or 0) * (-1 if is_amount[token] else 1) for token in tokens]
        if items_add_up(replace(sums, items=[*sums.items, Item(Decimal(sum(terms)))])):
            classes = predictions.likeliest.copy()
            runners_up = np.array(predictions.classes)[predictions.probabilities[tokens].argsort(1)[:, -2]]
            classes[tokens] = np.where(is_amount[tokens], runners_up, "item.amount")
            mended = replace(choice, items=table_rows(predictions, "item", classes))
            if items_add_up(mended.sums):
                return mended
    return choice
