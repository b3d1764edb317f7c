import http.client
import ipaddress
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from seetell import Extractor
from seetell.jobs import bulk
from seetell.serve.routes import ROUTES
from tests.serve.browsing import choose, decided
from tests.serve.samples import TOTAL, receipt


def cause(response):
    assert response.headers["Content-Type"] == "application/json"
    assert response.json()["error"]["message"]
    return response.status_code, response.json()["error"]["code"]


def begin_upload(server, length):
    """A request whose body has not been sent."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {"X-API-Key": server.KEY, "Content-Type": "multipart/form-data; boundary=b", "Content-Length": length}
    connection.request("POST", "/v1/extract", headers=headers)
    return closing(connection)


def test_each_route_gives_what_python_gives(server):
    extractor, data = Extractor(), receipt()
    expected = {
        "extract": extractor.extract(data, "receipt.pdf"),
        "read": extractor.read(data, "receipt.pdf"),
        "marks": extractor.marks(data, "receipt.pdf"),
        "ask": extractor.ask(data, "table", "receipt.pdf"),
    }
    for route, result in expected.items():
        response = server.upload(data, route, **({"question": "table"} if route == "ask" else {}))
        assert (response.status_code, response.json()) == (200, result.model_dump(mode="json"))
    assert expected["ask"].answer.text == "17"


def test_a_document_may_be_named_under_an_allowed_prefix(server, s3):
    s3.put_object(Bucket=server.BUCKET, Key="open/März 1.pdf", Body=receipt())
    (server.allowed / "a.pdf").write_bytes(receipt())
    for uri in f"s3://{server.BUCKET}/open/März 1.pdf", str(server.allowed / "a.pdf"):
        result = server.post("/v1/ask", json={"uri": uri, "question": "table"}).json()
        assert (result["source"], result["answer"]["text"]) == (uri, "17")
        assert cause(server.post("/v1/read", json={"uri": uri + ".gone"})) == (422, "unreadable")


def test_any_other_place_is_403(server):
    secret, open_ = server.allowed.parent / "allowed-not.pdf", f"s3://{server.BUCKET}/open"
    secret.write_bytes(receipt())
    (links := server.allowed / "links").mkdir()
    (links / "link.pdf").symlink_to(secret)
    places = [secret, links / "link.pdf", f"{server.allowed}/../{secret.name}", "allowed/a.pdf", f"file://{secret}"]
    places += [f"{open_}ly/a.pdf", f"{open_}/../a.pdf", "s3://other/open/a.pdf", f"{server.url}/health", ""]
    for place in map(str, places):
        assert cause(server.post("/v1/extract", json={"uri": place})) == (403, "not_allowed"), place
        assert server.post("/v1/batches", json={"source": place, "out": f"{open_}/out"}).status_code == 403
        assert server.post("/v1/batches", json={"source": open_, "out": place}).status_code == 403
    assert server.post("/v1/batches", json={"source": str(links), "out": f"{open_}/out"}).status_code == 403


def test_the_key_guards_all_but_the_page_and_health(server):
    for given in None, "Bearer wrong":
        for method, path in (
            ("POST", "/v1/extract"),
            ("GET", "/v1/batches/1"),
            ("GET", "/metrics"),
            ("GET", "/v1/review"),
        ):
            assert cause(server.request(method, path, {"Authorization": given})) == (401, "api_key")
    for path in "/", "/docs", "/openapi.json", "/health":
        assert server.get(path, headers={"Authorization": None}).status_code == 200


def test_other_sites_cannot_use_a_server_on_loopback(server):
    assert cause(server.get("/", headers={"Host": "localhost.example.com"})) == (403, "foreign_host")
    for origin in "https://example.com", "null", "http://127.0.0.1:1":
        assert cause(server.post("/v1/extract", headers={"Origin": origin})) == (403, "foreign_origin")
    assert server.get("/", headers={"Host": "localhost:9", "Origin": "http://localhost:9"}).status_code == 200


def test_no_process_listens_beyond_loopback(server):
    sockets = [each for process in server.processes() for each in process.net_connections() if each.status == "LISTEN"]
    assert server.port in {each.laddr.port for each in sockets}
    assert [
        each for each in sockets if not ipaddress.ip_address(each.laddr.ip.removeprefix("::ffff:")).is_loopback
    ] == []


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("/v1/extract", {"files": {"document": b"x"}}, (400, "bad_request")),
        ("/v1/extract", {"files": [("file", b"x"), ("file", b"y")]}, (400, "bad_request")),
        ("/v1/extract", {"json": ["uri"]}, (400, "bad_request")),
        ("/v1/extract", {"data": b"x", "headers": {"Content-Type": "multipart/form-data"}}, (400, "bad_request")),
        ("/v1/ask", {"files": {"file": b"x"}}, (400, "bad_request")),
        ("/v1/batches", {"json": {"source": "s3://served/open"}}, (400, "bad_request")),
        ("/v1/batches", {"json": {"source": "s3://served/open/no/", "out": "s3://served/open/o"}}, (422, "bad_batch")),
        ("/v1/extract", {"data": b"%PDF-1.4"}, (415, "media_type")),
        ("/v1/extract", {"files": {"file": b""}}, (422, "empty")),
        ("/v1/pages", {"files": {"file": b"<html>"}}, (422, "web_page")),
        ("/v1/nothing", {}, (404, "not_found")),
        ("/health", {}, (405, "method")),
    ],
)
def test_a_wrong_request_gets_json_that_names_the_cause(server, path, options, expected):
    assert cause(server.post(path, **options)) == expected


def test_a_body_past_the_limit_is_413_before_it_is_sent(server):
    with begin_upload(server, 10**11) as connection:
        response = connection.getresponse()
        assert (response.status, json.load(response)["error"]["code"]) == (413, "too_many_bytes")


def test_the_limit_holds_for_a_body_of_unstated_length_and_for_a_named_file(server):
    chunks = iter([b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n', *[bytes(10**5)] * 20])
    response = server.post("/v1/extract", data=chunks, headers={"Content-Type": "multipart/form-data; boundary=b"})
    assert cause(response) == (413, "too_many_bytes")
    (large := server.allowed / "large.pdf").write_bytes(bytes(server.MAX_BYTES + 1))
    assert cause(server.post("/v1/extract", json={"uri": str(large)})) == (413, "too_many_bytes")


def test_uploads_that_hardly_move_keep_nobody_out(server):
    with ExitStack() as uploads:
        for _ in range(3 * server.QUEUE):
            uploads.enter_context(begin_upload(server, 100)).send(b"-")
        assert server.upload(receipt()).status_code == 200
    assert 'seetell_requests_total{route="/v1/extract",status="200"}' in server.get("/metrics").text


def test_a_kept_upload_is_reviewed_in_a_browser_that_also_shows_the_reference(server, page):
    assert server.upload(receipt("KEPT CAFE", change="7.15"), name="kept.pdf").status_code == 200
    page.goto(server.url)
    page.fill("#key [name=key]", server.KEY)
    page.fill("#key [name=reviewer]", "accounts")
    page.keyboard.press("Enter")
    page.select_option("[name=state]", "all")
    choose(page, "kept.pdf")
    page.click("#approve")
    decided(page)
    assert [result.review.by for result in bulk.results(server.kept) if result.source == "kept.pdf"] == ["accounts"]
    page.goto(server.url + "/docs")
    for text in "POST /v1/ask", "Authorization: Bearer KEY", f"curl {server.url}/v1/extract":
        expect(page.locator("#reference")).to_contain_text(text)


def test_a_bad_document_fails_alone(server):
    sent = [receipt(f"SHOP {number}") if number % 3 else receipt()[:700] for number in range(server.QUEUE)]
    with ThreadPoolExecutor(len(sent)) as pool:
        responses = list(pool.map(lambda data: server.upload(data, "read"), sent))
    for number, response in enumerate(responses):
        if number % 3:
            assert response.json()["lines"][0]["text"] == f"SHOP {number}"
        else:
            assert cause(response) == (422, "damaged")


def test_openapi_describes_every_route(server):
    paths = server.get("/openapi.json").json()["paths"]
    assert {"/health", "/metrics", "/v1/batches", "/v1/batches/{id}", *(f"/v1/{name}" for name in ROUTES)} == set(paths)
    form = paths["/v1/ask"]["post"]["requestBody"]["content"]["multipart/form-data"]
    assert form["schema"]["required"] == ["file", "question"]


def test_load_adds_a_replica_and_no_request_is_lost_when_replicas_are_killed(server):
    data, statuses, enough = receipt(), [], []

    def client():
        while not enough:
            statuses.append(server.upload(data, "read").status_code)

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client) for _ in range(4)]
        try:
            server.until(lambda: server.get("/health").json().get("replicas") == 2)
            killed = server.processes("ServeReplica:seetell:Worker")
            for process in killed:
                process.kill()
            time.sleep(0.1)
        finally:
            enough.append(True)
    assert [each.exception() for each in clients] == [None] * 4
    assert (len(killed), set(statuses)) == (2, {200})
    assert server.upload(data).status_code == 200


def test_a_batch_from_s3_outlives_the_replica_that_started_it(server, s3):
    for name, data in {"a.pdf": receipt(), "c.pdf": b"%PDF-1.4"}.items():
        s3.put_object(Bucket=server.BUCKET, Key=f"open/in/{name}", Body=data)
    order = {"source": f"s3://{server.BUCKET}/open/in/", "out": f"s3://{server.BUCKET}/open/out/"}
    started = server.post("/v1/batches", json=order)
    assert (started.status_code, started.json()["state"]) == (202, "running")
    (gateway,) = server.processes("ServeReplica:seetell:Gateway")
    gateway.kill()

    def ended():
        response = server.get(f"/v1/batches/{started.json()['id']}")
        return response.ok and response.json()["state"] != "running" and response.json()

    summary = server.until(ended)
    assert (summary["state"], summary["done"], summary["failures"]) == ("finished", 1, {"damaged": 1})
    totals = [result.fields["total"].value for result in bulk.results(order["out"]) if result.status == "ok"]
    assert totals == [TOTAL]
    assert cause(server.get(f"/v1/batches/{'0' * 12}{started.json()['id'][12:]}")) == (404, "not_found")


def test_no_log_holds_a_documents_contents(server):
    assert "ZANZIBAR" in server.upload(receipt("ZANZIBAR TRADING"), "read").text
    assert server.upload(b"ZANZIBAR", "ask", "ZANZIBAR.pdf", question="ZANZIBAR?").status_code == 422
    logs = server.logs()
    assert b"Worker" in logs
    assert not [word for word in (b"ZANZIBAR", b"Quay Street", server.KEY.encode()) if word in logs]
