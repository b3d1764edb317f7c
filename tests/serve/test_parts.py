"""What the one running server cannot show: other set-ups, and faults that would take minutes."""

import asyncio
import os
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from ray.exceptions import ActorDiedError
from ray.serve.schema import ServeDeploySchema
from starlette.datastructures import Headers

import seetell.serve
from seetell import Extractor
from seetell.core.errors import UsageError
from seetell.core.result import Reading
from seetell.serve import application, replica
from seetell.serve.allow import Allowed
from seetell.serve.dispatch import Dispatcher
from seetell.serve.guard import Access, is_loopback
from seetell.serve.refusal import Refusal
from seetell.serve.routes import ROUTES, Call, OnePart, Question
from seetell.serve.workers import Reply
from tests.conftest import free_port
from tests.jobs.bulk_helpers import invoice


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("SEETELL_API_KEY", raising=False)


def test_only_loopback_may_go_without_a_key(monkeypatch):
    Access.from_environment(loopback=True).check(Headers({"host": "[::1]:8000"}), public=False)
    assert not any(map(is_loopback, ["0.0.0.0", "::", "", "192.0.2.1", "127.0.0.1.example.com"]))
    for options in {"loopback": False}, {"loopback": True, "host_names": ("books.example.com",)}:
        with pytest.raises(UsageError, match="needs an API key"):
            Access.from_environment(**options)
    monkeypatch.setenv("SEETELL_API_KEY", "short")
    with pytest.raises(UsageError, match="16 or more"):
        Access.from_environment(loopback=False)


def test_a_key_admits_other_machines_and_a_named_proxy(monkeypatch):
    monkeypatch.setenv("SEETELL_API_KEY", key := "k" * 20)
    headers = {"host": "books.example.com", "origin": "https://books.example.com"}
    for access in Access.from_environment(False), Access.from_environment(True, ("Books.example.com",)):
        access.check(Headers(headers | {"x-api-key": key}), public=False)
        with pytest.raises(Refusal, match="api_key"):
            access.check(Headers(headers), public=False)


def test_the_cluster_configuration_is_valid_and_needs_a_key(monkeypatch):
    text = Path(seetell.serve.__file__).with_name("config.yaml").read_text()
    (app,) = ServeDeploySchema(**yaml.safe_load(text)).applications
    assert app.import_path == f"{application.__name__}:build"
    with pytest.raises(UsageError, match="SEETELL_API_KEY"):
        application.build(app.args)
    monkeypatch.setenv("SEETELL_API_KEY", "k" * 20)
    assert isinstance(application.build(app.args), application.serve.Application)


@pytest.mark.parametrize("prefix", ["", "s3://", "s3://bucket/*", "https://example.com/"])
def test_a_prefix_that_would_allow_more_than_it_says_is_refused(prefix):
    with pytest.raises(UsageError, match="--allow"):
        Allowed([prefix])


def test_a_document_that_kills_its_replica_fails_alone():
    deaths = []

    async def remote(call, _):
        before = len(deaths)
        await asyncio.sleep(0.001 if call.name == "poison" else 0.01)
        if call.name == "poison":
            deaths.append(call)
        if len(deaths) > before:
            raise ActorDiedError()
        return Reply(b"", 200, [], 1)

    async def together():
        dispatcher = Dispatcher(SimpleNamespace(remote=remote), 8)
        calls = [Call("ask", b"", name, Question(question="?")) for name in ("a", "poison", "b", "c")]
        return await asyncio.gather(*map(dispatcher.send, calls))

    with ThreadPoolExecutor(1) as pool:  # Playwright may have this thread's event loop
        replies = pool.submit(asyncio.run, together()).result()
    assert [reply.failures for reply in replies] == [[], ["crashed"], [], []]


def test_a_document_that_hangs_is_answered_and_its_replica_ends(monkeypatch):
    ended = threading.Event()
    monkeypatch.setattr(replica, "PAGE_TIMEOUT", 0.01)
    monkeypatch.setattr("faulthandler.dump_traceback_later", lambda *_, **__: None)
    monkeypatch.setattr(os, "_exit", lambda _: ended.set())
    hanging = SimpleNamespace(read=lambda *_, **__: threading.Event().wait())
    waiting = replica.Waiting(Call("read", b"", "a.pdf", OnePart()), hanging, Future())
    threading.Thread(target=replica._do, args=[waiting], daemon=True).start()
    assert ended.wait(60)
    assert waiting.reply.result().failures == ["timeout"]


def test_a_short_document_overtakes_a_long_one_in_the_same_replica():
    def read(_, name, *__, **___):
        if name == "long":
            short.reply.result(60)
        return Reading(source=name)

    calls = (Call("read", b"", name, OnePart()) for name in ("long", "short"))
    long, short = (replica.Waiting(call, SimpleNamespace(read=read), Future()) for call in calls)
    with ThreadPoolExecutor(3) as threads:
        threads.submit(asyncio.run, replica._start_in_turn([long, short], threads)).result()
    assert (short.reply.result().status, long.reply.result().status) == (200, 200)


@pytest.mark.parametrize("route", ["extract", "read", "ask", "marks"])
def test_the_time_limit_starts_anew_with_each_page(route):
    pages, parameters = [], ROUTES[route].parameters(**{"question": "total"} if route == "ask" else {})
    ROUTES[route].work(Extractor(), Call(route, invoice(1, pages=2), "a.pdf", parameters), pages.append)
    assert pages == [1, 2]


def test_a_wrong_marks_model_is_refused_before_ray_starts():
    command = [sys.executable, "-P", "-m", "seetell", "serve", "--marks-model=nope", f"--port={free_port()}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2 and "'nope'" in done.stderr and "Traceback" not in done.stderr
