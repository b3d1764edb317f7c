import pytest

from seetell.core.errors import UsageError
from seetell.core.llm import Llm, LlmError, Reply
from tests.core.llm_server import ChatServer, completion, failure


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


def ask(server, answer):
    server.script.append(answer)
    return Llm("tiny", server.url).complete("Do this.", "<data>", {"type": "object"}, 77)


def test_a_model_is_used_only_when_it_and_its_server_are_named(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a key")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert Llm.named(None) is None
    for model, url in ("tiny", None), (None, server.url), ("tiny", "no address"):
        with pytest.raises(UsageError):
            Llm.named(model, url)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert Llm.named(None) is None
    assert Llm.named("tiny") == Llm("tiny", server.url)


def test_a_request_keeps_data_apart_and_carries_its_schema_and_limit(server):
    assert ask(server, completion("{}")) == Reply("{}", "done", 100, 50)
    (request,) = server.requests
    assert request["messages"] == [{"role": "system", "content": "Do this."}, {"role": "user", "content": "<data>"}]
    assert request["response_format"]["json_schema"] == {"name": "reply", "strict": True, "schema": {"type": "object"}}
    assert (request["model"], request["max_tokens"]) == ("tiny", 77)


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("api.openai.com", "max_completion_tokens"),
        ("eu.api.openai.com", "max_completion_tokens"),
        ("ours.openai.azure.com", "max_completion_tokens"),
        ("ours.cognitiveservices.azure.com", "max_completion_tokens"),
        ("notopenai.com", "max_tokens"),
    ],
)
def test_every_host_of_openais_models_gets_the_newer_name_of_the_limit(host, name):
    assert Llm("tiny", f"https://{host}/v1").limit_name == name


def test_a_reply_says_how_it_ended(server):
    assert ask(server, completion('{"a', "length", usage=None)) == Reply('{"a', "cut_off", None, None)
    assert ask(server, completion(None, refusal="No.")).end == "refused"
    assert ask(server, completion(None, "content_filter")).end == "refused"


@pytest.mark.parametrize(
    ("answer", "code", "wait"),
    [
        (failure(429, headers={"Retry-After": "7"}), "busy", 7),
        (failure(503), "busy", None),
        (failure(400), "rejected", None),
        (failure(504), "lost", None),
        (None, "lost", None),
        ((200, ["something else"], {}), "lost", None),
    ],
)
def test_a_failure_says_whether_it_may_have_been_paid_for_and_is_not_repeated(server, answer, code, wait):
    with pytest.raises(LlmError) as caught:
        ask(server, answer)
    assert (caught.value.code, caught.value.wait, len(server.requests)) == (code, wait, 1)


def test_a_wrong_key_an_empty_account_and_a_redirect_are_refused(server):
    answers = (
        failure(401),
        failure(429, "insufficient_quota"),
        failure(307, headers={"Location": server.url + "/other"}),
    )
    for answer in answers:
        with pytest.raises(UsageError, match=f"answered {answer[0]}: Not now"):
            ask(server, answer)
    assert len(server.requests) == 3
