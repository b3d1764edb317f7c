"""The shipped marks model, from pixels to the command line."""

import json
import random

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image, ImageDraw, ImageFont
from typer.testing import CliRunner

from seetell import Extractor
from seetell.cli import app
from seetell.core.documents import load_pages
from seetell.core.geometry import bounds, box_iou, rectangle
from seetell.core.marks import KINDS, Mark
from seetell.core.marks.rereading import reread
from seetell.core.metrics import anls
from seetell.core.result import Region
from seetell.core.text import Line, Word
from seetell.datasets.haur.pages import Passage
from seetell.datasets.haur.strokes import Pen
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.typefaces import Face, bundled
from seetell.destination.rows import Origin
from seetell.destination.tasks import TASKS
from seetell.models.marks.branding import branding_scene
from seetell.models.marks.train_marks import MarksRecipe
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request, Schedule
from tests.core.llm_server import ChatServer, completion
from tests.novels import write_novels
from tests.slips import highlighted, saved, slip

STORY = [
    ["The ferry left the harbour at nine.", "Nobody on deck had seen the storm coming over the hills.", "It was cold."],
    ["By noon the water was calm again, and the cook served soup to all the passengers."],
    ["They landed before dark."],
]
STYLE = Style(Face(str(bundled() / "DejaVuSerif.ttf")), 26)


@pytest.fixture(scope="module")
def extractor():
    return Extractor()


def marked(kind, by_hand=False):
    passage = Passage(random.Random(3), STORY, STYLE, 26)
    # A steady hand's black underline is taken for print, so this page's pen has a colour.
    passage.rng.seed(next(n for n in range(99) if np.ptp(Pen.choose(random.Random(n), kind, by_hand).ink) > 60))
    passage.mark(kind, by_hand, {"box": (4, 14), "paragraph": passage.paragraphs[1]}.get(kind, passage.sentences[1]))
    return passage.page


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_found_with_its_words_and_their_polygons(extractor, kind, by_hand):
    page = marked(kind, by_hand)
    (found,), (true,) = extractor.marks(saved(page.image)).marks, page.marks
    assert found.kind == kind and anls(found.text, [true.text]) > 0.8
    for region, wanted in zip(found.regions, true.regions, strict=True):
        assert box_iou(bounds(region.polygon), bounds(wanted.polygon)) > 0.6


def test_a_page_on_its_side_gives_the_same_mark(extractor):
    image = marked("highlight").image
    upright, turned = (extractor.marks(saved(each)).marks for each in (image, image.rotate(90, expand=True)))
    assert anls(turned[0].text, [upright[0].text]) > 0.95


def test_rules_shaded_rows_and_links_are_no_marks(extractor):
    sheet, boxes = slip()
    sheet.fill((10, boxes["Rye bread"][1] - 5, 530, boxes["Rye bread"][3] + 5), 220)
    sheet.fill((10, boxes["TOTAL"][3] + 3, 530, boxes["TOTAL"][3] + 5))
    image, (left, top, right, bottom) = sheet.draw().convert("RGB"), map(round, boxes["Date 06/21/2025"])
    ImageDraw.Draw(image).line((left, bottom, right, bottom), "black", 2)
    pixels = np.array(image)
    link = pixels[top : bottom + 3, left : right + 1]
    np.maximum(link, np.array([10, 70, 210], np.uint8), out=link)
    image.frombytes(pixels.tobytes())
    assert extractor.marks(saved(image)).marks == []


def test_stamps_and_letterheads_are_seldom_taken_for_marks(extractor):
    pages = [branding_scene(random.Random(f"unseen {number}")) for number in range(20)]
    assert sum(bool(extractor.marks(saved(page.image)).marks) for page in pages) <= 1


def under_ink(text_colour, ink):
    """A sentence under a highlighter, as a page with a poor first reading, and its mark."""
    image = Image.new("RGB", (700, 200), "white")
    ImageDraw.Draw(image).rectangle((35, 75, 660, 115), ink)
    sentence, font = "Nobody on deck had seen the storm coming.", ImageFont.truetype(STYLE.face.path, 26)
    ImageDraw.Draw(image).text((40, 80), sentence, text_colour, font)
    word = Word("Nobody-on-deck-had-seen", 0.9, rectangle(*ImageDraw.Draw(image).textbbox((40, 80), sentence, font)))
    mark = Mark(kind="highlight", text="", confidence=1, regions=[Region(page=1, polygon=word.polygon)])
    return next(load_pages(saved(image))).with_lines((Line.of([word], 1),)), [mark]


def test_a_line_under_dark_ink_is_read_again_without_it(extractor):
    (line,) = reread(*under_ink("black", (0, 0, 255)), extractor.text)
    assert line.text == "Nobody on deck had seen the storm coming."


def test_coloured_print_that_fades_with_the_ink_keeps_its_first_reading(extractor):
    page, marks = under_ink((255, 0, 0), (255, 255, 0))
    assert reread(page, marks, extractor.text) == page.lines


def test_highlighted_items_are_claimed_with_their_sum(tmp_path):
    highlighted("Oat milk", "Ground coffee").save(file := tmp_path / "receipt.png")
    result = json.loads(CliRunner().invoke(app, ["extract", str(file), "--marks", "--json"]).stdout)
    assert result["marked"] == {"items": [0, 2], "fields": [], "sum": "17.04"}
    assert "item 1, item 3; sum 17.04" in CliRunner().invoke(app, ["extract", str(file), "--marks"]).stdout
    assert "highlight" in CliRunner().invoke(app, ["marks", str(file)]).stdout


def test_ask_sends_the_marked_passage_to_the_named_model_and_places_its_quotation(tmp_path):
    highlighted("Rye bread").save(file := tmp_path / "receipt.png")
    with ChatServer() as server:
        server.answer = lambda _: completion('It is a loaf: "rye bread".')
        command = ["ask", str(file), "Explain this", "--llm", "tiny", "--llm-url", server.url]
        shown, result = (CliRunner().invoke(app, command + more).stdout for more in ([], ["--json"]))
    assert json.loads(server.requests[0]["messages"][1]["content"])["marked"][0]["text"] == "Rye bread 5.50"
    assert "It is a loaf" in shown and len(json.loads(result)["answer"]["regions"]) == 1


def test_a_bulk_job_stores_marks_and_tells_results_with_marks_from_those_without(extractor):
    row = TASKS["marks"].row(extractor.marks(saved(highlighted("Oat milk"))), Origin("a.png"))
    (row,) = pa.Table.from_pylist([row], TASKS["marks"].schema).to_pylist()
    assert [(mark["kind"], mark["text"]) for mark in row["marks"]] == [("highlight", "Oat milk 4.29")]


def test_training_goes_on_from_the_shipped_weights_into_a_folder_that_finds_marks(tmp_path):
    (tmp_path / "printed").mkdir()
    highlighted("Rye bread").save(tmp_path / "printed/band.png")
    data = {"novels": write_novels(tmp_path), "unmarked": str(tmp_path / "printed")}
    recipe = MarksRecipe(Request("debug", data, init="marks"))
    assert 2 <= len(recipe.lookalikes) <= 6  # the band's two lines, and its neighbours at most
    recipe.schedule = Schedule(steps=1, rate=1e-5)
    assert train(recipe, tmp_path / "run")["loss"] < 5
    found = Extractor(marks_model=str(tmp_path / "run")).marks(saved(highlighted("Oat milk"))).marks
    assert [mark.kind for mark in found] == ["highlight"]
