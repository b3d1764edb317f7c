"""An invoice under another title. Credit notes and pro formas are rare, and often differ from it in nothing else."""

import random
import re
from dataclasses import replace
from functools import cache

from seetell.core.schema import DocumentType, Subtype
from seetell.core.text import Span
from seetell.core.values.words import languages
from seetell.datasets.generators.commerce.patterns import expand
from seetell.datasets.generators.commerce.wording import favour_first, phrases
from seetell.datasets.labels import LabelledDocument
from seetell.datasets.written.rewrite import measure_room, rewrite

RETITLED = 0.15  # the share of invoices
KINDS: dict[str, tuple[DocumentType, Subtype | None, float]] = {  # by the key of their titles, with their shares
    "credit_note": ("credit_note", None, 0.45),
    "proforma": ("other", "proforma", 0.15),
    "delivery": ("other", "delivery_note", 0.12),
    "reminder": ("other", "reminder", 0.08),
    "quote": ("other", "quote", 0.1),
    "order": ("other", "order", 0.1),
}


def with_other_title(rng: random.Random, document: LabelledDocument) -> LabelledDocument:
    language = document.facts.get("language")
    if document.type != "invoice" or language not in languages() or rng.random() > RETITLED:
        return document
    titles = [
        (Span(page.number, index, *found.span()), found[0], abs(line.polygon[3][1] - line.polygon[0][1]))
        for page in document.pages
        for index, line in enumerate(page.lines)
        if len(line.words) <= 5 and (found := _invoice_titles(language).match(line.text))
    ]
    values = {span[:2] for label in document.labels if label.name == "vendor_name" for span in label.spans}
    titles = [title for title in titles if title[0][:2] not in values]
    if not titles or titles[0][0].page > 1:
        return document
    (key,) = rng.choices(list(KINDS), [share for _, _, share in KINDS.values()])
    new = expand(rng, favour_first(rng, phrases(language, f"title.{key}")))
    if key not in ("quote", "order") and rng.random() < 0.6:  # their captions often still say "Invoice no."
        largest = max(height for _, _, height in titles)
        titles = [title for title in titles if title[2] > 0.95 * largest]
    texts = {span: new.upper() if old.isupper() else new for span, old, _ in titles}
    document = rewrite(document, texts, [measure_room(page) for page in document.pages])
    return replace(document, type=KINDS[key][0], subtype=KINDS[key][1])


@cache
def _invoice_titles(language: str) -> re.Pattern[str]:
    plain = [title for title in phrases(language, "title.invoice") if not re.search(r"[{\[<]", title)]
    return re.compile(rf"(?:{'|'.join(map(re.escape, sorted(plain, key=len, reverse=True)))})(?!\w)", re.IGNORECASE)
