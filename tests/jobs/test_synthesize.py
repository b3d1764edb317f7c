import io
import json

import numpy as np
import pytest
from PIL import Image

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds
from seetell.datasets.haur.editions import EDITIONS
from seetell.datasets.labels import read_labelled
from seetell.jobs.synthesize import KINDS, Order, _write, synthesize


@pytest.mark.parametrize("kind", ["receipts", "invoices", "prose"])
def test_labels_lie_on_the_ink_of_their_picture(tmp_path, kind):
    (tmp_path / "book.txt").write_text("It was a long way to the sea. " * 1000)
    _write({"id": np.array([0])}, Order(kind, 0, 1.0, str(tmp_path)), 1, str(tmp_path))
    (document,) = read_labelled(tmp_path)
    page, picture = document.pages[0], Image.open(tmp_path / document.facts["image"])
    assert picture.size == (page.width, page.height)
    assert np.median([np.ptp(picture.crop(bounds(line.polygon)).getextrema()) for line in page.lines]) > 25


def test_a_table_comes_with_its_html_and_depends_on_seed_and_number_alone():
    def made(seed, index):
        return KINDS["tables"](Order("tables", seed, 0, None), index)

    files = made(0, 1)
    record, picture = json.loads(files["0000001.json"]), Image.open(io.BytesIO(files["0000001.png"]))
    assert record["html"].count("</td>") + record["html"].count("</th>") == len(record["cells"]) and picture.width
    assert files == made(0, 1) != made(1, 1)


def test_finished_blocks_are_not_made_again(tmp_path):
    order = Order("tables", 0, 0, None)
    assert [_write({"id": np.array([0])}, order, 2, str(tmp_path))["written"] for _ in range(2)] == [[2], [0]]


@pytest.mark.parametrize(("kind", "cause"), [("menus", "Choose from: receipts"), ("haur5", "--novels")])
def test_a_wrong_call_is_refused(tmp_path, kind, cause):
    with pytest.raises(UsageError, match=cause):
        synthesize(kind, str(tmp_path))


def test_every_edition_of_haur5_is_a_kind():
    assert {kind for kind in KINDS if kind.startswith("haur5")} == set(EDITIONS)
