"""ray job submit -- python jobs/ocr.py s3://scans/ --out s3://text/"""

from seetell.command import PageTimeout, Sources, run, with_settings
from seetell.jobs.bulk.terminal import AsJson, Out, Redo, run_aloud
from seetell.settings import PAGE_TIMEOUT, Settings


@with_settings
def ocr(
    settings: Settings,
    sources: Sources,
    out: Out,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    as_json: AsJson = False,
    redo: Redo = False,
) -> None:
    """Read lines and words, with their polygons, into Parquet. Run it again to finish it, or to add what is new."""
    run_aloud("read", sources, out, settings, as_json, page_timeout, redo)


if __name__ == "__main__":
    run(ocr)
