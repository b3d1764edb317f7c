import math
import random
from dataclasses import replace

import pytest

from seetell.core.geometry import rectangle
from seetell.core.marks import Annotation
from seetell.core.marks.passages import Stroke, passages
from seetell.core.marks.quotes import QuoteFinder
from seetell.core.marks.scores import scores
from seetell.core.text import Line
from tests.core.pages import typed

PROSE = """\
    The tide had turned by noon. I walked
to the end of the pier and counted the har-
bour lights. A gull came down, and no more.
    Mr. Reed was waiting there for the boat
with two bags and a very long fishing rod.
He said nothing.
    It rained."""


def over(page, *parts, kind="highlight"):
    """Strokes on the first printing of each part."""
    strokes = []
    for part in parts:
        line = next(line for line in page.lines if part in line.text)
        strokes.append(Stroke(kind, line, 10 * line.text.index(part), 10 * (line.text.index(part) + len(part))))
    return strokes


def texts(page, strokes):
    return [mark.text for mark in passages(page.lines, strokes)]


@pytest.mark.parametrize(
    ("parts", "meant"),
    [
        (["The tide had turned by noon. I"], "The tide had turned by noon."),
        (["s. A gull came down, and no more."], "A gull came down, and no more."),
        (["A gull came down,"], "A gull came down,"),
        (["e had turned b"], "had turned"),
        (["Mr. Reed was waiting"], "Mr. Reed was waiting"),
        (["I walked", "to the end"], "I walked to the end"),
        (["the har-", "bour lights. A"], "the harbour lights."),
    ],
)
def test_a_stroke_gives_the_words_that_were_meant(parts, meant):
    page = typed(PROSE)
    assert texts(page, over(page, *parts)) == [meant]


@pytest.mark.parametrize(
    ("parts", "meant"),
    [
        (["Reed was waiting there for", "two bags and"], ["Reed was waiting there for the boat with two bags and"]),
        (["with two b", "and a very"], ["with two bags and a very"]),
        (["with two", "and a very"], ["with two", "and a very"]),
        (["turned by noon.", "to the end"], ["turned by noon.", "to the end"]),
    ],
)
def test_a_short_gap_at_a_rows_end_or_with_some_ink_does_not_split_a_passage(parts, meant):
    page = typed(PROSE)
    assert texts(page, over(page, *parts)) == meant


def test_a_freehand_mark_that_touches_an_annotation_keeps_its_own_words():
    page = typed("with two bags and a very long fishing rod")
    annotation = Annotation("highlight", [rectangle(0, 0, 130, 16)])
    found = [passages(page.lines, over(page, inked), [annotation]) for inked in ("bags and a very", "two bags and")]
    assert [[mark.text for mark in marks] for marks in found] == [["with two bags", "and a very"], ["with two bags"]]


def test_a_box_keeps_a_short_word_after_a_sentence():
    page = typed(PROSE)
    assert texts(page, over(page, "noon. I", kind="box")) == ["noon. I"]


@pytest.mark.parametrize("read", ["barrel and/helpvote.", "barrel and [help| vote.", "barrel andhelp vote."])
def test_words_that_a_boxs_sides_joined_are_parted(read):
    page = typed(read)
    assert texts(page, over(page, "help", kind="box")) == ["help"]


def test_a_star_means_its_paragraph_at_any_angle():
    for turn in [random.Random(seed).uniform(-math.pi, math.pi) for seed in range(10)]:
        page = typed(PROSE, turn=turn)
        (mark,) = passages(page.lines, [Stroke("paragraph", page.lines[3], -20, -4)])
        assert mark.text == " ".join(line.text for line in page.lines[3:6])
        for region, line in zip(mark.regions, page.lines[3:6], strict=True):
            assert all(math.dist(a, b) < 0.01 for a, b in zip(region.polygon, line.polygon, strict=True))


def test_a_star_read_as_a_word_is_left_out_and_one_after_a_line_means_nothing():
    page = typed("* It rained.")
    assert texts(page, over(page, "*", kind="paragraph")) == ["It rained."]
    assert texts(page, [Stroke("paragraph", page.lines[0], 125, 140)]) == []
    joined = typed("*Heavy rain fell.")
    assert texts(joined, over(joined, "*", kind="paragraph")) == ["Heavy rain fell."]


def test_columns_are_read_one_after_the_other_and_a_mark_runs_from_one_into_the_next():
    page = typed(
        "We left the town at dawn     the hills were still in\n"
        "and took the north road.     cloud. Nobody spoke to me\n"
        "It was late in May, but      until we had to stop."
    )
    strokes = over(page, "Nobody spoke", "north road.", kind="box") + over(page, "in May, but", "the hills")
    assert texts(page, strokes) == ["north road.", "in May, but the hills", "Nobody spoke"]


def test_columns_whose_lines_run_together_across_a_narrow_gutter_are_still_told_apart():
    page = typed(
        "We left the town at dawn,  the hills were still in\nand took the north road.   cloud as we came to them."
    )
    lines = [Line.of([*left.words, *right.words], 1) for left, right in (page.lines[:2], page.lines[2:])]
    strokes = [Stroke("underline", lines[0], 420, 500), Stroke("underline", lines[1], 270, 320)]
    assert [mark.text for mark in passages(lines, strokes)] == ["still in cloud"]


def test_an_overshoot_is_dropped_even_where_the_reader_lost_the_space():
    page = typed("It was my turn.I went.")
    assert texts(page, over(page, "It was my turn.I")) == ["It was my turn."]


def test_a_receipt_row_is_one_mark_and_two_rows_are_two():
    page = typed("Flat white large     4.20\nCheese and ham roll  6.50\nWater                1.00")
    strokes = over(page, "Flat white large", "4.20", "Cheese and ham roll", "6.50")
    assert texts(page, strokes) == ["Flat white large 4.20", "Cheese and ham roll 6.50"]


def test_text_without_spaces_is_cut_between_characters():
    page = typed("今天天气很好我们去公园")
    assert texts(page, over(page, "天气很好")) == ["天气很好"]


def test_quoted_words_are_found_whole_or_not_at_all():
    printed = QuoteFinder(typed(PROSE).lines)
    assert len(printed.find("The Harbour lights.").regions) == 2
    assert printed.find("a gull came down.").text == "A gull came down,"
    assert printed.find("ide") is printed.find("a gull flew down") is printed.find(" ") is None
    assert printed.find("counted the harbor lihgts", likeness=0.6).text == "counted the harbour lights."


def test_scores_weigh_styles_equally_and_forgive_only_the_shape_of_quotes():
    figures = scores([("box", '"no"', "“no”"), ("box", "No", "no"), ("highlight", "abcd", "abcx")])
    assert (figures["acc_box"], figures["acc"], figures["anls"]) == (0.5, 0.25, 0.875)


@pytest.mark.parametrize(
    ("following", "confidence", "end"),
    [("Nobody came.", 0.7, "."), ("Nobody came.", 1.0, ","), ("and left.", 0.7, ",")],
)
def test_a_doubtful_comma_before_a_new_sentence_is_a_full_stop(following, confidence, end):
    (line,) = typed(f"We waited an hour, {following}").lines
    line = Line.of([replace(word, confidence=confidence) for word in line.words], 1)
    (mark,) = passages([line], [Stroke("underline", line, 0, 180)])
    assert mark.text == f"We waited an hour{end}"
