"""Every answer that is no result: JSON that names the cause."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.responses import Response

from seetell.core.corrections import Problem
from seetell.core.result import Failure

RETRY_AFTER = 2  # seconds
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_AFTER)}}
CAUSES = {
    400: "The request is malformed.",
    401: "The API key is missing or wrong.",
    403: "The place is not under --allow, or the Host or Origin is foreign.",
    404: "There is no such batch.",
    413: "The body or the document is past the limit.",
    415: "The body is of another media type.",
    422: "The document, or a batch's source or destination, cannot be used.",
    503: "The server is full. Retry-After says when to try again.",
}


class Refused(BaseModel):
    status: Literal["failed"] = "failed"
    error: Failure


class RefusedCorrection(Refused):
    problems: Sequence[Problem] = Field(exclude_if=lambda problems: not problems)


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(status, code, message)
        self.status, self.code, self.message, self.problems = status, code, message, problems

    def response(self) -> Response:
        body = RefusedCorrection(error=Failure(code=self.code, message=self.message), problems=self.problems)
        return Response(body.model_dump_json(), self.status, HEADERS.get(self.status), "application/json")


def causes(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's refusals, for OpenAPI."""
    return {status: {"model": Refused, "description": CAUSES[status]} for status in statuses}


def malformed(faults: Iterable[Mapping[str, Any]]) -> Refusal:
    """From the errors of pydantic."""
    sentences = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].rstrip('.')}." for fault in faults)
    return Refusal(400, "bad_request", " ".join(sentences).replace("Value error, ", ""))


def too_large(limit: int) -> Refusal:
    return Refusal(413, "too_many_bytes", f"The limit is {limit:,} bytes. A batch, or --max-megabytes, takes more.")
