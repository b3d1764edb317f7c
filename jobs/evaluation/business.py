"""Business documents, judged by whether each could be posted to the books as it comes out."""

from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from pathlib import Path

from seetell.core.interpret.review import booked_fields
from seetell.core.result import Extraction, Posting
from seetell.core.schema import SCHEMA
from seetell.core.values.words import fold
from seetell.datasets.folder import Record, load_folder
from seetell.extractor import Extractor
from seetell.jobs.evaluation.case import Case, judge_column
from seetell.jobs.evaluation.matching import bare, by_value
from seetell.jobs.evaluation.tally import Tally

OTHER_SCRIPTS = {"bg", "el", "ja", "ko", "ru", "uk", "zh"}
ALIKE = 0.9  # a name or an address may be a tenth off
THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95)


def business_cases(folder: Path) -> list[Case]:
    return [BusinessCase(record.file, record) for record in load_folder(folder)]


@dataclass
class BusinessCase(Case):
    record: Record

    def extraction(self, extractor: Extractor, tally: Tally) -> None:
        results = extractor.documents(self.file).results or [extractor.extract(self.file)]
        payable = [result for result in results if result.type != "other"]
        tally.saw(result := (payable or results)[0])
        judge_posting(self.record, result, tally, is_whole=len(payable) <= 1 or bool(self.record.several))

    def judge(self, result: Extraction, tally: Tally) -> None:
        judge_posting(self.record, result, tally)


def judge_posting(record: Record, result: Extraction, tally: Tally, is_whole: bool = True) -> None:
    right = {name: _judge_field(name, record, result, tally) for name in record.fields}
    right["type"] = result.type == record.type
    tally.score("type", right["type"], f"{result.type}, not {record.type}")
    if record.subtype:
        tally.score("subtype", result.subtype == record.subtype, f"{result.subtype}, not {record.subtype}")
    if record.items:
        amounts, cells = [by_value("amount", each) for each in record.items], [item["amount"] for item in result.items]
        judge_column("items_f1", cells, lambda cell: by_value("amount", cell.value), amounts, tally)
    posting = result.posting or Posting()
    # The tax is judged as a sum, whether it is printed as one or in lines.
    tax = record.tax
    right["tax"] = tax is None or abs(tax) == abs(Decimal(posting.tax or 0))
    if tax is not None:
        tally.score("tax_sum", right["tax"], f"{posting.tax}, not {tax}")
    if record.type == "other":
        tally.score("others_held", result.needs_review, "passed")
        postable = False
    else:
        tally.score("posting", agrees := _posts_as_labelled(posting, record), repr(posting))
        wrong = [name for name in ("type", *booked_fields(record.type)) if not right.get(name, True)]
        postable = is_whole and agrees and not wrong
        tally.score("postable", postable)
        tally.score("postable_other_scripts" if record.language in OTHER_SCRIPTS else "postable_latin", postable)
    _judge_review(record, result, postable, tally)


def _judge_field(name: str, record: Record, result: Extraction, tally: Tally) -> bool:
    found, spellings = result.fields.get(name), record.spellings(name)
    value = found.value if found else None
    right = result.status == "ok" and (any(_same(name, value, each) for each in spellings) if value else not spellings)
    if value or spellings:
        tally.score(name, right, f"{value!r}, not {record.fields[name]!r}")
    if value:
        tally.stated("fields", found, right)
    elif not found:
        tally.absent(name, right)
    return right


def _same(name: str, value: str, label: str) -> bool:
    if name in SCHEMA and SCHEMA[name].kind in ("name", "address"):
        return SequenceMatcher(None, bare(fold(value)), bare(fold(label))).ratio() >= ALIKE
    return by_value(name, value) == by_value(name, label)


def _posts_as_labelled(posting: Posting, record: Record) -> bool:
    """The gross sum with its sign, and the currency and due date where they are printed."""
    printed = {name: record.spellings(name) for name in record.fields}
    totals = [Decimal(total) for total in printed.get("total", [])]
    totals = [-abs(total) for total in totals] if record.type == "credit_note" else totals
    derived = {"currency": posting.currency, "due_date": posting.due_date}
    is_gross = not totals or (posting.gross is not None and Decimal(posting.gross) in totals)
    return is_gross and all(value in printed[name] for name, value in derived.items() if printed.get(name))


def _judge_review(record: Record, result: Extraction, postable: bool, tally: Tally) -> None:
    """The share that passes, and the share of those that is right: as the result stands, and by other thresholds."""
    has_fault = any(reason.code not in ("doubtful", "maybe_missed") for reason in result.review_reasons)
    passes = {"": not result.needs_review}
    passes |= {f"at_{round(100 * bar)}.": not has_fault and (result.confidence or 0) >= bar for bar in THRESHOLDS}
    for prefix, passed in passes.items():
        if record.type != "other":
            tally.score(f"{prefix}unreviewed", passed)
        if passed:
            tally.score(f"{prefix}unreviewed_right", postable, None if prefix else "passed, and cannot be posted")
    if result.type not in (None, "other"):
        tally.confidences.setdefault("documents", []).append((result.confidence or 0, postable))
