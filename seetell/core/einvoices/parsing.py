"""From an e-invoice's XML to its values. paths.toml says where each syntax keeps them."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from seetell.core.documents.page import FETCH_AGAIN
from seetell.core.errors import DocumentError
from seetell.core.result import Findings, Value
from seetell.core.schema import SCHEMA

MAX_XML_BYTES, MAX_TAGS = 100_000_000, 2_000_000  # an invoice may embed its annexes
ABSENT_IF_ZERO = ("discount", "service_charge", "amount_paid")  # most programs write them in any case
FREIGHT = re.compile(r"^FC$|(?i:freight|shipping|postage|deliver|fracht|versand|transport|livraison|\bporto?\b)")
IBAN = re.compile(r"[A-Za-z]{2}\d\d[A-Za-z\d ]{11,}")


def parse_einvoice(data: bytes) -> Findings:
    """Amounts, dates and texts come normalised, with confidence 1."""
    table = _paths()
    root, syntax = _invoice_in(_parsed(data))
    currency = next(_texts(root, syntax["fields"]["currency"]), None)
    fields = _row(root, syntax["fields"], currency=currency) | _parties(root, syntax)
    if "total" not in fields and "document_number" not in fields:
        raise DocumentError("unknown_format", "The XML file is an invoice in neither UBL nor CII.")
    if "service_charge" in fields and any(map(FREIGHT.search, _texts(root, syntax["charge_reasons"]))):
        fields["shipping"] = fields.pop("service_charge")
    if "bank_account" in fields and ("iban" in fields or IBAN.fullmatch(fields["bank_account"].text)):
        fields.setdefault("iban", _value("iban", fields.pop("bank_account").text))
    if (method := fields.pop("payment_method", None)) and (words := _payment_method(method.text)):
        fields["payment_method"] = _value("payment_method", words)
    if "purchase_order" in fields and fields["purchase_order"].text == "NA":  # UBL's filler for a required element
        del fields["purchase_order"]
    items = (_row(line, syntax["item"], "item.") for line in root.iterfind(syntax["items"]))
    taxes = (_row(line, syntax["tax"], "tax.", currency) for line in root.iterfind(syntax["taxes"]))
    code = next(_texts(root, syntax["type_code"]), "")
    is_credit, is_proforma = root.tag == "CreditNote" or code in table["credit_notes"], code in table["proformas"]
    return Findings(
        type="other" if is_proforma else "credit_note" if is_credit else "invoice",
        subtype="proforma" if is_proforma else None,
        fields=fields,
        items=[item for item in items if "amount" in item or "quantity" in item],  # other lines are only notes
        taxes=[tax for tax in taxes if "amount" in tax],
    )


@cache
def _paths() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("paths.toml").read_text("utf-8"))


def _parsed(data: bytes) -> Element:
    """The tree without its namespaces. No entity is expanded, and nothing is fetched."""
    from defusedxml import DefusedXmlException, ElementTree

    if len(data) > MAX_XML_BYTES:
        raise DocumentError("too_many_bytes", f"The XML file has more than {MAX_XML_BYTES:,} bytes.")
    if data.count(b"<") > MAX_TAGS:
        raise DocumentError("too_many_objects", f"The XML file has more than {MAX_TAGS:,} tags.")
    try:
        root: Element = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException as error:
        raise DocumentError("damaged", "The XML file declares entities, which an e-invoice may not do.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise DocumentError("damaged", f"The XML file is truncated or damaged ({error}). {FETCH_AGAIN}") from error
    aliases = _paths()["aliases"]
    for element in root.iter():
        name = element.tag.rpartition("}")[2]
        element.tag, element.text = aliases.get(name, name), " ".join((element.text or "").split())
    return root


def _invoice_in(root: Element) -> tuple[Element, dict[str, Any]]:
    """The invoice and its syntax. Peppol delivers it inside an envelope."""
    for element in (root, *root):
        for syntax in _paths()["syntax"].values():
            if element.tag in syntax["roots"]:
                return element, syntax
    raise DocumentError("unknown_format", "The XML file is no invoice or credit note.")


def _texts(parent: Element, paths: Iterable[str], currency: str | None = None) -> Iterator[str]:
    """Amounts in any but the given currency are left out: the tax is often stated in a second one."""
    for path in paths:
        steps, _, attribute = path.partition("/@")
        for element in parent.iterfind(steps):
            text = element.get(attribute) if attribute else element.text
            if text and (currency is None or element.get("currencyID", currency) == currency):
                yield text


def _row(
    parent: Element, columns: Mapping[str, list[str]], table: str = "", currency: str | None = None
) -> dict[str, Value]:
    texts = {name: next(_texts(parent, paths, currency), "") for name, paths in columns.items()}
    return {
        name: _value(table + name, text)
        for name, text in texts.items()
        if text and not (name in ABSENT_IF_ZERO and not text.strip("0.-"))
    }


def _parties(root: Element, syntax: Mapping[str, Any]) -> dict[str, Value]:
    texts: dict[str, str] = {}
    for role in "vendor", "customer":
        if (party := root.find(syntax[role])) is not None:
            texts |= {f"{role}_{name}": next(_texts(party, paths), "") for name, paths in syntax["party"].items()}
            texts[f"{role}_address"] = ", ".join(_texts(party, syntax["address"]))
    return {name: _value(name, text) for name, text in texts.items() if text and name in SCHEMA}


def _payment_method(text: str) -> str | None:
    return _paths()["payment_means"].get(text) if text.isdigit() or text == "ZZZ" else text


def _value(name: str, text: str) -> Value:
    """A malformed number or date has no value and no confidence. Identifiers are left to the usual normalisation."""
    kind, value, confidence = SCHEMA[name].kind, None, 1.0
    if kind in ("amount", "quantity", "rate"):
        if re.fullmatch(r"[-+]?([0-9]{1,15}(\.[0-9]{0,10})?|\.[0-9]{1,10})", text):
            value = f"{abs(Decimal(text)) if name.endswith('discount') else Decimal(text) + 0:f}"
        confidence = float(value is not None)
    elif kind == "date":
        try:
            value = date.fromisoformat(text[:10] if "-" in text[:5] else text[:8]).isoformat()
        except ValueError:
            confidence = 0.0
    elif kind not in ("iban", "bic", "tax_id", "card_digits"):
        value = text
    return Value(text=text, value=value, confidence=confidence, regions=[])
