import random

import numpy as np
import pytest
from PIL import Image

from seetell.core.geometry import Transform, bounds, box_iou, rectangle
from seetell.core.text import Line, Word


@pytest.mark.parametrize("seed", range(20))
def test_a_transform_meets_its_corners_and_its_inverse_undoes_it(seed):
    rng = np.random.default_rng(seed)
    source = np.array(rectangle(0, 0, 300, 200))
    target = source + rng.uniform(-40, 40, (4, 2))
    transform, points = Transform.between(source, target), rng.uniform(0, 200, (9, 2))
    assert transform(source) == pytest.approx(target)
    chain = transform.then(Transform.turn(rng.uniform(0, 6))).then(Transform.scale(2, 3)).then(Transform.shift(5, -7))
    assert chain.inverse()(chain(points)) == pytest.approx(points)


@pytest.mark.parametrize("seed", range(5))
def test_pixels_go_where_points_go(seed):
    image = Image.new("L", (100, 100))
    image.paste(255, (60, 20, 66, 26))
    transform = Transform.turn(random.Random(seed).uniform(0, 6.3)).then(Transform.shift(150, 150))
    rows, columns = np.nonzero(np.asarray(transform.warp(image, (300, 300))) > 127)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(transform((63, 23)), abs=0.5)


def test_boxes_overlap_by_their_shared_area():
    assert box_iou((0, 0, 2, 2), (1, 0, 3, 2)) == pytest.approx(1 / 3)
    assert box_iou((0, 0, 1, 1), (5, 5, 6, 6)) == box_iou((0, 0, 0, 0), (0, 0, 0, 0)) == 0


def test_part_of_a_line_has_the_place_and_confidence_of_its_characters():
    line = Line.of([Word("No:12", 0.5, rectangle(0, 0, 50, 10)), Word("34", 0.8, rectangle(60, 0, 80, 10))], 1)
    polygon, confidence = line.part(3, 8)
    assert (bounds(polygon), confidence) == ((30, 0, 80, 10), 0.4)
