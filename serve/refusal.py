"""Every answer that is no result: JSON that names the cause."""

from typing import Literal

from pydantic import BaseModel
from starlette.responses import Response

from seetell.core.result import Failure

RETRY_AFTER = 2  # seconds
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_AFTER)}}


class Refused(BaseModel):
    status: Literal["failed"] = "failed"
    error: Failure


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(status, code, message)
        self.status, self.code, self.message = status, code, message

    def response(self) -> Response:
        body = Refused(error=Failure(code=self.code, message=self.message)).model_dump_json()
        return Response(body, self.status, HEADERS.get(self.status), "application/json")


def too_large(limit: int) -> Refusal:
    return Refusal(413, "too_many_bytes", f"The limit is {limit:,} bytes. A batch, or --max-megabytes, takes more.")
