import json
import pickle
import random

import numpy as np
import pytest
from PIL import Image

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds, rectangle
from seetell.core.text import Word
from seetell.datasets.tables import find_tables, generate_table, load_tables

# Every loader's fixture is this table, on a grid of 100 x 30 px.
BODY = '<tr><td rowspan="2">a&lt;b</td><td>1</td></tr><tr><td>two words</td></tr></table>'
HTML = '<table><tr><th colspan="2">Head</th></tr>' + BODY
WORDS = {"Head": (60, 5, 140, 25), "a<b": (10, 50, 50, 70), "1": (110, 35, 120, 55)}
WORDS |= {"two": (110, 62, 140, 74), "words": (110, 76, 160, 88)}
ROWS, COLUMNS = [(0, y, 200, y + 30) for y in (60, 0, 30)], [(x, 0, x + 100, 90) for x in (100, 0)]
SPANS = [(0, 0, 200, 30), (0, 30, 100, 90)]


def picture(path):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (200, 90), "white").save(path)


def test_generated_cells_cover_their_grid_once_and_have_ink_where_they_say():
    spans = set()
    for seed in range(25):
        table = generate_table(random.Random(seed), (1, 12), (2, 6), within=(600, 400))
        pixels = np.asarray(table.image())
        assert pixels.shape[0] <= 400 and pixels.shape[1] <= 600
        assert sum(len(cell.places) for cell in table.cells) == len(table.grid) == table.rows * table.columns
        for cell in table.cells:
            spans.add((cell.row_span > 1, cell.column_span > 1))
            if any(map(str.isalnum, cell.text)):
                left, top, right, bottom = map(round, bounds(cell.polygon))
                assert np.ptp(pixels[top:bottom, left:right]) > 50
    assert spans == {(False, False), (True, False), (False, True)}


def test_a_curriculum_gets_the_size_that_it_asks_for():
    for seed in range(10):
        table = generate_table(random.Random(seed), (4, 4), (3, 3), spans=False, within=(160, 96))
        assert (table.rows, table.columns, len(table.cells)) == (5, 3, 15)
        assert table.image().width <= 160 and table.image().height <= 96
    with pytest.raises(UsageError):
        generate_table(random.Random(0), (3, 2))


def test_a_seed_gives_one_table_which_can_go_to_a_worker():
    first, second = (generate_table(random.Random(3), (2, 4)) for _ in range(2))
    assert first == second
    assert pickle.loads(pickle.dumps(first)).image() == second.image()


def test_pubtables1m_gives_spans_headers_and_wrapped_cells_without_the_caption(tmp_path):
    boxes = {"table row": ROWS, "table column": COLUMNS, "table spanning cell": SPANS, "table column header": SPANS[:1]}
    form = (
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
    )
    words = [{"text": text, "bbox": box} for text, box in (WORDS | {"Caption": (0, 88, 80, 100)}).items()]
    objects = "".join(form.format(name, *box) for name in boxes for box in boxes[name])
    for name, text in ("train/t.xml", f"<annotation>{objects}</annotation>"), ("words/t_words.json", json.dumps(words)):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    picture(tmp_path / "images/t.jpg")
    for folder in tmp_path, tmp_path / "train":
        (table,) = load_tables(folder)
        assert table.html() == HTML
        assert [text for _, text in table.grid[2, 1].lines] == ["two", "words"]
        assert np.allclose(table.grid[2, 1].polygon, rectangle(110, 62, 160, 88))
        assert table.image().size == (200, 90)


def test_pubtabnet_gives_its_training_split_without_markup(tmp_path):
    structure = ["<thead>", "<tr>", "<td", ' colspan="2"', ">", "</td>", "</tr>", "</thead>", "<tbody>", "<tr>", "<td"]
    structure += [' rowspan="2"', ">", "</td>", "<td>", "</td>", "</tr>", "<tr>", "<td>", "</td>", "</tr>", "</tbody>"]
    cells = [{"tokens": ["<b>", *text, "</b>"], "bbox": [1, 2, 3, 4]} for text in ("Head", "a<b", "1", "two words")]
    html = {"structure": {"tokens": structure}, "cells": cells}
    lines = [json.dumps({"filename": f"{split}.png", "split": split, "html": html}) for split in ("val", "train")]
    (tmp_path / "PubTabNet_2.0.0.jsonl").write_text("\n".join(lines))
    picture(tmp_path / "train/train.png")
    (table,) = load_tables(tmp_path)
    assert (table.html(), table.grid[2, 1].text, table.image().size) == (HTML, "two words", (200, 90))


@pytest.mark.parametrize("wireless", [False, True])
def test_iflytab_takes_its_text_from_the_reader_and_its_spans_from_rules_or_lines(tmp_path, wireless):
    ruled = [(0, 0, 200, 90)] if wireless else [*SPANS, (100, 30, 200, 60), (100, 60, 200, 90)]
    boxes = {"row": ROWS, "col": COLUMNS, "cell": ruled, "line": WORDS.values()}
    record = {name: [rectangle(*box) for box in boxes[name]] for name in boxes}
    # As in the set, each column includes the whole of a cell that spans it.
    record["col"] = [[(0, 0), (200, 0), (200, 30), (100, 30), (100, 90), (0, 90)]]
    record["col"] += [[(0, 0), (200, 0), (200, 90), (100, 90), (100, 30), (0, 30)]]
    (tmp_path / "1.json").write_text(json.dumps(record | {"is_wireless": wireless}))
    picture(tmp_path / "1.jpg")
    head, a, one, two, words = (Word(text, 1.0, rectangle(*box)) for text, box in WORDS.items())
    (table,) = load_tables(tmp_path, lambda image: [[words], [head], [a, one], [two]])
    assert table.html() == HTML.replace("th", "td")
    with pytest.raises(UsageError, match="needs a reader"):
        next(load_tables(tmp_path))


def test_a_folder_of_no_known_set_is_refused(tmp_path):
    with pytest.raises(UsageError, match="has no tables"):
        find_tables(tmp_path)
