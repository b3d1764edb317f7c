import random

import numpy as np
import pytest

from seetell.core.hints import Hint
from seetell.core.text import Span
from seetell.datasets.generators.documents import generate_document
from seetell.models.pointer.clues import CLUES
from seetell.models.pointer.features import token_features
from seetell.models.pointer.pointer import Pointer
from seetell.models.pointer.spans import possible_spans, span_logits, span_tokens
from seetell.models.pointer.tokens import lay_out
from seetell.models.runtime import locate
from tests.core.pages import typed

LETTER = """Harlow Timber        Invoice 4417
and Sons Ltd         Date 19/03/2024
Leeds LS1 4AP        Due 18/04/2024
www.harlowtimber.co.uk

Bill to: Quarry Homes Ltd

Oak boards           200.00
VAT 20%               40.00
Total                240.00"""


def test_a_name_may_wrap_within_its_column_only():
    layout = lay_out([typed(LETTER)])
    names = {layout.text(span_tokens(span)) for span in possible_spans(layout, slice(0, None))}
    assert {"Harlow Timber and Sons Ltd", "Quarry Homes Ltd"} <= names
    assert not {"Harlow and Sons Ltd", "Harlow Timber Date"} & names


@pytest.mark.parametrize("seed", range(5))
def test_a_spans_logit_is_the_sum_of_its_parts(seed):
    layout = lay_out(generate_document(random.Random(seed)).labelled().pages)
    spans = possible_spans(layout, slice(0, None))
    parts = np.random.default_rng(seed).normal(size=(len(layout.tokens), 3))
    sums = [parts[t[0], 0] + parts[t, 1].sum() + parts[t[-1], 2] for t in map(span_tokens, spans)]
    assert span_logits(parts, spans) == pytest.approx(sums)


@pytest.mark.parametrize(
    ("clue", "words"),
    [
        ("in_domain", ["Harlow", "Timber"]),
        ("date_ends_term", ["18/04/2024"]),
        ("is_tax_of_amount", ["40.00"]),
        ("is_amount_with_tax", ["240.00"]),
    ],
)
def test_clues_mark_the_words_that_they_are_about(clue, words):
    layout = lay_out([typed(LETTER)])
    marked = np.flatnonzero(token_features(layout)["clues"][:, CLUES.index(clue)])
    assert [layout.tokens[index].text for index in marked] == words


def test_a_hint_outweighs_the_network_and_can_add_a_field():
    pages, pointer = [typed(LETTER)], Pointer(locate("pointer"))
    line = [line.text for line in pages[0].lines].index("Bill to: Quarry Homes Ltd")
    hints = [Hint("vendor_name", [Span(1, line, 9, 25)], 30), Hint("custom.site", [Span(1, line, 9, 21)], 5)]
    plain, hinted = pointer.find(pages), pointer.find(pages, hints)
    assert plain.fields["vendor_name"].text == "Harlow Timber and Sons Ltd"
    assert (hinted.fields["vendor_name"].text, hinted.custom["site"].text) == ("Quarry Homes Ltd", "Quarry Homes")
