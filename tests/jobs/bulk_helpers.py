import io

import pyarrow as pa
from reportlab.pdfgen.canvas import Canvas

from seetell.core.result import Extraction, Value
from seetell.core.schema import FIELDS
from seetell.jobs.bulk.destination import Destination, write_part
from seetell.jobs.bulk.tasks import FORMAT, TASKS


def invoice(number, pages=1):
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    for _ in range(pages):
        for row, text in enumerate(["Harbour Supplies Ltd", f"Invoice {number}", "Date 2026-03-14", "Total $12.50"]):
            canvas.drawString(72, 760 - 24 * row, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def values(**named):
    return {name: Value(text=text, value=text, confidence=0.5, regions=[]) for name, text in named.items()}


def extraction(source, sha256=None, items=(), custom=None, type="invoice", **fields):
    return Extraction(
        source=source,
        sha256=sha256 or source,
        type=type,
        fields=dict.fromkeys(FIELDS) | values(**fields),
        items=[values(**item) for item in items],
        custom=values(**custom or {}),
    )


def store(root, results, part="1", versions=None, recipe=None):
    """A destination, as a job that gave these results would have left it."""
    destination, task = Destination(str(root)), TASKS["extract"]
    custom = dict.fromkeys(results[0].custom, "?")
    destination.adopt(recipe or {"format": FORMAT, "task": "extract", "fields": custom})
    rows = [task.row(result, result.source, (versions or {}).get(result.source, "v1")) for result in results]
    write_part(f"{destination.part_prefix}{part}.parquet", pa.Table.from_pylist(rows, task.schema))
    return destination
