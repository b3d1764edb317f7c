"""Decisions, from the store to a plain read of the Parquet."""

import io
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from seetell import Extractor
from seetell.core import storage
from seetell.core.corrections import Correction, CorrectionError, Entry
from seetell.core.errors import DocumentError, UsageError
from seetell.destination import ReviewStore, Stale, Unknown, approved, revision
from seetell.destination.index import Index
from seetell.destination.rows import Origin
from seetell.destination.tasks import EXTRACT
from tests.jobs.bulk_helpers import extraction, failed, invoice, store


def total(text):
    return Correction(fields={"total": Entry(text=text)})


def parquet(review):
    """The rows as any program reads them, by source."""
    tables = [pq.read_table(io.BytesIO(storage.read(part.location))) for part in review.destination.parts()]
    return {row["source"]: row for row in pa.concat_tables(tables).to_pylist()}


def opened(review, source):
    return review.get(parquet(review)[source]["id"])


def decide(review, source, state, correction=None):
    document = opened(review, source)
    return review.decide(document.id, document.revision, state, correction, by="ap-desk")


@pytest.fixture(params=["local", "s3"])
def root(request, tmp_path):
    return str(tmp_path / "out") if request.param == "local" else f"s3://{request.getfixturevalue('bucket')}/out"


def reviewing(root, *results):
    return ReviewStore(store(root, results).root)


def test_an_approved_correction_is_in_the_parquet_with_who_when_and_the_original(root):
    review = reviewing(root, extraction("/a", vendor_name="Kiosk", total="38.77"), extraction("/b", total="1"))
    before = opened(review, "/a")
    after = decide(review, "/a", "approved", total("28.77"))
    row = parquet(review)["/a"]
    assert (row["total"], row["posting"]["gross"], row["needs_review"]) == (Decimal("28.77"), Decimal("28.77"), False)
    assert (row["review"]["by"], row["review"]["at"]) == ("ap-desk", after.result.review.at)
    assert after.result.fields["total"].original.value == "38.77" and after.extracted == before.result
    assert row["revision"] == after.revision == revision(after.result) != before.revision
    assert list(parquet(review)) == ["/a", "/b"] and next(review.destination.results()) == after.result
    assert [each.result for each in approved(root)] == [after.result]
    with pytest.raises(Stale, match="approved by ap-desk") as stale:
        ReviewStore(root).decide(before.id, before.revision, "rejected")
    assert stale.value.current == after


def test_a_bad_value_saves_nothing_and_a_withdrawn_or_rejected_document_is_not_posted(tmp_path):
    passed = extraction("/a", vendor_name="Kiosk", date="2026-03-14", total="5.00")
    review = reviewing(tmp_path, passed.model_copy(update={"needs_review": False}))
    with pytest.raises(CorrectionError):
        decide(review, "/a", "approved", total("28.7o"))
    assert opened(review, "/a").state == "passed"
    decide(review, "/a", "approved", total("6.00"))
    withdrawn = decide(review, "/a", None)
    assert (withdrawn.state, withdrawn.correction, list(approved(str(tmp_path)))) == ("flagged", total("6.00"), [])
    assert decide(review, "/a", "rejected").state == "rejected" and parquet(review)["/a"]["needs_review"]
    assert decide(review, "/a", None, Correction()).state == "passed"


def test_people_and_a_job_that_write_one_part_together_lose_nothing(tmp_path):
    review = reviewing(tmp_path, *(extraction(f"/{n}", total="1") for n in range(6)))
    destination, (part,) = review.destination, review.destination.parts()

    def person(n):
        decide(ReviewStore(str(tmp_path)), f"/{n}", "approved", total(f"{n}.50"))

    def job(n):
        rows = EXTRACT.rows([extraction(f"/new-{n}")], Origin(f"/new-{n}"))
        destination.rewrite({part.location: {f"/new-{n}": destination.replacement(rows)}})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (person, job)[n % 2](n // 2), range(12)))
    rows = parquet(review)
    assert len(rows) == 12 and [rows[f"/{n}"]["total"] for n in range(6)] == [n + Decimal("0.5") for n in range(6)]


def test_a_decision_that_a_kill_kept_from_the_rows_is_exported_and_then_completed(tmp_path, monkeypatch):
    review = reviewing(tmp_path, extraction("/a", total="1"))
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(Index, "publish", lambda *_: 1 / 0)
        decide(review, "/a", "approved")
    assert parquet(review)["/a"]["needs_review"] and not next(review.destination.results()).needs_review
    assert opened(review, "/a").state == "approved" and not parquet(review)["/a"]["needs_review"]


def test_copies_share_an_approval_but_rejecting_a_copy_spares_the_original(tmp_path):
    review = reviewing(tmp_path, *(extraction(name, sha256="same", total="1") for name in ("/a", "/copy")))
    decide(review, "/copy", "approved", total("2.00"))
    assert [(row["total"], row["duplicate_of"]) for row in parquet(review).values()] == [(2, None), (2, "/a")]
    decide(review, "/copy", "rejected")
    assert [row["state"] for row in review.search().rows] == ["approved", "rejected"]
    assert decide(review, "/copy", None).state == "approved" and len(list(approved(str(tmp_path)))) == 1


def test_a_second_scan_is_a_duplicate_until_the_first_is_rejected(tmp_path):
    same = {"vendor_name": "Kiosk", "document_number": "7"}
    review = reviewing(tmp_path, extraction("/a", total="5", **same), extraction("/b", total="8", **same))
    assert decide(review, "/b", "approved", total("5.00")).duplicate_of == "/a"
    decide(review, "/a", "rejected")
    assert parquet(review)["/b"]["duplicate_of"] is None


def test_the_list_is_filtered_searched_sorted_and_sees_what_another_process_adds(tmp_path):
    rows = [extraction(f"/{n}", vendor_name=name, total=f"{n}.50") for n, name in enumerate(["Zed", "émile", "abe"])]
    review = reviewing(tmp_path, *rows)
    assert review.search().total == 3
    store(tmp_path, [failed("/bad", "empty")], part="2")
    decide(ReviewStore(str(tmp_path)), "/0", "approved")

    def sources(*arguments, **options):
        return [row["source"] for row in review.search(*arguments, **options).rows]

    assert review.search("flagged").counts == {"flagged": 2, "passed": 0, "failed": 1, "approved": 1, "rejected": 0}
    assert sources(["flagged", "failed"]) == ["/1", "/2", "/bad"]
    assert sources(text="ÉMI 1.5") == ["/1"] and sources(text="%") == []
    assert sources(sort="vendor_name", limit=2) == ["/2", "/0"]
    assert sources(sort="total", descending=True, offset=1) == ["/1", "/0", "/bad"]
    assert decide(review, "/bad", "approved", total("3.00")).result.status == "ok"


def test_uploads_are_kept_apart_split_by_hand_extracted_again_and_removed(root):
    review, extractor, data = ReviewStore.create(root, {}), Extractor(), invoice(1, pages=2)
    assert review.search().total == 0

    def documents(data, *groups):
        sha256 = extractor.extract(data).sha256
        return extractor.documents(data, "../scan.pdf", groups={sha256: groups} if groups else None).results

    (first,) = review.add("../scan.pdf", data, documents(data, [1, 2]))
    (other,) = review.add("../scan.pdf", invoice(2), documents(invoice(2)))
    assert review.add("../scan.pdf", data, documents(data, [1, 2])) == [first] and review.read(first.id) == data
    assert other.result.source == "../scan (2).pdf"
    newer = review.replace(other.id, other.revision, other.result.model_copy(update={"model": "newer"}))
    assert newer.extracted.model == "newer" == parquet(review)["../scan (2).pdf"]["model"]

    one, two = review.split(first.id, first.revision, documents(data, [1], [2]))
    assert list(parquet(review)) == ["../scan.pdf#1", "../scan.pdf#2", "../scan (2).pdf"]
    assert review.decide(two.id, two.revision, "rejected").state == "rejected" != review.get(one.id).state
    with pytest.raises(Unknown):
        review.get(first.id)
    review.remove(one.id)
    assert list(parquet(review)) == ["../scan (2).pdf"]
    assert len(list(storage.starting(f"{root}/_seetell/uploads/"))) == 1 and not review.destination.decisions.versions()


def test_a_jobs_file_is_not_removed_and_is_not_shown_once_it_has_changed(tmp_path):
    (file := tmp_path / "a.pdf").write_bytes(invoice(1))
    review = reviewing(tmp_path / "out", extraction(str(file)))
    document = opened(review, str(file))
    with pytest.raises(UsageError, match="Reject it"):
        review.remove(document.id)
    file.write_bytes(invoice(2))
    with pytest.raises(DocumentError, match="has changed"):
        review.read(document.id)
