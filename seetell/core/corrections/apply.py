"""A corrected result: the person's values in place, and the checks, posting and reasons worked out again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from seetell.core.corrections.correction import Correction, CorrectionError, Entries, RowCorrection
from seetell.core.corrections.entries import EntryReader
from seetell.core.interpret import Values, assess, check, reconcile
from seetell.core.interpret.review import BILLED_ONLY
from seetell.core.result import Check, Extraction, Findings, Review, ReviewReason, Row, Value
from seetell.core.schema import FIELDS, ITEM_COLUMNS, SCHEMA, TAX_COLUMNS
from seetell.core.text import PageText
from seetell.core.vendors import Vendors

E = TypeVar("E", bound=Extraction)
TABLES = {"items": ("item.", ITEM_COLUMNS), "taxes": ("tax.", TAX_COLUMNS)}
AMBIGUITIES = {"date_order_known": "date", "decimal_mark_known": "amount"}  # each check, and the kind that it is about
IDENTIFYING = ("vendor_name", "vendor_tax_id")
UNAPPROVED = ReviewReason(code="unapproved", message="It was changed, and has not been approved yet.")
REJECTED = ReviewReason(code="rejected", message="This document was rejected, and is not posted.")


def apply_correction(
    extracted: E,
    correction: Correction,
    review: Review | None = None,
    *,
    pages: Sequence[PageText] = (),
    locale: str | None = None,
    vendors: Vendors | None = None,
) -> E:
    """The result with the correction in it, and with the decision if there is one.

    Raises `CorrectionError` for an invalid entry, and for an approval of what cannot be posted. A rejection is never
    refused. `pages` help to read an ambiguous entry, and with `vendors` a corrected vendor is matched again.
    """
    reader = EntryReader(extracted, pages, locale)
    result = extracted
    if correction != Correction():
        result = _assessed(extracted, _corrected(extracted, correction, reader), correction, vendors)
    if review and review.state == "rejected":
        update = {"posting": None, "needs_review": True, "review_reasons": [REJECTED]}
        return result.model_copy(update=update | {"review": review})
    if review and result.type != "other":
        _require_postable(result, reader)
    if reader.problems:
        raise CorrectionError(reader.problems, result)
    if not review:
        return result
    if not result.posting:  # results of format 1 were stored without one
        result = _assessed(extracted, result, correction, vendors)
    return result.model_copy(update={"needs_review": False, "review_reasons": [], "review": review})


def _corrected(extracted: E, correction: Correction, reader: EntryReader) -> E:
    def row(key: str, prefix: str, old: Row, entries: Entries) -> Row:
        for name in entries.keys() - old.keys():
            reader.refuse(key + name, None, "there is no such field")
        known = (name for name in entries if name in old)
        return old | {name: reader.read(key + name, prefix + name, entries[name], old[name]) for name in known}

    def table(key: str, old: list[Row], rows: list[RowCorrection] | None) -> list[Row]:
        if rows is None:
            return old
        if any(each.row is not None and each.row >= len(old) for each in rows):
            reader.refuse(key, None, "a row that was corrected is no longer there")
            return old
        prefix, columns = TABLES[key]
        bases = (dict.fromkeys(columns) | ({} if each.row is None else old[each.row]) for each in rows)
        new = (row(f"{key}.{index}.", prefix, base, rows[index].cells) for index, base in enumerate(bases))
        return [each for each in new if any(each.values())]

    custom = {
        name: reader.read(f"custom.{name}", None, entry, extracted.custom.get(name))
        for name, entry in correction.custom.items()
    }
    fields = row("", "", extracted.fields, correction.fields)
    taxes = table("taxes", extracted.taxes, correction.taxes)
    if "amount_due" not in correction.fields and _printed_once(extracted.fields["total"], fields["amount_due"]):
        fields["amount_due"] = fields["total"]
    if len(extracted.taxes) == 1 and _printed_once(extracted.fields["tax"], extracted.taxes[0]["amount"]):
        if "tax" not in correction.fields:
            fields["tax"] = taxes[0]["amount"] if len(taxes) == 1 else None
        elif len(taxes) == 1 and taxes[0]["amount"] == extracted.taxes[0]["amount"]:
            taxes = [taxes[0] | {"amount": fields["tax"]}] if fields["tax"] else []
    typed = correction if correction.type else extracted
    update = {
        "status": "ok",
        "error": None,
        "type": typed.type or "invoice",
        "subtype": typed.subtype,
        "fields": fields,
        "items": table("items", extracted.items, correction.items),
        "taxes": taxes,
        "custom": extracted.custom | custom,
    }
    return extracted.model_copy(update=update)


def _printed_once(first: Value | None, second: Value | None) -> bool:
    """Whether one printing stands in both places of the result, so that a correction to it belongs in both."""
    return bool(first and second and (first.text, first.regions) == (second.text, second.regions))


def _assessed(extracted: Extraction, result: E, correction: Correction, vendors: Vendors | None) -> E:
    changed = {name for name in FIELDS if _value(result.fields[name]) != _value(extracted.fields[name])}
    values = _values(result, extracted)
    checks = {each.name: each for each in _standing_checks(extracted, result, changed)}
    vendor = extracted.vendor if changed.isdisjoint(IDENTIFYING) else None
    if vendors and not changed.isdisjoint((*IDENTIFYING, "iban")):
        vendor, vendor_checks = vendors.match(result.fields)
        checks |= {each.name: each for each in vendor_checks}
    checks = {each.name: each for each in check(values)} | checks
    if "tax" in changed and correction.taxes is None:  # the person's figure is posted, whatever the tax lines make
        values = replace(values, sums=replace(values.sums, taxes=()))
    assessment = assess(values, list(checks.values()), threshold=0)

    # The model's doubts cannot be worked out again, so each stands until the person has seen to its field.
    seen = {*correction.fields, *changed, *(["type"] if correction.type else [])}
    reasons = [each for each in assessment["review_reasons"] if each.code != "missing" or each.field not in seen]
    seen |= {each.field for each in reasons}
    reasons += [r for r in extracted.review_reasons if r.code in ("doubtful", "missing") and r.field not in seen]
    update = {"confidence": extracted.confidence, "review_reasons": reasons or [UNAPPROVED], "needs_review": True}
    return result.model_copy(update=assessment | update | {"vendor": vendor})


def _values(result: Extraction, extracted: Extraction) -> Values:
    """Only the sums are reconciled, since a person's values stay where they were put."""
    findings = Findings(type=result.type or "other", subtype=result.subtype)
    currency = extracted.posting.currency if extracted.posting and not extracted.fields["currency"] else None
    values = Values(findings, result.fields, result.items, result.taxes, result.custom, home_currency=currency)
    return replace(values, sums=reconcile(values).sums)


def _standing_checks(extracted: Extraction, result: Extraction, changed: set[str]) -> Iterator[Check]:
    """The extracted checks that need the document itself, and that are about nothing that was corrected."""
    repeatable = {each.name for each in check(_values(extracted, extracted))}
    unsettled = {SCHEMA[name].kind for _, name, value in _cells(result) if not value.value}
    if not changed.isdisjoint(IDENTIFYING):
        changed = changed | {"vendor_known", "iban_known"}
    for each in extracted.checks:
        if each.name in AMBIGUITIES:
            if AMBIGUITIES[each.name] in unsettled:
                yield each
        elif each.name not in repeatable and changed.isdisjoint((each.name, each.name.rpartition("_")[0])):
            yield each


def _require_postable(result: Extraction, reader: EntryReader) -> None:
    if not result.fields["total"]:
        reader.refuse("total", "total", "it is missing, and nothing can be posted without it")
    for key, name, value in _cells(result):
        if not value.value and SCHEMA[name].moves_money and not (result.type == "receipt" and name in BILLED_ONLY):
            reader.require_value(key, name, value)


def _cells(result: Extraction) -> Iterator[tuple[str, str, Value]]:
    """Each value's key, its name in the schema, and the value."""
    yield from ((name, name, value) for name, value in result.fields.items() if value)
    for key, (prefix, _) in TABLES.items():
        for index, row in enumerate(getattr(result, key)):
            yield from ((f"{key}.{index}.{name}", prefix + name, value) for name, value in row.items() if value)


def _value(value: Value | None) -> str | None:
    return value.value or value.text if value else None
