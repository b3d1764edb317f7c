import random
from dataclasses import replace

import pytest
from PIL import Image

from seetell.datasets.rendering.render import draw_text
from seetell.models.catalogue import load_reader
from seetell.models.reader.alphabet import CLASSES
from seetell.models.reader.crops import Framing, Pyramid
from seetell.models.reader.detection import detect
from seetell.models.reader.recognition import LineReading
from seetell.models.reader.rereading import reread
from seetell.models.reader.tracks import Track
from tests.slips import STYLE

TEXT = "2 Fresh bread rolls with seeds and butter 14.50"


@pytest.fixture(scope="module")
def reader():
    return load_reader("reader")


@pytest.mark.parametrize("angle", [0, 2])
def test_doubtful_words_are_mended_in_their_places_and_the_others_stay(reader, angle):
    image, rng = Image.new("L", (800, 200), 255), random.Random(0)
    draw_text(image, 30, 90, TEXT, STYLE)
    image = image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255)
    page, (track,) = Pyramid(image), detect(reader._detector, image)
    (first,) = reader._quickly(page, [track])
    for _ in range(12):
        spoiled = rng.sample([at for at, char in enumerate(TEXT) if char != " "], rng.randint(1, 3))
        classes = [CLASSES["#"] if at in spoiled else index for at, index in enumerate(first.classes)]
        line = replace(first, classes=classes, confidences=[0.5 if at in spoiled else 1 for at in range(len(TEXT))])
        reading = LineReading(track, line, line.text(reader._alphabet))
        (second,) = reread(reader._close, reader._language, page, [reading])
        assert second.text(reader._alphabet) == TEXT
        assert second.middles == pytest.approx(first.middles, abs=2)


def test_a_level_line_is_cropped_as_one_that_is_warped():
    image = Image.new("L", (800, 200), 255)
    draw_text(image, 30, 90, TEXT, STYLE)
    level, tilted = (Track([(30, 90), (700, 90 + drop)], [(30, 114), (700, 114 + drop)], False) for drop in (0, 2.5))
    scaled, warped = (crop.astype(float) for crop in Pyramid(image).crops([(level, Framing()), (tilted, Framing())]))
    assert scaled.shape == warped.shape
    assert abs(scaled.mean(0) - warped.mean(0))[:100].mean() < 8
