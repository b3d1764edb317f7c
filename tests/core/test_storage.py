import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from seetell.core import storage
from seetell.core.documents import MAX_BYTES
from seetell.core.errors import DocumentError, UsageError
from seetell.core.storage import documents
from tests.conftest import free_port

PDF = b"%PDF-1.7 and so on"
TAKEN = {"a [1]*.pdf": PDF, "b/März 1.PDF": PDF, "b/c/no-extension": PDF, "empty.jpg": b"", "wrong.txt": PDF}
SKIPPED = {".hidden.pdf": PDF, ".git/a.pdf": PDF, "__MACOSX/a.pdf": PDF, "notes.txt": b"Paid", "_SUCCESS": b""}


@pytest.fixture(params=["local", "s3"])
def root(request, tmp_path):
    """A folder with a sibling whose name starts alike. A hidden folder that the user names is not hidden."""
    top = str(tmp_path) if request.param == "local" else f"s3://{request.getfixturevalue('bucket')}"
    for name, data in (TAKEN | SKIPPED).items():
        storage.write(f"{top}/.in/{name}", data)
    storage.write(f"{top}/.in-2/other.pdf", PDF)
    return f"{top}/.in"


def names(root, *sources):
    return [document.uri.removeprefix(root + "/") for document in documents(list(sources))]


def test_a_folder_gives_its_documents_in_order_whatever_their_extension(root):
    assert names(root, root) == names(root, root + "/") == sorted(TAKEN)
    assert [document.read() for document in documents([root])] == [TAKEN[name] for name in sorted(TAKEN)]


def test_a_named_file_is_taken_whatever_its_name_or_content(root):
    named = ["notes.txt", ".hidden.pdf", "a [1]*.pdf"]
    assert names(root, *(f"{root}/{name}" for name in named)) == named


def test_globs_match_files_and_folders_once_each(root):
    assert names(root, f"{root}/*.pdf") == ["a [1]*.pdf"]
    assert names(root, f"{root}/**/no-*") == ["b/c/no-extension"]
    assert names(root, f"{root}/[b]") == names(root, f"{root}/b/**") == ["b/März 1.PDF", "b/c/no-extension"]


def test_a_missing_file_fails_alone(root):
    missing, there = documents([f"{root}/absent.pdf", f"{root}/wrong.txt"])
    with pytest.raises(DocumentError, match="cannot be opened"):
        missing.read()
    assert there.read() == PDF


@pytest.mark.parametrize("ending", ["/absent/", "/*.tiff"])
def test_a_source_that_matches_nothing_is_refused_before_any_work(root, ending):
    with pytest.raises(UsageError, match="Nothing matches"):
        next(documents([root, root + ending]))


def test_a_version_changes_with_the_content(root):
    before = storage.find(f"{root}/wrong.txt").version
    storage.write(f"{root}/wrong.txt", PDF + b".")
    assert storage.find(f"{root}/wrong.txt").version != before


def test_a_folder_without_documents_and_an_unknown_scheme_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("Paid")
    with pytest.raises(UsageError, match="no document"):
        list(documents([str(tmp_path)]))
    with pytest.raises(UsageError, match="neither a local path"):
        list(documents(["gs://invoices/"]))


def test_paths_stay_as_given_and_links_and_pipes_do_no_harm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    storage.write("in/a.pdf", PDF)
    os.symlink(".", "in/loop")
    os.symlink("absent", "in/broken.pdf")
    os.mkfifo("in/pipe.pdf")
    assert [document.uri for document in documents(["./in"])] == ["./in/a.pdf", "./in/broken.pdf"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_can_be_read_and_printed(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.pdf")).write_bytes(PDF)
    (document,) = documents([str(tmp_path)])
    assert document.read() == PDF
    assert json.loads(json.dumps(document.uri, ensure_ascii=False).encode()).endswith("caf\\xe9.pdf")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(DocumentError, match="the limit is"):
        next(documents([str(tmp_path)])).read()


def test_an_s3_listing_fetches_a_page_only_when_it_is_needed(s3, bucket):
    from seetell.core.storage.s3 import starting

    for number in range(5):
        s3.put_object(Bucket=bucket, Key=f"{number} +%2F.pdf")
    requests = []
    s3.faults.append(lambda *request: requests.append(request))
    entries = starting(f"s3://{bucket}/", page_size=2)
    assert next(entries).location == f"s3://{bucket}/0 +%2F.pdf" and len(requests) == 1
    assert len(list(entries)) == 4 and len(requests) == 3


def test_throttling_and_server_faults_are_retried(s3, bucket):
    refusals = [(503, "SlowDown"), (500, "InternalError"), (429, "TooManyRequests")]
    s3.faults.append(lambda *_: refusals and refusals.pop())
    storage.write(f"s3://{bucket}/a.pdf", PDF)
    assert not refusals and storage.read(f"s3://{bucket}/a.pdf") == PDF


def test_a_server_that_is_not_there_is_named():
    server = f"http://127.0.0.1:{free_port()}"
    code = "from seetell.core.storage import listing; listing(['s3://invoices/'])"
    env = os.environ | {"AWS_ENDPOINT_URL": server}
    run = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert f"UsageError: s3://invoices/ cannot be listed: S3 at {server} does not answer" in run.stderr


def test_writers_that_update_one_file_together_lose_nothing(root):
    if storage.is_s3(root):  # moto tests a write's condition and writes in two steps, so the race is staged
        others = [b"first "]

        def change(data):
            if others:
                storage.write(f"{root}/list", others.pop())
            return (data or b"") + b"second"

        storage.update(f"{root}/list", change)
        assert storage.read(f"{root}/list") == b"first second"
        return
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: storage.update(f"{root}/list", lambda data: (data or b"") + bytes([n])), range(40)))
    assert sorted(storage.read(f"{root}/list")) == list(range(40))


def test_a_store_without_conditional_writes_or_checksums_is_still_written(s3, bucket):
    from seetell.core.storage.s3_client import _signed

    refusals, headers = [(501, "NotImplemented")], []
    s3.faults.append(lambda method, _: method == "PUT" and refusals and refusals.pop())
    events = _signed().client.meta.events
    events.register("before-send.s3.PutObject", lambda request, **_: headers.extend(request.headers), "headers")
    storage.update(f"s3://{bucket}/a", lambda _: b"saved")
    events.unregister("before-send.s3.PutObject", unique_id="headers")
    assert storage.read(f"s3://{bucket}/a") == b"saved" and not refusals
    assert headers and not [name for name in headers if "checksum" in name.lower() or "trailer" in name.lower()]


def test_a_named_object_needs_no_right_to_list(s3, bucket):
    storage.write(f"s3://{bucket}/a.pdf", PDF)
    listed = storage.find(f"s3://{bucket}/a.pdf")
    s3.faults.append(lambda _, path: path.strip("/") == bucket and (403, "AccessDenied"))
    (document,) = documents([f"s3://{bucket}/a.pdf"])
    assert (document.version, document.read()) == (listed.version, PDF)
    with pytest.raises(UsageError, match="AccessDenied"):
        list(documents([f"s3://{bucket}/folder"]))


def test_a_public_bucket_needs_no_credentials_and_a_failed_look_up_of_them_is_not_final(s3, bucket, monkeypatch):
    from seetell.core.storage import s3_client

    s3.put_object(Bucket=bucket, Key="public.pdf", Body=PDF, ACL="public-read")
    s3.put_object(Bucket=bucket, Key="private.pdf", Body=PDF)
    monkeypatch.setattr(s3_client, "WAITS", (0, 0))
    s3_client._signed.cache_clear()
    with monkeypatch.context() as without_keys:
        without_keys.delenv("AWS_ACCESS_KEY_ID")
        without_keys.delenv("AWS_SECRET_ACCESS_KEY")
        assert storage.read(f"s3://{bucket}/public.pdf") == PDF
        with pytest.raises(OSError, match="no AWS credentials"):
            storage.read(f"s3://{bucket}/private.pdf")
    assert storage.read(f"s3://{bucket}/private.pdf") == PDF


def test_a_large_file_goes_up_in_parts_and_a_fault_repeats_only_one(s3, bucket, monkeypatch):
    monkeypatch.setattr("seetell.core.storage.s3.PART_BYTES", 5 << 20)
    data, puts = os.urandom(11 << 20), []
    s3.faults.append(lambda method, _: method == "PUT" and (puts.append(1) or len(puts) == 2) and (503, "SlowDown"))
    storage.write(f"s3://{bucket}/large", data)
    assert len(puts) == 4 and storage.read(f"s3://{bucket}/large") == data
