import random
import re
from collections import defaultdict

import pytest

from seetell.core.lookup import look_up
from seetell.datasets.generators.invoices import generate_invoice


@pytest.fixture(scope="module")
def invoices():
    return [generate_invoice(random.Random(seed)).labelled() for seed in range(1000, 1150)]


def pairs(invoice):
    captions = {
        label.row: invoice.text(label).strip(" :") for label in invoice.labels if label.name == "caption.custom"
    }
    return [(captions[x.row], invoice.text(x)) for x in invoice.labels if x.name == "custom" and x.row in captions]


def ask(caption, invoice):
    words = re.sub(r" (no\.?|#)$", " number", caption.lower())
    found = look_up(f"What is the {words}?", invoice.pages)
    return found and found.text


def test_at_least_85_percent_of_printed_pairs_are_found(invoices):
    hits = [ask(caption, invoice) == value for invoice in invoices for caption, value in pairs(invoice)]
    print(f"{sum(hits)} of {len(hits)} right")
    assert len(hits) >= 50 and sum(hits) >= 0.85 * len(hits)


def test_at_most_5_percent_of_absent_captions_get_an_answer(invoices):
    captions, answers = defaultdict(set), []
    for invoice in invoices:
        captions[invoice.facts["locale"][:2]].update(caption for caption, _ in pairs(invoice))
    for seed, invoice in enumerate(invoices):
        text = " ".join(line.text for page in invoice.pages for line in page.lines).lower()
        absent = sorted(caption for caption in captions[invoice.facts["locale"][:2]] if caption.lower() not in text)
        answers += [bool(ask(caption, invoice)) for caption in random.Random(seed).sample(absent, min(3, len(absent)))]
    print(f"{sum(answers)} of {len(answers)} answered")
    assert len(answers) >= 200 and sum(answers) <= 0.05 * len(answers)
