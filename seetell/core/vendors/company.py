"""The customer whose documents these are. It is never the vendor."""

from collections.abc import Iterable

from seetell.core.values.identifiers import compact, iban_holds
from seetell.core.vendors.names import Name, iban_key, id_key, parse_name
from seetell.core.vendors.vendor_list import VendorList


class Company:
    """Known by names, tax ids and IBANs. Where it stands in its own vendor list, that entry gives the rest of them."""

    def __init__(self, given: Iterable[str], listed: VendorList) -> None:
        self.names: list[Name] = []
        self.tax_ids: set[str] = set()
        self.ibans: set[str] = set()
        for text in given:
            is_code = 2 * sum(map(str.isdigit, text)) >= sum(map(str.isalnum, text))
            if iban_key(text) and iban_holds(compact(text)):
                self.ibans.add(iban_key(text))
            elif is_code and id_key(text):
                self.tax_ids.add(id_key(text))
            else:
                self.names.append(parse_name(text))
        entries = [vendor for name in self.names for vendor, its in listed.named(name) if self.is_named(its)]
        entries += [vendor for key in self.tax_ids for vendor in listed.by_tax_id.get(key, ())]
        for entry in entries:
            self.names.append(parse_name(entry.name))
            self.tax_ids |= set(map(id_key, entry.tax_ids)) - {""}
            self.ibans |= set(map(iban_key, entry.ibans)) - {""}

    def __bool__(self) -> bool:
        return bool(self.names or self.tax_ids or self.ibans)

    def is_named(self, name: Name) -> bool:
        """A namesake with another legal form is a sister company, and may well be a vendor."""
        return any(own.is_like(name) and len({own.form, name.form} - {""}) < 2 for own in self.names)

    def owns(self, field: str, text: str) -> bool:
        """Whether this value of `vendor_name`, `vendor_tax_id` or `iban` is the company's own."""
        if field == "vendor_name":
            return self.is_named(parse_name(text))
        return iban_key(text) in self.ibans if field == "iban" else id_key(text) in self.tax_ids
