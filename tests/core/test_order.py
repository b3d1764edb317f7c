import math
import random

import pytest

from seetell.core.geometry import Transform, rectangle
from seetell.core.order import in_reading_order
from seetell.core.text import Line, Word


def line(text, left, top, width=80, height=10, turn=0.0):
    polygon = Transform.turn(turn).polygon(rectangle(left, top, left + width, top + height))
    return Line.of([Word(text, 1.0, polygon)], 1)


@pytest.mark.parametrize("seed", range(20))
def test_rows_read_top_to_bottom_and_left_to_right_at_any_turn(seed):
    rng = random.Random(seed)
    turn = rng.uniform(-math.pi, math.pi)
    lines = [
        line(f"{row}/{column}", 150 * column, 13 * row + rng.uniform(-2, 2), rng.uniform(10, 120), turn=turn)
        for row in range(12)
        for column in range(3)
    ]
    assert in_reading_order(rng.sample(lines, len(lines))) == tuple(lines)


def test_a_note_in_the_margin_does_not_turn_the_page():
    body = [line(str(row), 0, 15 * row) for row in range(6)]
    note = line("note", 0, 20, width=200, turn=math.pi / 2)
    assert [found for found in in_reading_order([note, *body[::-1]]) if found is not note] == body


def test_a_tall_title_does_not_join_the_rows_beside_it():
    lines = [line("title", 0, 0, height=40), line("a", 300, 8), line("b", 200, 22)]
    assert [found.text for found in in_reading_order(lines) if found.text != "title"] == ["a", "b"]


def test_an_empty_page_has_no_lines():
    assert in_reading_order([]) == ()
