"""Checks on an extraction. Each is reported only where its inputs are printed, and none alters a value."""

from collections.abc import Iterator, Sequence

from seetell.core.interpret.arithmetic import Sums, verdicts
from seetell.core.interpret.values import Values
from seetell.core.result import Check, Row
from seetell.core.text import UNKNOWN
from seetell.core.values.identifiers import iban_holds, tax_id_holds

UNKNOWN_SHARE = 0.2  # of the letters; a logo or a dish's second name in another script stays below it


def check(values: Values) -> list[Check]:
    checks = [*values.doubts, *check_sums(values.sums), *check_identifiers(values.fields, values.text)]
    if values.text:
        checks.append(check_script(values.text, [values.fields, *values.items, *values.taxes]))
    return checks


def check_sums(sums: Sums) -> Iterator[Check]:
    def listed(*names: str) -> str:
        return ", ".join(f"{n.replace('_', ' ')} {getattr(sums, n):f}" for n in names if getattr(sums, n) is not None)

    taxes = [f"{tax.amount} at {tax.rate}%" + (f" of {tax.base}" if tax.base else "") for tax in sums.taxes if tax.rate]
    parts = listed("subtotal", "discount", "shipping", "service_charge", "tax", "tip", "rounding")
    details = {
        "items_add_up": ("The items {} up", f"their sum {sum(sums.item_amounts)}, {listed('subtotal', 'total')}"),
        "totals_add_up": ("The totals {} up", f"{parts}, {listed('total')}"),
        "tax_matches_rate": ("The tax {} its rate", ", ".join(taxes) or listed("tax")),
        "change_matches": ("The change {}", listed("total", "amount_paid", "change")),
    }
    for name, passed in verdicts(sums).items():
        if passed is not None:
            sentence, figures = details[name]
            verbs = ("do not add", "add") if name.endswith("add_up") else ("does not match", "matches")
            yield Check(name=name, passed=passed, detail=f"{sentence.format(verbs[passed])}: {figures}.")


def check_identifiers(fields: Row, text: str) -> Iterator[Check]:
    for name in "iban", "vendor_tax_id", "customer_tax_id":
        if (field := fields[name]) and (number := field.value):
            passed = iban_holds(number) if name == "iban" else tax_id_holds(number, text)
            if passed is not None:
                detail = f"{number} {'passes' if passed else 'fails'} its checksum."
                yield Check(name=f"{name}_checksum", passed=passed, detail=detail)


def check_script(text: str, rows: Sequence[Row]) -> Check:
    unknown = text.count(UNKNOWN)
    # A single unknown character is usually a smudge, so it is not flagged. It stays in the value's text.
    cited = {name for row in rows for name, value in row.items() if value and UNKNOWN * 2 in value.text}
    if cited:
        where = f"Part of {', '.join(sorted(cited))}"
    elif unknown and (share := unknown / (unknown + sum(map(str.isalpha, text)))) >= UNKNOWN_SHARE:
        where = f"{share:.0%} of the text"
    else:
        return Check(name="script_known", passed=True, detail="The text is in a script that the reader knows.")
    detail = f"{where} is in a script that this reader does not know. Check it by eye, or use paddleocr."
    return Check(name="script_known", passed=False, detail=detail)
