"""Whether a document can be posted unseen and, if not, what a person should look at."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from seetell.core.interpret.posting import posting
from seetell.core.interpret.values import Values
from seetell.core.result import Check, ReviewReason
from seetell.core.schema import FIELDS, SCHEMA, DocumentType

BILLED_ONLY = ("document_number", "due_date", "iban")  # a receipt is paid already, so these move no money on it
REQUIRED = ("vendor_name", "date", "total")
FIELD_OF_CHECK = {
    "totals_add_up": "total",
    "change_matches": "total",
    "tax_matches_rate": "tax",
    "date_order_known": "date",
}
KINDS_OF_OTHER = {
    "statement": "a statement",
    "reminder": "a reminder",
    "proforma": "a pro forma invoice",
    "quote": "a quote",
    "order": "an order",
    "delivery_note": "a delivery note",
}


def assess(values: Values, checks: Sequence[Check], threshold: float) -> dict[str, Any]:
    """An Extraction's values, `checks`, `posting`, `confidence`, `needs_review` and `review_reasons`."""
    findings = values.findings
    confidence, reasons = 0.0, list(_faults(values, checks))
    if findings.type != "other":
        confidence = document_confidence(evidence(values, checks), findings.calibration)
        if confidence < threshold:
            named = {reason.field for reason in reasons}
            doubts = _doubts(values, threshold, at_least=0 if reasons else 1)
            reasons += [doubt for doubt in doubts if doubt.field not in named]
    return {
        "type": findings.type,
        "subtype": findings.subtype if findings.type == "other" else None,
        "fields": values.fields,
        "items": values.items,
        "taxes": values.taxes,
        "custom": values.custom,
        "checks": list(checks),
        "posting": posting(values),
        "confidence": confidence,
        "needs_review": bool(reasons),
        "review_reasons": reasons,
    }


def booked_fields(kind: DocumentType | None) -> list[str]:
    return [name for name in FIELDS if SCHEMA[name].moves_money and not (kind == "receipt" and name in BILLED_ONLY)]


def certainties(values: Values) -> dict[str, float]:
    """For the type and each field that is booked, the probability that it is right. A null is right if not printed."""
    findings = values.findings
    found = {"type": findings.type_confidence}
    for name in booked_fields(findings.type):
        value = values.fields[name]
        found[name] = (value.confidence if value.value else 0.0) if value else 1 - findings.missed.get(name, 0.0)
    if not values.fields["tax"] and (lines := [tax["amount"] for tax in values.taxes if tax["amount"]]):
        found["tax"] = min(line.confidence for line in lines)
    return found


def evidence(values: Values, checks: Sequence[Check]) -> dict[str, float]:
    """The measures that a model's calibration weighs."""
    together = math.prod(certainties(values).values())
    return {
        "constant": 1.0,
        "values": math.log((together + 1e-3) / (1.001 - together)),
        "log_values": math.log(together + 0.02),
        "failed_check": float(not all(each.passed for each in checks)),
    }


def document_confidence(measures: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """A logistic regression. Without fitted weights it is the product of the certainties."""
    log_odds = sum(weight * measures[name] for name, weight in (weights or {"values": 1.0}).items())
    return round(1 / (1 + math.exp(-log_odds)), 3)


def _faults(values: Values, checks: Sequence[Check]) -> Iterator[ReviewReason]:
    """What needs a person, however sure the model is."""
    findings = values.findings
    if findings.type == "other":
        kind = KINDS_OF_OTHER.get(findings.subtype or "")
        message = f"This looks like {kind}, which is not posted." if kind else "This is no invoice or receipt."
        yield ReviewReason(code="not_payable", message=message)
    for each in checks:
        if not each.passed:
            field = FIELD_OF_CHECK.get(each.name, each.name.removesuffix("_checksum").removesuffix("_valid"))
            yield ReviewReason(code=each.name, field=field if field in FIELDS else None, message=each.detail)
    for name in () if findings.type == "other" else REQUIRED:
        if not values.fields[name]:
            yield ReviewReason(code="missing", field=name, message=f"No {_spoken(name)} was found.")


def _doubts(values: Values, threshold: float, at_least: int) -> Iterator[ReviewReason]:
    """The least certain values first."""
    for place, (name, certainty) in enumerate(sorted(certainties(values).items(), key=lambda pair: pair[1])):
        if certainty >= threshold and place >= at_least:
            return
        if name == "type":
            kind = values.findings.type.replace("_", " ")
            yield ReviewReason(code="doubtful", field="type", message=f"It may be no {kind}.")
        elif values.fields[name] or (name == "tax" and values.taxes):
            yield ReviewReason(code="doubtful", field=name, message=f"The {_spoken(name)} is doubtful.")
        else:
            yield ReviewReason(code="maybe_missed", field=name, message=f"The {_spoken(name)} may have been missed.")


def _spoken(name: str) -> str:
    caption = SCHEMA[name].caption
    return caption if caption.isupper() else caption.lower()
