from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from seetell.core.geometry import Transform
from seetell.datasets.rendering.render import draw_text
from seetell.models.catalogue import load_reader
from seetell.models.reader.detection import _with_large
from seetell.models.reader.tracks import Track, fit_tracks
from tests.slips import STYLE


def tracks_of(*boxes):
    cores = np.full((60, 120), -5, np.float32)
    for left, top, right, bottom in boxes:
        cores[top:bottom, left:right] = 5
    return fit_tracks(cores, np.zeros((2, 30, 60), np.float32), Transform())


def level(left, top, right, bottom):
    return Track([(left, top), (right, top)], [(left, bottom), (right, bottom)], light=False)


def test_two_lines_that_an_emblem_joins_stay_two():
    tracks = tracks_of((20, 10, 110, 13), (20, 20, 90, 23), (14, 10, 20, 23))
    middles = [(track.top[-1][1] + track.bottom[-1][1]) / 2 for track in tracks if track.length > 100]
    assert middles == pytest.approx([23, 43], abs=1)


def test_a_line_with_a_hole_stays_one():
    assert len(tracks_of((10, 10, 50, 15), (50, 10, 60, 12), (50, 13, 60, 15), (60, 10, 110, 15))) == 1


def test_a_large_title_replaces_its_scraps_but_a_black_box_does_not_replace_its_label():
    box, scrap, label = level(0, 0, 300, 45), level(5, 10, 20, 25), level(100, 15, 200, 30)
    assert _with_large([scrap, label], [box]) == [label, box]


def test_letter_spaced_and_white_on_black_print_is_read_as_words():
    page = Image.new("L", (760, 220), 255)
    draw_text(page, 30, 30, "ACME SUPPLY", replace(STYLE, tracking=0.55))
    ImageDraw.Draw(page).rectangle((20, 130, 400, 190), 0)
    draw_text(page, 30, 85, "Unit 4 B, Mill Road", STYLE)
    draw_text(page, 100, 148, "AMOUNT DUE", replace(STYLE, grey=255))
    words = [word.text for line in load_reader("reader").read(page) for word in line]
    assert words == ["ACME", "SUPPLY", "Unit", "4", "B,", "Mill", "Road", "AMOUNT", "DUE"]
