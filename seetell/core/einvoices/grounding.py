"""Holds a Factur-X PDF's XML against its pages: the XML's values win, and the pages give their places."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from seetell.core.einvoices.places import NUMBERS, Place, Places, means
from seetell.core.interpret import Normaliser
from seetell.core.result import Check, Findings, Value
from seetell.core.schema import SCHEMA
from seetell.core.text import PageText

ALWAYS_PRINTED = ("vendor_name", "document_number", "date", "total")
COMPARED = (*ALWAYS_PRINTED, "due_date", "currency", "tax", "amount_due", "iban")
SURE = 0.9  # a model's confidence in a value that contradicts the XML although the XML's is printed too


def prints_number(einvoice: Findings, pages: Sequence[PageText]) -> bool:
    """Whether these pages are the invoice's. A tool that merges PDFs may keep one document's XML for them all."""
    number = einvoice.fields.get("document_number")
    return number is not None and bool(Places(pages).of("reference", number))


def ground(einvoice: Findings, printed: Findings, pages: Sequence[PageText]) -> tuple[Findings, list[Check]]:
    """The XML's values with their regions, and whether the pages agree. `printed` is what a model found on them."""
    places, seen = Places(pages), dict(printed.fields)
    if (currency := Normaliser(printed, pages, None).currency) and currency.value:
        seen["currency"] = currency.model_copy(update={"text": currency.value})  # its code in place of its sign
    fields = {name: _field(name, value, seen.get(name), places) for name, value in einvoice.fields.items()}
    differences = list(_differences(fields, seen))
    detail = " ".join(differences) or "The page agrees with the embedded XML."
    items, taxes = _table(einvoice.items, "item", places), _table(einvoice.taxes, "tax", places)
    if not einvoice.items:  # the smallest profiles leave the items, and more, to the page
        further = {name: value for name, value in printed.fields.items() if SCHEMA[name].kind != "amount"}
        fields, items = further | fields, printed.items
    update = {"fields": fields, "items": items, "taxes": taxes, "custom": printed.custom}
    return einvoice.model_copy(update=update), [Check(name="page_matches_xml", passed=not differences, detail=detail)]


def _at(value: Value, place: Place | None) -> Value:
    return value.model_copy(update={"regions": [place.region]}) if place else value


def _field(name: str, value: Value, printed: Value | None, places: Places) -> Value:
    """Of several places the model knows the right one. Without it, sums stand last and all else first."""
    kind = SCHEMA[name].kind
    if printed and means(printed.text, kind, value):
        return value.model_copy(update={"regions": printed.regions})
    found = places.of(kind, value)
    return _at(value, found[-1 if kind in NUMBERS else 0] if found else None)


def _table(rows: list[dict[str, Value]], table: str, places: Places) -> list[dict[str, Value]]:
    """Each row is looked for after the one before it, and its cells nearest to its description or its amount."""
    grounded, start = [], 0
    for row in rows:
        found = {column: places.of(SCHEMA[f"{table}.{column}"].kind, value) for column, value in row.items()}
        later = (_from(found.get(column, []), start) for column in ("description", "amount"))
        anchor = next(filter(None, later), None)
        start = anchor.line + 1 if anchor else start
        grounded.append(
            {column: _at(value, anchor and _nearest(found[column], anchor)) for column, value in row.items()}
        )
    return grounded


def _from(places: list[Place], line: int) -> Place | None:
    index = bisect_left(places, line, key=lambda place: place.line)
    return places[index] if index < len(places) else None


def _nearest(places: list[Place], anchor: Place) -> Place | None:
    (_, top), *_, (_, bottom) = anchor.region.polygon
    index = bisect_left(places, anchor.line, key=lambda place: place.line)
    near = [
        (distance, place.line, place)
        for place in places[max(0, index - 4) : index + 4]
        if place.region.page == anchor.region.page
        and (distance := round(abs(place.region.polygon[0][1] - top) / max(abs(bottom - top), 1))) <= 6
    ]
    return min(near, key=lambda entry: entry[:2])[2] if near else None


def _differences(fields: dict[str, Value], printed: dict[str, Value]) -> Iterator[str]:
    for name in (name for name in COMPARED if name in fields):
        value, other, field = fields[name], printed.get(name), SCHEMA[name]
        if other and (means(other.text, field.kind, value) or (name == "currency" and other.confidence < SURE)):
            continue  # a bare "$" or "kr" contradicts no code
        stated = f"{field.caption}: the embedded XML says {value.value or value.text}"
        if not value.regions and (other or name in ALWAYS_PRINTED):
            yield f"{stated}, but the page {f'shows {other.text}' if other else 'does not show that'}."
        elif name == "total" and other and other.confidence >= SURE and not _is_due(other, fields):
            yield f"{stated}, but the page shows {other.text}."


def _is_due(printed: Value, fields: dict[str, Value]) -> bool:
    """After a prepayment or a rounding, a page may call the amount due its total."""
    return "amount_due" in fields and means(printed.text, "amount", fields["amount_due"])
