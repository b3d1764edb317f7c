"""The routes that take one file. A row here gives `POST /v1/NAME`, its checks and its OpenAPI entry."""

import json
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SerializeAsAny, WithJsonSchema, field_validator

from seetell.command import pairs
from seetell.core.errors import UsageError
from seetell.core.interpret import check_locale
from seetell.core.marks import Marks
from seetell.core.result import Answer, Extraction, Failure, Outcome, Reading
from seetell.extractor import Extractor, OnPage
from seetell.serve.previews import AT_ONCE, Previews, previews

MAX_FIELDS = 50  # of one request
Text = Annotated[str, Field(min_length=1, max_length=1000)]
FROM_JSON = BeforeValidator(
    lambda given: json.loads(given) if isinstance(given, str) else given
)  # in a form it is text


class Parameters(BaseModel):
    """What a request holds beside its file."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class OnePart(Parameters):
    part: Annotated[Outcome | None, FROM_JSON, WithJsonSchema({"type": "object"})] = Field(
        default=None, description="A result's `source`, `file` and `pages`, to work on that document of the file alone."
    )


class Localised(Parameters):
    locale: str | None = Field(default=None, description="Such as en_US. It takes the place of the server's --locale.")

    @field_validator("locale")
    @classmethod
    def _is_known(cls, locale: str | None) -> str | None:
        try:
            check_locale(locale or None)
        except UsageError as error:
            raise ValueError(str(error)) from None
        return locale


class Extracting(Localised):
    split: bool = Field(default=False, description='Give {"documents": [...]}, with a result for each in the file.')
    field: Annotated[list[Text], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = Field(
        default=[], max_length=MAX_FIELDS, description="NAME=QUESTION, to be answered under `custom`. May repeat."
    )
    groups: Annotated[dict[str, list[list[int]]], FROM_JSON] = Field(
        default={}, description='With `split`, each document\'s pages under its `sha256`: {"9f2c…": [[1, 2], [3]]}.'
    )


class Question(Localised, OnePart):
    question: Text


class PageRange(OnePart):
    first: int = Field(default=1, ge=1, le=1_000_000)
    count: int = Field(default=AT_ONCE, ge=1, le=AT_ONCE)


class SkippedPart(BaseModel):
    source: str
    reason: str


class Documents(BaseModel):
    """All that a file holds. A document that cannot be read is a failed result among the others."""

    documents: list[SerializeAsAny[Extraction]]
    skipped: list[SkippedPart] = []


class Call(NamedTuple):
    route: str
    data: bytes
    name: str
    parameters: Any  # the route's Parameters
    is_kept: bool = False  # whether it is for a destination, in which people approve documents all the while

    def __repr__(self) -> str:  # Ray may log a call's arguments
        return f"Call({self.route})"

    def failed(self, failure: Failure) -> Outcome | Documents:
        facts = {"source": self.name, "status": "failed", "error": failure}
        if getattr(self.parameters, "split", False):
            return Documents(documents=[Extraction.model_validate(facts)])
        return ROUTES[self.route].result.model_validate(dict(self.parameters) | facts)


class Route(NamedTuple):
    summary: str
    result: type[Outcome]
    work: Callable[[Extractor, Call, OnPage], Outcome | Documents]
    parameters: type[Parameters]


def _extract(extractor: Extractor, call: Call, on_page: OnPage) -> Extraction | Documents:
    given: Extracting = call.parameters
    if call.is_kept:
        extractor.vendors.refresh()
    fields = extractor.settings.fields | pairs(given.field, "field=room=room number")
    extractor = extractor.with_options(locale=given.locale or extractor.settings.locale, fields=fields)
    if not given.split:
        if given.groups:
            raise UsageError("groups needs split=true.")
        return extractor.extract(call.data, call.name, on_page)
    results, skipped = extractor.documents(call.data, call.name, on_page, given.groups)
    return Documents(documents=results, skipped=[SkippedPart(source=s.source, reason=s.reason) for s in skipped])


def _ask(extractor: Extractor, call: Call, on_page: OnPage) -> Answer:
    given: Question = call.parameters
    extractor = extractor.with_options(locale=given.locale or extractor.settings.locale)
    return extractor.ask(call.data, given.question, call.name, on_page, part=given.part)


ROUTES = {
    "extract": Route("Extract fields and line items", Extraction, _extract, Extracting),
    "read": Route(
        "Read the text, with a polygon for each line and word",
        Reading,
        lambda extractor, call, on_page: extractor.read(call.data, call.name, on_page, part=call.parameters.part),
        OnePart,
    ),
    "ask": Route("Look a question's answer up on the page", Answer, _ask, Question),
    "marks": Route(
        "Read what is highlighted, underlined, boxed or starred",
        Marks,
        lambda extractor, call, on_page: extractor.marks(call.data, call.name, on_page, part=call.parameters.part),
        OnePart,
    ),
    "pages": Route(
        f"Render up to {AT_ONCE} pages as JPEG, in the frame of the polygons",
        Previews,
        lambda _, call, __: previews(call.data, call.name, **dict(call.parameters)),
        PageRange,
    ),
}
