"""From a request to the document and parameters in it."""

import json
import os
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.requests import Request

from seetell.core import storage
from seetell.serve.refusal import Refusal, malformed, too_large
from seetell.serve.routes import MAX_FIELDS, ROUTES, Parameters

M = TypeVar("M", bound=BaseModel)
JSON, FORM = "application/json", "multipart/form-data"
MAX_JSON = 65_536  # bytes
USAGE = 'Send a multipart upload named `file`, or JSON such as {"uri": "s3://bucket/key"}.'


class Received(NamedTuple):
    name: str  # an upload's, or the `uri`
    upload: bytes | None
    parameters: Parameters


async def receive(route: str, request: Request) -> Received:
    """Parameters may stand in the query too, as in `/v1/extract?split=true`."""
    model, given = ROUTES[route].parameters, _gathered(request.query_params.multi_items())
    if _media_type(request) == FORM:
        async with request.form(max_files=1, max_fields=MAX_FIELDS + len(model.model_fields)) as form:
            given |= _gathered(form.multi_items())
            if not isinstance(file := given.pop("file", None), UploadFile):
                raise Refusal(400, "bad_request", USAGE)
            return Received(file.filename or "upload", await file.read(), checked(model, given))
    given |= await json_object(request, USAGE)
    if not isinstance(uri := given.pop("uri", None), str):
        raise Refusal(400, "bad_request", USAGE)
    return Received(uri, None, checked(model, given))


def _gathered(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A name that repeats gets a list."""
    values = {name: [value for other, value in pairs if other == name] for name, _ in pairs}
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}


async def json_object(request: Request, usage: str) -> dict[str, Any]:
    if _media_type(request) != JSON:
        raise Refusal(415, "media_type", usage)
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_JSON:
            raise Refusal(413, "too_many_bytes", f"The limit for JSON is {MAX_JSON:,} bytes. {usage}")
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise Refusal(400, "bad_request", f"The body is not a JSON object. {usage}")
    return given


def checked(model: type[M], given: dict[str, Any]) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise malformed(error.errors()) from None


def request_body(content: dict[str, Any]) -> dict[str, Any]:
    """For OpenAPI, of a route that reads its body by itself."""
    return {"requestBody": {"required": True, "content": content}}


def request_bodies(route: str) -> dict[str, Any]:
    """What `receive` accepts, for OpenAPI."""
    schema = ROUTES[route].parameters.model_json_schema()

    def beside(name: str, **facts: str) -> dict[str, Any]:
        properties = {name: {"type": "string", **facts}, **schema["properties"]}
        return {"schema": {"type": "object", "properties": properties, "required": [name, *schema.get("required", [])]}}

    upload = beside("file", format="binary", description="A PDF, an image, an e-invoice, a mail or a zip.")
    return {FORM: upload, JSON: beside("uri", description="An s3:// address or an absolute path, under --allow.")}


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def fetch(uri: str, max_bytes: int) -> bytes:
    try:
        entry = storage.find(uri) if storage.is_s3(uri) or os.path.isfile(uri) else None  # a pipe would block
        if not entry:
            raise Refusal(422, "unreadable", f"There is no file at {uri!r}.")
        if entry.size > max_bytes:
            raise too_large(max_bytes)
        return storage.read(uri)
    except ConnectionError as error:
        raise Refusal(503, "storage", f"{error.strerror}.") from None
    except OSError as error:
        raise Refusal(422, "unreadable", f"The file cannot be opened: {error.strerror}.") from None
