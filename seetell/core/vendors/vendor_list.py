"""The user's vendor list, and the entry that a document's vendor is."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from seetell.core.errors import UsageError
from seetell.core.spreadsheet import heading_key, read_table
from seetell.core.values.words import tidy
from seetell.core.vendors.names import Name, iban_key, id_key, parse_name, vocabulary

log = logging.getLogger(__name__)
# A name outweighs an IBAN, so that an invoice with another vendor's account is matched by its name and fails its check.
WEIGHTS = {"vendor_tax_id": 4.0, "vendor_name": 2.5, "iban": 2.0}
MISREAD, SAME_FORM = -0.25, 0.1  # added to a name's weight
ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)  # a long number that a spreadsheet has cut short


class ListedVendor(NamedTuple):
    id: str | None
    name: str
    tax_ids: tuple[str, ...] = ()
    ibans: tuple[str, ...] = ()


class Match(NamedTuple):
    vendor: ListedVendor
    by: str  # the field that tells most
    weight: float


def read_vendor_list(data: bytes, name: str) -> list[ListedVendor]:
    """From a CSV file or a workbook. Rows with one id are one vendor, with several accounts."""
    table = read_table(data, name, lambda cells: len(found := _columns(cells)) > 1 and "name" in found)
    if not table:
        raise UsageError(f"{name} needs a header with a `name` column and one of `id`, `tax_id` and `iban`.")
    columns = _columns(table.header)
    if absent := [column for column in vocabulary()["headings"] if column not in columns]:
        log.warning(f"{name} has no `{'` or `'.join(absent)}` column. Its headings are: {', '.join(table.header)}.")
    vendors: dict[str, ListedVendor] = {}
    for line, row in table.rows:
        cells = {column: [row[index] for index in indices if row[index]] for column, indices in columns.items()}
        number, title = (next(iter(cells.get(column, ())), None) for column in ("id", "name"))
        tax_ids, ibans = _several(cells.get("tax_id", [])), _several(cells.get("iban", []))
        if rounded := next(filter(ROUNDED.fullmatch, (number or "", *tax_ids)), None):
            raise UsageError(f"Line {line} of {name} has {rounded}, which a spreadsheet rounded. Export the list anew.")
        if earlier := vendors.get(number or ""):
            vendors[number or ""] = earlier._replace(tax_ids=earlier.tax_ids + tax_ids, ibans=earlier.ibans + ibans)
        elif title:
            vendors[number or f" {line}"] = ListedVendor(number, tidy(title), tax_ids, ibans)
    if not vendors:
        raise UsageError(f"{name} has no row with a vendor's name.")
    return list(vendors.values())


def _columns(header: list[str]) -> dict[str, list[int]]:
    """Where each column stands. A vendor may have several tax ids and accounts, as in `IBAN 1` and `IBAN 2`."""
    keys, found = list(map(heading_key, header)), dict[str, list[int]]()
    for column in "name", "id", "tax_id", "iban":
        headings = vocabulary()["headings"][column].split()
        if column in ("name", "id"):
            indices = [keys.index(each) for each in headings if each in keys]
            indices = [index for index in indices if index not in found.get("name", ())][:1]
        else:
            indices = [i for i, key in enumerate(keys) if key in headings or re.sub(r"_?\d$", "", key) in headings]
        if indices:
            found[column] = indices
    return found


def _several(cells: list[str]) -> tuple[str, ...]:
    return tuple(part.strip() for cell in cells for part in re.split(r"[;|]|,(?!\d+E\+)", cell))


class VendorList:
    """Indexed, so that only a misread name needs a pass over the list."""

    def __init__(self, vendors: Iterable[ListedVendor]) -> None:
        self.by_name: dict[str, list[tuple[ListedVendor, Name]]] = defaultdict(list)
        self.by_tax_id: dict[str, list[ListedVendor]] = defaultdict(list)
        self.by_iban: dict[str, list[ListedVendor]] = defaultdict(list)
        for vendor in vendors:
            name = parse_name(vendor.name)
            self.by_name[name.key].append((vendor, name))
            for key in set(map(id_key, vendor.tax_ids)) - {""}:
                self.by_tax_id[key].append(vendor)
            for key in set(map(iban_key, vendor.ibans)) - {""}:
                self.by_iban[key].append(vendor)
        self._keys = list(self.by_name)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def named(self, name: Name) -> list[tuple[ListedVendor, Name]]:
        """The vendors of this name or, if there is none, of a name that it may be a misreading of."""
        keys = [name.key]
        if name.key not in self.by_name and name.slips:
            near = process.extract(name.key, self._keys, scorer=Levenshtein.distance, score_cutoff=name.slips, limit=20)
            keys = [key for key, _, _ in near]
        return [
            (vendor, listed) for key in keys for vendor, listed in self.by_name.get(key, ()) if name.is_like(listed)
        ]

    def matches(self, name: str, tax_id: str, iban: str) -> list[Match]:
        """The vendors that any of the three points to, the best first."""
        found: dict[ListedVendor, dict[str, float]] = defaultdict(dict)
        for vendor in self.by_tax_id.get(id_key(tax_id), ()):
            found[vendor]["vendor_tax_id"] = WEIGHTS["vendor_tax_id"]
        for vendor in self.by_iban.get(iban_key(iban), ()):
            found[vendor]["iban"] = WEIGHTS["iban"]
        printed = parse_name(name)
        for vendor, listed in self.named(printed):
            slips = Levenshtein.distance(listed.key, printed.key)
            same_form = bool(printed.form) and listed.form == printed.form
            found[vendor]["vendor_name"] = WEIGHTS["vendor_name"] + MISREAD * slips / 2 + SAME_FORM * same_form
        matches = [Match(vendor, next(iter(weights)), sum(weights.values())) for vendor, weights in found.items()]
        return sorted(matches, key=lambda match: -match.weight)
