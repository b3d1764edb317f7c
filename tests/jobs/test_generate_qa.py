import json
import re
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import unescape

import pytest

from seetell.core.llm import Llm
from seetell.datasets.tables import Stored, load_pubtables1m
from seetell.datasets.tvg import read_tvg
from seetell.jobs.generate_qa import generate_qa
from seetell.jobs.qa import report, worker
from seetell.jobs.qa.driver import generated_tables
from seetell.jobs.qa.gate import POLL, Gate
from seetell.jobs.qa.ledger import Ledger, Tariff
from seetell.jobs.qa.worker import Orders, do_table
from tests.core.llm_server import ChatServer, completion, failure

TABLES = generated_tables(8, seed=0, rows=3, columns=3, language=None)
TARIFF = Tariff(0, 1000, 100)  # a request holds $0.10, and the server's 50 tokens cost $0.05
AT_ONCE = failure(429, headers={"Retry-After": "0"})


def one_right_one_wrong(request):
    text = unescape(re.search(r'<th column="1"[^>]*>([^<]*)', request["messages"][1]["content"])[1])
    pairs = [{"kind": "extraction", "question": a, "row": 1, "column": 1, "answer": a} for a in (text, text + "x")]
    return completion(json.dumps({"pairs": pairs}))


@pytest.fixture
def server():
    with ChatServer() as running:
        running.answer = one_right_one_wrong
        yield running


@pytest.fixture
def orders(server, tmp_path):
    return Orders(str(tmp_path), 0, None, "reader", Llm("tiny", server.url), TARIFF)


def run(orders, tables, cap=10.0):
    """One run, as a new job would make it."""
    gate = Gate(cap, 1e9, Ledger(orders.folder).costs())
    return [do_table(table, orders, gate) for table in tables], gate


class OneAtATime:
    """As an actor is."""

    def __init__(self, gate):
        self.gate, self.lock = gate, threading.Lock()

    def __getattr__(self, name):
        def call(*arguments):
            with self.lock:
                return getattr(self.gate, name)(*arguments)

        return call


def test_templates_need_no_model_and_an_unreadable_table_loses_nothing_else(orders, server, tmp_path):
    missing = Stored("missing", lambda: load_pubtables1m(tmp_path / "none.xml"))
    assert run(replace(orders, llm=None), [missing, TABLES[0]])[0] == ["unreadable", "written"]
    assert report.contents(orders.folder)["kept"]["extraction"] > 0 and not server.requests


def test_429s_are_waited_out_for_free_and_refusals_and_cut_off_replies_are_counted(orders, server):
    cut = '{"pairs": [{"kind": "summary", "question": "About?", "answer": "Sums."}, {"ki'
    server.script = [completion(None, refusal="No."), completion(cut, "length"), AT_ONCE, AT_ONCE]
    assert run(orders, TABLES[:3])[0] == ["written"] * 3
    found = report.contents(orders.folder)
    assert found["dropped"] == {"refused": 1, "cut_off": 1, "wrong_value": 1}
    assert (found["kept"]["extraction"], found["spent"], len(server.requests)) == (1, 0.15, 5)


def test_replies_spent_on_reasoning_stop_the_run_and_leave_their_tables_to_do(orders, server):
    server.answer = lambda _: completion("", "length")
    outcomes, gate = run(orders, TABLES)
    assert outcomes == ["cut_off"] * 5 + ["not_asked"] * 3 and "--max-tokens" in gate.stopped()
    server.answer = one_right_one_wrong
    assert run(orders, TABLES)[0] == ["written"] * 8 and report.spent(orders.folder) == 13 * 0.05


@pytest.mark.parametrize("form", ["```json\n{}\n```", "Here they are:\n\n```\n{}\n```\nAnything else?", "{}"])
def test_a_reply_in_a_markdown_fence_is_kept(orders, server, form):
    pairs = {"pairs": [{"kind": "summary", "question": "About?", "answer": "Code in ``` fences."}]}
    server.script = [completion(form.format(json.dumps(pairs, indent=1)))]
    run(orders, TABLES[:1])
    assert [pair.answer for pair in read_tvg(orders.folder)[0].pairs] == ["Code in ``` fences."]


@pytest.mark.parametrize(
    ("answer", "requests"), [(AT_ONCE, 1 + len(worker.WAITS)), (failure(401), 1), (failure(400), 5)]
)
def test_a_server_that_never_serves_stops_the_run_and_the_next_one_does_it_all(orders, server, answer, requests):
    server.answer = lambda _: answer
    outcomes, gate = run(orders, TABLES)
    assert "written" not in outcomes and f"answered {answer[0]}" in gate.stopped()
    assert (len(server.requests), report.spent(orders.folder)) == (requests, 0)
    server.answer = one_right_one_wrong
    assert run(orders, TABLES)[0] == ["written"] * 8


def test_concurrent_requests_cannot_pass_the_cap_even_over_two_runs(orders, server):
    together = threading.Barrier(3, timeout=30)

    def dearest(_):
        together.wait()
        return completion("{}", usage=(0, 100))

    server.answer, gate = dearest, OneAtATime(Gate(0.35, 1e9, {}))
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda table: do_table(table, orders, gate), TABLES))
    assert Counter(outcomes) == {"written": 3, "not_asked": 5} and "--max-cost" in gate.stopped()
    run(orders, TABLES, cap=0.35)
    assert (len(server.requests), report.spent(orders.folder)) == (3, 0.3)


def test_a_server_that_ignores_the_token_limit_stops_the_run(orders, server):
    server.script = [completion("{}", usage=(0, 500))]
    assert run(orders, TABLES[:2])[0] == ["written", "not_asked"]


def test_the_gate_spaces_requests_shares_a_pause_and_outlives_a_dead_worker():
    now = [0.0]
    gate = Gate(1.0, 30, {}, lambda: now[0])
    assert [gate.admit("a", 0.6), gate.admit("b", 0.1)] == [0, 2]
    gate.pause(9)
    assert [gate.admit("b", 0.1), gate.admit("c", 0.6)] == [9, POLL]
    now[0] = 1e4  # "a" never came back, so what it held counts as spent
    assert [gate.admit("c", 0.6), gate.admit("b", 0.1)] == [None, None]


def test_a_crash_after_paying_does_not_pay_again(orders, server, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(worker, "write_example", lambda *_: sys.exit())
        run(orders, TABLES[:1])
    assert run(orders, TABLES[:1], cap=0)[0] == ["written"]
    assert len(server.requests) == len(read_tvg(orders.folder)[0].pairs) == 1


def test_a_lost_reply_counts_at_its_dearest_and_is_asked_for_again_only_on_request(orders, server):
    booked = []
    server.answer = lambda _: booked.append(report.spent(orders.folder))  # and hangs up
    assert run(orders, TABLES[:1] * 2)[0] == ["lost", "lost"]
    assert booked == [0.1]  # before the reply, so a killed worker leaves the same
    server.answer = one_right_one_wrong
    assert run(replace(orders, retry_lost=True), TABLES[:1])[0] == ["written"]
    assert report.spent(orders.folder) == 0.15


def test_a_dry_run_estimates_and_neither_sends_nor_writes(server, tmp_path, capsys):
    generate_qa(str(tmp_path / "out"), count=4, max_rows=2, llm="tiny", llm_url=server.url, dry_run=True)
    found = json.loads(capsys.readouterr().out)
    assert found["to_do"] == 4 and 0 < found["likely_cost"] < found["highest_cost"]
    assert not server.requests and not list(tmp_path.iterdir())


def test_the_job_shares_one_cap_among_workers_and_resumes(cluster, server, tmp_path):
    def job(cap):
        options = f"--count 4 --max-rows 2 --llm tiny --llm-url {server.url} --input-price 0 --output-price 1000"
        options += f" --max-tokens 100 --max-cost {cap} --requests-per-minute 6000 --concurrency 2"
        command = [sys.executable, "-m", "seetell.jobs.generate_qa", "--out", tmp_path / "tvg", *options.split()]
        done = subprocess.run(command, env=cluster.env, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert (tmp_path / "tvg/report.json").exists(), done.stderr
        return done.returncode, json.loads(done.stdout.splitlines()[-1])

    server.script = [AT_ONCE]
    status, first = job(0.16)
    assert (status, first["written"], first["undone"], first["spent"]) == (1, 2, {"not_asked": 2}, 0.1)
    status, second = job(1)
    assert (status, second["written"], second["spent"], second["dropped"]) == (0, 2, 0.2, {"wrong_value": 4})
    assert len(server.requests) == 5
    for example in read_tvg(tmp_path / "tvg"):
        assert [pair.polygon for pair in example.pairs] == [example.table.grid[0, 0].polygon]
