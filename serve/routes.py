"""The routes that take one document. A row here gives `POST /v1/NAME`, its checks and its OpenAPI entry."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from seetell.core.marks import Marks
from seetell.core.result import Answer, Extraction, Failure, Outcome, Reading
from seetell.extractor import Extractor, OnPage
from seetell.serve.previews import AT_ONCE, Previews, previews


class Parameters(BaseModel):
    """What a request holds beside its document."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Question(Parameters):
    question: str = Field(min_length=1, max_length=1000)


class FirstPage(Parameters):
    first: int = Field(default=1, ge=1, le=1_000_000)


@dataclass(frozen=True)
class Call:
    route: str
    data: bytes
    name: str
    parameters: dict[str, Any]

    def __repr__(self) -> str:  # Ray may log a call's arguments
        return f"Call({self.route})"

    def failed(self, failure: Failure) -> Outcome:
        facts = {"source": self.name, "status": "failed", "error": failure}
        return ROUTES[self.route].result.model_validate(self.parameters | facts)


class Route(NamedTuple):
    summary: str
    result: type[Outcome]
    work: Callable[[Extractor, Call, OnPage], Outcome]
    parameters: type[Parameters] = Parameters


ROUTES = {
    "extract": Route(
        "Extract fields and line items",
        Extraction,
        lambda extractor, call, on_page: extractor.extract(call.data, call.name, on_page),
    ),
    "read": Route(
        "Read the text, with a polygon for each line and word",
        Reading,
        lambda extractor, call, on_page: extractor.read(call.data, call.name, on_page),
    ),
    "ask": Route(
        "Look a question's answer up on the page",
        Answer,
        lambda extractor, call, on_page: extractor.ask(call.data, call.parameters["question"], call.name, on_page),
        Question,
    ),
    "marks": Route(
        "Read what is highlighted, underlined, boxed or starred",
        Marks,
        lambda extractor, call, on_page: extractor.marks(call.data, call.name, on_page),
    ),
    "pages": Route(
        f"Render up to {AT_ONCE} pages as JPEG, in the frame of the polygons",
        Previews,
        lambda _, call, __: previews(call.data, call.name, **call.parameters),
        FirstPage,
    ),
}
