"""The one set of settings that every command, job and the server take."""

from pydantic import BaseModel, ConfigDict, Field

PAGE_TIMEOUT = 120.0  # seconds, in a job and in the server


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    reader: str | None = None  # by default the built-in one, or none for a model that reads for itself
    model: str = "pointer"
    marks_model: str = "marks"
    marks: bool = False  # whether extraction also says what is marked
    locale: str | None = None
    fields: dict[str, str] = {}  # name -> question; the answers go under `custom`
    company: tuple[str, ...] = ()  # the customer's own names or tax ids
    vendors: str | None = None  # a vendor list, as CSV
    learn_from: str | None = None  # a destination whose approved documents teach their vendors
    review_threshold: float = Field(default=0.8, ge=0, le=1)
