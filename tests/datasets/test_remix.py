import random

import pytest

from seetell.datasets.augmentation.clutter import with_clutter
from seetell.datasets.augmentation.remix import Remixer
from seetell.datasets.generators.receipts import generate_receipt
from seetell.models.pointer.tokens import lay_out

HEAD = "vendor_name", "vendor_address"


@pytest.fixture(scope="module")
def receipts():
    return [generate_receipt(random.Random(seed), "en_MY").labelled() for seed in range(30)]


def values(document, wanted):
    return [(label.name, document.text(label)) for label in document.labels if wanted(label.name)]


def test_a_remix_changes_the_head_and_no_other_value(receipts):
    remixer, rng = Remixer(receipts), random.Random(0)
    bodies = [values(receipt, lambda name: name not in HEAD) for receipt in receipts]
    heads = set()
    for _ in range(200):
        document = remixer(rng)
        assert values(document, lambda name: name not in HEAD) in bodies
        head = values(document, HEAD.__contains__)
        assert all(text and text == text.strip() for _, text in head)
        heads.add(tuple(head))
    assert len(heads) > 3 * len(receipts)


def test_strays_add_words_and_leave_every_value_as_it_was(receipts):
    added = 0
    for seed, receipt in enumerate(receipts):
        marked = with_clutter(random.Random(seed), receipt)
        assert values(marked, bool) == values(receipt, bool)
        added += len(lay_out(marked.pages).tokens) > len(lay_out(receipt.pages).tokens)
    assert added > 20
