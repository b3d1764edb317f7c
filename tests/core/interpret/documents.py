"""Typed documents, interpreted as if a model had found the given texts in them."""

from seetell.core.interpret import interpret
from seetell.core.result import Extraction, Findings
from tests.core.pages import cite, typed

RECEIPT = """Maple Tools
Dayton, OH 45402
04/05/2024  2:32 PM
Glue           6.49
Hinge         20.15
Subtotal      26.64
Tax 8%         2.13
TOTAL        $28.77"""


def run(text, locale=None, items=(), taxes=(), kind="receipt", confidence=0.99, said=None, **fields):
    pages = [typed(text)]

    def row(texts):
        return {name: cite(pages, printed, confidence) for name, printed in texts.items()}

    findings = Findings(type=kind, fields=row(fields), items=list(map(row, items)), taxes=list(map(row, taxes)))
    findings = findings.model_copy(update=said)
    return Extraction(source="", **interpret(findings, pages, locale, 0.9))


def receipt(text=RECEIPT, **changes):
    fields = {"vendor_name": "Maple Tools", "date": "04/05/2024", "time": "2:32 PM", "subtotal": "26.64"}
    fields |= {"total": "$28.77"} | changes
    return run(
        text, items=[{"amount": "6.49"}, {"amount": "20.15"}], taxes=[{"rate": "8%", "amount": "2.13"}], **fields
    )


def failed(result):
    return [check.name for check in result.checks if not check.passed]
