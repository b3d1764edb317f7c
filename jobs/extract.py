"""ray job submit -- python jobs/extract.py s3://invoices/ --out s3://results/"""

from seetell.command import PageTimeout, Sources, run, with_settings
from seetell.jobs.bulk.terminal import AsJson, Out, Redo, run_aloud
from seetell.settings import PAGE_TIMEOUT, Settings


@with_settings
def extract(
    settings: Settings,
    sources: Sources,
    out: Out,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    as_json: AsJson = False,
    redo: Redo = False,
) -> None:
    """Extract fields and line items into Parquet. Run it again to finish it, or to add what is new."""
    run_aloud("extract", sources, out, settings, as_json, page_timeout, redo)


if __name__ == "__main__":
    run(extract)
