"""Puts the company, the vendor list and the lessons to use on one document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from seetell.core import storage
from seetell.core.hints import Hint
from seetell.core.interpret import Values, normalise
from seetell.core.result import Check, Findings, Row, Vendor
from seetell.core.text import PageText, Span
from seetell.core.values.identifiers import compact, iban_holds
from seetell.core.vendors.company import Company
from seetell.core.vendors.habits import with_currency, with_habits
from seetell.core.vendors.layout import FormLayout
from seetell.core.vendors.lesson_files import read_lessons
from seetell.core.vendors.lessons import Lesson
from seetell.core.vendors.memory import Memory, Recognition
from seetell.core.vendors.mentions import code_mentions, name_mentions
from seetell.core.vendors.names import Name, iban_key, id_key, parse_name
from seetell.core.vendors.vendor_list import ListedVendor, Match, VendorList, read_vendor_list

IDENTITY = ("vendor_name", "vendor_tax_id", "iban")
# Log odds. A listed name may be a bank's or a carrier's, so it counts in full only beside that vendor's own id.
NEVER, OWN, LISTED_ID, LISTED_NAME = -20.0, 5.0, 4.0, 1.0


class Vendors:
    """All that is known beforehand. Make one and keep it. With nothing given, it is false and changes nothing."""

    def __init__(
        self, company: Iterable[str] = (), listed: Iterable[ListedVendor] = (), lessons: Iterable[Lesson] = ()
    ) -> None:
        self.listed = VendorList(listed)
        self.company = Company(company, self.listed)
        self.memory = self._remembering(lessons)
        self._destination: str | None = None
        self._files: dict[tuple[str, str], Lesson] = {}

    @classmethod
    def open(cls, company: Iterable[str], vendor_list: str | None, destination: str | None) -> Self:
        """From the settings `company`, `vendors` and `learn_from`."""
        listed = []
        if vendor_list:
            with storage.refusing(f"The vendor list {vendor_list} cannot be opened"):
                listed = read_vendor_list(storage.read(vendor_list), vendor_list)
        vendors = cls(company, listed)
        vendors._destination = destination
        vendors.refresh()
        return vendors

    def refresh(self) -> None:
        """Take in the decisions that were made in the destination since it was last read."""
        if self._destination and (files := read_lessons(self._destination, self._files)).keys() != self._files.keys():
            self._files, self.memory = files, self._remembering(files.values())

    def __bool__(self) -> bool:
        return bool(self.company or self.listed or self.memory)

    def evidence(self, pages: Sequence[PageText]) -> "Evidence":
        """What bears on one document."""
        known = self.memory.recognise(FormLayout(pages)) if self.memory else None
        codes = list(code_mentions(pages)) if self.company or self.listed or known else []
        hints = list(self._master_data_hints(pages, codes)) if self.company or self.listed else []
        ibans = [compact(text) for _, text in codes if len(text) >= 15 and iban_key(text) and iban_holds(compact(text))]
        return Evidence(self, pages, hints + (known.hints if known else []), known, ibans)

    def match(self, fields: Row, printed_ibans: Sequence[str] = ()) -> tuple[Vendor | None, list[Check]]:
        """The vendor of these normalised fields, and the checks on it. The list outranks the lessons."""
        name, tax_id, iban = (self._vendors_own(fields, field) for field in IDENTITY)
        matches = [each for each in self.listed.matches(name, tax_id, iban) if not _is_customer(each, fields)]
        tied = [each.vendor for each in matches if each.weight == matches[0].weight]
        if len(tied) > 1:
            names = ", ".join(f"{each.name} ({each.id})" if each.id else each.name for each in tied[:3])
            detail = f"It fits {len(tied)} vendors of the list alike: {names}."
            return None, [Check(name="vendor_known", passed=False, detail=detail)]
        lessons = self.memory.named(name)
        accounts = [each for each in (matches[0].vendor.ibans if matches else ()) if iban_key(each)]
        accounts = accounts or [lesson.iban for lesson in lessons if lesson.iban and iban_holds(lesson.iban)]
        if matches:
            vendor = Vendor(id=matches[0].vendor.id, name=matches[0].vendor.name, matched_by=matches[0].by)
        elif lessons:
            vendor = Vendor(name=lessons[0].name, matched_by="approved_documents")
        else:
            return None, []
        shown = [iban] if iban_key(iban) else [each for each in printed_ibans if not self.company.owns("iban", each)]
        return vendor, [_check_iban(vendor, shown, accounts)] if shown and accounts else []

    def _remembering(self, lessons: Iterable[Lesson]) -> Memory:
        """An approval with the company as the vendor was an oversight, and would fit every document."""
        return Memory(lesson for lesson in lessons if not self.company.owns("vendor_name", lesson.name))

    def _vendors_own(self, fields: Row, name: str) -> str:
        value = fields[name]
        return value.value if value and value.value and not self.company.owns(name, value.value) else ""

    def _master_data_hints(self, pages: Sequence[PageText], codes: list[tuple[Span, str]]) -> Iterator[Hint]:
        by_id: set[ListedVendor] = set()
        seen: set[tuple[int, int, str]] = set()
        for span, text in sorted(codes, key=lambda code: -len(code[1])):  # an id with its country before one without
            for name, key, index in (
                ("vendor_tax_id", id_key(text), self.listed.by_tax_id),
                ("iban", iban_key(text), self.listed.by_iban),
            ):
                if not key or (span.page, span.line, key) in seen:
                    continue
                seen.add((span.page, span.line, key))
                if key in self.company.tax_ids or key in self.company.ibans:
                    yield Hint(name, [span], NEVER)
                    yield from [Hint("customer_tax_id", [span], OWN)] if name == "vendor_tax_id" else []
                elif key in index:
                    by_id.update(index[key])
                    yield Hint(name, [span], LISTED_ID)
        names = {span[:3]: (span, name) for span, name in name_mentions(pages) if self._knows(name)}  # the longest
        for span, printed in names.values():
            if self.company.is_named(printed):
                yield from (Hint("vendor_name", [span], NEVER), Hint("customer_name", [span], OWN))
            else:
                has_id = any(vendor in by_id for vendor, _ in self.listed.by_name[printed.key])
                yield Hint("vendor_name", [span], LISTED_ID if has_id else LISTED_NAME)

    def _knows(self, name: Name) -> bool:
        return name.key in self.listed.by_name or self.company.is_named(name)


@dataclass(frozen=True)
class Evidence:
    """Give `hints` to the model, its findings to `normalise`, and the fields that come of them to `match`."""

    vendors: Vendors
    pages: Sequence[PageText]
    hints: list[Hint]
    known: Recognition | None
    ibans: list[str]  # all that are printed

    def normalise(self, findings: Findings, locale: str | None) -> Values:
        """As `interpret.normalise`, without the company as the vendor and with a known vendor's habits."""
        if company := self.vendors.company:  # not every model takes hints
            own = {
                name for name in IDENTITY if name in findings.fields and company.owns(name, findings.fields[name].text)
            }
            fields = {name: value for name, value in findings.fields.items() if name not in own}
            findings = findings.model_copy(update={"fields": fields})
        if not self.known:
            return normalise(findings, self.pages, locale)
        return with_currency(normalise(with_habits(findings, self.pages, self.known), self.pages, locale), self.known)

    def match(self, fields: Row) -> tuple[Vendor | None, list[Check]]:
        return self.vendors.match(fields, self.ibans) if self.vendors else (None, [])


def _is_customer(match: Match, fields: Row) -> bool:
    """Whether an entry that was found by an id alone is the document's customer, as for a direct debit's account."""
    name, tax_id, vendor = (_text(fields, field) for field in ("customer_name", "customer_tax_id", "vendor_name"))
    listed = parse_name(match.vendor.name)
    is_addressee = listed.is_like(parse_name(name)) or id_key(tax_id) in set(map(id_key, match.vendor.tax_ids)) - {""}
    return is_addressee and not listed.is_like(parse_name(vendor))


def _text(fields: Row, name: str) -> str:
    return value.value or "" if (value := fields[name]) else ""


def _check_iban(vendor: Vendor, shown: Sequence[str], accounts: Sequence[str]) -> Check:
    known = set(map(iban_key, accounts))
    if same := next((iban for iban in shown if iban_key(iban) in known), None):
        return Check(name="iban_known", passed=True, detail=f"{same} is a known account of {vendor.name}.")
    detail = (
        f"{shown[0]} is not the known account of {vendor.name}, {compact(accounts[0])}. Ask the vendor before paying."
    )
    return Check(name="iban_known", passed=False, detail=detail)
