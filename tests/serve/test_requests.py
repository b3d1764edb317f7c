"""What a request may ask for, and how much of the server it may take. Ray adds nothing to these."""

import http.client
import io
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
import requests

from seetell.core.result import Reading
from seetell.extractor import Extractor
from seetell.serve import guard
from tests.serve.samples import receipt


def post(url, data, route="extract", name="a.pdf", **fields):
    return requests.post(f"{url}v1/{route}", files={"file": (name, data)}, data=fields, timeout=240)


def zipped(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def begin_upload(url, length):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    headers = {"Content-Type": "multipart/form-data; boundary=b", "Content-Length": length}
    connection.request("POST", "/v1/extract", headers=headers)
    connection.send(b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n')
    return connection


def test_split_gives_every_document_and_each_can_be_read_alone(serve):
    url, data = serve(), zipped(**{"a.pdf": receipt(), "b.pdf": receipt("SECOND"), "c.pdf": b"%PDF-1.4", "d.txt": "x"})
    answer = post(url, data, name="all.zip", split="true").json()
    assert answer["documents"] == [
        each.model_dump(mode="json") for each in Extractor().documents(data, "all.zip").results
    ]
    assert [each["status"] for each in answer["documents"]] == ["ok", "ok", "failed"]
    assert [each["source"] for each in answer["skipped"]] == ["all.zip#d.txt"]
    assert post(url, data, "extract?split=true", "all.zip").json() == answer
    assert post(url, data, "read", part=json.dumps(answer["documents"][1])).json()["lines"][0]["text"] == "SECOND"
    assert {"name": "one_invoice", "passed": False}.items() <= post(url, data).json()["checks"][-1].items()


def test_a_server_that_keeps_uploads_keeps_all_their_documents(books, serve):
    post(serve(books.store), zipped(**{"a.pdf": receipt(), "b.pdf": receipt("SECOND")}), name="all.zip")
    assert [row["source"] for row in books.store.search(sort="source").rows] == ["all.zip#a.pdf", "all.zip#b.pdf"]


def test_a_request_has_its_own_locale_and_fields(serve):
    url, data = serve(), receipt(date="03/04/2026", town="Harbour Town")
    for locale, day in ("en_US", "2026-03-04"), ("en_GB", "2026-04-03"):
        result = post(url, data, locale=locale, field=["table=table", "slip=receipt no"]).json()
        assert result["fields"]["date"]["value"] == day
        assert (list(result["custom"]), result["custom"]["table"]["text"]) == (["table", "slip"], "17")
        assert post(url, data, "ask", locale=locale, question="date").json()["answer"]["value"] == day
    assert post(url, data).json()["custom"] == {}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"locale": "nowhere"}, "nowhere"),
        ({"field": "room"}, "room"),
        ({"split": "perhaps"}, "split"),
        ({"split": "true", "groups": "{"}, "groups"),
    ],
)
def test_a_wrong_parameter_is_400(serve, fields, cause):
    response = post(serve(), receipt(), **fields)
    assert (response.status_code, response.json()["error"]["code"]) == (400, "bad_request")
    assert cause in response.json()["error"]["message"]


def test_an_upload_that_trickles_is_ended(serve, monkeypatch):
    monkeypatch.setattr(guard, "STALL", 0.3)
    with closing(begin_upload(serve(), 10**6)) as connection, ThreadPoolExecutor(1) as pool:
        answer = pool.submit(connection.getresponse)
        while not answer.done():
            with suppress(TimeoutError):
                connection.send(b"x")
                answer.result(0.05)
        assert answer.result().status == 408


def test_a_full_server_answers_503_and_recovers(serve, monkeypatch):
    begun, go_on = threading.Event(), threading.Event()

    def read(*_, **__):
        begun.set()
        go_on.wait(60)
        return Reading(source="a.pdf")

    monkeypatch.setattr(Extractor, "read", read)
    url = serve(queue=1)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(post, url, b"x", "read")
        assert begun.wait(60)
        refused = post(url, b"x", "read")
        go_on.set()
    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "overloaded")
    assert int(refused.headers["Retry-After"]) > 0
    assert (first.result().status_code, post(url, b"x", "read").status_code) == (200, 200)
