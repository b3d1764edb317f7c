import random
from functools import cache

import pytest

from seetell.core import metrics
from seetell.core.metrics import anls, field_f1, ted_accuracy


def test_a_missing_digit_loses_the_field_but_one_edit():
    assert field_f1([{"total": "12.5"}], [{"total": "12.50"}]) == 0
    assert ted_accuracy({"total": "12.5"}, {"total": "12.50"}) == pytest.approx(5 / 6)


def test_empty_values_key_order_and_padding_do_not_count():
    got, wanted = {"b": " 2 ", "a": "1", "c": None, "items": [{"x": ""}]}, {"a": 1, "b": ["2"]}
    assert field_f1([got], [wanted]) == ted_accuracy(got, wanted) == 1


def test_f1_counts_pairs_as_a_multiset_under_dotted_keys():
    got, wanted = {"items": [{"price": "5"}], "price": "5"}, {"items": [{"price": "5"}] * 3}
    assert field_f1([got], [wanted]) == pytest.approx(1 / (1 + 3 / 2))


def test_accuracy_stays_between_zero_and_one():
    assert (
        ted_accuracy({"a": "x" * 50}, {"a": "y"}) == ted_accuracy({"a": "x"}, {}) == ted_accuracy({}, {"a": "x"}) == 0
    )
    assert ted_accuracy({}, {}) == 1


def test_the_tree_distance_agrees_with_its_recursive_definition():
    rng = random.Random(0)

    def record(depth):
        if depth == 0 or rng.random() < 0.4:
            return "".join(rng.choices("ab", k=rng.randint(0, 3)))
        return [{key: record(depth - 1) for key in rng.sample("xyz", 2)} for _ in range(rng.randint(1, 2))]

    @cache
    def distance(a, b):
        options = [distance(a[:-1] + a[-1].children, b) + metrics._size(a[-1])] if a else []
        options += [distance(a, b[:-1] + b[-1].children) + metrics._size(b[-1])] if b else []
        if a and b:
            inside = distance(a[-1].children, b[-1].children) + metrics._change(a[-1], b[-1])
            options.append(distance(a[:-1], b[:-1]) + inside)
        return min(options, default=0)

    for _ in range(30):
        a, b = metrics._tree(record(2)), metrics._tree(record(2))
        assert metrics._distance(a, b) == distance((a,), (b,))


def test_anls_takes_the_nearest_answer_and_drops_far_ones():
    assert anls("Room  412", ["x", "room 413"]) == pytest.approx(7 / 8)
    assert anls("ab", ["ax"]) == anls(None, ["x"]) == 0
    assert anls(None, []) == 1
