"""A file's text together with its captions and their values, as `seetell read --pairs` gives it."""

from pydantic import Field

from seetell.core.interpret import Normaliser
from seetell.core.result import Findings, Reading
from seetell.extractor.files import File
from seetell.extractor.models import Models
from seetell.extractor.path import text_of
from seetell.extractor.results import Found
from seetell.extractor.tasks import reading_of
from seetell.models.answerer.answerer import Pair


class PairedReading(Reading):
    pairs: list[Pair] = Field(default_factory=list)


def pairs_in_file(models: Models, file: File) -> list[Found]:
    pages = list(models.read_pages(file.pages()))
    texts = [text_of(page) for page in pages]
    normalised = Normaliser(Findings(type="other"), texts, models.settings.locale).custom
    pairs = [Pair(caption=pair.caption, value=normalised(pair.value)) for pair in models.answerer.pairs(texts)]
    return [reading_of(pages) | {"pairs": pairs}]
