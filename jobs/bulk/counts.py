"""What each file adds to a job's summary."""

from collections import Counter
from collections.abc import Sequence

from seetell.destination.rows import Row
from seetell.jobs.common.summary import Summary

# A file counts under one of the first two, or under the code of its first failure. The others count within files.
DONE, SKIPPED, DOCUMENTS, TO_REVIEW, PAGES = NO_FAILURES = "done", "skipped", "documents", "to_review", "pages"


def counts_of(rows: Sequence[Row]) -> Counter[str]:
    """For the rows of one file. A failure that a person has rejected needs no more attention."""
    undecided = [row for row in rows if not row.get("review")]
    verdict = next((row["error_code"] for row in undecided if row["error_code"]), DONE)
    documents = sum(not row["error_code"] for row in rows)
    to_review = sum(bool(row["needs_review"]) and not row["error_code"] for row in undecided)
    return Counter({verdict: 1, DOCUMENTS: documents, TO_REVIEW: to_review})


def summary_of(counts: Counter[str], listed: int, unchanged: int, seconds: float) -> Summary:
    failures = {code: count for code, count in counts.most_common() if code not in NO_FAILURES}
    return Summary(
        done=counts[DONE],
        skipped=counts[SKIPPED],
        documents=counts[DOCUMENTS],
        to_review=counts[TO_REVIEW],
        pages=counts[PAGES],
        listed=listed,
        failed=sum(failures.values()),
        failures=failures,
        unchanged=unchanged,
        seconds=round(seconds, 1),
        pages_per_second=round(counts[PAGES] / max(seconds, 0.1), 2),
    )
