"""From a request to the document and parameters in it."""

import asyncio
import json
import os
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.requests import Request

from seetell.core import storage
from seetell.serve.allow import Allowed
from seetell.serve.refusal import Refusal, too_large
from seetell.serve.routes import ROUTES, Call

M = TypeVar("M", bound=BaseModel)
JSON, FORM = "application/json", "multipart/form-data"
MAX_JSON = 65_536  # bytes
USAGE = 'Send a multipart upload named `file`, or JSON such as {"uri": "s3://bucket/key"}.'


async def take(route: str, request: Request, allowed: Allowed, max_bytes: int) -> Call:
    parameters = ROUTES[route].parameters
    if _media_type(request) == FORM:
        async with request.form(max_files=1, max_fields=8) as form:
            given: dict[str, Any] = dict(form)
            if not isinstance(file := given.pop("file", None), UploadFile):
                raise Refusal(400, "bad_request", USAGE)
            return Call(route, await file.read(), file.filename or "upload", checked(parameters, given).model_dump())
    given = await json_object(request, USAGE)
    if not isinstance(uri := given.pop("uri", None), str):
        raise Refusal(400, "bad_request", USAGE)
    allowed.check(uri)
    chosen = checked(parameters, given).model_dump()
    return Call(route, await asyncio.to_thread(_fetch, uri, max_bytes), uri, chosen)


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
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
        raise Refusal(400, "bad_request", " ".join(faults)) from None


def request_bodies(route: str) -> dict[str, Any]:
    """What `take` accepts, for OpenAPI."""
    schema = ROUTES[route].parameters.model_json_schema()

    def beside(name: str, **facts: str) -> dict[str, Any]:
        properties = {name: {"type": "string", **facts}, **schema["properties"]}
        return {"schema": {"type": "object", "properties": properties, "required": [name, *schema.get("required", [])]}}

    upload = beside("file", format="binary", description="A PDF or an image.")
    return {FORM: upload, JSON: beside("uri", description="An s3:// address or an absolute path, under --allow.")}


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _fetch(uri: str, max_bytes: int) -> bytes:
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
