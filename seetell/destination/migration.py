"""Rows and recipes that an earlier release wrote, in today's form."""

import re
from typing import Any

import pyarrow as pa

from seetell.core import storage
from seetell.core.interpret import Values, assess, reconcile
from seetell.core.result import Extraction, Findings, ReviewReason
from seetell.destination.rows import FORMAT, STATE_COLUMNS, Origin, Row, Task, now

FORMAT_1_THRESHOLD = 0.9  # the default of the release that wrote it
OPTION_ADVICE = re.compile(r" (Set|Try) --.*")  # it ended some checks' details, and means nothing to a reviewer
DOUBTFUL = ReviewReason(code="doubtful", message="A value is doubtful.")


def upgraded_recipe(recipe: dict[str, Any]) -> dict[str, Any]:
    if recipe["format"] == FORMAT:
        return recipe
    settings: dict[str, Any] = {
        name: recipe[name] for name in ("locale", "fields", "review_threshold") if name in recipe
    }
    settings["marks"] = recipe["task"] == "extract" and "marks_model" in recipe
    return {"format": FORMAT, "task": recipe["task"], "settings": settings, "migrating": True}


def upgraded_table(table: pa.Table, task: Task, part: str) -> pa.Table:
    """Each row holds its whole result, so its columns can be made again under any later schema."""
    rows = [
        _from_format_1(row, task, part) if row["format"] == 1 else _with_new_columns(row, task)
        for row in table.to_pylist()
    ]
    return pa.Table.from_pylist(rows, task.schema)


def _with_new_columns(row: Row, task: Task) -> Row:
    return task.row(task.parse(row["result"]), Origin.of(row)) | {name: row[name] for name in STATE_COLUMNS}


def _from_format_1(row: Row, task: Task, part: str) -> Row:
    """A row was a whole file, whose version on a disk began with its size, in a part named for its job's start."""
    size = None if storage.is_s3(row["location"]) else re.match(r"\d+(?=-)", row["version"])
    started = re.search(r"/part-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)[^/]*$", part)
    added = "{}-{}-{}T{}:{}:{}Z".format(*started.groups()) if started else now()
    origin = Origin(row["location"], row["version"], int(size[0]) if size else None, row["sha256"], added=added)
    result = task.parse(row["result"])
    return task.row(_with_posting(result) if isinstance(result, Extraction) else result, origin)


def _with_posting(result: Extraction) -> Extraction:
    """And with reasons for review. Its values, its checks and its flag stay as they were."""
    if not result.type:
        return result
    values = reconcile(Values(Findings(type=result.type), result.fields, result.items, result.taxes))
    checks = [each.model_copy(update={"detail": OPTION_ADVICE.sub("", each.detail)}) for each in result.checks]
    assessment = assess(values, checks, FORMAT_1_THRESHOLD)
    reasons = (assessment["review_reasons"] or [DOUBTFUL]) if result.needs_review else []
    return result.model_copy(update={"posting": assessment["posting"], "review_reasons": reasons})
