"""A language model behind a server that speaks OpenAI's chat protocol."""

import os
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal
from urllib.parse import urlsplit

from seetell.core.errors import UsageError

TIMEOUT = 300.0  # seconds for one reply
OPENAI_DOMAINS = (
    ".openai.com",
    ".azure.com",
    ".azure.us",
    ".azure.cn",
    ".azure-api.net",
    ".api.cognitive.microsoft.com",
)
FENCED = re.compile(r"^```\w*[ \t]*\r?\n(.*?)(?:```|\Z)(?=\s*$)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Reply:
    text: str
    end: Literal["done", "cut_off", "refused"]
    input_tokens: int | None  # None when the server does not say
    output_tokens: int | None

    @property
    def json_text(self) -> str:
        """The text without the Markdown fence that a server which ignores the schema often puts round its JSON."""
        fenced = FENCED.search(self.text)
        return fenced[1] if fenced else self.text


class LlmError(Exception):
    """No reply came.

    `busy` may pass, after `wait` seconds if the server said so. `rejected` concerns this request. `lost` is the
    only one that may have been paid for.
    """

    def __init__(self, code: Literal["busy", "rejected", "lost"], message: str, wait: float | None = None) -> None:
        super().__init__(code, message, wait)
        self.code, self.message, self.wait = code, message, wait

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Llm:
    model: str
    url: str

    @classmethod
    def named(cls, model: str | None, url: str | None = None) -> "Llm | None":
        """None unless a model is named. There is no default server, so a key alone starts nothing."""
        if not model:
            if url:
                raise UsageError("--llm-url needs --llm, the model's name on that server.")
            return None
        url = url or os.environ.get("OPENAI_BASE_URL")
        if not url:
            raise UsageError("--llm needs its server: give --llm-url, or set OPENAI_BASE_URL.")
        if not re.match(r"https?://[^/\s]", url):
            raise UsageError("The language model's server must be an http:// or https:// address.")
        return cls(model, url)

    @property
    def limit_name(self) -> str:
        """OpenAI's later models refuse the older name, and some other servers ignore the newer one."""
        is_openai = f".{urlsplit(self.url).hostname}".endswith(OPENAI_DOMAINS)
        return "max_completion_tokens" if is_openai else "max_tokens"

    def complete(self, instructions: str, data: str, schema: dict[str, Any], max_tokens: int) -> Reply:
        """One request, never repeated. A server that ignores `schema` can give any text.

        Raises `LlmError`, or `UsageError` when the key, the account, the address or the model is wrong.
        """
        import openai

        shape = {"name": "reply", "strict": True, "schema": schema}
        try:
            response = _client(self.url).chat.completions.with_raw_response.create(
                model=self.model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": data}],
                response_format={"type": "json_schema", "json_schema": shape},
                **{self.limit_name: max_tokens},
            )
        except openai.APIStatusError as error:
            raise _failure(error) from error
        except openai.APIConnectionError as error:
            cause = type(error.__cause__).__name__
            unsent = cause in ("ConnectError", "ConnectTimeout")
            raise LlmError("busy" if unsent else "lost", f"The model's server does not answer ({cause}).") from error
        try:
            return _reply(response.http_response.json())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LlmError("lost", "The model's server sent something that is no chat completion.") from error


@cache
def _client(url: str) -> Any:
    import openai

    # A redirect would take the document to an address that the user did not name.
    http = openai.DefaultHttpxClient(follow_redirects=False)
    key = os.environ.get("OPENAI_API_KEY") or "none"
    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, timeout=TIMEOUT, http_client=http)


def _reply(body: dict[str, Any]) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message, reason = choice["message"], choice.get("finish_reason")
    counts = [
        count if isinstance(count := usage.get(f"{part}_tokens"), int) else None for part in ("prompt", "completion")
    ]
    if message.get("refusal") or reason == "content_filter":
        return Reply(str(message.get("refusal") or ""), "refused", *counts)
    return Reply(str(message.get("content") or ""), "cut_off" if reason == "length" else "done", *counts)


def _failure(error: Any) -> Exception:
    status, wait = error.status_code, error.response.headers.get("retry-after", "")
    detail = error.body.get("message") if isinstance(error.body, dict) else None
    message = f"The model's server answered {status}" + (f": {str(detail)[:300].rstrip('.')}." if detail else ".")
    if status < 400 or status in (401, 402, 403, 404, 405) or error.code == "insufficient_quota":
        return UsageError(f"{message} Check --llm, --llm-url, OPENAI_API_KEY and the account.")
    if status in (408, 429, 500, 503, 529):
        return LlmError("busy", message, float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None)
    return LlmError("rejected" if status < 500 else "lost", message)  # a gateway may give up while the model works on
