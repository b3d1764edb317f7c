import random
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from seetell.core.documents import load_pages
from seetell.core.geometry import Transform, rectangle
from seetell.datasets.augmentation.pictures import take_picture
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Generated, Sheet, Tag
from seetell.datasets.rendering.typefaces import Face

FACE = Face(str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf")))


def document(pages=1):
    sheets = [Sheet(420, 300) for _ in range(pages)]
    for sheet in sheets:
        sheet.write(40, 40, "CORNER SHOP", Style(FACE, 24))
        sheet.write(380, 230, [("88.80", Tag("total", value="88.80"))], Style(FACE, 24), "right")
    return Generated(sheets, "receipt")


@pytest.mark.parametrize("capture", ["clean", "scan", "photo"])
@pytest.mark.parametrize("seed", range(4))
def test_a_labels_polygon_holds_its_ink_in_the_file(capture, seed):
    picture = take_picture(random.Random(seed), document(), capture)
    (page,), (label,) = load_pages(picture.data), picture.document.labels
    (text,), (span,) = picture.document.pages, label.spans
    assert (page.width, page.height, picture.document.text(label)) == (text.width, text.height, "88.80")
    # Straighten the polygon and as much again around it: the ink must be in the middle.
    straighten = Transform.between(text.lines[span.line].polygon, rectangle(20, 20, 100, 40))
    patch = np.asarray(straighten.warp(page.image(), (120, 60)), float)
    inside = patch[20:40, 20:100]
    assert all(inside.std() > 2 * part.std() for part in (patch[:18, 20:100], patch[42:, 20:100], patch[20:40, :17]))


def test_the_same_seed_gives_the_same_file():
    assert take_picture(random.Random(1), document()) == take_picture(random.Random(1), document())


def test_several_pages_make_one_tiff():
    picture = take_picture(random.Random(0), document(3), "photo")
    assert picture.suffix == ".tiff"
    sizes = [(page.width, page.height) for page in picture.document.pages]
    assert [(page.width, page.height) for page in load_pages(picture.data)] == sizes
    with pytest.raises(ValueError, match="cannot hold 3 pages"):
        take_picture(random.Random(0), document(3), format="JPEG")
