import gzip
import io
import json
import random
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw
from safetensors.torch import load_file

from seetell import Extractor
from seetell.core.documents import load_pages
from seetell.core.errors import UsageError
from seetell.core.geometry import bounds, box_iou, rectangle
from seetell.core.text import Line, Word
from seetell.jobs.evaluation.boxed import cord_cases
from seetell.jobs.evaluation.tally import Tally
from seetell.models.stnet import scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.finetune import FinetuneRecipe
from seetell.models.stnet.finetune_sets import printed_pieces
from seetell.models.stnet.pretrain import PretrainRecipe
from seetell.models.stnet.snapping import snap
from seetell.models.stnet.stnet import STNet
from seetell.models.stnet.tasks import QUESTIONS, Mark, Piece, Prompt, flatten, nest
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request, Schedule
from tests.core.pages import typed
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
        samples = [
            scenes.vqa_sample(QUESTIONS["total"], "9.50", TOTAL),
            scenes.vqa_sample("Drink?", "Tea", TEA),
            scenes.vqa_sample("Tip?", ""),
            scenes.read_sample([(TEA, "Tea"), (TOTAL, "9.50")]),
            (Prompt(Mark.VQA, QUESTIONS["parse"]), list(flatten(PARSE, lambda key, text: TEA))),
        ]
        return [Scene(page(), samples)]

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
    polygons = [part.polygon for prompt, pieces in scene.samples for part in (prompt, *pieces) if part.polygon]
    extremes = [scene.image.crop(bounds(polygon)).getextrema() for polygon in polygons]
    assert extremes and all(high - low > 20 for low, high in extremes)


@pytest.mark.skipif(not scenes.han_faces(), reason="needs a Chinese typeface")
def test_chinese_pages_survive_the_byte_vocabulary():
    recipe = PretrainRecipe(Request(options={"chinese_share": "1"}))
    text = recipe._scene(random.Random(0), "synthdog", stored=False).samples[0][1][0].text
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
    pieces = [
        piece for _, pieces in recipe.scenes(random.Random(0))[0].samples for piece in pieces if piece.mark == Mark.SEE
    ]
    assert {(piece.text, piece.polygon) for piece in pieces} == set(answers)
    assert (recipe.loss(recipe.network(), recipe.draw(0, 0))["see"] > 0) == any(polygon for _, polygon in answers)


def test_keep_takes_the_exported_weights_part_of_the_way_back(learned, sets, tmp_path):
    def tuned(keep):
        request = Request("debug", {"sroie": str(sets / "sroie")}, str(learned[0]), {"tvg": "no", "keep": keep})
        train(FinetuneRecipe(request), tmp_path / keep)
        return load_file(tmp_path / keep / "stnet.safetensors")["marks"].float()

    start, whole = load_file(learned[0] / "stnet.safetensors")["marks"].float(), tuned("0")
    assert not whole.allclose(start, atol=0.01)
    assert tuned("0.5").allclose((start + whole) / 2, atol=0.002)
    with pytest.raises(UsageError, match="below 1"):
        tuned("1")


def test_the_papers_schedule_counts_epochs_of_the_set_and_as_much_tvg(learned, sets):
    schedule = FinetuneRecipe(Request("paper", {"sroie": str(sets / "sroie")}, str(learned[0]))).schedule
    assert (schedule.steps, schedule.warmup, schedule.accumulate, schedule.rate) == (2 * 250 // 28, 1, 7, 5e-5)


def test_an_address_gets_a_see_for_each_printed_line():
    rows = ["SHOP", "NO 5,JALAN SAGU 18,", "81100 JOHOR BAHRU", "TEL 07-350"]
    lines = [(rectangle(0, 20 * row, 200, 20 * row + 18), text) for row, text in enumerate(rows)]
    pieces = printed_pieces("vendor_address", "NO 5, JALAN SAGU 18, 81100 JOHOR BAHRU.", lines)
    wanted = [("NO 5, JALAN SAGU 18,", lines[1][0]), ("81100 JOHOR BAHRU.", lines[2][0])]
    assert [(piece.text, piece.polygon) for piece in pieces] == wanted


def test_real_lines_and_augmentation_keep_their_polygons_on_the_ink(learned, sets):
    options = {"tvg": "no", "augment": "yes", "lines": "yes"}
    recipe = FinetuneRecipe(Request("debug", {"sroie": str(sets / "sroie")}, str(learned[0]), options))
    drawn = [recipe.scenes(random.Random(seed))[0] for seed in range(5)]
    assert len({scene.image.size for scene in drawn}) > 2
    for scene in drawn:
        assert {prompt.task for prompt, _ in scene.samples} == {Mark.VQA, Mark.OCR, Mark.READ}
        total = next(pieces[0] for prompt, pieces in scene.samples if prompt.question == QUESTIONS["total"])
        assert scene.image.crop(bounds(total.polygon)).getextrema()[0] <= scene.image.getextrema()[0] + 40


def test_a_step_on_a_cpu_has_a_whole_page_and_parts_that_keep_their_answers(learned, sets):
    recipe = FinetuneRecipe(Request("compact", {"sroie": str(sets / "sroie")}, str(learned[0]), {"replay": "no"}))
    network = recipe.network()
    losses = [recipe.loss(network, recipe.draw(0, index)) for index in range(recipe.schedule.accumulate)]
    assert len(losses) == 6 and all(0 < loss["loss"] < 100 for loss in losses)


def test_the_ablations_arms_see_the_same_pages_and_only_the_last_their_polygons(learned, sets, tmp_path):
    def first_page(init, **options):
        recipe = FinetuneRecipe(Request("debug", {"sroie": str(sets / "sroie")}, init, options | {"augment": "yes"}))
        scene = recipe.scenes(random.Random(1))[0]
        return scene.image.tobytes(), any(piece.polygon for _, pieces in scene.samples for piece in pieces)

    blind = PretrainRecipe(Request("debug", options={"see": "no"}))
    blind.export(blind.network(), tmp_path)
    without_see, with_see = str(tmp_path), str(learned[0])
    arms = [first_page(without_see, tvg="no"), first_page(without_see)]
    arms += [first_page(with_see, see_supervision="no"), first_page(with_see)]
    assert len({image for image, _ in arms}) == 1 and [placed for _, placed in arms] == [False, False, False, True]
    with pytest.raises(UsageError, match="has learned <see>"):
        first_page(with_see, see="no")


def test_cord_r_is_printed_again_with_its_whole_parse(learned, tmp_path):
    rows = [("menu.nm", "Es Teh"), ("menu.sub.nm", "Ice"), ("menu.nm", "Kopi"), ("total.menuqty_cnt", "Items 2")]
    record = {"uid": "a", "img": {"width": 300, "height": 200}, "document": [], "label_entities": []}
    for row, (label, text) in enumerate(rows):
        boxes = [[12 * at, 30 * row, 12 * at + 12, 30 * row + 24] for at in range(len(text))]
        chars = [{"id": 20 * row + at, "text": char, "box": boxes[at]} for at, char in enumerate(text)]
        record["document"].append({"words": chars})
        record["label_entities"].append({"entity_id": row, "label": label, "word_idx": [c["id"] for c in chars]})
    for split in "train", "val":
        (tmp_path / f"{split}.jsonl.gz").write_bytes(gzip.compress(json.dumps(record).encode()))
    recipe = FinetuneRecipe(Request("paper", {"cord-r": str(tmp_path)}, str(learned[0])))
    (scene,) = recipe.held_out()
    ((_, pieces),) = scene.samples
    (tea, coffee), (total,) = nest(pieces)["menu"], nest(pieces)["total"]
    values = tea["nm"] + tea["sub"][0]["nm"] + coffee["nm"] + total["menuqty_cnt"]
    assert [value.text for value in values] == ["Es Teh", "Ice", "Kopi", "2"]
    assert sorted(values, key=lambda value: value.polygon[0][1]) == values


@pytest.mark.parametrize(
    ("told", "columns", "taken"),
    [
        ("MAPEL STRET", (1, 11), "Maple Street"),
        ("06/21/2O25", (18, 28), "06/21/2025"),
        ("9.50", (1, 11), None),
    ],
)
def test_the_pages_words_at_a_polygon_replace_a_told_text_that_is_like_them(told, columns, taken):
    lines = typed("Maple Street Date:06/21/2025\nMapel Stret").lines
    _, top, _, bottom = bounds(lines[0].polygon)
    snapped = snap(told, rectangle(10 * columns[0], top + 2, 10 * columns[1], bottom + 2), lines)
    assert (snapped and snapped.text) == taken


def test_a_named_reader_spells_what_stnet_finds(learned, picture):
    model, (read,) = STNet(learned[0]), load_pages(picture)
    read = replace(read, lines=(Line.of([Word("9.80", 0.5, TOTAL)], 1),))
    total = model.tell([read], [], whole=True)[0].fields["total"]
    assert (total.text, total.regions[0].polygon) == ("9.80", TOTAL) and total.confidence <= 0.5


def test_a_perfect_parse_of_cord_scores_100_with_the_keys_that_a_result_lacks(learned, sets):
    parse = {"menu": [{"nm": "Tea", "sub": {"nm": "Ice"}}, {"nm": "Bun"}], "total": {"menuqty_cnt": "2"}}
    (sets / "cord/json/a.json").write_text(json.dumps({"gt_parse": parse, "valid_line": []}))
    extractor, tally = Extractor(model=str(learned[0])), Tally()
    extractor.model._answers = lambda image, prompts: (
        [[*flatten(parse, lambda *_: TEA), Piece(Mark.END)]] * len(prompts)
    )
    cord_cases(sets / "cord")[0].extraction(extractor, tally)
    assert (tally.figures()["strict_f1"], tally.figures()["strict_ted"]) == (100, 100)
