"""Choosing among printed candidates. Arithmetic weighs in, but never alters a value."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, product

import numpy as np
from rapidfuzz.distance import Levenshtein

from seetell.core.interpret.arithmetic import Item, Sums, Tax, change_matches, items_add_up, totals_add_up, verdicts
from seetell.core.schema import AMOUNT_FIELDS, FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.core.values.amounts import parse_amount, parse_rate
from seetell.core.values.dates import read_date
from seetell.models.pointer.classes import INDEX
from seetell.models.pointer.grouping import MONEY, PROSE, Candidate, Sight

HOLDS, FAILS = 1.3, -0.5  # what an identity adds to a choice's log odds
INFERRED = 0.7  # the chance of a total that only arithmetic points at
LEGIBLE = 0.9  # a total read with more confidence than this is what was printed, even if it is wrong
NEAR = 40  # tokens
Row = dict[str, Candidate]


@dataclass(frozen=True)
class Choice:
    fields: Row
    items: list[Row]
    taxes: list[Row]
    candidates: dict[str, list[Candidate]]

    @property
    def sums(self) -> Sums:
        return Sums(
            **{name: _amount(self.fields.get(name)) for name in AMOUNT_FIELDS},
            items=[Item(*(_amount(item.get(name)) for name in Item._fields)) for item in self.items],
            taxes=[
                Tax(
                    parse_rate(tax["rate"].text) if "rate" in tax else None,
                    _amount(tax.get("base")),
                    _amount(tax.get("amount")),
                )
                for tax in self.taxes
            ],
        )


def meaning(name: str, text: str) -> object:
    """Equal for two printings of one value."""
    if name in MONEY:
        return abs(parse_amount(text) or 0)
    if name in ("date", "due_date") and (printed := read_date(text)):
        return min(printed.readings.values())
    return letters(text)


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def choose(sight: Sight) -> Choice:
    candidates = {name: sight.candidates(name) if name in INDEX else [] for name in FIELDS}
    items = [row for row in sight.rows("item", ITEM_COLUMNS) if _is_item(row)]
    listed = {token for item in items if "amount" in item for token in item["amount"].tokens}
    # A lone item's amount adds up as well as a subtotal would, but is none.
    candidates["subtotal"] = [found for found in candidates["subtotal"] if listed.isdisjoint(found.tokens)]
    options = {name: _options(sight, name, found) for name, found in candidates.items()}
    if options["amount_due"][0][1] and not options["total"][0][1]:  # the only final sum is the total
        options["total"], options["amount_due"] = options["amount_due"], [(0.0, None)]
    fields: Row = {}
    for name in sorted(FIELDS, key=lambda name: -options[name][0][0]):
        if (best := options[name][0][1]) and not _overlap([best, *fields.values()]):
            fields[name] = best
    taxes = [row for row in sight.rows("tax", TAX_COLUMNS) if "amount" in row or "rate" in row]
    choice = _by_arithmetic(Choice(fields, items, taxes, candidates), options)
    choice = _without_part_sum(sight, _with_a_total(sight, choice))
    return _with_listed_shipping(sight, _with_items_that_add_up(sight, choice))


def _with_a_total(sight: Sight, choice: Choice) -> Choice:
    """Where the total is absent or badly read, the subtotal or the payment may be a sound printing of the same sum."""
    sums, total = choice.sums, choice.fields.get("total")
    if total and sums.total is not None and (sight.read(total) > LEGIBLE or False not in verdicts(sums).values()):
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
            return replace(choice, fields=choice.fields | {"total": replace(found, name="total", chance=INFERRED)})
    return choice


def _without_part_sum(sight: Sight, choice: Choice) -> Choice:
    """A sum of only the taxed goods is a tax's base and no subtotal. The sum of the rest is printed too."""
    sums, subtotal = choice.sums, choice.fields.get("subtotal")
    if not subtotal or (sums.subtotal or 0) >= sum(sums.item_amounts) or totals_add_up(sums) is not False:
        return choice
    fields = {name: found for name, found in choice.fields.items() if name != "subtotal"}
    taken = {token for row in (choice.fields, *choice.items) for cell in row.values() for token in cell.tokens}
    rests = (
        parse_amount(sight.layout.tokens[token].text)
        for token in range(max(0, subtotal.tokens[0] - NEAR), min(len(sight.layout.tokens), subtotal.tokens[0] + NEAR))
        if token not in taken and re.search(r"\d[.,]\d\d", sight.layout.tokens[token].text)
    )
    if not any(rest and totals_add_up(replace(sums, subtotal=(sums.subtotal or 0) + rest, taxes=())) for rest in rests):
        return choice
    base = {"base": replace(subtotal, name="tax.base")}
    taxed = next((tax for tax in choice.taxes if "rate" in tax and parse_rate(tax["rate"].text)), None)
    taxes = [base | tax if tax is taxed else tax for tax in choice.taxes]
    return replace(choice, fields=fields, taxes=taxes)


def _with_listed_shipping(sight: Sight, choice: Choice) -> Choice:
    """Delivery that is listed as one more line of the goods, with no subtotal before it, is an item as well."""
    shipping, subtotal, rows = choice.fields.get("shipping"), choice.fields.get("subtotal"), sight.layout.rows
    if not shipping or not choice.items or (subtotal and subtotal.tokens[0] < shipping.tokens[0]):
        return choice
    start, last = shipping.tokens[0], max(cell.tokens[-1] for cell in choice.items[-1].values())
    description = sight.candidate("item.description", np.flatnonzero(rows[:start] == rows[start]).tolist())
    if not description or rows[start] != rows[last] + 1:
        return choice
    item = {
        "description": replace(description, chance=shipping.chance),
        "amount": replace(shipping, name="item.amount"),
    }
    return replace(choice, items=[*choice.items, item])


def _amount(candidate: Candidate | None) -> Decimal | None:
    return parse_amount(candidate.text) if candidate else None


def _is_item(row: Row) -> bool:
    return "amount" in row or ("description" in row and len(row) > 1)


def _overlap(candidates: Iterable[Candidate]) -> bool:
    tokens = [token for candidate in candidates for token in candidate.tokens]
    return len(tokens) > len(set(tokens))


def _options(sight: Sight, name: str, candidates: list[Candidate]) -> list[tuple[float, Candidate | None]]:
    """Each distinct value by its clearest printing, and None, with their log chances; the likeliest first."""
    printings: dict[object, list[Candidate]] = {}
    for candidate in candidates[:30]:
        printings.setdefault(meaning(name, candidate.text), []).append(candidate)
    options: list[tuple[float, Candidate | None]] = []
    for same in printings.values():
        clearest = max(same, key=lambda candidate: candidate.chance * (0.9 + 0.1 * sight.read(candidate)))
        chance = same[0].chance + 0.2 * sum(candidate.chance for candidate in same[1:3])
        if name in PROSE:
            chance = _standing(sight, same, candidates)
        options.append(
            (math.log(chance * _soundness(name, clearest.text) * (0.8 + 0.2 * sight.read(clearest))), clearest)
        )
    # Nearly every receipt and invoice prints these, so faint evidence is enough.
    absence = 0.25 if name in ("total", "date", "vendor_name") and sight.type != "other" else 0.8
    options.append((math.log(absence * max(1e-3, 1 - (candidates[0].chance if candidates else 0))), None))
    return sorted(options, key=lambda option: -option[0])


def _standing(sight: Sight, same: list[Candidate], candidates: list[Candidate]) -> float:
    """Settles between printings of a name or an address that the network is about equally sure of."""
    chance = same[0].chance + 0.02 * sum(candidate.chance for candidate in same[1:3])
    if sight.type == "receipt":  # a logo has the short form
        return chance * (0.9 + 0.025 * min(4, len(same[0].tokens)))
    first = min(candidate.tokens[0] for candidate in same)  # later ones are a party's offices and accounts
    return chance * (1 - 0.1 * min(3, sum(other.chance > 0.9 and other.tokens[0] < first for other in candidates)))


def _soundness(name: str, text: str) -> float:
    """Less for a text that is no value of its kind."""
    if name in MONEY:
        return 1.0 if parse_amount(text) is not None else 0.1
    return 0.4 if name in ("date", "due_date") and not read_date(text) else 1.0


def _by_arithmetic(choice: Choice, options: dict[str, list[tuple[float, Candidate | None]]]) -> Choice:
    """The amounts that the network and the identities together make likeliest."""
    close = {name: [o for o in options[name][:3] if o[0] > options[name][0][0] - 3] for name in AMOUNT_FIELDS}
    open_ = sorted(
        (name for name in close if len(close[name]) > 1),
        key=lambda n: close[n][0][0] - close[n][1][0] - 3 * (n == "total"),
    )[:4]
    if not open_:
        return choice
    settled = {name: found for name, found in choice.fields.items() if name not in open_}
    sums, scored = choice.sums, []
    for picks in product(*(close[name] for name in open_)):
        picked = {name: found for name, (_, found) in zip(open_, picks, strict=True) if found}
        if not _overlap([*picked.values(), *settled.values()]):
            results = list(verdicts(replace(sums, **{name: _amount(picked.get(name)) for name in open_})).values())  # type: ignore[arg-type]
            score = sum(log for log, _ in picks) + HOLDS * results.count(True) + FAILS * results.count(False)
            scored.append((score, picked))
    return replace(choice, fields=settled | max(scored, key=lambda pair: pair[0])[1]) if scored else choice


def _with_items_that_add_up(sight: Sight, choice: Choice) -> Choice:
    """Where the items do not add up, take in or leave out a doubtful amount or two, if that makes them."""
    sums = choice.sums
    if items_add_up(sums) is True or (sums.total is None and sums.subtotal is None):
        return choice
    column, taken = INDEX["item.amount"], {token for field in choice.fields.values() for token in field.tokens}
    chances, is_amount = sight.chances[:, column], sight.likeliest == column
    cost = np.abs(np.log((chances + 1e-6) / (1 - chances + 1e-6)))
    doubtful = [
        token
        for token in np.argsort(cost)[:10].tolist()
        if cost[token] < 4
        and parse_amount(sight.layout.tokens[token].text)
        and (is_amount[token] or token not in taken)
    ][:6]
    changes = [
        list(tokens) for count in (1, 2, 3) for tokens in combinations(doubtful, count) if cost[list(tokens)].sum() < 5
    ]
    for tokens in sorted(changes, key=lambda tokens: cost[tokens].sum()):
        terms = [
            (parse_amount(sight.layout.tokens[token].text) or 0) * (-1 if is_amount[token] else 1) for token in tokens
        ]
        if items_add_up(replace(sums, items=[*sums.items, Item(Decimal(sum(terms)))])):
            classes = sight.likeliest.copy()
            others = np.delete(sight.chances[tokens], column, 1).argmax(1)
            classes[tokens] = np.where(is_amount[tokens], others + (others >= column), column)
            mended = replace(choice, items=[row for row in sight.rows("item", ITEM_COLUMNS, classes) if _is_item(row)])
            if items_add_up(mended.sums):
                return mended
    return choice
