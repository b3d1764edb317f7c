import hashlib
import io
from itertools import groupby
from unittest.mock import patch

from reportlab.pdfgen.canvas import Canvas

from seetell.core import storage
from seetell.core.result import Extraction, Failure, Value
from seetell.core.schema import FIELDS
from seetell.destination import Destination
from seetell.destination.index import Index
from seetell.destination.rows import Origin
from seetell.destination.tasks import EXTRACT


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
        sha256=sha256 or hashlib.sha256(source.encode()).hexdigest(),
        type=type,
        fields=dict.fromkeys(FIELDS) | values(**fields),
        items=[values(**item) for item in items],
        custom=values(**custom or {}),
    )


def failed(source, code):
    return Extraction(source=source, status="failed", error=Failure(code=code, message="."))


def origin_of(file, recipe=""):
    """As a job notes it. A file that does not exist gets the version v1."""
    if not (entry := storage.find(file)):
        return Origin(file, "v1", recipe=recipe)
    return Origin(file, entry.version, entry.size, hashlib.sha256(storage.read(file)).hexdigest(), recipe)


def run_here(sources, out, **options):
    """`bulk.run`, with the workers' code in this process in place of Ray. Returns the summary."""
    from seetell.jobs.bulk import job, run
    from seetell.jobs.bulk.tally import Tally
    from seetell.jobs.bulk.worker import Attempt

    def join(self, _):
        self.tally = Tally()

    def do_wave(self, wave):
        Attempt(next(self.numbers), wave, self.orders()).run()

    with patch.multiple(job.Job, _join_ray=join, _do_wave=do_wave, close=lambda _: None):
        return run([str(source) for source in sources], str(out), **options)


def store(root, results, part="1", recipe="", **settings):
    """A destination, as a job that gave these results would have left it."""
    destination = Destination(str(root))
    destination.adopt("extract", {"fields": dict.fromkeys(results[0].custom, "?")} | settings)
    files = {file: list(same) for file, same in groupby(results, lambda result: result.file)}
    edits = {file: destination.replacement(EXTRACT.rows(same, origin_of(file, recipe))) for file, same in files.items()}
    destination.rewrite({f"{destination.part_prefix}{part}.parquet": edits})
    Index(destination).settle()
    return destination
