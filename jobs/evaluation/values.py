"""Sets that label values and no places: a folder with labels.jsonl, and DocVQA."""

import re
from dataclasses import dataclass
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.core.metrics import anls
from seetell.core.result import Extraction
from seetell.core.schema import AMOUNT_FIELDS, FIELDS, of_kind
from seetell.datasets.folder import Record, load_folder
from seetell.datasets.public.docvqa import Question, load_docvqa
from seetell.extractor import Extractor
from seetell.jobs.evaluation.case import Case, judge_column
from seetell.jobs.evaluation.matching import by_value, text_of
from seetell.jobs.evaluation.tally import Tally

FORMS = {  # of a normalised value: its pattern and an example
    **dict.fromkeys(AMOUNT_FIELDS, (r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", "-1234.50")),
    **dict.fromkeys(of_kind("date"), (r"\d{4}\W?\d\d\W?\d\d", "2026-03-14")),
}


def folder_cases(folder: Path, custom: set[str]) -> list[Case]:
    records = load_folder(folder)
    if unknown := sorted({name for record in records for name in record.fields} - {*FIELDS, *custom}):
        raise UsageError(f"The label {unknown[0]!r} names no field. Rename it, or add --field {unknown[0]}=QUESTION.")
    for record in records:
        for name, label in [(field, text) for field in record.fields for text in record.spellings(field)]:
            # One in another form would count as the model's miss.
            if name in FORMS and not re.fullmatch(FORMS[name][0], label.strip()):
                raise UsageError(f"The {name} of {record.file.name} is {label!r}. Write it like {FORMS[name][1]}.")
    return [FolderCase(record.file, record) for record in records]


def docvqa_cases(split: Path) -> list[Case]:
    return [QuestionCase(question.image, question) for question in load_docvqa(split) if question.answers]


@dataclass
class FolderCase(Case):
    record: Record

    def judge(self, result: Extraction, tally: Tally) -> None:
        for name, label in self.record.fields.items():
            found = result.custom.get(name) or result.fields.get(name)
            value = found.value if found else None
            wanted = [by_value(name, each) for each in self.record.spellings(name) or [None]]  # type: ignore[list-item]
            right = result.status == "ok" and by_value(name, value) in wanted
            tally.score(name, right, f"{value!r}, not {label!r}")
            tally.score("all_fields", right)
            if value is not None:
                tally.stated("fields", found, right)
            if name == "total":
                tally.review(result, right)
        if self.record.type:
            tally.score("type", result.type == self.record.type, f"{result.type}, not {self.record.type}")
        if self.record.items is not None:
            amounts = [by_value("amount", amount) for amount in self.record.items]
            cells = [item["amount"] for item in result.items]
            judge_column("items_f1", cells, lambda cell: by_value("amount", cell.value), amounts, tally)


@dataclass
class QuestionCase(Case):
    asked: Question

    def extraction(self, extractor: Extractor, tally: Tally) -> None:
        tally.saw(result := extractor.ask(self.file, self.asked.question))
        score = anls(text_of(result.answer), self.asked.answers)
        tally.score("anls", score, f"{self.asked.question} {text_of(result.answer)!r}, not {self.asked.answers[0]!r}")
        tally.score("answered", result.answer is not None)
        tally.stated("answers", result.answer, score == 1)
