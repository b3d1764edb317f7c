"""How much one approved document helps with its vendor's others, and that it leaves other vendors alone.

    python benchmarks/vendors.py --folder business/develop --sroie sroie/train --written written/

Each of a vendor's first few documents takes its turn as the approved one. Its wrong posted fields are corrected by
typing, which teaches less than picking does. `--readings` takes the output of `seetell read --json`, to save reading.
"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Annotated

import typer
from rapidfuzz import fuzz

from seetell import Extractor
from seetell.command import run
from seetell.core.corrections import Correction, CorrectionError, Entry, apply_correction
from seetell.core.interpret import assess, check, normalise, reconcile
from seetell.core.interpret.review import BILLED_ONLY
from seetell.core.result import Extraction, Findings, Reading, Review, Value
from seetell.core.schema import FIELDS, SCHEMA
from seetell.core.text import PageText
from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import read_date
from seetell.core.vendors import Lesson, Vendors, lesson_of
from seetell.core.vendors.layout import letters
from seetell.datasets.augmentation.misread import misread
from seetell.datasets.labels import HELD_OUT, LabelledDocument, read_labelled
from seetell.datasets.public.sroie import load_sroie
from seetell.datasets.written.redraw import redraw

POSTED = [name for name in FIELDS if SCHEMA[name].moves_money]
TURNS, MOST = 3, 8  # of a vendor's documents: those that are approved in turn, and those that are used at all
MISREAD = 0.03  # the share of a redrawn document's words
APPROVAL = Review(state="approved", at="2027-01-01T00:00:00Z")
extractor = Extractor()


@dataclass(eq=False)
class Sample:
    name: str
    vendor: str
    pages: Sequence[PageText]
    right: dict[str, list[str | None]]  # the right values of "type" and of each posted field that is labelled


def extract(sample: Sample, vendors: Vendors) -> Extraction:
    """The Extractor's steps, from text that is already read."""
    evidence = vendors.evidence(sample.pages)
    values = reconcile(evidence.normalise(extractor.model.find(sample.pages, evidence.hints), None))
    vendor, checks = evidence.match(values.fields)
    found = assess(values, [*check(values), *checks], extractor.settings.review_threshold)
    return Extraction(source=sample.name, vendor=vendor, **found)


@cache
def unaided(sample: Sample) -> Extraction:
    return extract(sample, Vendors())


def value_of(result: Extraction, name: str) -> str | None:
    found = result.fields.get(name)
    if name == "tax" and result.posting:
        return result.posting.tax
    return result.type if name == "type" else found and found.value


def is_same(name: str, got: str | None, right: str | None) -> bool:
    if name == "tax" or (name == "total" and got and right):
        return abs(Decimal(got or 0)) == abs(Decimal(right or 0))
    if not got or not right:
        return got == right
    return fuzz.ratio(letters(got), letters(right)) >= (90 if name == "vendor_name" else 100)


def wrong(sample: Sample, result: Extraction) -> set[str]:
    names = [name for name in sample.right if name not in BILLED_ONLY or sample.right.get("type") != ["receipt"]]
    return {n for n in names if not any(is_same(n, value_of(result, n), right) for right in sample.right[n])}


@cache
def approve(sample: Sample) -> Lesson | None:
    typed = {name: sample.right[name][0] for name in wrong(sample, unaided(sample))}
    kind = typed.pop("type", None)
    entries = {name: Entry(text=text, value=text) if text else None for name, text in typed.items()}
    for _ in range(2):
        try:
            result = apply_correction(unaided(sample), Correction(type=kind, fields=entries), APPROVAL)
            return lesson_of(unaided(sample), result, sample.pages)
        except CorrectionError as error:  # an unlabelled text that is no value is struck out
            entries |= dict.fromkeys(problem.field for problem in error.problems)
    return None


def measure(samples: list[Sample], errors: bool) -> Counter[str]:
    by_vendor, figures = defaultdict(list), Counter[str]()
    for sample in samples:
        by_vendor[sample.vendor].append(sample)
    for own in (own[:MOST] for own in by_vendor.values() if len(own) > 1):
        figures["vendors"] += 1
        for approved in own[:TURNS]:
            vendors = Vendors(lessons=filter(None, [approve(approved)]))
            for sample in (each for each in own if each is not approved):
                results = {"before": unaided(sample), "after": extract(sample, vendors)}
                figures["pairs"] += 1
                for when, result in results.items():
                    figures[f"wrong_{when}"] += len(wrong(sample, result))
                    figures[f"unreviewed_{when}"] += not result.needs_review
                    figures[f"unreviewed_and_wrong_{when}"] += not result.needs_review and bool(wrong(sample, result))
                figures["made_wrong"] += len(wrong(sample, results["after"]) - wrong(sample, results["before"]))
                for name in wrong(sample, results["after"]) if errors else ():
                    was, got = (value_of(result, name) for result in results.values())
                    print(f"{approved.name} > {sample.name}: {name} {got!r} (was {was!r}), not {sample.right[name]}")
    lessons = [lesson for own in by_vendor.values() if (lesson := approve(own[0]))]
    for sample in (each for own in by_vendor.values() for each in own[:TURNS]):
        names = sample.right.get("vendor_name", [])
        others = Vendors(
            lessons=(each for each in lessons if not any(is_same("vendor_name", each.name, n) for n in names))
        )
        figures["of_other_vendors"] += 1
        if (known := others.evidence(sample.pages).known) and (result := extract(sample, others)) != unaided(sample):
            figures["of_other_vendors_changed"] += 1
            figures["of_other_vendors_made_wrong"] += len(wrong(sample, result) - wrong(sample, unaided(sample)))
            if errors:
                print(f"{sample.name} of {names} was taken for one of {known.lessons[0].name!r}")
    return figures


def folder_samples(folder: Path, readings: dict[str, str]) -> Iterator[Sample]:
    """A vendor's documents are those of one `layout` with one name."""
    for record in map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines()):
        labels = record["fields"] | {"type": record["type"]}
        # A null `tax` says only that no sum is printed. The tax lines may still add up to something.
        if tax := record.get("tax_sum") or labels.pop("tax", None):
            labels["tax"] = tax
        right = {n: v if isinstance(v, list) else [v] for n, v in labels.items() if n in POSTED or n == "type"}
        if record["type"] != "other" and (name := right.get("vendor_name", [None])[0]):
            pages = read(folder / "files" / record["file"], readings)
            yield Sample(record["file"], f"{record.get('layout')} {letters(name)}", pages, right)


def sroie_samples(folder: Path, readings: dict[str, str], held_out: bool = True) -> Iterator[Sample]:
    for receipt in (each for each in load_sroie(folder) if each.held_out == held_out):
        name, printed = receipt.fields["vendor_name"], read_date(receipt.fields["date"])
        day = printed and (printed.certain or printed.readings["DMY"])
        total = parse_amount(receipt.fields.get("total", ""))
        labels = {"vendor_name": name, "date": day, "total": total}
        right: dict[str, list[str | None]] = {field: [str(label)] for field, label in labels.items() if label}
        yield Sample(receipt.image.name, letters(name), read(receipt.image, readings), right)


def later_documents(path: Path, count: int) -> Iterator[list[LabelledDocument]]:
    """For each held-out written layout, documents of one vendor with new dates, numbers and amounts."""
    for document in read_labelled(path):
        if HELD_OUT in document.facts and document.type != "other":
            rng = random.Random(document.pages[0].lines[0].text)
            yield [redraw(rng, document, same_vendor=True) for _ in range(count)]


def written_samples(path: Path) -> Iterator[Sample]:
    for number, documents in enumerate(later_documents(path, 4)):
        for count, document in enumerate(documents):
            pages = misread(random.Random(f"{number} {count}"), document, MISREAD, photo=False).pages
            yield Sample(f"{number}.{count}", str(number), pages, _right_values(document))


def _right_values(document: LabelledDocument) -> dict[str, list[str | None]]:
    """Each tagged text, normalised from the faultless words. A date whose order those leave open is not scored."""
    right: dict[str, list[str | None]] = defaultdict(list, type=[document.type])
    for label in (label for label in document.labels if label.name in POSTED and label.name not in ("tax", "currency")):
        found = Value(text=document.text(label), value=label.value, confidence=1, regions=[])
        findings = Findings(type=document.type, fields={label.name: found})
        value = normalise(findings, document.pages, None).fields[label.name]
        right[label.name] += [value.value] if value and value.value and value.confidence == 1 else []
    return {name: values for name, values in ({name: [None] for name in BILLED_ONLY} | right).items() if values}


def read(file: Path, readings: dict[str, str]) -> list[PageText]:
    stored = readings.get(file.name)
    return (Reading.model_validate_json(stored) if stored else extractor.read(file)).page_texts()


def main(
    folder: Annotated[Path | None, typer.Option(help="labels.jsonl, with a `layout` in each line, and files/.")] = None,
    sroie: Annotated[Path | None, typer.Option(help="The training split. Its validation vendors are used.")] = None,
    written: Annotated[Path | None, typer.Option(help="The labelled written documents. The held-out are used.")] = None,
    readings: Annotated[list[Path] | None, typer.Option(help="What `seetell read --json` printed. May repeat.")] = None,
    errors: bool = False,
) -> None:
    lines = [line for file in readings or [] for line in file.read_text("utf-8").rstrip("\n").split("\n")]
    read = {Path(json.loads(line)["file"]).name: line for line in lines}
    sets = {
        "folder": folder and folder_samples(folder, read),
        "sroie": sroie and sroie_samples(sroie, read),
        "written": written and written_samples(written),
    }
    for name, samples in sets.items():
        if samples:
            print(json.dumps({name: dict(sorted(measure(list(samples), errors).items()))}))


if __name__ == "__main__":
    run(main)
