"""What a recognised vendor's approved documents say beyond places: its name, date order, currency and type."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from seetell.core.interpret import Values
from seetell.core.result import Findings, Value
from seetell.core.schema import of_kind
from seetell.core.text import PageText
from seetell.core.values.dates import order_shown, read_date
from seetell.core.values.words import letters
from seetell.core.vendors.memory import Recognition
from seetell.core.vendors.mentions import lines_of

APPROVED = 0.99  # the confidence of what both the page and an approved document say
REMEMBERED = 0.96  # that of what only an approved document says
UNSETTLED = 0.5
PLAIN = 0.9  # a name that was found with this confidence is not replaced by a remembered one
MISREAD = 0.8  # a name that shares this much with an earlier one is a misreading of it
POSTED_ALIKE = {"receipt", "invoice"}


def with_habits(findings: Findings, pages: Sequence[PageText], known: Recognition) -> Findings:
    """The findings with the vendor's approved name and type, and with their dates read in the vendor's order."""
    order = next((lesson.date_order for lesson in known.lessons if lesson.date_order), "")
    lines = [text for _, _, text in lines_of(pages)]
    fields = {name: _dated(v, order, lines) if name in of_kind("date") else v for name, v in findings.fields.items()}
    custom = {name: _dated(v, order, lines) if len(v.text) <= 10 else v for name, v in findings.custom.items()}

    fields["vendor_name"] = _named(fields.get("vendor_name"), known)
    return _with_type(findings, known).model_copy(update={"fields": fields, "custom": custom})


def _named(found: Value | None, known: Recognition) -> Value:
    """A name that is plainly another stays: the branches of one company share its form and its tax id."""
    name = known.lessons[0].name
    if found and known.has_name:
        return found.model_copy(update={"value": name, "confidence": max(APPROVED, found.confidence)})
    seen = [letters(text or "") for lesson in known.lessons for text in (lesson.name, lesson.name_as_extracted)]
    if found and any(Levenshtein.normalized_similarity(letters(found.text), text) >= MISREAD for text in seen):
        return found.model_copy(update={"value": name, "confidence": REMEMBERED})
    if found and found.confidence >= PLAIN:
        return found
    return Value(text=name, value=name, confidence=REMEMBERED, regions=[])


def _dated(found: Value, order: str, lines: Sequence[str]) -> Value:
    """The document's own dates outrank the habit."""
    printed = None if found.value else read_date(found.text)
    if not printed or order not in printed.readings or order_shown(printed, lines) not in (None, order):
        return found
    return found.model_copy(update={"value": printed.readings[order].isoformat()})


def _with_type(findings: Findings, known: Recognition) -> Findings:
    """A vendor prints credit notes and reminders on its invoices' form, so a change to or from those stays in doubt."""
    found = findings.type, findings.subtype
    kind, subtype = next((lesson.types[1] for lesson in known.lessons if lesson.types[0] == found), found)
    if (kind, subtype) == found or not kind:
        return findings
    confidence = max(findings.type_confidence, REMEMBERED) if {kind, findings.type} == POSTED_ALIKE else UNSETTLED
    return findings.model_copy(update={"type": kind, "subtype": subtype, "type_confidence": confidence})


def with_currency(values: Values, known: Recognition) -> Values:
    """A mistake that was corrected before is mended, unless the page spells out the code that was found."""
    found = values.fields["currency"]
    code = found.value if found else None
    lesson = next((lesson for lesson in known.lessons if code in lesson.currencies), None)
    if lesson and not (code and re.search(rf"(?<![A-Za-z]){code}(?![A-Za-z])", values.text)):
        approved = lesson.currencies[1]
        confidence = max(APPROVED, found.confidence) if found and approved == code else REMEMBERED
        found = found or Value(text=approved or "", confidence=confidence, regions=[])
        found = found.model_copy(update={"value": approved, "confidence": confidence}) if approved else None
    home = known.lessons[0].posted_currency or values.home_currency
    return replace(values, fields=values.fields | {"currency": found}, home_currency=None if found else home)
