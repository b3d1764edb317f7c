import random

import numpy as np
import pytest
from PIL import Image, ImageFilter

from seetell.core.geometry import bounds, rectangle
from seetell.models.runtime import locate
from seetell.models.stnet import canvas, saved
from seetell.models.stnet.letter_case import Character, printed_case
from tests.slips import slip


@pytest.mark.parametrize(("contrast", "blur"), [(1, 0), (0.15, 0), (1, 1.5)])
@pytest.mark.parametrize("seed", range(3))
def test_a_receipt_on_a_large_scan_loses_its_margins_and_none_of_its_print(seed, contrast, blur):
    rng, sheet, scan = random.Random(seed), slip()[0], Image.new("L", (1650, 1950), 255)
    receipt = sheet.draw().convert("L").filter(ImageFilter.GaussianBlur(blur))
    x, y = rng.randrange(900), rng.randrange(900)
    scan.paste(receipt.point(lambda grey: 255 - (255 - grey) * contrast), (x, y))
    page, to_page = canvas.fitted(scan, saved.read_config(locate("stnet")))
    words = [rectangle(*np.add(word.box, (x, y, x, y))) for line in sheet.lines() for word in line]
    boxes = np.array([bounds(to_page.polygon(word)) for word in words])
    assert boxes.min() >= 0 and (boxes[:, 2:] <= page.size).all()
    assert boxes[0, 2] - boxes[0, 0] == pytest.approx(bounds(words[0])[2] - bounds(words[0])[0])


def test_a_blank_scan_is_kept_whole():
    assert canvas.printed_part(Image.new("L", (1650, 1950), 255)) == (0, 0, 1650, 1950)


@pytest.mark.parametrize(
    ("read", "cased"),
    [("Jalan Sagu 18", "Jalan Sagu 18"), ("Ja1an SAGU 78", "Jalan SAGU 18"), ("", "JALAN SAGU 18")],
)
def test_a_transcript_takes_its_case_from_the_reader_and_keeps_its_letters(read, cased):
    characters = [Character(char, 10 * at + 5, 10) for at, char in enumerate(read) if char != " "]
    below = [Character(char, 10 * at + 5, 30) for at, char in enumerate("jalan")]
    assert printed_case("JALAN SAGU 18", rectangle(0, 0, 130, 20), characters + below) == cased
