"""The one path that a document takes. Every interface calls it."""

from seetell.extractor.extractor import Extractor
from seetell.extractor.files import OnPage, Source
from seetell.extractor.results import Contents

__all__ = ["Contents", "Extractor", "OnPage", "Source"]
