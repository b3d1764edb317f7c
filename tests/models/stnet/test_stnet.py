import io
import json
import random

import pytest
from PIL import Image, ImageDraw

from seetell import Extractor
from seetell.core.errors import UsageError
from seetell.core.geometry import bounds, box_iou, rectangle
from seetell.models.stnet import scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.finetune import FinetuneRecipe
from seetell.models.stnet.pretrain import PretrainRecipe
from seetell.models.stnet.stnet import STNet
from seetell.models.stnet.tasks import QUESTIONS, Mark, Prompt, flatten
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request, Schedule
from tests.slips import saved, slip

TEA, TOTAL = rectangle(4, 4, 36, 28), rectangle(20, 34, 60, 60)
PARSE = {"menu": {"nm": "Tea"}}


def page():
    image = Image.new("L", (64, 64), 255)
    for polygon, text in (TEA, "Tea"), (TOTAL, "9.50"):
        ImageDraw.Draw(image).text(polygon[0], text, 0, font_size=20)
    return image


class OnePage(PretrainRecipe):
    """Learns one page by heart, so that every way of asking has a known answer."""

    def scenes(self, rng):
        drills = [
            scenes.vqa_drill(QUESTIONS["total"], "9.50", TOTAL),
            scenes.vqa_drill("Drink?", "Tea", TEA),
            scenes.vqa_drill("Tip?", ""),
            scenes.read_drill([(TEA, "Tea"), (TOTAL, "9.50")]),
            (Prompt(Mark.VQA, QUESTIONS["parse"]), list(flatten(PARSE, lambda key, text: TEA))),
        ]
        return [Scene(page(), drills)]

    def held_out(self):
        return self.scenes(None)


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder, recipe = tmp_path_factory.mktemp("stnet"), OnePage(Request("debug"))
    recipe.config = recipe.config.model_copy(update={"taught": ("total", "parse")})
    recipe.schedule = Schedule(steps=100, rate=0.02, warmup=5)
    return folder, train(recipe, folder)


@pytest.fixture(scope="module")
def picture():
    page().save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def at(value, polygon):
    return box_iou(bounds(value.regions[0].polygon), bounds(polygon)) > 0.5


def test_it_learns_to_see_and_tell(learned):
    assert [learned[1][name] for name in ("vqa_exact", "vqa_seen", "read_exact", "read_seen")] == [1, 1, 1, 1]


def test_extraction_gives_normalised_values_with_polygons_from_one_look(learned, picture):
    extractor, looks = Extractor(model=str(learned[0]), fields={"drink": "Drink?", "tip": "Tip?"}), []
    extractor.model.network.encoder.register_forward_hook(lambda *_: looks.append(1))
    result = extractor.extract(picture)
    total = result.fields["total"]
    assert (total.value, result.items[0]["description"].text, result.custom["drink"].text) == ("9.50", "Tea", "Tea")
    assert at(total, TOTAL) and at(result.custom["drink"], TEA) and 0.5 < total.confidence < 1
    assert result.custom["tip"] is None and result.model.startswith("stnet ") and looks == [1]


def test_it_answers_and_reads_for_itself(learned, picture):
    extractor = Extractor(model=str(learned[0]))
    assert extractor.ask(picture, "total").answer.value == "9.50"
    reading = extractor.read(picture)
    assert [line.text for line in reading.lines] == ["Tea", "9.50"] and reading.model == extractor.model.name
    assert extractor.model.parse(page()) == PARSE
    with pytest.raises(UsageError, match="too long"):
        extractor.ask(picture, "why " * 50)


def test_the_shipped_model_finds_a_total_from_pixels_alone():
    sheet = slip()[0]
    total = Extractor(model="stnet").extract(saved(sheet.draw())).fields["total"]
    printed = [word.box for line in sheet.lines() for word in line if word.text == total.text]
    assert total.value == "24.23" and any(at(total, rectangle(*box)) for box in printed)


@pytest.mark.parametrize(("config", "cause"), [('{"format": 2}', "later"), ("{", "damaged"), (None, "weights")])
def test_a_folder_that_cannot_be_loaded_names_the_cause(learned, tmp_path, config, cause):
    (tmp_path / "stnet.json").write_text(config or (learned[0] / "stnet.json").read_text())
    with pytest.raises(UsageError, match=cause):
        STNet(tmp_path)


@pytest.mark.parametrize(
    "source", ["line", "pairs", "receipt_band", "small_tvg", "tvg", "table", "synthdog", "document"]
)
def test_every_source_has_ink_where_its_polygons_are(source):
    scene = PretrainRecipe(Request())._scene(random.Random(3), source, stored=False)
    polygons = [part.polygon for prompt, pieces in scene.drills for part in (prompt, *pieces) if part.polygon]
    extremes = [scene.image.crop(bounds(polygon)).getextrema() for polygon in polygons]
    assert extremes and all(high - low > 20 for low, high in extremes)


@pytest.mark.skipif(not scenes.han_faces(), reason="needs a Chinese typeface")
def test_chinese_pages_survive_the_byte_vocabulary():
    recipe = PretrainRecipe(Request(options={"chinese_share": "1"}))
    text = recipe._scene(random.Random(0), "synthdog", stored=False).drills[0][1][0].text
    assert not text.isascii() and recipe.vocabulary.decode(recipe.vocabulary.encode(text)) == text


def test_the_curriculum_grows_from_lines_to_pages():
    recipe = PretrainRecipe(Request())
    sizes = []
    for recipe.step in 0, 2000, 10_000, 39_999:
        sizes.append(recipe.stage.scenes)
    assert sizes == [16, 8, 3, 1]


@pytest.mark.parametrize("option", [{"see": "maybe"}, {"see_weight": "much"}, {"see_weight": "nan"}, {"stage": "x"}])
def test_a_wrong_value_of_an_option_is_refused(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        PretrainRecipe(Request(options=option))


@pytest.fixture
def sets(tmp_path):
    """One page in each set's own format."""
    quad = {f"{axis}{n}": value for n, corner in enumerate(TEA, 1) for axis, value in zip("xy", corner, strict=True)}
    entity = {"category": "menu.nm", "group_id": 1, "words": [{"text": "Tea", "is_key": 0, "quad": quad}]}
    question = {"questionId": 1, "image": "documents/a.png", "question": "Drink?", "answers": ["Tea"]}
    lines = ["4,4,36,4,36,28,4,28,TEA CO", "0,29,9,29,9,33,0,33,9.50", "0,34,18,34,18,60,0,60,TOTAL"]
    files = {
        "sroie/box/a.txt": "\n".join([*lines, "20,34,60,34,60,60,20,60,9.50"]),
        "sroie/entities/a.txt": json.dumps({"company": "TEA CO.", "total": "9.50", "date": "1/2/24"}),
        "cord/json/a.json": json.dumps({"gt_parse": PARSE, "valid_line": [entity]}),
        "docvqa/train_v1.0.json": json.dumps({"data": [question]}),
    } | dict.fromkeys(["sroie/img/a.jpg", "cord/image/a.png", "docvqa/documents/a.png"])
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text) if text else page().save(tmp_path / name)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "supervised", "answers"),
    [
        ("sroie", "yes", [("TEA CO.", TEA), ("9.50", TOTAL), ("1/2/24", None)]),
        ("sroie", "no", [("TEA CO.", None), ("9.50", None), ("1/2/24", None)]),
        ("cord", "yes", [("Tea", TEA)]),
        ("docvqa", "yes", [("Tea", None)]),
    ],
)
def test_public_sets_become_questions_with_a_see_before_each_value(learned, sets, name, supervised, answers):
    options = {"see_supervision": supervised, "tvg": "no"}
    recipe = FinetuneRecipe(Request("debug", {name: str(sets / name)}, str(learned[0]), options))
    pieces = [piece for _, pieces in recipe.samples[0][1] for piece in pieces if piece.mark == Mark.SEE]
    assert [(piece.text, piece.polygon) for piece in pieces] == answers
    assert (recipe.loss(recipe.network(), recipe.draw(0, 0))["see"] > 0) == any(polygon for _, polygon in answers)


def test_the_papers_schedule_counts_epochs_of_the_set_and_as_much_tvg(learned, sets):
    schedule = FinetuneRecipe(Request("paper", {"sroie": str(sets / "sroie")}, str(learned[0]))).schedule
    assert (schedule.steps, schedule.warmup, schedule.accumulate, schedule.rate) == (2 * 250 // 28, 1, 28, 5e-5)
